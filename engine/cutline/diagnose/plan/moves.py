"""Fixes that move changing text out of the way of stable text."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import groupby, repeat
from operator import attrgetter
from typing import Literal

from cutline.diagnose.model.blocks import MESSAGES, SYSTEM, Block, BlockStore, Level, start_of
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan import spelling
from cutline.diagnose.plan.fix import Evidence, Fix, each
from cutline.diagnose.plan.history import keep_trailing
from cutline.diagnose.plan.opening import LINE_CHARACTERS, TEXTS_LEARNT, opening_from
from cutline.diagnose.plan.stamps import KEPT_AS_SENT, named, stamp_between
from cutline.diagnose.plan.steps import EditLine
from cutline.diagnose.plan.templates import Template
from cutline.diagnose.replay.layout import Layout
from cutline.prompt import Breakpoint
from cutline.values import frozen, new_tuple

_STAMP_LINES = (0, -1, 1, -2, 2, -3)
"""The lines of a slot in which a time or an id is looked for."""
_REMEMBERED_BLOCKS = 1024
_Place = tuple[Level, str]
"""A block's level and role."""
_Destination = Literal["stable text", "newest message", "request"]
"""What moved text follows. After the request, it is sent once and not kept in the history."""
_MARKER_STAYS = "Any breakpoint stays on the text that repeats."
_SPLIT = (
    "Split the block where the repeated text ends",
    "An entry can end only where a block does, so send what follows that text in a block of its "
    f"own. {_MARKER_STAYS}",
)


@frozen
class Parts:
    """A block, divided."""

    stays: Block | None
    moves: Block | None


def _text_block(store: BlockStore, place: _Place, text: str) -> Block | None:
    return store.block(place[0], place[1], "text", text) if text.strip() else None


def move_stamps(evidence: Evidence) -> list[Fix]:
    """Propose moving the lines that hold a time or a generated id to the end of each request."""
    opening, store = evidence.openings(), evidence.store
    templates = [template for _, template in opening.templates]
    # A clock in a block of its own has no fixed run, only one slot.
    loose = {
        block.text: None
        for layout in evidence.layouts
        for block in evidence.opening(layout)
        if block.level is SYSTEM and block not in opening.stable and not opening.match(block)
    }
    templates.append(Template((), tuple(loose)[:TEXTS_LEARNT]))
    stamps = [_stamp_lines(template) for template in templates]
    causes = {cause for lines in stamps for cause in lines.values()}
    if not causes:
        return []

    @lru_cache(maxsize=_REMEMBERED_BLOCKS)
    def without_stamps(place: _Place, number: int, slots: tuple[str, ...]) -> Block | None:
        return _text_block(store, place, templates[number].fill(slots))

    @lru_cache(maxsize=_REMEMBERED_BLOCKS)
    def divide(block: Block) -> Parts:
        is_loose = block.level is SYSTEM and block not in opening.stable
        found = opening.match(block) or ((-1, [block.text]) if is_loose else None)
        if not (found and stamps[found[0]]):
            return Parts(block, None)
        number, slots = found
        lines, moved = [slot.splitlines(keepends=True) for slot in slots], []
        for slot, index in stamps[number]:
            own = lines[slot]
            if -len(own) <= index < len(own) and len(own[index]) <= LINE_CHARACTERS:
                moved.append(own[index])
                own[index] = ""
        place = block.level, block.role
        stays = without_stamps(place, number, tuple(map("".join, lines)))
        return Parts(stays, _text_block(store, (MESSAGES, "user"), "".join(moved)))

    what = named(causes)
    return [
        Fix(
            action=f"Move {what} to the end",
            detail=f"Add {what} {KEPT_AS_SENT}",
            mends=(Cause.TIMESTAMP, Cause.RANDOM_ID),
            edit=lambda layouts: keep_trailing(
                evidence.previous_turn,
                (rearranged(evidence, one, divide, None) for one in layouts),
            ),
            show=partial(show, evidence, divide, "newest message"),
            in_sequence=True,
            alters_content=True,
        )
    ]


