"""The fix for a window of recent text, blocks or images that is pasted into each request."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from cutline.diagnose.model.blocks import Blocks, BlockStore, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.plan.fix import Evidence, Fix
from cutline.diagnose.plan.history import MOST_TOKENS, trimming_fixes, with_blocks
from cutline.diagnose.replay.layout import Layout
from cutline.diagnose.threads.overlap import common_start, holds_a_reply, stretches
from cutline.prefixes import common_prefix


class _Turn(NamedTuple):
    sent: Blocks
    kept: Blocks
    """The same request, with what earlier turns dropped since the window was last cut back."""


def trim_window(evidence: Evidence) -> list[Fix]:
    """Propose letting such a window grow by some factor before it is cut back."""
    if not evidence.causes:
        return []
    flat = ((old.blocks, new.blocks) for old, new in evidence.turns())
    if not any(_keeping(_Turn(old, old), new, evidence.store) for old, new in flat):
        return []
    return trimming_fixes(partial(_growing, evidence))


def _growing(evidence: Evidence, growth: int, layouts: Iterable[Layout]) -> Iterator[Layout]:
    turns: dict[Call | None, _Turn] = {}
    for layout in layouts:
        blocks, before = layout.blocks, turns.pop(evidence.previous_turn.get(layout.call), None)
        kept = before and _keeping(before, blocks, evidence.store)
        start = common_prefix(before.sent, blocks) if before else 0
        most = total(blocks) + (growth - 1) * total(blocks[start:])
        if not kept or total(kept) > min(most, MOST_TOKENS / layout.call.scale):
            kept = blocks
        turns[layout.call] = _Turn(blocks, kept)
        yield with_blocks(layout, kept, start)


def _keeping(before: _Turn, new: Blocks, store: BlockStore) -> Blocks | None:
    """Return a request with all that the turn before it held. None: no window slid."""
    old, kept = before
    at = common_prefix(old, new)
    if at == min(len(old), len(new)) or holds_a_reply(new[at:]):
        return None
    if new[at] in old[at:]:
        return kept[: len(kept) - len(old) + old.index(new[at], at)] + new[at:]
    if len(kept) != len(old) or not old[at].kind == new[at].kind == "text":
        return None
    was, now, longer = old[at].text, new[at].text, kept[at].text
    window = next(stretches(was, now), None)
    if window is None or window.new_start != common_start(was, now):
        return None
    text = longer[: len(longer) - len(was) + window.old_start] + now[window.new_start :]
    return (*new[:at], store.block(new[at].level, new[at].role, "text", text), *new[at + 1 :])
