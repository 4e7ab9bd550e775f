"""Tells a new version of a prompt, as from a deploy or an A/B test, from a prompt that varies.

Each version must be written once. That is a cold start, and no edit to the program would save it.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping

from cutline.diagnose import thresholds
from cutline.diagnose.misses.difference import tools_differ_in_order
from cutline.diagnose.model.blocks import total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.model.link import Link, Threads
from cutline.diagnose.model.miss import Loss
from cutline.diagnose.threads.overlap import blocks_of, tokens_in_common
from cutline.prefixes import common_prefix

_DELIBERATE = (Cause.CONTENT_EDITED, Cause.TOOLS_CHANGED)
"""A time, an id or an order that has changed once will change again."""


def new_versions(losses: Mapping[Call, Loss], threads: Threads) -> Iterator[Call]:
    """Yield the calls that miss only by being the first to send one of a prompt's few versions."""
    links, groups = threads.links, threads.groups
    edited: defaultdict[Hashable, list[Call]] = defaultdict(list)
    for call, loss in losses.items():
        if loss.miss.cause in _DELIBERATE and call in groups and not links[call].answered:
            edited[groups[call]].append(call)
    openings: dict[Hashable, list[Call]] = {
        group: [] for group, calls in edited.items() if len(calls) < thresholds.FEW_VERSIONS
    }
    for call, link in links.items() if openings else ():
        if not link.answered and groups.get(call) in openings:
            openings[groups[call]].append(call)
    for group, calls in openings.items():
        # The pipeline's first call has no link, and its version no miss.
        if len(calls) + 1 >= thresholds.WELL_ATTESTED * (len(edited[group]) + 1):
            for call in edited[group]:
                if _is_kept(call, links[call], calls[calls.index(call) + 1 :]):
                    yield call


def _is_kept(call: Call, link: Link, later: list[Call]) -> bool:
    """Tell whether another conversation begins as this one does, to well past the change."""
    blocks = blocks_of(call)
    if tools_differ_in_order(blocks_of(link.parent), blocks):
        return False
    past = link.prefix_estimate + thresholds.BULK * (link.reusable_estimate - link.prefix_estimate)
    for other in map(blocks_of, later):
        shared = common_prefix(blocks, other)
        parts = shared < min(len(blocks), len(other))
        inside = tokens_in_common(other[shared], blocks[shared]) if parts else 0
        if total(blocks[:shared]) + inside > past:
            return True
    return False
