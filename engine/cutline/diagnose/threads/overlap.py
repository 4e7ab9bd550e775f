"""Measures how much of one prompt repeats another, wherever in it that content sits."""

import re
from collections.abc import Hashable, Iterator, Sequence
from itertools import filterfalse, product
from typing import NamedTuple

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import (
    MESSAGES,
    PIECE,
    Block,
    Blocks,
    newest_turn,
    start_of,
    total,
)
from cutline.diagnose.model.call import Call
from cutline.diagnose.threads.passages import all_fingerprints, known_share
from cutline.prefixes import common_prefix

_WORD, _UNBROKEN = re.compile(r"\w+"), re.compile(r"\S+")
_AFTER_A_NAME = 8
"""Characters that must agree after a name. It is only a quick way to a no."""
_as_number = int.from_bytes
_GLANCE = 64
"""Characters that are compared in one step. It changes the speed and no result."""
_PROBE = 4 * thresholds.SHORTEST_PASSAGE_CHARACTERS
"""Characters that are looked for at a time. Stock phrases are shorter."""
_PROBES = 64
"""A long text is probed this often, which finds any stretch that is worth caching beside it."""


def blocks_of(call: Call) -> Blocks:
    """Return a call's prompt, which is empty where the log lacks its body."""
    return call.request.blocks if call.request else ()


def holds_a_reply(blocks: Blocks) -> bool:
    """Tell whether the model has spoken in a prompt."""
    turn = newest_turn(blocks)
    return turn > 0 and blocks[turn - 1].level is MESSAGES


def messages_start(blocks: Blocks) -> int:
    """Return the position after the tools and the system text."""
    return start_of(blocks, MESSAGES)


def common_start(old: str, new: str) -> int:
    """Count the characters that two texts share at their start."""
    one, other = old[:_GLANCE], new[:_GLANCE]
    if one == other or len(one) != len(other) or not (one.isascii() and other.isascii()):
        return common_prefix(old, new)
    # As numbers, the two first differ in their highest unequal bit: one step, not a search.
    unequal = _as_number(one.encode()) ^ _as_number(other.encode())
    return len(one) - (unequal.bit_length() + 7) // 8


def common_ends(old: str, new: str) -> tuple[int, int]:
    """Count the characters that two texts share at their start, and then at their end."""
    head = common_start(old, new)
    return head, common_end(old, new, head)


def common_end(old: str, new: str, head: int) -> int:
    """Count the characters that two texts share at their end, after the `head` of each."""
    rest = (len(old) if len(old) < len(new) else len(new)) - head
    # Most edits are short, and then one comparison settles nearly all of the end.
    tail = rest - _GLANCE
    if tail < 1 or not old.endswith(new[-tail:]):
        tail = 0
    backwards = slice(-1 - tail, -1 - rest, -1)
    return tail + common_start(old[backwards], new[backwards])


class Stretch(NamedTuple):
    """Some characters that two texts share."""

    old_start: int
    new_start: int
    size: int


