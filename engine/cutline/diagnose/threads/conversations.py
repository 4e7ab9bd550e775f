"""Finds, for each later turn of a conversation, the request that it follows.

Most turns send all of an earlier request's messages again and add more, and one look-up settles
that. The rest are scored against the few earlier requests with which they share a block.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import compress, islice

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import MESSAGES, Block, Blocks, newest_turn, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import FRESH, HEAD, HISTORY, SAME, TAIL_DROPPED, Link, Relation
from cutline.diagnose.model.request import Request
from cutline.diagnose.threads.examples import only_shares_examples, without_samples
from cutline.diagnose.threads.overlap import (
    alike,
    blocks_of,
    holds_a_reply,
    messages_start,
    repeated,
    tokens_in_common,
)
from cutline.prefixes import common_prefix


def link_turns(calls: Iterable[Call]) -> dict[Call, Link]:
    """Link each call that replays an earlier one's messages. They come in order of time."""
    index = _Index()
    links = {}
    senders: dict[Request | None, Call] = {}
    sent = []
    for call in calls:
        sent.append(call)
        blocks = blocks_of(call)
        later_turn = holds_a_reply(blocks)
        request = call.request
        link: Link | None
        if request and request.held and request.continues in senders:
            link = _link_held(senders[request.continues], request.held.blocks, blocks)
        else:
            link = index.best(call, blocks) if later_turn else None
        senders[request] = call
        if link:
            links[call] = link
        index.add(call, blocks, link, first_turn=not later_turn)
    return _without_side_calls(without_samples(links, sent))


class _Index:
    """Where each block was last seen, and which requests await their next turn."""

    def __init__(self) -> None:
        self._holder: dict[Block | str, Call] = {}
        self._last_blocks: set[Block] = set()
        self._waiting: defaultdict[int, list[Call]] = defaultdict(list)
        """By the hash of the whole prompt, and again by that of its messages alone."""
        self._answered: set[Call] = set()
        self._latest: list[Call] = []

    def add(self, call: Call, blocks: Blocks, link: Link | None, *, first_turn: bool) -> None:
        if link and link.answered:
            self._answered.add(link.parent)
        messages = blocks[messages_start(blocks) :]
        self._holder.update(dict.fromkeys(blocks, call))
        if first_turn and messages:
            self._holder.update(dict.fromkeys(_ends(messages[0]), call))
        self._last_blocks.add(blocks[-1])
        self._waiting[hash(blocks)].append(call)
        if len(messages) < len(blocks):
            self._waiting[hash(messages)].append(call)
        self._latest = [call]

    def best(self, call: Call, blocks: Blocks) -> Link | None:
        others = self._extended(blocks) or self._sharing(blocks)
        links = [link for other in others if (link := _compare(other, blocks_of(other), blocks))]
        if len(links) < 2:
            return links[0] if links else None
        most = max(link.reusable_estimate for link in links)
        return max(
            (link for link in links if link.reusable_estimate > most - thresholds.NOISE_TOKENS),
            key=lambda link: (
                link.shared,
                link.parent.model.name == call.model.name,
                link.parent.number,
            ),
        )

    def _extended(self, blocks: Blocks) -> list[Call]:
        """List the requests that still await a turn and whose messages this one begins with."""
        start = messages_start(blocks)
        was_last = map(self._last_blocks.__contains__, reversed(blocks))
        for end in islice(compress(range(len(blocks), start, -1), was_last), thresholds.CANDIDATES):
            waiting = self._waiting.get(hash(blocks[:end]))
            if waiting is None:
                waiting = self._waiting.get(hash(blocks[start:end]))
            if waiting is not None:
                while waiting and waiting[-1] in self._answered:
                    waiting.pop()
                return waiting[-thresholds.CANDIDATES :]
        return []

    def _sharing(self, blocks: Blocks) -> Iterable[Call]:
        holders = dict.fromkeys(map(self._holder.get, reversed(blocks)))
        edited = map(self._holder.get, _ends(blocks[messages_start(blocks)]))
        nearest = islice(filter(None, holders), thresholds.CANDIDATES)
        return dict.fromkeys((*nearest, *filter(None, edited), *self._latest))


def _ends(block: Block) -> tuple[str, str]:
    """Return both ends of a first message, by which an edited copy of it can be found."""
    size = thresholds.SHORTEST_PASSAGE_CHARACTERS
    return block.pieces[0][:size], "".join(block.pieces[-2:])[-size:]


