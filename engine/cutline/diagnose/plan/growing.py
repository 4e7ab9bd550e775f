"""The fix for a history that is pasted into one text, which grows with each request.

An entry ends only where a block does, so such a text is written whole each time and never read.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate

from cutline.diagnose.model.blocks import SYSTEM, Block, Blocks, BlockStore
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan import spelling
from cutline.diagnose.plan.fix import Evidence, Fix
from cutline.diagnose.plan.opening import LINE_CHARACTERS
from cutline.diagnose.replay.layout import Layout
from cutline.diagnose.threads.overlap import common_start

_HABIT = 0.25
"""A text grows if it does so in at least this share of requests."""
_REMEMBERED = 16
"""Texts that open alike and may each go on, as when conversations run side by side."""


class _Growth:
    """Finds the earlier text that a text goes on from, but for a closing line such as a cue."""

    def __init__(self) -> None:
        self._latest: dict[str, list[Block]] = {}

    def source(self, block: Block) -> tuple[Block, int] | None:
        """Return that text, and how many characters the two share."""
        if block.kind != "text" or len(block.pieces) < 2:
            return None
        alike = self._latest.setdefault(block.pieces[0][:LINE_CHARACTERS], [])
        found = None
        for old in () if block in alike else alike:
            whole = max(len(old.pieces) - 2, 0)
            if block.tokens > old.tokens and old.pieces[:whole] == block.pieces[:whole]:
                text = old.text
                shared = common_start(text, block.text)
                dropped, added = len(text) - shared, len(block.text) - shared
                goes_on = dropped <= LINE_CHARACTERS and added > 2 * dropped
                if goes_on and (not found or shared > found[1]):
                    found = old, shared
        if block not in alike:
            alike.insert(0, block)
            del alike[_REMEMBERED:]
        return found


def split_growing_text(evidence: Evidence) -> list[Fix]:
    """Propose a block for each addition to a text, so that the next request can read up to it."""
    if not (evidence.has_breakpoints and evidence.causes):
        return []
    growth, store = _Growth(), BlockStore()
    blocks = (block for layout in evidence.layouts for block in evidence.opening(layout))
    sources = [*filter(None, map(growth.source, blocks))]
    if len(sources) < max(_HABIT * len(evidence.layouts), 2):
        return []
    closing = max((old.text[shared:] for old, shared in sources), key=len)

    def edit(layouts: Iterable[Layout]) -> Iterator[Layout]:
        growth = _Growth()
        divided: dict[Block, Blocks] = {}

        def divide(block: Block) -> Blocks:
            found = growth.source(block)
            closes = closing and block.kind == "text" and block.text.endswith(closing)
            if (found or closes) and block not in divided:
                old = divided.get(found[0], found[:1]) if found else ()
                kept = old[:-1] if closing else old
                text = block.text[sum(len(one.text) for one in kept) :]
                cut = len(text) - len(closing)
                parts = filter(None, (text[:cut], text[cut:]))
                divided[block] = (
                    *kept,
                    *(store.block(block.level, block.role, "text", x) for x in parts),
                )
            return divided.get(block, (block,))

        for layout in layouts:
            start, opening = layout.start_of(SYSTEM), evidence.opening(layout)
            parts: list[Blocks] = [(block,) for block in layout.blocks]
            parts[start : start + len(opening)] = map(divide, opening)
            ends = [0, *accumulate(map(len, parts))]
            points = []
            for point in layout.breakpoints:
                # A marker stays ahead of a closing line, which the next request does not repeat.
                ahead = bool(closing) and not point.implicit and len(parts[point.position - 1]) > 1
                points.append(point._replace(position=ends[point.position] - ahead))
            blocks = tuple(block for part in parts for block in part)
            yield layout._replace(blocks=blocks, breakpoints=tuple(points))

    fix = Fix(
        action="Send each turn as a block of its own",
        detail="One text grows with every request, and an entry can end only where a block does. "
        "Put what each request adds in a new block, and leave earlier blocks as they were sent. "
        "A breakpoint on that text moves to the newest block."
        + " Send the closing line after that, in a block with no breakpoint."
        * bool(closing),
        mends=(Cause.BREAKPOINT_ON_VOLATILE, Cause.CONTENT_EDITED),
        edit=edit,
        show=spelling.split_block,
        alters_content=True,
        in_sequence=True,
    )
    return [fix]
