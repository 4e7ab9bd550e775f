"""Finds the turns of a conversation that is kept as text, with no message for the model's replies.

A scratchpad or a pasted transcript grows with each request. One that holds all of an earlier
request's text and adds to it is the next turn, whatever passages the two hold. Where the end of
the text is new each time, it takes a run of such requests to tell them from a lucky draw.
"""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, filterfalse
from operator import itemgetter

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import BYTES_PER_TOKEN, Blocks, estimate, newest_turn, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import AHEAD, FRESH, HEAD, SAME, Link
from cutline.diagnose.threads.overlap import (
    blocks_of,
    common_start,
    do_one_job,
    messages_start,
    repeated,
    tokens_in_common,
)
from cutline.diagnose.threads.passages import all_fingerprints, known_share
from cutline.prefixes import common_prefix

_SHORTEST = thresholds.SHORTEST_PASSAGE_CHARACTERS
_LEAST_ADDED = _SHORTEST // BYTES_PER_TOKEN
_CUE = 8
"""Characters at the end of a text that are glanced at. It changes the speed and no result."""
_GLANCED_AT = 64
"""Requests that are enough to show the passages of a library so small that draws repeat."""
_NEAR = thresholds.CANDIDATES // 2
_STAMP_REACH = 2 * thresholds.VOLATILE_REACH_CHARACTERS
_DIGIT = re.compile("[0-9]")
_STAMP = re.compile(r"(?<![\w-])[\w-]*?[0-9][\w-]*", re.ASCII)

_Pieces = tuple[str, ...]
_Text = tuple[_Pieces, int, int, Call]
"""A request's newest turn in pieces, the request's number, that turn's tokens, and the call."""


def link_flat_turns(calls: Sequence[Call]) -> dict[Call, Link]:
    """Link each call that adds to the text of an earlier one. They come in order of time."""
    # In sorted order, the text that begins most like another is beside it.
    waiting: dict[str, list[_Text]] = {}
    links: dict[Call, Link] = {}
    for call in calls:
        blocks = blocks_of(call)
        said = blocks[_turn(blocks) :]
        if len(said) == 1:
            pieces, tokens = said[0].pieces, said[0].tokens
        elif said:
            pieces, tokens = tuple(chain(*[block.pieces for block in said])), total(said)
        else:
            continue
        start = _without_stamps(pieces[0])
        new = (start, *pieces[1:]), call.number, tokens, call
        alike = waiting.setdefault(start[:_SHORTEST], [])
        at = bisect(alike, new)
        near = alike[at - _NEAR if at > _NEAR else 0 : at + _NEAR]
        alike.insert(at, new)
        shorter = [x for x in near if x[2] + _LEAST_ADDED <= tokens and _may_grow(x, new)]
        if shorter and (found := _best(shorter, new)):
            old, links[call] = found
            if links[call].answered:
                del alike[bisect(alike, old) - 1]
    return _without_luck(links, calls) if links else links


def _turn(blocks: Blocks) -> int:
    """Return where the newest turn begins. It may end with words put in the model's mouth."""
    return newest_turn(blocks[:-1] if blocks[-1].role == "assistant" else blocks)


def _without_stamps(text: str) -> str:
    """Blank the words with a digit at the start of a text, where a time or an id may stand."""
    if not _DIGIT.search(text, 0, _STAMP_REACH):
        return text
    return _STAMP.sub(lambda word: "0" * len(word[0]), text[:_STAMP_REACH]) + text[_STAMP_REACH:]


def _no_digits(text: str) -> str:
    return _DIGIT.sub("", text)


def _may_grow(earlier: _Text, later: _Text) -> bool:
    """Tell whether two texts end alike, or one has most of the other at its start: a quick no."""
    old, new = earlier[0], later[0]
    last, end = old[-1], new[-1]
    if len(old) > len(new) or min(len(last), len(end)) <= _CUE or _shares_most(earlier, later):
        return True
    if new[len(old) - 1].startswith(last[:-_CUE]):
        return True
    if last[-1] != end[-1] and not (last[-1].isdigit() or end[-1].isdigit()):
        return False
    return _no_digits(last[-_CUE:])[-3:] == _no_digits(end[-_CUE:])[-3:]


def _shares_most(old: _Text, new: _Text) -> bool:
    """Tell whether a text is clearly longer than another, and begins with half of it."""
    half = len(old[0]) // 2
    return (
        old[2] + thresholds.NOISE_TOKENS <= new[2] and half > 0 and old[0][:half] == new[0][:half]
    )


