"""Reads a request body of any API into rendered order: tools, then system text, then messages."""

import marshal
from dataclasses import replace
from operator import attrgetter
from typing import Any

from cutline.diagnose import thresholds
from cutline.diagnose.apis.forms import Form, section_in
from cutline.diagnose.apis.history import History
from cutline.diagnose.apis.parse_cache import ItemRun, ParseCache, moved, run_of
from cutline.diagnose.apis.terms import Options, Terms, breakpoints_of, terms_of
from cutline.diagnose.json_paths import Json, dig
from cutline.diagnose.model.blocks import MESSAGES, Block, Blocks, BlockStore, estimate
from cutline.diagnose.model.request import (
    NO_OPTIONS,
    NO_SECTION,
    Item,
    Marker,
    Request,
    Section,
)
from cutline.rules import Rules

ATTRIBUTION = "x-anthropic-billing-header:"
"""Claude Code's first system block starts so."""
_part_of = attrgetter("items", "size")
_NO_TERMS = NO_OPTIONS, Terms()
KEPT_WHOLE = 1000
"""After this many requests, one that is too short to miss is kept as its size alone."""


class BodyReader:
    """Reads the bodies of one log, and each distinct item in them once."""

    def __init__(self) -> None:
        self._cache = ParseCache(BlockStore())
        self._sections: dict[tuple[Section, ...], tuple[Section, ...]] = {}
        self._terms: dict[tuple[bytes, int], tuple[Options, Terms, Rules]] = {}
        self._outlines: dict[float, Request] = {}
        self._count = 0

    def outline(self, body: Json, form: Form, rules: Rules) -> Request | None:
        """Return the one stand-in for all requests of this size, if it is too short to miss."""
        self._count += 1
        if self._count <= KEPT_WHOLE or form.tools or form.named_cache or form.history:
            return None
        limit = rules.minimum * thresholds.FAR_UNDER_MINIMUM
        if "cache_control" in body:
            limit = min(thresholds.TINY_TOKENS, limit)
        limit /= rules.token_factor
        tokens: float = 0
        for place in form.system + form.messages:
            tokens += _plain_tokens(body[place[0]], limit)
            if tokens >= limit:
                return None
        if tokens not in self._outlines:
            block = Block(MESSAGES, "user", "text", ("(short request)",), int(tokens))
            sections = (*[NO_SECTION] * 3, Section(("messages",), 1))
            parts = (([Item((block,))], 1),)
            self._outlines[tokens] = Request(parts, sections, (block,), block.tokens, outline=True)
        return self._outlines[tokens]

    def read(
        self,
        body: Json,
        form: Form,
        rules: Rules,
        api: str,
        history: History | None,
        strips_attribution: bool,
    ) -> Request:
        """Read a body as a cache with these rules sees it."""
        cache = self._cache
        tools, tool_list = section_in(body, form.tools)
        system, system_list = section_in(body, form.system)
        messages, message_list = section_in(body, form.messages)
        attribution = _attribution(system_list[0]) if strips_attribution and system_list else ""
        if attribution:
            system_list = ["", *system_list[1:]]
        runs = cache.read_tools(tool_list) + cache.read_system(system_list, "system")
        stored, opening = NO_SECTION, 0
        if history and form.history:
            *head, stand_in = history.folded.items
            if form.history.history_keeps_head and not runs:
                runs, (tools, system) = [run_of(head)], history.folded.sections[:2]
            runs.append(run_of([stand_in, Item((history.reply,))]))
            named = form.history.previous_reply[0]
            stored = Section((named if body.get(named) else form.history.conversation,), 2, True)
        else:
            while opening < messages.size and _instructs(message_list[opening]):
                opening += 1
        if opening:
            runs += cache.read_system(message_list[:opening], None)
        runs += cache.read_messages(message_list[opening:])
        blocks, tokens, markers = _joined(runs)
        sections = (tools, system, stored, messages)
        options, terms = self._options(body, form, rules)
        return Request(
            tuple(map(_part_of, runs)),
            self._sections.setdefault(sections, sections),
            blocks,
            tokens,
            breakpoints_of(blocks, markers, options, rules),
            *terms,
            api,
            markers,
            options,
            rules,
            history and history.request,
            history and history.folded,
            attribution,
            bool(form.named_cache) and section_in(body, form.named_cache)[0] is not NO_SECTION,
        )

    def _options(self, body: Json, form: Form, rules: Rules) -> tuple[Options, Terms]:
        """Read the fields outside the prompt, which most requests share with an earlier one."""
        if not form.options:
            return _NO_TERMS
        found = ((name, dig(body, *place)) for name, place in form.options)
        options = {name: value for name, value in found if value is not None}
        key = marshal.dumps(options, 2), id(rules)
        if key not in self._terms:
            self._terms[key] = options, terms_of(options, rules), rules
        return self._terms[key][:2]


def under_rules(request: Request, rules: Rules) -> Request:
    """Return a request as another cache sees it, once its response has named the real model."""
    points = breakpoints_of(request.blocks, request.markers, request.options, rules)
    terms = terms_of(request.options, rules)
    return replace(request, breakpoints=points, rules=rules, **terms._asdict())


def _plain_tokens(value: Any, limit: float) -> float:
    """Count the tokens of unmarked text, or of lists or messages of it. Anything else: `limit`."""
    if type(value) is not list:
        return estimate(value) if type(value) is str else _plain_tokens([value], limit)
    tokens: float = 0
    for one in value:
        if type(one) is not dict or len(one) != 1 + ("role" in one) + ("type" in one):
            return limit
        inner = one.get("content") or one.get("text") or one.get("parts")
        tokens += estimate(inner) if type(inner) is str else _plain_tokens(inner, limit)
        if tokens >= limit:
            break
    return tokens


def _joined(runs: list[ItemRun]) -> tuple[Blocks, int, tuple[Marker, ...]]:
    blocks: Blocks = ()
    markers: tuple[Marker, ...] = ()
    tokens = 0
    for run in runs:
        if run.markers:
            markers += moved(run.markers, len(blocks))
        blocks += run.blocks
        tokens += run.tokens
    return blocks, tokens, markers


def _attribution(block: Any) -> str:
    text = block.get("text") if isinstance(block, dict) else block
    alone = isinstance(text, str) and text.startswith(ATTRIBUTION) and "\n" not in text.strip()
    return str(text) if alone else ""


def _instructs(message: Any) -> bool:
    return isinstance(message, dict) and message.get("role") in ("system", "developer")