def _stamp_lines(template: Template) -> dict[tuple[int, int], Cause]:
    """Find the lines, by slot and index, that differ between texts only in a time or an id."""
    filled = template.fillings()
    found: dict[tuple[int, int], Cause] = {}
    for slot, texts in enumerate(zip(*filled, strict=True)):
        lines, seen = [text.splitlines() for text in texts], set[str]()
        for index in _STAMP_LINES:
            values = [*{own[index]: None for own in lines if -len(own) <= index < len(own)}]
            if len(values) < 2 or seen.issuperset(values):
                continue
            if cause := stamp_between(values[0], values[-1]):
                found[slot, index] = cause
                seen.update(values)
    return found


def move_varying(evidence: Evidence) -> list[Fix]:
    """Propose moving whatever else varies: just behind the stable text, or to the very end."""
    if any(Cause.HISTORY_TRIMMED in fix.mends for fix in evidence.proposed):
        return []  # The oldest entries of a window that has been let grow would pass for stable.
    opening, store = evidence.openings(), evidence.store
    fixed = [_fixed_lines(template) for _, template in opening.templates]

    @lru_cache(maxsize=_REMEMBERED_BLOCKS)
    def divide(block: Block) -> Parts:
        if found := opening.match(block):
            number, slots = found
            text, same = fixed[number]
            lines = (line for slot in slots for line in slot.splitlines(keepends=True))
            varying = "".join(line for line in lines if line.strip() not in same)
            place = block.level, block.role
            return Parts(_text_block(store, place, text), _text_block(store, place, varying))
        if block in opening.stable or block.kind not in ("text", "media"):
            return Parts(block, None)
        return Parts(None, block)

    def relocate(block: Block, behind: Block) -> Block:
        if block.level is MESSAGES:
            return block
        role = "user" if behind.role == "assistant" else behind.role
        return store.block(MESSAGES, role, block.kind, block.text)

    put_behind = partial(rearranged, evidence, divide=divide, relocate=relocate)
    fixes = []
    moved = _changes(evidence, put_behind)
    only_split = all(_reads_the_same(evidence, *pair) for pair in moved[:TEXTS_LEARNT])
    if moved and (evidence.has_breakpoints or not only_split):
        action, detail = _SPLIT if only_split else _put_first(evidence, divide, moved[0][0])
        show_move = partial(show, evidence, divide, "stable text")
        fixes.append(
            Fix(
                action=action,
                detail=detail,
                mends=(Cause.CONTENT_EDITED, Cause.BREAKPOINT_ON_VOLATILE, Cause.RANDOM_ID),
                edit=each(put_behind),
                show=spelling.split_block if only_split else show_move,
                alters_content=True,
                in_sequence=True,
            )
        )
    changed = {
        block.level
        for old, new in evidence.turns()
        for block in set(evidence.opening(old)).symmetric_difference(evidence.opening(new))
    }

    def divide_changed(block: Block) -> Parts:
        return divide(block) if block.level in changed else Parts(block, None)

    put_last = partial(rearranged, evidence, divide=divide_changed, relocate=None)
    if changed and _changes(evidence, put_last):
        fixes.append(
            Fix(
                action="Move the changing text to the end",
                detail="Send it after the newest message and every breakpoint, in that request "
                "only.",
                mends=(Cause.CONTENT_EDITED, Cause.TIMESTAMP, Cause.RANDOM_ID),
                edit=each(put_last),
                show=partial(show, evidence, divide_changed, "request"),
                alters_content=True,
                in_sequence=True,
            )
        )
    return fixes


def _changes(evidence: Evidence, edit: Callable[[Layout], Layout]) -> list[tuple[Layout, Layout]]:
    pairs = ((layout, edit(layout)) for layout in evidence.layouts)
    return [(old, new) for old, new in pairs if old.blocks != new.blocks]


def _reads_the_same(evidence: Evidence, *layouts: Layout) -> bool:
    """Tell whether two openings differ only in where their blocks end."""
    runs = (groupby(evidence.opening(one), attrgetter("role")) for one in layouts)
    old, new = ([(role, "".join(x.text for x in run)) for role, run in one] for one in runs)
    return old == new


