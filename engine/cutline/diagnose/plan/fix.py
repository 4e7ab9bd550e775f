"""What every fix is: a rule that a program could follow without knowing its next request."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from cutline.diagnose.batches import in_batches
from cutline.diagnose.model.blocks import SYSTEM, Block, Blocks, BlockStore
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan.opening import Openings, opening_from
from cutline.diagnose.plan.steps import EditLine
from cutline.diagnose.replay.layout import Layout
from cutline.prefixes import common_prefix

Edit = Callable[[Iterable[Layout]], Iterator[Layout]]


@dataclass(frozen=True, slots=True, eq=False, kw_only=True)
class Fix:
    """An edit to a pipeline's requests, and how to tell a reader about it."""

    action: str
    detail: str
    mends: tuple[Cause, ...]
    """The causes for which it can stand as the proof."""
    edit: Edit
    show: Callable[[Layout, Layout], list[EditLine]]
    """Spells the change between a request without the fix and with it."""
    alters_content: bool = False
    in_sequence: bool = False
    """It changes which blocks there are or which are marked, so later such fixes build on it."""


Fixes = tuple[Fix, ...]
"""In the order in which they are applied."""


@dataclass(frozen=True, slots=True, eq=False)
class Evidence:
    """What fixes are proposed from."""

    layouts: Sequence[Layout]
    """A sample of one pipeline, with the fixes proposed so far."""
    proposed: Fixes
    previous_turn: Mapping[Call, Call]
    repeats: Mapping[Call, Call]
    """For a first turn that misses, the earlier request whose text it repeats."""
    causes: frozenset[Cause]
    """Those found in the pipeline. One fault can hide another, so most fixes do not need them."""
    examples: frozenset[Block]
    """The replies in the pipeline's few-shot examples."""
    store: BlockStore
    """Makes the blocks of every edit, so that a fix meets the same ones in each replay."""

    @property
    def has_breakpoints(self) -> bool:
        """Whether this cache's entries end at breakpoints, and so only where a block does."""
        return self.layouts[0].call.model.rules.match == "breakpoint"

    def opening(self, layout: Layout) -> Blocks:
        """Return a request's system text, its examples and its first question."""
        return opening_from(layout.blocks, layout.start_of(SYSTEM), self.examples)

    def openings(self) -> Openings:
        """Learn what is stable in the sample's openings."""
        return Openings([*map(self.opening, self.layouts)])

    def partings(
        self, layouts: Iterable[Layout], parent_of: Callable[[Call], Call | None]
    ) -> Iterator[tuple[Layout, Blocks, Blocks]]:
        """Yield each request, with its parent's opening and its own from where the two part."""
        openings: dict[Call | None, Blocks] = {}
        for layout in layouts:
            new = openings[layout.call] = self.opening(layout)
            if old := openings.get(parent_of(layout.call)):
                shared = common_prefix(old, new)
                yield layout, old[shared:], new[shared:]

    def turns(self) -> list[tuple[Layout, Layout]]:
        """Pair each later turn of a conversation with the turn before it."""
        by_call: dict[Call | None, Layout] = {layout.call: layout for layout in self.layouts}
        pairs = ((by_call.get(self.previous_turn.get(one.call)), one) for one in self.layouts)
        return [(earlier, later) for earlier, later in pairs if earlier]


def each(change: Callable[[Layout], Layout]) -> Edit:
    """Return the edit that changes each request without regard to the others."""
    return partial(map, change)


def apply(fixes: Iterable[Fix], layouts: Iterable[Layout]) -> Iterable[Layout]:
    """Put requests through some fixes, in order."""
    for fix in fixes:
        layouts = fix.edit(in_batches(layouts))
    return in_batches(layouts)
