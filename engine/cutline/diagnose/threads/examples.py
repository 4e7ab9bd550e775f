"""Tells example messages, shuffled or picked for each question, from a conversation's history.

A later turn holds the earlier question in some form, or adds to the end of the same history.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import Blocks, newest_turn, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import SAME, Link
from cutline.diagnose.threads.overlap import alike, blocks_of, holds_a_reply, messages_start


class _Exchanges(NamedTuple):
    """What two requests send from where they part up to their questions."""

    before: Blocks
    history: Blocks
    unseen: Blocks
    """The part of the later `history` that the earlier request lacks."""

    @property
    def kept(self) -> int:
        return len(self.history) - len(self.unseen)

    @property
    def slid(self) -> bool:
        """Whether messages left at the start and came at the end, as in a window."""
        before, history, unseen = self
        kept = self.kept
        return kept >= len(unseen) > 0 and history == before[len(before) - kept :] + unseen


def _exchanges(old: Blocks, new: Blocks, shared: int) -> _Exchanges | None:
    """Compare two requests, unless the later one holds the earlier question."""
    if old[-1].role != "assistant" and old[-1] in new:  # As nearly every later turn does.
        return None
    asked, turn = newest_turn(old), newest_turn(new)
    if shared >= min(asked, turn) or not holds_a_reply(old):
        return None
    question = old[asked:]
    if any(block.kind not in ("text", "media") or block in new for block in question):
        return None
    start, known = max(shared, messages_start(new)), set(old)
    history, before = new[start:turn], old[max(shared, messages_start(old)) : asked]
    unseen = tuple(block for block in history if block not in known)
    if any(alike(one, other) for one in question for other in unseen if other.role == "user"):
        return None
    return _Exchanges(before, history, unseen)


def only_shares_examples(old: Blocks, new: Blocks, shared: int) -> bool:
    """Tell whether two questions follow examples, as far as those two requests show."""
    found = _exchanges(old, new, shared)
    if found is None:
        return False
    before, history, unseen = found
    replayed = history[: len(before)]
    same_reply = replayed[-1:] == before[-1:] and total(before[-1:]) >= thresholds.NOISE_TOKENS
    same_turn = replayed[-2:] == before[-2:] and found.kept >= len(unseen)
    grew = len(history) > len(before) and (same_reply or same_turn)
    return not (found.slid or grew or replayed == before)


def without_samples(links: Mapping[Call, Link], calls: Sequence[Call]) -> dict[Call, Link]:
    """Unlink each call whose examples, picked from a sorted list, look like a window that slid.

    What leaves a window never comes back, and what enters it is new.
    """
    slides = {
        call: found
        for call, link in links.items()
        if link.relation is not SAME
        and len(old := blocks_of(link.parent)) == len(new := blocks_of(call))
        and (found := _exchanges(old, new, link.shared))
        and found.slid
    }
    order = {call: index for index, call in enumerate(calls if slides else ())}
    first = {block: order[call] for call in reversed(order) for block in blocks_of(call)}
    last = {block: order[call] for call in order for block in blocks_of(call)}

    def is_sample(found: _Exchanges, now: int) -> bool:
        gone = found.before[: -found.kept]
        comes_back = bool(gone) and all(last[block] > now for block in gone)
        return comes_back or all(first[block] < now for block in found.unseen)

    samples = {call for call, found in slides.items() if is_sample(found, order[call])}
    return {call: link for call, link in links.items() if call not in samples}
