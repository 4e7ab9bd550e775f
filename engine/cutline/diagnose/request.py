"""A request body in the provider's rendered order: tools, then system text, then messages."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate, chain, compress, count
from operator import attrgetter
from typing import Any, NamedTuple

from cutline.diagnose.blocks import Block, Blocks, Level, Shelf, total
from cutline.diagnose.fields import Json, Steps, dig, name_in
from cutline.diagnose.items import Item
from cutline.diagnose.memory import ItemMemory
from cutline.diagnose.settings import RETENTION_S, Setting, read_settings
from cutline.prompt import Breakpoint
from cutline.rules import Rules

ATTRIBUTION = "x-anthropic-billing-header:"
"""Claude Code's first system block starts so. Only Anthropic's own API removes it."""

_TOOLS = (("tools",), ("toolConfig", "tools"), ("functions",), ("config", "tools"))
_SYSTEM = (
    ("system",),
    ("instructions",),
    ("systemInstruction",),
    ("system_instruction",),
    ("config", "system_instruction"),
)
_MESSAGES = (("messages",), ("contents",), ("input",))
_TTL = re.compile(r"(\d{1,6})([smh])")
_blocks_of = attrgetter("blocks")
_markers_of = attrgetter("markers")


class Section(NamedTuple):
    """A list in the body, and how many items it holds."""

    steps: Steps
    size: int
    bare: bool = False
    """It was a plain string."""


@dataclass(slots=True, eq=False)
class Request:
    """What decides whether one request hits."""

    items: tuple[Item, ...]
    sections: tuple[Section, ...]
    blocks: Blocks
    tokens: int
    breakpoints: tuple[Breakpoint, ...] = ()
    """Positions count blocks."""
    settings: tuple[Setting, ...] = ()
    cache_key: str = ""
    lifetime_s: int | None = None
    attribution: str = ""
    named_cache: bool = False
    """It refers to one of Gemini's explicit caches, whose content the log does not hold."""

    @property
    def item_ends(self) -> list[int]:
        """The position at which each item ends."""
        return list(accumulate(map(len, map(_blocks_of, self.items))))

    def start_of(self, index: int) -> int:
        """Return the position at which an item starts, counting from the nearer end."""
        if 2 * index < len(self.items):
            return sum(map(len, map(_blocks_of, self.items[:index])))
        return len(self.blocks) - sum(map(len, map(_blocks_of, self.items[index:])))

    def locate(self, position: int) -> tuple[int, int]:
        """Return the item that holds a block, and the block's index in it."""
        ends = self.item_ends
        index = bisect_right(ends, position)
        return index, position - (ends[index - 1] if index else 0)

    def path(self, position: int, inner: Steps | None = None) -> Steps:
        """Return the path to a block's item, or, given `inner`, to that place in the block."""
        index, offset = self.locate(position)
        item = self.items[index]
        for section in self.sections:
            if index < section.size:
                break
            index -= section.size
        if section.bare:
            return section.steps
        if inner is None or not item.places:
            return (*section.steps, index)
        place = item.places[offset]
        steps = (*place.steps, *inner)
        if place.bare and steps[-2:] == (0, "text"):
            steps = steps[:-2]
        elif place.bare and item.blocks[offset].kind == "text":
            steps = steps[:-1]
        return (*section.steps, index, *steps)


