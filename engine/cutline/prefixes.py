"""The matcher: every prompt seen so far, kept so that common prefixes are found quickly.

This is a prefix tree whose edges are never split. A strand holds a whole prompt, and a prompt
that leaves it at some depth hangs off it there. A conversation that only grows stays one strand,
so matching it is one comparison of two tuples however many turns came before.
"""

from collections.abc import Hashable, Sequence
from operator import itemgetter
from typing import Generic, TypeVar

Mark = TypeVar("Mark")
_FEW = 8
"""So many items are compared sooner one by one than by halves."""


def common_prefix(first: Sequence[object], second: Sequence[object], start: int = 0) -> int:
    """Count the leading items that two sequences of one type share, given that `start` agree."""
    low, high = start, len(first) if len(first) < len(second) else len(second)
    if low < high and first[low] != second[low]:
        return low
    if low >= high or first[low:high] == second[low:high]:
        return high
    while high - low > _FEW:
        middle = (low + high) // 2
        if first[low:middle] == second[low:middle]:
            low = middle
        else:
            high = middle
    while first[low] == second[low]:
        low += 1
    return low


class Strand(Generic[Mark]):
    """One stored prompt, the marks left along it, and the prompts that leave it."""

    __slots__ = ("branches", "forks", "keys", "marks")

    def __init__(self, keys: tuple[Hashable, ...] = ()) -> None:
        self.keys = keys
        self.marks: dict[int, Mark] = {}
        self.branches: dict[tuple[int, Hashable], Strand[Mark]] = {}
        self.forks: tuple[int, ...] = ()
        """The depths after which two prompts go on differently."""

    def copy(self) -> "Strand[Mark]":
        """Return a tree that can change without changing this one."""
        root = Strand[Mark]()
        pending = [(self, root)]
        while pending:
            old, new = pending.pop()
            new.keys, new.forks, new.marks = old.keys, old.forks, dict(old.marks)
            for fork, branch in old.branches.items():
                new.branches[fork] = Strand()
                pending.append((branch, new.branches[fork]))
        return root


class Path(Generic[Mark]):
    """The way that one prompt takes through the tree, as far as it matches."""

    __slots__ = ("depth", "keys", "legs")

    def __init__(self, root: Strand[Mark], keys: tuple[Hashable, ...]) -> None:
        self.keys = keys
        self.legs: list[tuple[Strand[Mark], int]] = []
        """Each strand followed, with the depth at which the prompt leaves it."""
        strand: Strand[Mark] | None = root
        depth = 0
        while strand is not None:
            depth = common_prefix(strand.keys, keys, depth)
            self.legs.append((strand, depth))
            strand = strand.branches.get((depth, keys[depth])) if depth < len(keys) else None
        self.depth = depth

    def store(self) -> None:
        """Add the unmatched rest of the prompt to the tree."""
        strand, depth = self.legs[-1]
        if depth == len(self.keys):
            return
        if depth == len(strand.keys) and not strand.branches:
            strand.keys = self.keys
            self.legs.pop()
        else:
            if depth not in strand.forks and (
                depth < len(strand.keys) or depth in map(itemgetter(0), strand.branches)
            ):
                strand.forks += (depth,)
            strand = strand.branches.setdefault((depth, self.keys[depth]), Strand(self.keys))
        self.legs.append((strand, len(self.keys)))

    def forks(self) -> list[int]:
        """List the depths along the path at which earlier prompts parted ways."""
        return [depth for strand, end in self.legs for depth in strand.forks if depth <= end]

    def marks_at(self, depth: int) -> dict[int, Mark]:
        """Return the marks of the strand that holds `depth`, which must be on the path."""
        for strand, end in self.legs:
            if depth <= end:
                return strand.marks
        raise IndexError(depth)
