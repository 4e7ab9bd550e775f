"""Fixes for conversations whose earlier messages are dropped or rewritten from turn to turn."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache, partial

from cutline.diagnose.batches import in_batches
from cutline.diagnose.model.blocks import MESSAGES, Blocks, newest_turn, start_of, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan import spelling
from cutline.diagnose.plan.fix import Evidence, Fix
from cutline.diagnose.replay.layout import Layout
from cutline.prompt import Breakpoint
from cutline.values import new_tuple

_GROWTHS = (2, 4, 8)
"""How many times its present size a trimmed history might grow to before it is cut back."""
_SAME_SIZE = 1.25
"""A history kept as first sent may be this much longer. Past that it was cut down on purpose."""
MOST_TOKENS = 100_000
"""No request is grown past this, which is inside the context and the lowest price tier of most."""
_HABIT = 0.25
"""Trimming on at least this share of turns is a sliding window, and not the odd compaction."""
_MAKES_ROOM = 0.25
"""A trim drops at least this share of what its turn adds. Less is a note that comes and goes."""


def keep_history(evidence: Evidence) -> list[Fix]:
    """Propose only appending to the history: for good, or until it has grown by some factor."""
    turns = [
        (_messages(old), _messages(new))
        for old, new in evidence.turns()
        if not (new.call.request and new.call.request.held)  # The server holds its history.
    ]
    edited = [(old, new) for old, new in turns if new[: len(old)] != old]
    shortened = sum(len(new) - len(_added(old, new)) < len(old) - 1 for old, new in edited)
    edit = partial(_append_only, evidence.previous_turn)
    added = sum(total(_added(old, new)) for old, new in edited)
    dropped = added + sum(total(old) - total(new) for old, new in edited)
    if shortened and shortened >= _HABIT * len(turns) and dropped >= _MAKES_ROOM * added:
        return trimming_fixes(edit)
    fix = Fix(
        action="Replay messages as first sent",
        detail="Store each message exactly as it was sent, ids and key order included, and only "
        "append. That includes any message that a framework adds or removes for you.",
        mends=(
            *(Cause.HISTORY_REWRITTEN, Cause.KEY_ORDER, Cause.WHITESPACE),
            *(Cause.TIMESTAMP, Cause.RANDOM_ID),
        ),
        edit=partial(edit, None),
        show=spelling.kept_history,
        alters_content=True,
    )
    return [fix] if edited else []


def trimming_fixes(edit: Callable[[int, Iterable[Layout]], Iterator[Layout]]) -> list[Fix]:
    """Return a fix for each factor by which an edit may let a history grow."""
    return [
        Fix(
            action="Trim the history in batches",
            detail=f"Let it grow to {growth} times its present limit, or to a request of "
            f"{MOST_TOKENS:,} tokens if that comes first. Then cut it back in one step.",
            mends=(Cause.HISTORY_TRIMMED, Cause.HISTORY_REWRITTEN),
            edit=partial(edit, growth),
            show=spelling.kept_history,
            alters_content=True,
            in_sequence=True,
        )
        for growth in _GROWTHS
    ]


def with_blocks(layout: Layout, blocks: Blocks, start: int) -> Layout:
    """Give a request other blocks from `start` on. Breakpoints there keep their way to the end."""
    added = len(blocks) - len(layout.blocks)
    points = {
        point._replace(position=max(point.position + added, start))
        if point.position > start
        else point
        for point in layout.breakpoints
    }
    return layout._replace(blocks=blocks, breakpoints=tuple(sorted(points)))


def _messages(layout: Layout) -> Blocks:
    return layout.blocks[layout.start_of(MESSAGES) :]


def _added(old: Blocks, new: Blocks) -> Blocks:
    """Return what a turn adds: the model's latest reply and what follows it."""
    start = newest_turn(new)
    while start and new[start - 1].role == "assistant":
        start -= 1
    if old and old[-1] in new[:start]:  # The log may have skipped a turn.
        start -= new[:start][::-1].index(old[-1])
    return new[start:]


def _append_only(
    previous_turn: Mapping[Call, Call], growth: int | None, layouts: Iterable[Layout]
) -> Iterator[Layout]:
    sent: dict[Call | None, tuple[Blocks, Blocks]] = {}
    """For each conversation's latest turn, its messages without this fix and with it."""
    for layout in layouts:
        own = messages = _messages(layout)
        head = layout.blocks[: len(layout.blocks) - len(own)]
        was, kept = sent.pop(previous_turn.get(layout.call), ((), ()))
        added = own[len(was) :] if own[: len(was)] == was else _added(was, own)
        if kept and added and added[0].role == "assistant":
            size, longer = total(own), total(kept + added)
            room = MOST_TOKENS / layout.call.scale - total(head)
            most = min(size * growth, room) if growth else size * _SAME_SIZE + total(was[-1:])
            if size / _SAME_SIZE <= longer <= most:
                messages = kept + added
        sent[layout.call] = own, messages
        yield layout if messages == own else with_blocks(layout, head + messages, len(head))


def keep_trailing(
    previous_turn: Mapping[Call, Call], layouts: Iterable[Layout]
) -> Iterator[Layout]:
    """Make each request's trailing text part of its newest message, where later turns repeat it."""
    sent: dict[Call | None, tuple[Blocks, Blocks, tuple[int, ...]]] = {}
    """A conversation's messages without that text and with it, and where each block of it went."""
    for layout in in_batches(layouts):
        call, blocks, points, settings, key, lifetime_s, trailing = layout
        head = start_of(blocks, MESSAGES)
        own = blocks[head:]
        was, kept, places = sent.pop(previous_turn.get(call), ((), (), ()))
        if own[: len(was)] != was:
            was, kept, places = (), (), ()
        messages = kept + own[len(was) :] + trailing
        sent[call] = own, messages, places + (len(own),) * len(trailing)
        points = _shifted(points, head, len(blocks), places, len(trailing))
        blocks = blocks[:head] + messages
        yield new_tuple(Layout, (call, blocks, points, settings, key, lifetime_s, ()))


@lru_cache(maxsize=256)  # Conversations differ in their text far more than in their shape.
def _shifted(
    points: tuple[Breakpoint, ...], head: int, end: int, places: tuple[int, ...], trailing: int
) -> tuple[Breakpoint, ...]:
    """Keep each marker on its block. The provider's own follows the end of the message."""
    shifted = []
    for position, lifetime_s, implicit in points:
        added = bisect_left(places, position - head) + trailing * (implicit and position == end)
        shifted.append(Breakpoint(position + added, lifetime_s, implicit))
    return tuple(shifted)
