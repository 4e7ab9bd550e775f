"""Tells texts that are shuffled from passages that were drawn from a library.

Both come in changing order. But where nearly every request holds nearly all of the same texts,
one fixed order would be read.
"""

from collections import Counter
from collections.abc import Iterator, Set
from functools import reduce
from itertools import chain, pairwise
from operator import or_

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import MESSAGES
from cutline.diagnose.threads.passages import fingerprinted
from cutline.diagnose.threads.shared_text import SharedText, Sharing

_COMPARED = 8
"""Holders that are enough to show what a text comes with, and in which order."""


def shuffled(library: Set[SharedText], sharing: Sharing) -> Iterator[SharedText]:
    """Yield the texts that only look like a library, such as 11 examples of 12 in any order."""
    seen: set[SharedText] = set()
    for text in dict.fromkeys(filter(library.__contains__, sharing.by_fingerprint.values())):
        if text in seen or len(text.holders) < thresholds.WELL_ATTESTED:
            continue
        if len(text.holders) <= thresholds.MOST * _requests({text}, library, sharing):
            continue
        pool = _companions(text, sharing)
        seen |= pool
        whole = len(pool & library) > 1 and _is_nearly_always_whole(pool, library, sharing)
        if whole and parts_moved(pool, sharing) >= thresholds.WELL_ATTESTED:
            yield from pool


def _companions(text: SharedText, sharing: Sharing) -> set[SharedText]:
    """Return the texts of its level that most holders of this one hold."""
    some = sorted(text.holders)[:_COMPARED]
    counts = Counter(chain.from_iterable(sharing.held[index] for index in some))
    return {
        other
        for other, count in counts.items()
        if count > 1 and other.level is text.level and not other.slight
        if len(other.holders & text.holders) > thresholds.MOST * len(text.holders)
    }


def _requests(texts: Set[SharedText], library: Set[SharedText], sharing: Sharing) -> int:
    """Count the prompts that have the same instructions as those that hold some texts.

    Questions on one topic draw the same passages, so the holders alone would be too few.
    """
    holders = reduce(or_, (text.holders for text in texts))
    instructions = (
        text.holders
        for text in reversed(sharing.held[min(holders)])
        if text.level is not MESSAGES and text not in library and text.holders >= holders
    )
    return len(next(instructions, holders))


def _is_nearly_always_whole(
    pool: Set[SharedText], library: Set[SharedText], sharing: Sharing
) -> bool:
    """Tell whether the average request holds nearly all of some texts."""
    sizes = {text: text.tokens_estimate for text in pool & library}
    requests, largest = _requests(sizes.keys(), library, sharing), max(sizes.values())
    # A fixed text counts as one more of them, or in a short log as several that none has lacked.
    for text in pool - library:
        sizes[text] = min(text.tokens_estimate, largest * (parts_moved({text}, sharing) or 1))
    held = sum(size * min(len(text.holders), requests) for text, size in sizes.items())
    return held >= thresholds.BULK * requests * sum(sizes.values())


def parts_moved(texts: Set[SharedText], sharing: Sharing) -> int:
    """Count the parts of some texts that two holders send in different orders, at the most."""
    holders = sorted(frozenset().union(*(text.holders for text in texts)))[:_COMPARED]
    orders = (
        dict.fromkeys(
            fingerprint
            for block in sharing.prompts[index]
            for _, *prints in fingerprinted(block.text)
            for fingerprint in prints
            if sharing.by_fingerprint.get(fingerprint) in texts
        )
        for index in holders
    )
    cuts = max(_cuts(*pair) for pair in pairwise(orders))
    return cuts and cuts + 1


def _cuts(one: dict[int, None], other: dict[int, None]) -> int:
    """Count the places at which one order must be cut to make the other, of what both hold."""
    neighbours = set(pairwise(filter(other.__contains__, one)))
    return sum(pair not in neighbours for pair in pairwise(filter(one.__contains__, other)))