def _put_first(
    evidence: Evidence, divide: Callable[[Block], Parts], layout: Layout
) -> tuple[str, str]:
    """Word the step by where it takes what varies."""
    opening = evidence.opening(layout)
    stable = tuple(block for block in opening if divide(block).stays)
    if not stable or stable[-1].level is SYSTEM:
        place = "in a system block of its own, after the text that repeats"
    elif stable[-1].role == "assistant":
        place = "after the examples, at the start of the user message that follows them"
    else:
        message = "first user message"
        if any(block.role == "assistant" for block in stable):
            message = "user message that follows the examples"
        place = f"in a block of its own in the {message}, after the text that repeats"
    return (
        "Put the stable text first",
        f"Send what varies {place}." + f" {_MARKER_STAYS}" * evidence.has_breakpoints,
    )


def show(
    evidence: Evidence,
    divide: Callable[[Block], Parts],
    after_the: _Destination,
    before: Layout,
    after: Layout,
) -> list[EditLine]:
    """Show the first block that is divided, and where its moving part goes."""
    for index, block in enumerate(evidence.opening(before), before.start_of(SYSTEM)):
        parts = divide(block)
        stays, moves = parts.stays, parts.moves
        if moves:
            gone = spelling.leaving(before, index, stays, moves)
            if after_the == "stable text":
                return gone + spelling.new_block(after, moves)
            return gone + spelling.at_the_end(before, moves, kept=after_the == "newest message")
        if stays and stays.pieces != block.pieces:  # Its lines were only put in order.
            break
    return spelling.respelt_block(before, after)


def _fixed_lines(template: Template) -> tuple[str, set[str]]:
    """Return a template's text without what varies, and the lines that every filling has."""
    filled = template.fillings()
    counts = (Counter(x.strip() for slot in slots for x in slot.splitlines()) for slots in filled)
    # A line that comes several times belongs to the records around it.
    lines = [{line for line, count in one.items() if count == 1} for one in counts]
    same = set.intersection(*lines) - {""} if lines else set()
    kept = [
        "".join(line for line in slot.splitlines(keepends=True) if line.strip() in same)
        for slot in (filled[0] if filled else [""] * (len(template.runs) + 1))
    ]
    return template.fill(kept), same


def rearranged(
    evidence: Evidence,
    layout: Layout,
    divide: Callable[[Block], Parts],
    relocate: Callable[[Block, Block], Block] | None,
) -> Layout:
    """Take the moving parts out of an opening, up to its last stable block or its last system text.

    With `relocate` they follow the stable parts. Without it they trail the whole request.
    A breakpoint stays on the part of its block that stays.
    """
    call, blocks, old_points, settings, key, lifetime_s, trailing = layout
    start = start_of(blocks, SYSTEM)
    parts = [*map(divide, opening_from(blocks, start, evidence.examples))]
    while parts and not parts[-1].stays and blocks[start + len(parts) - 1].level is MESSAGES:
        parts.pop()  # The question comes last already.
    end = start + len(parts)
    stay, move = [], []
    for part in parts:
        if part.stays:
            stay.append(part.stays)
        if part.moves:
            move.append(part.moves)
    if relocate is None:
        move, trailing = [], (*move, *trailing)
    elif stay and stay[-1].level is MESSAGES:
        move = [*map(relocate, move, repeat(stay[-1]))]
    new = (*blocks[:start], *stay, *move, *blocks[end:])
    if new == blocks or not new:
        return layout
    if len(stay) == len(parts) and not move:  # Every block keeps its position.
        return new_tuple(Layout, (call, new, old_points, settings, key, lifetime_s, trailing))
    points = _following(old_points, start, parts, len(new) - len(blocks))
    return layout._replace(blocks=new, breakpoints=points, trailing=trailing)


def _following(
    points: tuple[Breakpoint, ...], start: int, parts: list[Parts], added: int
) -> tuple[Breakpoint, ...]:
    """Move each breakpoint with the part of its block that stays."""
    end = start + len(parts)

    def placed(position: int, implicit: bool) -> int:
        if position <= start:
            return position
        if position > end or (position == end and (implicit or not parts[-1].stays)):
            return position + added
        return start + sum(bool(part.stays) for part in parts[: position - start])

    moved = (point._replace(position=placed(point.position, point.implicit)) for point in points)
    return tuple(sorted({point for point in moved if point.position}))
