"""Parses a page's Markdown once. The page, its tables' embeds and its plain copy all use that."""

import re
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from html import unescape
from typing import Any
from xml.etree.ElementTree import Element

from markdown import Markdown
from markdown.extensions.toc import render_inner_html, strip_tags
from pygments.formatters.html import HtmlFormatter

from cutline.errors import InputError
from site_builder.content.documents import Document
from site_builder.content.folder import Content
from site_builder.content.structure import with_markdown_in_details
from site_builder.render.anchors import add_anchors, settle_anchors
from site_builder.render.quotes import Quotes
from site_builder.render.syntax import Placed, Scope, add_syntax

_EXTENSIONS = ("attr_list", "codehilite", "fenced_code", "md_in_html", "smarty", "tables", "toc")
_COLUMNS_THAT_FIT = 2
_NUMBER_CHARACTERS = 8


@dataclass(frozen=True)
class Prose:
    """One page, parsed and checked but for its links."""

    document: Document
    title: str
    description: str
    tree: Element
    """The whole page, its title and lede included."""
    placed: Placed
    anchors: set[str]
    contents: dict[str, str]
    """The text of each second-level heading, by its anchor."""
    parser: Markdown
    """It holds the raw HTML and code that the tree refers to."""

    def html(
        self,
        elements: Iterable[Element],
        link: Callable[[str], str],
        slot: Callable[[str, str], str],
    ) -> str:
        """Write part of the tree, with `link(address)` and `slot(kind, name)` filled in."""
        copies, stash = [deepcopy(element) for element in elements], self.parser.htmlStash
        parsed = stash.html_counter
        for element in (inner for copy in copies for inner in copy.iter()):
            if kind := element.get("data-slot"):
                filled = slot(kind, element.attrib["data-name"])
                element.text = stash.store(filled or "<!---->")
                element.attrib = {}
            for attribute in {"href", "src"} & element.attrib.keys():
                with self.document.at(address := element.attrib[attribute]):
                    if attribute == "src" and re.match(r"(\w+:)?//", address):
                        hint = "Put this in media/."
                        raise InputError(f"the site loads nothing from elsewhere. {hint}")
                    element.set(attribute, link(address))
        html = "".join(map(self.parser.serializer, copies))
        for step in self.parser.postprocessors:
            html = step.run(html)
        stash.html_counter, stash.rawHtmlBlocks[parsed:] = parsed, []  # The next build reuses it.
        return html


_last_parsed: dict[str, tuple[object, Prose]] = {}
"""Each page by its path, after all that it was made from. While serving, an edit changes one."""


def parse_pages(content: Content, quotes: Quotes) -> list[Prose]:
    """Parse the article and every other page, but for those that would come out as before."""
    embeds, proses = {*content.figures, *content.scenarios}, []
    for document in content.documents:
        inputs = document, replace(content, documents=[]), embeds.copy()
        before, prose = _last_parsed.get(document.path, (None, None))
        if prose is None or inputs != before:
            prose = _parse(Scope(content, quotes, document, embeds))
            _last_parsed[document.path] = inputs, prose
        embeds.update(prose.placed.tables)
        proses.append(prose)
    return proses


def _parse(scope: Scope) -> Prose:
    document, content = scope.document, scope.content
    md = Markdown(
        extensions=_EXTENSIONS,
        extension_configs={
            "codehilite": {
                "guess_lang": False,
                "css_class": "code",
                "pygments_formatter": _CodeBlock,
            },
            "toc": {"anchorlink": True, "anchorlink_class": "anchor", "toc_depth": "2-2"},
        },
    )
    add_syntax(md, scope)
    add_anchors(md)
    tree = _tree(md, "\n\n".join(with_markdown_in_details(s.text) for s in document.sources))
    raw = [str(block) for block in md.htmlStash.rawHtmlBlocks]
    _refuse_values_in(raw, document)
    for table in tree.iter("table"):
        _prepare_for_phones(table, md)
    if document.path:
        title, description = (_text(element, md) for element in _own_title(tree, document))
    else:
        title, description = content.site.title, content.site.description
        tree[:0] = [_element("h1", title), _element("p", content.site.lede)]
    tree[1].set("class", "lede")
    anchors = settle_anchors(tree, document, {*content.figures, *content.scenarios})
    anchors.update(name for html in raw for name in re.findall(r'<[^>]*\sid="([^"]+)"', html))
    contents = {heading.attrib["id"]: _text(heading, md) for heading in tree.iter("h2")}
    return Prose(document, title, description, tree, scope.placed, anchors, contents, md)


def _tree(md: Markdown, text: str) -> Element:
    """Run the first half of `Markdown.convert`. `Prose.html` is the second."""
    lines = text.split("\n")
    for preprocessor in md.preprocessors:
        lines = preprocessor.run(lines)
    tree = md.parser.parseDocument(lines).getroot()
    assert tree is not None
    for processor in md.treeprocessors:
        processor.run(tree)
    return tree


def _refuse_values_in(raw_html: list[str], document: Document) -> None:
    for html in raw_html:
        if unread := re.match(r'(?!<div class="code">).*?(\{\{.*?\}\})', html, re.DOTALL):
            with document.at(unread[1], last=True):
                raise InputError(f'{unread[1]} is inside raw HTML. Add markdown="1" to its tag.')


def _prepare_for_phones(table: Element, md: Markdown) -> None:
    """Choose how `3-tables.css` folds a table that has more columns than a phone has room for."""
    labels = [_text(cell, md) for cell in table.iter("th")]
    rows = [row.findall("td") for row in table.iter("tr")]
    if len(labels) <= _COLUMNS_THAT_FIT:
        return
    if all(len(_text(cell, md)) <= _NUMBER_CHARACTERS for row in rows for cell in row[1:]):
        table.set("class", "numbers")
        return
    # Each card repeats the headings, so the top row shows only if it has links to offer.
    table.set("class", "cards" if table.find("thead//a") is None else "cards linked-head")
    for row in rows:
        for label, cell in zip(labels, row, strict=False):
            cell.set("data-label", label)


def _own_title(tree: Element, document: Document) -> list[Element]:
    """Return the heading and the paragraph with which a page starts."""
    opening = tree[:2]
    if [(e.tag, e.get("data-slot")) for e in opening] != [("h1", None), ("p", None)]:
        problem = 'a page starts with "# Its title", and then a paragraph that describes it.'
        raise document.sources[0].error_at(0, problem)
    title = opening[0]  # It needs no anchor, which would only keep that name from a figure.
    title.attrib, title[0].attrib, title[0].tag = {}, {}, "span"
    return opening


def _element(tag: str, text: str) -> Element:
    element = Element(tag)
    element.text, element.tail = text.replace("&", "&amp;"), "\n"
    return element


def _text(element: Element, md: Markdown) -> str:
    return unescape(strip_tags(render_inner_html(element, md)))


class _CodeBlock(HtmlFormatter):  # type: ignore[type-arg]  # Generic only in its stubs.
    """Names a block's language, and gives each line its indent, so that it wraps under itself."""

    def __init__(self, lang_str: str, **options: Any) -> None:
        super().__init__(**options)
        self._language = re.sub(r"[^\w#+.-]", "", lang_str)

    def wrap(self, source: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        yield 0, f'<pre><code class="{self._language}">'
        for is_line, html in source:
            code = re.sub(r"<[^>]*>", "", html)
            indent = len(code) - len(code.lstrip(" "))
            yield is_line, f'<span style="--indent:{indent}ch">{html}</span>'
        yield 0, "</code></pre>"
