"""The fix for a history that is pasted into one text, which grows with each request.

An entry ends only where a block does, so such a text is written whole each time and never read.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from cutline.diagnose.model.blocks import SYSTEM, Block, Blocks, BlockStore
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan import spelling
from cutline.diagnose.plan.fix import Evidence, Fix
from cutline.diagnose.plan.opening import LINE_CHARACTERS
from cutline.diagnose.replay.layout import Layout
from cutline.diagnose.threads.overlap import common_start

_HABIT = 0.25
"""A text grows if it does so in at least this share of requests."""
_CLOSING = (
    " Send the closing line, and whatever else the next request drops or rewords, after that, in a "
    "block with no breakpoint."
)


class _Addition(NamedTuple):
    """What a text takes over from an earlier one."""

    earlier: Block
    shared: int
    """In characters. The rest of the earlier text was its closing, such as a question or a cue."""

    @property
    def closing(self) -> int:
        return len(self.earlier.text) - self.shared


def _additions(evidence: Evidence, layouts: Iterable[Layout]) -> dict[Block, _Addition]:
    """Find the texts that go on from an earlier one, and not just from a template."""
    found: dict[Block, _Addition] = {}

    def parent_of(call: Call) -> Call | None:
        return evidence.previous_turn.get(call) or evidence.repeats.get(call)

    for _, old, new in evidence.partings(layouts, parent_of):
        if not (old and new and old[0].kind == new[0].kind == "text"):
            continue
        before, after = old[0].text, new[0].text
        shared = common_start(before, after)
        if shared < len(before):  # The two may go on alike for a few letters by chance.
            shared = before.rfind("\n", max(shared - LINE_CHARACTERS, 0), shared) + 1 or shared
        had = found[old[0]].shared if old[0] in found else 0
        if shared > had and len(after) > len(before):
            found.setdefault(new[0], _Addition(old[0], shared))
    sources = {one.earlier for one in found.values()}
    return {
        block: one
        for block, one in found.items()
        if block in sources or one.earlier in found or one.closing <= LINE_CHARACTERS < one.shared
    }


def split_growing_text(evidence: Evidence) -> list[Fix]:
    """Propose a block for each addition to a text, so that the next request can read up to it."""
    if not (evidence.has_breakpoints and evidence.causes):
        return []
    closings = sorted(one.closing for one in _additions(evidence, evidence.layouts).values())
    if len(closings) < max(_HABIT * len(evidence.layouts), 2):
        return []
    closing = closings[len(closings) // 2]

    def edit(layouts: Iterable[Layout]) -> Iterator[Layout]:
        divided = _divided(_additions(evidence, layouts := [*layouts]), closing, evidence.store)
        for layout in layouts:
            start, opening = layout.start_of(SYSTEM), evidence.opening(layout)
            parts: list[Blocks] = [(block,) for block in layout.blocks]
            parts[start : start + len(opening)] = (divided.get(x, (x,)) for x in opening)
            yield _with_parts(layout, parts, closes=bool(closing))

    fix = Fix(
        action="Send each turn as a block of its own",
        detail="One text grows with every request, and an entry can end only where a block does. "
        "Put what each request adds in a new block, and leave earlier blocks as they were sent. "
        "A breakpoint on that text moves to the newest block." + _CLOSING * bool(closing),
        mends=(Cause.BREAKPOINT_ON_VOLATILE, Cause.CONTENT_EDITED),
        edit=edit,
        show=spelling.split_block,
        alters_content=True,
        in_sequence=True,
    )
    return [fix]


def _divided(
    additions: dict[Block, _Addition], closing: int, store: BlockStore
) -> dict[Block, Blocks]:
    """Cut each text where its closing begins. A program knows where; here the next turn shows."""
    cuts: dict[Block, int] = {}
    for earlier, shared in additions.values():
        cuts[earlier] = min(cuts.get(earlier, shared), shared)
    lasting: dict[Block, Blocks] = {}
    divided: dict[Block, Blocks] = {}
    for later, (earlier, _) in additions.items():
        for block in (x for x in (earlier, later) if x not in divided):
            kept, start = (lasting[earlier], cuts[earlier]) if block is later else ((), 0)
            text, place = block.text, (block.level, block.role, "text")
            cut = cuts[block] = max(cuts.get(block, len(text) - closing), start + 1)
            lasting[block] = (*kept, store.block(*place, text[start:cut]))
            last = (store.block(*place, text[cut:]),) if cut < len(text) else ()
            divided[block] = lasting[block] + last
    return divided


def _with_parts(layout: Layout, parts: Sequence[Blocks], *, closes: bool) -> Layout:
    """Put each block's parts in its place. A marker stays ahead of a closing."""
    ends = [0, *accumulate(map(len, parts))]
    points = []
    for point in layout.breakpoints:
        ahead = closes and not point.implicit and len(parts[point.position - 1]) > 1
        points.append(point._replace(position=ends[point.position] - ahead))
    blocks = tuple(block for part in parts for block in part)
    return layout._replace(blocks=blocks, breakpoints=tuple(points))