def _link_held(parent: Call, old: Blocks, new: Blocks) -> Link:
    """Link a request to the one that it names. The server holds their messages, so those agree."""
    shared = common_prefix(old, new)
    if shared == len(old):
        return Link(parent, SAME, shared, total(old), total(old), True)
    prefix = total(new[:shared]) + tokens_in_common(old[shared], new[shared])
    reusable = repeated(old[:-1], new[: messages_start(new)]) + old[-1].tokens
    return Link(parent, HEAD, shared, prefix, reusable, True)


def _compare(parent: Call, old: Blocks, new: Blocks) -> Link | None:
    """Link two requests if the later is the same conversation, or a fork of it."""
    shared = common_prefix(old, new)
    if shared == len(old) and parent.request:
        tokens = parent.request.tokens
        return Link(parent, SAME, shared, tokens, tokens, newest_turn(new) > shared)
    whole = total(new[:shared])
    if shared == len(new):
        return Link(parent, SAME, shared, whole, whole, False)
    if only_shares_examples(old, new, shared):
        return None
    inside = tokens_in_common(old[shared], new[shared])
    if old[shared].level is new[shared].level is MESSAGES:
        relation, again = _in_messages(old, new, shared, inside)
        if relation is FRESH and not holds_a_reply(new[:shared]):
            return None
    elif (found := _in_head(old[shared:], new[shared:])) is not None:
        relation, again = HEAD, found
    else:
        return None
    answered = relation is not FRESH
    return Link(parent, relation, shared, whole + inside, whole + max(again, inside), answered)


def _in_head(old: Blocks, new: Blocks) -> int | None:
    """Measure what follows a difference in the tools or system text, if the history goes on."""
    old_start, new_start = messages_start(old), messages_start(new)
    said, saying = old[old_start:], new[new_start:]
    if said and saying[: len(said)] == said and newest_turn(saying) > len(said):
        return repeated(old[:old_start], new[:new_start]) + total(said)
    replayed = saying[: newest_turn(saying)]
    if not said or replayed == said[: newest_turn(said)]:
        return None  # The same examples come before another question.
    history = repeated(said, saying)
    if not history or history < thresholds.MOST * min(total(said), total(replayed)):
        return None
    return repeated(old[:old_start], new[:new_start]) + history


def _in_messages(old: Blocks, new: Blocks, shared: int, inside: int) -> tuple[Relation, int]:
    """Tell an edit of this conversation from the start of another, and measure what follows."""
    before, after = old[shared], new[shared]
    turn = newest_turn(new)
    if shared >= turn:
        return FRESH, 0
    same_start = shared > 0 and old[shared - 1].level is MESSAGES
    if newest_turn(old) <= shared:
        cut_short = before.kind == after.kind == "text" and before.text.startswith(after.text)
        cut_off = cut_short and before.text[len(after.text) :].strip()
        if cut_off or (same_start and after.role == "assistant" != before.role):
            return TAIL_DROPPED, 0
    gone, come = old[shared:], new[shared:]
    again = repeated(gone, come)
    enough = thresholds.HISTORY_EVIDENCE * min(total(gone), total(new[shared:turn]))
    if (
        (same_start and len(new) > len(old))
        or again - inside >= max(thresholds.NOISE_TOKENS, enough)
        or (after.role == "user" and (after in gone or alike(before, after)))
    ):
        return HISTORY, max(again, min(after.tokens, total(gone)))
    return FRESH, 0


def _without_side_calls(links: dict[Call, Link]) -> dict[Call, Link]:
    """Unlink a call that only quotes a conversation under other instructions, as for a title."""
    continued = {link.parent for link in links.values() if link.answered}
    extended = {link.parent for link in links.values() if link.relation is SAME}

    def is_side_call(call: Call, link: Link) -> bool:
        if link.relation is not HEAD or (call.request and call.request.held):
            return False
        old = blocks_of(link.parent)
        if link.reusable_estimate >= thresholds.MOST * total(old):
            return False
        of_head = link.reusable_estimate - total(old[messages_start(old) :])
        own_instructions = of_head < thresholds.NOISE_TOKENS
        return link.parent in extended or (own_instructions and call not in continued)

    return {call: link for call, link in links.items() if not is_side_call(call, link)}
