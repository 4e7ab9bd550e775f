"""Finds the turns of a conversation whose history is pasted in, and does not keep its place.

It may sit under retrieved context or a status line, or be a window of the latest messages. Such
requests begin differently, so `flat_history` passes them by. But they share text, and each repeats
in one stretch both what the one before it repeated and what that one added.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import TOOLS, Blocks, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import AHEAD, HEAD, HISTORY, Link
from cutline.diagnose.threads.overlap import (
    blocks_of,
    common_ends,
    common_start,
    do_one_job,
    holds_a_reply,
    messages_start,
    repeated,
    stretches,
    tokens_in_common,
)
from cutline.diagnose.threads.shared_text import SharedText, Sharing
from cutline.prefixes import common_prefix

_SHORTEST_RUN = 3
"""Requests that it takes to see a stretch go on."""
_SLACK = 6
"""Characters by which two texts may go on alike by chance, past what they share."""
_PHRASE = thresholds.SHORTEST_PASSAGE_CHARACTERS
_FALSE_STARTS = 3
"""Holders that may show nothing, as the first turns do, before a text is given up."""

_Brought = defaultdict[int, list[SharedText]]
"""The shared texts that each prompt was the first to send."""


def link_shifting_turns(calls: Sequence[Call], sharing: Sharing) -> dict[Call, Link]:
    """Link the later turns among some calls that seemed to be first ones, with what they share."""
    texts = [
        (text, sorted(text.holders))
        for text in dict.fromkeys(sharing.by_fingerprint.values())
        if text.level is not TOOLS
    ]
    brought: _Brought = defaultdict(list)
    for text, holders in texts:
        brought[holders[0]].append(text)
    links: dict[Call, Link] = {}
    sure: set[Call] = set()
    compare, is_aside = cache(_step), cache(_is_aside)  # Two turns may share many texts.
    for _, holders in texts:
        rest = _not_yet_linked(holders, calls, links) if links else holders
        if len(rest) < _SHORTEST_RUN or not _may_go_on(rest, brought, sharing):
            continue
        run = _run([calls[index] for index in rest], compare, is_aside)
        for call, link in run.items():
            links[call] = max(links.get(call, link), link, key=attrgetter("reusable_estimate"))
        if len(run) >= _SHORTEST_RUN or not sure.isdisjoint(run):
            sure.update(run)
    sure.update(_usual(links, calls, sharing) if len(sure) < len(links) else ())
    return {call: link for call, link in links.items() if call in sure}


def _not_yet_linked(
    holders: list[int], calls: Sequence[Call], links: Mapping[Call, Link]
) -> list[int]:
    """Leave out the holders at the start that are known to follow each other, but for a few."""
    for at, (earlier, later) in enumerate(pairwise(holders)):
        link = links.get(calls[later])
        if link is None or link.parent is not calls[earlier]:
            return holders[max(at - 2, 0) :]
    return []


def _usual(links: Mapping[Call, Link], calls: Sequence[Call], sharing: Sharing) -> Iterator[Call]:
    """Yield the calls of pipelines that are mostly runs. One short run may be a lucky draw."""
    in_runs = {*links, *(link.parent for link in links.values())}
    members: defaultdict[SharedText, list[Call]] = defaultdict(list)
    for call, texts in zip(calls, sharing.held, strict=True):
        if texts and call in in_runs:
            members[texts[0]].append(call)
    for widest, some in members.items():
        if len(some) >= 2 * _SHORTEST_RUN and len(some) > thresholds.MOST * len(widest.holders):
            yield from some


def _may_go_on(holders: list[int], brought: _Brought, sharing: Sharing) -> bool:
    """Tell whether a text's holders pass on something new or, failing that, keep growing."""
    some = holders[: 2 * thresholds.WELL_ATTESTED]
    new = (
        any(later in text.holders for text in brought.get(index, ()))
        for index, later in pairwise(some[1:])
    )
    if sum(new) > thresholds.MOST * (len(some) - 2):
        return True
    sizes = (total(sharing.prompts[index]) for index in some)
    grows = (later >= size + thresholds.NOISE_TOKENS for size, later in pairwise(sizes))
    return len(some) >= thresholds.WELL_ATTESTED and all(grows)


class _Step(NamedTuple):
    """A link, and the characters that its two prompts share. Those count back from the end."""

    link: Link
    in_old: list[range]
    in_new: list[range]


def _run(
    holders: list[Call],
    compare: Callable[[Call, Call], _Step | None],
    is_aside: Callable[[Call, Call], bool],
) -> dict[Call, Link]:
    """Link the holders of one text that go on from the one before, for as long as most do."""
    links: dict[Call, Link] = {}
    parent, before, stalled = holders[0], None, 0
    for call in holders[1:]:
        if is_aside(parent, call):
            continue
        step = compare(parent, call)
        if before and step and _goes_on(before, step):
            links |= {parent: before.link, call: step.link}
        elif (stalled := stalled + 1) > len(links) + _FALSE_STARTS:
            break
        parent, before = call, step
    return links if len(links) + 1 > thresholds.MOST * len(holders) else {}


def _is_aside(parent: Call, call: Call) -> bool:
    """Tell whether a call is a retry, or only quotes the text for another job."""
    old, new = blocks_of(parent), blocks_of(call)
    return old == new or not do_one_job(old, new)


def _goes_on(earlier: _Step, later: _Step) -> bool:
    """Tell whether the last of three prompts repeats what the middle one repeated and added."""
    for repeated_part, next_part in pairwise(earlier.in_new):
        middle = repeated_part.start + len(repeated_part) // 2
        added = range(repeated_part.stop + _SLACK, next_part.start + _PHRASE)
        if any(one.start <= middle + _PHRASE and one.stop in added for one in later.in_old):
            return True
    return False


def _step(parent: Call, call: Call) -> _Step | None:
    old, new = blocks_of(parent), blocks_of(call)
    shared = common_prefix(old, new)
    if holds_a_reply(new[shared:]):  # Those are examples, or they would have been linked already.
        return None
    before, after = _text(old[shared:]), _text(new[shared:])
    found = [*stretches(before, after)]
    if not found:
        return None
    prefix = total(new[:shared]) + tokens_in_common(old[shared], new[shared])
    reusable = max(total(new[:shared]) + repeated(old[shared:], new[shared:]), prefix)
    trimmed = new[shared] in old[shared:] or found[0].new_start == common_start(before, after)
    relation = HEAD if shared < messages_start(new) else HISTORY if trimmed else AHEAD
    link = Link(parent, relation, shared, prefix, reusable, answered=True, trimmed=trimmed)
    in_old = [range(at - len(before), at - len(before) + size) for at, _, size in found]
    in_new = [range(at - len(after), at - len(after) + size) for _, at, size in found]
    closing = range(-common_ends(before, after)[1], 0)
    return _Step(link, in_old, [*sorted(in_new, key=attrgetter("start")), closing])


def _text(blocks: Blocks) -> str:
    return "\n".join([block.text for block in blocks])
