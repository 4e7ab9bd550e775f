"""A request in the form that a fix edits, and that form as the cache model takes it."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

from cutline.diagnose.model.blocks import MESSAGES, PIECE, Block, Blocks, Level, start_of, tokens_of
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.request import Request, ends_a_turn
from cutline.diagnose.model.settings import Setting
from cutline.prompt import Breakpoint, Prompt
from cutline.rules import Rules
from cutline.values import new_tuple


class Layout(NamedTuple):
    """What decides whether one call hits, as it was sent or with fixes applied."""

    call: Call
    blocks: Blocks
    breakpoints: tuple[Breakpoint, ...]
    settings: tuple[Setting, ...]
    cache_key: str
    lifetime_s: int | None
    trailing: Blocks = ()
    """Text for this turn alone, such as a clock. It follows `blocks` and every breakpoint."""

    def start_of(self, level: Level) -> int:
        """Count the blocks that come before a level."""
        return start_of(self.blocks, level)


def layout_of(call: Call, request: Request) -> Layout:
    """Lay a call's request out as it was sent."""
    terms = request.settings, request.cache_key, request.lifetime_s
    return new_tuple(Layout, (call, request.blocks, request.breakpoints, *terms, ()))


def end_matters(rules: Rules) -> bool:
    """Tell whether text at the very end of a prompt can change what this cache reads.

    Elsewhere it is left out of the prompt, so that a conversation stays one strand of the tree.
    """
    return rules.match == "unit" or rules.holdback > 0


class PromptMaker:
    """Makes prompts whose units are blocks or, where a read can end inside a block, pieces."""

    def __init__(self) -> None:
        self._split = cache(_split)

    def prompt(self, layout: Layout, scale: float) -> Prompt:
        """Return a layout's prompt, with `scale` real tokens for each estimated one."""
        call, blocks, breakpoints, settings, cache_key, lifetime_s, trailing = layout
        model, rules = call.model.name, call.model.rules
        if trailing and end_matters(rules):
            blocks += trailing
        whole_blocks = rules.match == "breakpoint"
        keys: tuple[Hashable, ...]
        keys, sizes = (blocks, map(tokens_of, blocks)) if whole_blocks else self._pieces(blocks)
        for setting in settings:
            if setting.level is not None:
                # A setting is as good as rendered at the start of the first level that it loses.
                start = layout.start_of(setting.level)
                if not whole_blocks:
                    start = sum(len(block.pieces) for block in blocks[:start])
                if start < len(keys):
                    keys = (*keys[:start], (setting, keys[start]), *keys[start + 1 :])
        estimates = [*accumulate(sizes)]
        ends = estimates if scale == 1 else _Scaled(estimates, scale)
        anchor = layout.start_of(MESSAGES) if rules.implicit_breakpoint else 0
        stops, scope = _stops(layout, rules), (model, rules.name, cache_key)
        return Prompt(keys, ends, breakpoints, stops, anchor, scope, lifetime_s)

    def _pieces(self, blocks: Blocks) -> tuple[tuple[Hashable, ...], Iterable[int]]:
        keys: list[Hashable] = []
        sizes: list[int] = []
        for block in blocks:
            if len(block.pieces) == 1:
                keys.append(block)
                sizes.append(block.tokens)
            else:
                own_keys, own_sizes = self._split(block)
                keys += own_keys
                sizes += own_sizes
        return tuple(keys), sizes


def _split(block: Block) -> tuple[tuple[Hashable, ...], tuple[int, ...]]:
    """Return the key and the tokens of each of a block's several pieces."""
    pieces, whole = block.pieces, len(block.pieces) - 1
    each = block.tokens * PIECE // (whole * PIECE + len(pieces[-1]))
    return ((block.role, pieces[0]), *pieces[1:]), (each,) * whole + (block.tokens - each * whole,)


class _Scaled(Sequence[int]):
    """Running totals of estimated tokens, turned into real ones only where they are looked at."""

    __slots__ = ("_ends", "_scale")

    def __init__(self, ends: list[int], scale: float) -> None:
        self._ends, self._scale = ends, scale

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, index: Any) -> Any:
        return round(self._ends[index] * self._scale)


def _stops(layout: Layout, rules: Rules) -> list[int] | None:
    """List the positions that a lookback counts, as far back as any lookback can reach."""
    blocks = layout.blocks
    if rules.implicit_breakpoint:
        ends = _message_ends(layout)
    elif rules.tool_runs_count_once and len(blocks) > rules.lookback:
        ends = ()
    else:
        return None
    stops: set[int] = set()
    for point in layout.breakpoints:
        candidates = ends[: bisect_right(ends, point.position)] or range(point.position + 1)
        left = rules.lookback
        for position in reversed(candidates):
            if not (left and position):
                break
            block = blocks[position - 1]
            inside_run = (
                position < point.position
                and block.kind in ("call", "result")
                and blocks[position].kind == block.kind
            )
            if not inside_run and (not ends or ends_a_turn(block)) and position not in stops:
                stops.add(position)
                left -= 1
    return sorted(stops)


def _message_ends(layout: Layout) -> Sequence[int]:
    """List where messages end. Once a fix has moved blocks, that is where the role changes."""
    request, blocks = layout.call.request, layout.blocks
    if request and request.blocks is blocks:
        return request.item_ends
    changes = (end for end in range(1, len(blocks)) if blocks[end - 1].role != blocks[end].role)
    return [*changes, len(blocks)]