def _best(shorter: list[_Text], new: _Text) -> tuple[_Text, Link] | None:
    """Choose the longest text that this one adds to or, with none, most of which it repeats."""
    shorter.sort(key=itemgetter(2, 1), reverse=True)
    for old in shorter:
        closing = _closing(blocks_of(old[3]), blocks_of(new[3]))
        if closing is not None and (link := _link(old[3], new[3], estimate(closing))):
            return old, link
    for old in shorter:
        link = _link(old[3], new[3], None) if _shares_most(old, new) else None
        if link and link.relation is FRESH:
            return old, replace(link, answered=False)
    return None


def _closing(old: Blocks, new: Blocks) -> str | None:
    """Return what comes after the addition in both, such as a cue. None: `new` is no addition."""
    old, new = old[_turn(old) :], new[_turn(new) :]
    same = common_prefix(old, new)
    before, after = ("".join([block.text for block in side[same:]]) for side in (old, new))
    if not same:
        before, after = _without_stamps(before), _without_stamps(after)
    head = common_start(before, after)
    if not same and head < _SHORTEST:
        return None
    closing = before[head:]
    # A closing line may count the steps or tell the time. Its end is a quick way to a no.
    for end in closing[-_SHORTEST:], closing:
        if not _no_digits(after[-len(end) - _SHORTEST :]).endswith(_no_digits(end)):
            return None
    return closing


def _link(parent: Call, call: Call, closing_tokens: int | None) -> Link | None:
    """Link two texts. With no `closing_tokens`, the later only begins with most of the other."""
    old, new = blocks_of(parent), blocks_of(call)
    old_start, new_start = messages_start(old), messages_start(new)
    if old[old_start : _turn(old)] != new[new_start : _turn(new)] or not do_one_job(old, new):
        return None
    shared = common_prefix(old, new)
    if shared == len(old):
        return Link(parent, SAME, shared, total(old), total(old), True)
    prefix = total(new[:shared]) + tokens_in_common(old[shared], new[shared])
    # As after any question, only a long closing text is worth moving.
    minimum = max(parent.model.rules.minimum, thresholds.WORTH_CACHING_TOKENS)
    closing = total(old) - prefix if closing_tokens is None else closing_tokens
    moves = closing_tokens is not None and closing >= min(minimum, thresholds.MOST * total(old))
    in_head = shared < max(old_start, new_start)
    cut_early = total(old) - closing - prefix > thresholds.SMALL_TOKENS
    if not (in_head or moves or cut_early):
        return Link(parent, FRESH, shared, prefix, prefix, True)
    history = total(old[old_start:]) - (0 if moves else closing)
    reusable = repeated(old[:old_start], new[:new_start]) + history
    return Link(parent, HEAD if in_head else AHEAD, shared, prefix, reusable, True)


def _without_luck(links: Mapping[Call, Link], calls: Sequence[Call]) -> dict[Call, Link]:
    """Keep the links of runs that are usual for their instructions, or long and have new text.

    Two requests may have drawn the same passages, and one of them another.
    """
    length = dict.fromkeys(links, 2)
    grown: list[Call] = []
    for call, link in links.items():
        if before := links.get(link.parent):
            more = link.prefix_estimate - before.prefix_estimate >= thresholds.NOISE_TOKENS
            if more or (link.answered and before.answered):
                length[call] = length[link.parent] + 1
                grown.append(call)
    for call in reversed(grown):  # Each link takes the length of its whole run.
        length[links[call].parent] = max(length[links[call].parent], length[call])
    likely = {
        call: link
        for call, link in links.items()
        if link.answered or length[call] >= thresholds.WELL_ATTESTED
    }
    in_runs = {*likely, *(link.parent for link in likely.values())}
    runners, everyone = Counter(map(_instructions, in_runs)), Counter(map(_instructions, calls))
    others: defaultdict[Blocks, list[Call]] = defaultdict(list)
    for call in filterfalse(in_runs.__contains__, calls):
        others[_instructions(call)].append(call)

    @cache
    def drawn(instructions: Blocks) -> set[int]:
        return all_fingerprints(map(_said, others[instructions][:_GLANCED_AT]))

    def is_no_luck(call: Call, link: Link) -> bool:
        job = _instructions(call)
        if runners[job] > thresholds.MOST * everyone[job]:
            return True
        long = link.answered and length[call] > 2
        return long and known_share(_said(call), drawn(job)) < thresholds.BULK

    return {call: link for call, link in likely.items() if is_no_luck(call, link)}


def _said(call: Call) -> str:
    blocks = blocks_of(call)
    return "\n\n".join([block.text for block in blocks[_turn(blocks) :]])


def _instructions(call: Call) -> Blocks:
    blocks = blocks_of(call)
    return blocks[: messages_start(blocks)]
