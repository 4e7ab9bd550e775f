"""HTML and SVG that escapes by default."""

from collections.abc import Iterable
from typing import TypeAlias

_VOID = frozenset({"br", "input"})


class Markup(str):
    """Text that is already safe to place in a page."""

    __slots__ = ()

    def __html__(self) -> str:
        return self


Child: TypeAlias = "str | Iterable[Child] | None"


def escape(text: str) -> str:
    """Make text safe inside an element or a double-quoted attribute.

    `html.escape` would bring 40 KB of entity names into the browser's download.
    """
    return (
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
    )


def join(*children: Child) -> Markup:
    """Concatenate children, escaping each one that is not `Markup`."""
    return Markup(
        "".join(
            [
                child
                if isinstance(child, Markup)
                else escape(child)
                if isinstance(child, str)
                else join(*child)
                for child in children
                if child
            ]
        )
    )


def h(tag: str, /, *children: Child, **attributes: str | float | bool | None) -> Markup:
    """Make an element.

    `class_` becomes `class` and `aria_label` becomes `aria-label`. None leaves an attribute out.
    A boolean is spelled out for `aria-*`, and is presence or absence for anything else.
    """
    opening = tag
    for key, value in attributes.items():
        name = key.rstrip("_").replace("_", "-")
        if isinstance(value, bool):
            if name.startswith("aria-"):
                opening += f' {name}="{"true" if value else "false"}"'
            elif value:
                opening += f' {name}=""'
        elif isinstance(value, float):
            opening += f' {name}="{round(value, 1):g}"'
        elif value is not None:
            opening += f' {name}="{escape(str(value))}"'
    return Markup(f"<{opening}>" if tag in _VOID else f"<{opening}>{join(*children)}</{tag}>")


def share(fraction: float) -> str:
    """Write a coordinate as a percentage, which lets an SVG stretch while its text does not."""
    return f"{round(fraction * 100, 2):g}%"