def stretches(old: str, new: str) -> Iterator[Stretch]:
    """Yield what two texts share between their common start and their common end."""
    at = head = common_start(old, new)
    end = len(old) - common_end(old, new, head)
    step = max((end - head) // _PROBES, _PROBE)
    while at + _PROBE <= end:
        size = 0
        if (found := new.find(old[at : at + _PROBE], head)) >= 0:
            behind = common_end(old[:at], new[:found], head)
            size = common_start(old[at:], new[found:])
            yield Stretch(at - behind, found - behind, behind + size)
        at += max(size, step)


def sorted_words(text: str) -> str:
    """Return what is left of a text once its order is ignored."""
    return " ".join(sorted(_WORD.findall(text)))


def is_reordered(old: str, new: str, offset: int) -> bool:
    """Tell whether two texts that part at `offset` have the same words in another order."""
    # The counts are only a quick way to a no.
    return (
        offset < len(old) == len(new)
        and all(old.count(x) == new.count(x) for x in (old[offset], " "))
        and sorted_words(old) == sorted_words(new)
    )


def mostly_moved(old: Sequence[Hashable], new: Sequence[Hashable]) -> bool:
    """Tell whether two lists begin with nearly the same items, in another order."""
    both = set(old).intersection(new)
    one, other = ([*dict.fromkeys(filter(both.__contains__, side))] for side in (old, new))
    moved = len(both) - common_prefix(one[::-1], other[::-1])
    return moved > 0 and moved >= thresholds.ALIKE * len({*new[: new.index(other[moved - 1]) + 1]})


def word_throughout(old: str, new: str, offset: int) -> tuple[str, str] | None:
    """Return the names or ids at which two texts part, if those are most of their difference."""
    for was, now in recurring_names(old, new, offset):
        if _edited(old.replace(was, now), new) <= (1 - thresholds.ALIKE) * _edited(old, new):
            return was, now
    return None


def recurring_names(old: str, new: str, offset: int) -> Iterator[tuple[str, str]]:
    """Yield each way to read the difference at `offset` as two names that come often."""
    lead = old[max(offset - _GLANCE, 0) : offset][::-1]
    for word in (_WORD, _UNBROKEN):
        begun = word.match(lead)
        start = offset - (begun.end() if begun else 0)
        for was, now in product(_names(old, start, word), _names(new, start, word)):
            after = start + len(was)
            goes_on = new.startswith(old[after : after + _AFTER_A_NAME], start + len(now))
            if goes_on and old.count(was) >= thresholds.TIMES_THROUGHOUT:
                yield was, now


def _names(text: str, start: int, word: re.Pattern[str]) -> Iterator[str]:
    """Yield the word that starts somewhere, and then that word with the next, as in a full name."""
    if first := word.match(text, start):
        yield first[0]
        if second := word.match(text, first.end() + 1):
            yield text[start : second.end()]


def _edited(old: str, new: str) -> int:
    """Count the characters from the first difference between two texts to the last."""
    return max(len(old), len(new)) - sum(common_ends(old, new))


def differs_throughout(old: str, new: str) -> bool:
    """Tell whether two texts are one, but for their order or a name or id in many places."""
    head = common_start(old, new)
    return bool(
        is_reordered(old, new, head)
        or word_throughout(old, new, head)
        # Something else, such as a date, may differ first.
        or word_throughout(old := old[::-1], new := new[::-1], common_start(old, new))
    )


def is_variant(old: str, new: str) -> bool:
    """Tell whether two texts are one, but for a short edit or what differs throughout."""
    return _edited(old, new) <= thresholds.VOLATILE_REACH_CHARACTERS or differs_throughout(old, new)


def text_share(old: str, new: str) -> float:
    """Estimate the fraction of `new` that is also in `old`."""
    if not old or not new:
        return 0
    head = common_start(old, new)
    at_ends, most = head + common_end(old, new, head), min(len(old), len(new))
    if most - at_ends <= thresholds.LONGEST_PASSAGE_CHARACTERS:
        return at_ends / len(new)
    if is_variant(old, new):
        return 1
    return min(max(at_ends / len(new), passage_share(old, new)), most / len(new))


def passage_share(old: str, new: str) -> float:
    """Return the fraction of `new` whose passages, with a neighbour, are anywhere in `old`."""
    return known_share(new, all_fingerprints([old]))


def alike(one: Block, other: Block) -> bool:
    """Tell whether one block is the other, edited, cut short or added to."""
    short, long = sorted((one.text, other.text), key=len)
    return short in long or text_share(long, short) >= thresholds.ALIKE


def tokens_in_common(old: Block, new: Block) -> int:
    """Estimate the tokens of `new` before the first character at which it differs from `old`."""
    olds, news = old.pieces, new.pieces
    if olds[0][:1] != news[0][:1] or old.role != new.role or old.kind != new.kind:
        return 0
    whole = 0
    if olds[0] == news[0]:
        whole = min(common_prefix(olds, news), len(olds) - 1, len(news) - 1)
    same = whole * PIECE + common_start(olds[whole], news[whole])
    return new.tokens * same // ((len(news) - 1) * PIECE + len(news[-1]) or 1)


def repeated(old: Blocks, new: Blocks) -> int:
    """Estimate the tokens of `new` that `old` holds too, exactly or nearly."""
    if not old or not new:
        return 0
    if len(old) == len(new) == 1 and new[0].kind == "text":  # The usual case, and much quicker.
        return round(new[0].tokens * text_share(old[0].text, new[0].text))
    same = common_prefix(old, new)
    kept, old, new = total(new[:same]), old[same:], new[same:]
    gone = [*filterfalse(set(new).__contains__, old)]
    come = [*filterfalse(set(old).__contains__, new)]
    tokens = total(new) - total(come)
    paired = 0
    while paired < min(len(gone), len(come)) and _retouched(gone[paired], come[paired]):
        paired += 1
    tokens += total(come[:paired])
    gone, come = gone[paired:], come[paired:]
    if gone and come:
        share = text_share(*("\n".join([block.text for block in side]) for side in (gone, come)))
        tokens += round(total(come) * share)
    return kept + min(tokens, total(old))


def do_one_job(old: Blocks, new: Blocks) -> bool:
    """Tell whether two prompts have mostly the same tools and system text, or next to none."""
    heads = old[: messages_start(old)], new[: messages_start(new)]
    size = max(map(total, heads))
    return size < thresholds.SMALL_TOKENS or repeated(*heads) >= thresholds.MOST * size


def _retouched(old: Block, new: Block) -> bool:
    """Tell whether two blocks of JSON differ only near their start, as by an id, or in order."""
    if old.kind != new.kind or old.kind == "text":
        return False
    one, other = old.text, new.text
    if len(one) == len(other) and one[len(one) // 2 :] == other[len(one) // 2 :]:
        return True
    return len(one) == len(other) and sorted(one) == sorted(other)
