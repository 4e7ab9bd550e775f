"""A request body in the provider's rendered order: tools, then system text, then messages."""

from collections.abc import Mapping
from dataclasses import field
from itertools import accumulate
from operator import attrgetter
from types import MappingProxyType
from typing import Any, NamedTuple

from cutline.diagnose.json_paths import Steps
from cutline.diagnose.model.blocks import SYSTEM, Block, Blocks
from cutline.diagnose.model.settings import Setting
from cutline.prompt import Breakpoint
from cutline.rules import Rules
from cutline.values import frozen

_blocks_of = attrgetter("blocks")


class Marker(NamedTuple):
    """A breakpoint as the request spells it."""

    after: int
    """How many blocks of its item, or of its request, precede it."""
    name: str
    ttl: str | None


class Place(NamedTuple):
    """Where a block is in its item."""

    steps: Steps
    bare: bool
    """Its text was a plain string where a list of one text block could stand."""


@frozen
class Item:
    """One element of a request's tools, system blocks or messages."""

    blocks: Blocks
    places: tuple[Place, ...] = ()
    markers: tuple[Marker, ...] = ()


class Section(NamedTuple):
    """A list in the body, and how many items it holds."""

    steps: Steps
    size: int
    bare: bool = False
    """It was a plain string."""


NO_SECTION = Section((), 0)
NO_OPTIONS: Mapping[str, Any] = MappingProxyType({})


@frozen
class Request:
    """What decides whether one request hits."""

    parts: tuple[tuple[list[Item], int], ...]
    """Lists of items that requests share, and how many of each one's first items it has."""
    sections: tuple[Section, ...]
    """Its tools, its system text, any history that the server holds, and its messages."""
    blocks: Blocks
    tokens: int
    breakpoints: tuple[Breakpoint, ...] = ()
    """Positions count blocks."""
    settings: tuple[Setting, ...] = ()
    cache_key: str = ""
    cache_key_field: str = ""
    """The field that holds the key, such as `prompt_cache_key` or `user`."""
    lifetime_s: int | None = None
    api: str = ""
    markers: tuple[Marker, ...] = ()
    """Every marker as it was written, whether or not this cache takes it."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The fields outside the prompt that any cache depends on, by their paths."""
    rules: Rules | None = None
    """The rules by which its breakpoints, settings and key were read."""
    continues: "Request | None" = None
    """The request whose conversation the server holds for this one."""
    held: "Request | None" = None
    """That request as this one repeats it: with one block standing for all of its messages."""
    attribution: str = ""
    """Claude Code's first system block, where the API removes it."""
    named_cache: bool = False
    """It refers to one of Gemini's explicit caches, whose content the log does not hold."""
    outline: bool = False
    """It is too short to miss, and only its size was kept."""

    def __repr__(self) -> str:
        return f"<Request of {len(self.blocks)} blocks and {self.tokens} tokens>"

    @property
    def items(self) -> list[Item]:
        """Its tools, system blocks and messages."""
        items: list[Item] = []
        for shared, size in self.parts:
            items += shared[:size]
        return items

    @property
    def marked(self) -> bool:
        """Whether it has a breakpoint of its own, and so asks to be cached."""
        return any(not point.implicit for point in self.breakpoints)

    @property
    def item_ends(self) -> list[int]:
        """The position at which each item ends."""
        return list(accumulate(map(len, map(_blocks_of, self.items))))

    def locate(self, position: int) -> tuple[int, int]:
        """Return the item that holds a block, and the block's index in it."""
        return _locate(self.items, position)

    def path(self, position: int, inner: Steps | None = None) -> Steps:
        """Return the path to a block's item, or, given `inner`, to that place in the block."""
        items = self.items
        index, offset = _locate(items, position)
        item = items[index]
        for section in self.sections:
            if index < section.size:
                break
            index -= section.size
        if section.bare:
            return section.steps
        if inner is None or not item.places:
            return (*section.steps, index)
        steps, bare = item.places[offset]
        steps += inner
        if bare and steps[-2:] == (0, "text"):
            steps = steps[:-2]
        elif bare and item.blocks[offset].kind == "text":
            steps = steps[:-1]
        return (*section.steps, index, *steps)


def _locate(items: list[Item], position: int) -> tuple[int, int]:
    index = 0
    for item in items:
        if position < len(item.blocks):
            break
        index, position = index + 1, position - len(item.blocks)
    return index, position


def ends_a_turn(block: Block) -> bool:
    """Tell whether OpenAI may put its implicit breakpoint after a message that ends so."""
    return block.role == "user" or block.level is SYSTEM
