"""Works out which request follows which: within conversations first, and then between them."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence, Set
from dataclasses import replace
from itertools import filterfalse

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import MESSAGES, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import Link, Threads
from cutline.diagnose.progress import Progress, paced, share
from cutline.diagnose.threads.conversations import link_turns
from cutline.diagnose.threads.flat_history import link_flat_turns
from cutline.diagnose.threads.openings import cold_starts, link_openings, link_pasted
from cutline.diagnose.threads.overlap import blocks_of, holds_a_reply
from cutline.diagnose.threads.shared_text import SharedText, Sharing, find_sharing
from cutline.diagnose.threads.shifting_history import link_shifting_turns
from cutline.diagnose.threads.stable_text import find_stable
from cutline.diagnose.threads.summaries import link_compactions


def link_calls(calls: Sequence[Call], progress: Progress) -> Threads:
    """Link each call, given in order of time, to the earlier one that it is to be compared with."""
    sent = [call for call in calls if call.request and not call.failed]
    few = len(sent) <= thresholds.PASTED_REQUESTS
    pasted = few or all(map(_is_a_short_body, sent))
    sent = [call for call in sent if _can_repeat(call, 1 if pasted else thresholds.TINY_TOKENS)]

    talks = any(map(holds_a_reply, map(blocks_of, sent)))
    turns = link_turns(paced(sent, share(progress, 0, 0.5))) if talks else {}
    replies = {call for call, link in turns.items() if link.answered}
    turns.update(link_flat_turns([*filterfalse(replies.__contains__, sent)]))
    opening_of, openings, sharing = _openings(sent, turns)
    if shifting := link_shifting_turns([*openings], sharing):
        turns |= shifting
        opening_of, openings, sharing = _openings(sent, turns)
    continued = {link.parent for link in turns.values() if link.answered}

    stable = find_stable(sharing, [*openings.values()])
    progress(1)
    held = dict(zip(openings, sharing.held, strict=True))
    firsts = dict(link_openings(opening_of, held, sharing, stable))
    for index, call in enumerate(sent if pasted else ()):
        if (
            call in held
            and call not in firsts
            and (link := link_pasted(call, _before(sent, index)))
        ):
            firsts[call] = link
    firsts |= {call: fork for call, fork in turns.items() if _is_closer(fork, firsts.get(call))}

    group_of = {call: _main_text(held[call], stable) for call in openings}
    groups: dict[Call, Hashable] = {
        call: group_of[opening] or opening
        for call, opening in opening_of.items()
        if group_of[opening] or opening in continued
    }
    for call in cold_starts(firsts, groups, continued, few):
        firsts[call] = replace(firsts[call], cold_start=True)
    compactions = dict(link_compactions(firsts, turns, groups, continued))
    links = turns | firsts | compactions
    return Threads({call: links[call] for call in sent if call in links}, continued, groups, pasted)


def _openings(
    calls: list[Call], turns: Mapping[Call, Link]
) -> tuple[dict[Call, Call], Counter[Call], Sharing]:
    """Return each call's first turn, how many calls each of those begins, and what they share."""
    opening_of: dict[Call, Call] = {}
    for call in calls:
        link = turns.get(call)
        opening_of[call] = opening_of[link.parent] if link and link.answered else call
    openings = Counter(opening_of.values())
    return opening_of, openings, find_sharing([*map(blocks_of, openings)])


def _is_a_short_body(call: Call) -> bool:
    """Tell whether a call is a body alone, as someone would type it to try the checker out."""
    bare = call.time_s is None and call.usage is None
    return bare and total(blocks_of(call)) < call.model.rules.minimum


def _can_repeat(call: Call, shortest: int) -> bool:
    request = call.request
    if request is None or request.named_cache or request.outline:
        return False
    return request.tokens >= shortest


def _before(calls: list[Call], index: int) -> list[Call]:
    return calls[max(index - thresholds.CANDIDATES, 0) : index]


def _is_closer(link: Link, other: Link | None) -> bool:
    """Tell whether a fork or a retry has more in common with its source than with its pipeline."""
    if link.answered:
        return False
    return other is None or link.reusable_estimate > other.reusable_estimate


def _main_text(texts: list[SharedText], stable: Set[SharedText]) -> SharedText | None:
    """Choose the text that says which pipeline a prompt is in: its instructions, at best."""
    fit = [text for text in texts if text in stable or text.slight]
    if len(fit) < 2:
        return fit[0] if fit else None
    return max(
        fit,
        key=lambda text: (
            text.level is not MESSAGES,
            not text.slight,
            text.level,
            text.tokens_estimate * len(text.holders),
        ),
    )