class RequestReader:
    """Reads the bodies of one log, and each distinct item in them once."""

    def __init__(self) -> None:
        self.shelf = Shelf()
        self._items = ItemMemory(self.shelf)
        self._sections: dict[tuple[Section, ...], tuple[Section, ...]] = {}

    def read(
        self, body: Json, rules: Rules, model: str, *, first_party: bool, earlier: Request | None
    ) -> Request:
        """Read a body. `earlier` is the request whose conversation the server holds for it."""
        tools, tool_list = _section(body, _TOOLS)
        system, system_list = _section(body, _SYSTEM)
        messages, message_list = _section(body, _MESSAGES)
        items = self._items.read(tool_list, Level.TOOLS, "tool")
        items += self._items.read(system_list, Level.SYSTEM, "system")
        attribution = ""
        if first_party and system_list and (opening := items[tools.size].blocks):
            text = opening[0].pieces[0]
            if text.startswith(ATTRIBUTION) and "\n" not in text.strip():
                attribution, items[tools.size] = text, Item(())
        opening_run = 0
        while opening_run < messages.size and _instructs(message_list[opening_run]):
            opening_run += 1
        held = self._held(earlier) if earlier else []
        opening_run = 0 if held else opening_run
        items += held
        items += self._items.read(message_list[:opening_run], Level.SYSTEM, None)
        items += self._items.read(message_list[opening_run:], Level.MESSAGES, None)
        stored = Section(("previous_response_id",), len(held), bare=True)
        sections: tuple[Section, ...] = (tools, system, stored, messages)
        sections = self._sections.setdefault(sections, sections)
        blocks = tuple(chain.from_iterable(map(_blocks_of, items)))
        request = Request(tuple(items), sections, blocks, total(blocks))
        request.settings = read_settings(body, rules, model)
        request.cache_key = name_in(body, ("prompt_cache_key", "cache_salt"))
        request.lifetime_s = RETENTION_S.get(str(body.get("prompt_cache_retention")))
        request.attribution = attribution
        request.named_cache = bool(name_in(body, ("cachedContent", "cached_content")))
        if rules.match == "breakpoint":
            request.breakpoints = _breakpoints(body, request, rules)
        return request

    def _held(self, earlier: Request) -> list[Item]:
        """Return the conversation that the server prepends, with a stand-in for its last reply."""
        tools, system, *_ = earlier.sections
        reply = self.shelf.block(Level.MESSAGES, "assistant", "text", "(stored reply)")
        return [*earlier.items[tools.size + system.size :], Item((reply,))]


def _section(body: Json, homes: tuple[tuple[str, ...], ...]) -> tuple[Section, list[Any]]:
    for steps in homes:
        if steps[0] in body and (value := dig(body, *steps)):
            if isinstance(value, dict) and "parts" in value:
                steps, value = (*steps, "parts"), value["parts"]
            if isinstance(value, list):
                return Section(steps, len(value)), value
            return Section(steps, 1, bare=True), [value]
    return Section(homes[0], 0), []


def _instructs(message: Any) -> bool:
    return dig(message, "role") in ("system", "developer")


def _lifetime_s(ttl: Any, default: int) -> int:
    written = _TTL.fullmatch(str(ttl))
    return int(written[1]) * {"s": 1, "m": 60, "h": 3600}[written[2]] if written else default


def _breakpoints(body: Json, request: Request, rules: Rules) -> tuple[Breakpoint, ...]:
    """List the breakpoints that this provider takes from the request, and any that it adds."""
    default_s = _lifetime_s(dig(body, "prompt_cache_options", "ttl"), rules.lifetimes_s[0])
    blocks, marked = request.blocks, compress(count(), map(_markers_of, request.items))
    points = [
        Breakpoint(request.start_of(index) + after, _lifetime_s(ttl, default_s))
        for index in marked
        for after, name, ttl in request.items[index].markers
        if (name == "prompt_cache_breakpoint") == rules.implicit_breakpoint
    ]
    if rules.implicit_breakpoint:
        if dig(body, "prompt_cache_options", "mode") != "explicit":
            end = len(blocks)
            while end and not ends_a_turn(blocks[end - 1]):
                end -= 1
            points.append(Breakpoint(end, default_s, implicit=True))
    elif isinstance(automatic := body.get("cache_control"), dict):
        end = len(blocks)
        while end and blocks[end - 1].kind == "thinking":
            end -= 1
        point = Breakpoint(end, _lifetime_s(automatic.get("ttl"), default_s))
        if point not in points:
            points.append(point)
    # Two lifetimes on one block are refused, as a short one before a long one is.
    return tuple(sorted(points))


def ends_a_turn(block: Block) -> bool:
    """Tell whether OpenAI may put its implicit breakpoint after a message that ends so."""
    return block.role == "user" or block.level is Level.SYSTEM
