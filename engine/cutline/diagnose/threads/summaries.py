"""Tells a summary that replaces a conversation from the first question of another.

The two can look the same, so every link made here is a guess.
"""

import re
from collections.abc import Hashable, Iterator, Mapping, Set

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import Block, Blocks, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import FRESH, HISTORY, Link
from cutline.diagnose.threads.overlap import blocks_of, messages_start
from cutline.prefixes import common_prefix

_SUBJECT = r"(conversation|so far|session|history|context|earlier (turns|messages))"
_SUMMARY = (
    rf"(?i)^\W*(summary|recap|compacted)\W*[:\n>\]]|(summary|recap|compact\w+)\b[^.?]*{_SUBJECT}"
    rf"|{_SUBJECT}[^.?]*(summary|summari[sz]ed|compacted)|continued from a previous"
)
_ASKS = (
    r"(?i)\b(write|give|make|create|provide|produce|draft|send|need|want)\b[^.?]*(summary|recap)"
    r"|\b(summari[sz]e|condense|compact)\b"
)
_LOOKS_BACK = (
    r"(?i)\b(we (have )?(discussed|covered|agreed)|the user (has )?(asked|wanted)|hand-?off"
    r"|(earlier|previous|prior) (turns|messages))\b"
)


def link_compactions(
    openings: Mapping[Call, Link],
    turns: Mapping[Call, Link],
    groups: Mapping[Call, Hashable],
    continued: Set[Call],
) -> Iterator[tuple[Call, Link]]:
    """Link each opening that seems to stand for the last conversation to end in its pipeline."""
    ended: dict[Hashable, Call] = {}
    for call, group in groups.items():
        if call in turns and turns[call].answered:
            if call not in continued:
                ended[group] = call
        elif group in ended and (found := _compaction(ended[group], call, openings.get(call))):
            del ended[group]
            yield call, found


def _compaction(last: Call, call: Call, link: Link | None) -> Link | None:
    if link is None or link.relation is not FRESH:
        return None
    old, new = blocks_of(last), blocks_of(call)
    shared = common_prefix(old, new)
    if not messages_start(new) <= shared < len(new) < len(old):
        return None
    come = new[shared:]
    if not (_says_so(come[0]) or (link.parent is last and _stands_for(come, old[-1]))):
        return None
    prefix = total(new[:shared])
    reusable = prefix + min(come[0].tokens, total(old[shared:]))
    return Link(last, HISTORY, shared, prefix, reusable, answered=True, guessed=True)


def _opening(block: Block) -> str:
    return "".join(block.pieces[:2])[: thresholds.SUMMARY_OPENING_CHARACTERS]


def _is_short(block: Block) -> bool:
    return block.tokens < thresholds.SHORTEST_SUMMARY_TOKENS


def _says_so(block: Block) -> bool:
    """Tell whether a message says that it is a summary, and does not merely ask for one."""
    opening = _opening(block)
    lowered = opening.lower()
    if not any(word in lowered for word in ("summar", "recap", "compact", "continued")):
        return False  # Much quicker than the pattern, and nearly always the answer.
    return bool(re.search(_SUMMARY, opening)) and not (
        re.search(_ASKS, opening) and _is_short(block)
    )


def _stands_for(come: Blocks, last_sent: Block) -> bool:
    """Look for weaker signs, which count only straight after a conversation's last request."""
    if come[0].role != "user" or _is_short(come[0]):
        return False
    replies = [block for block in come if block.role == "assistant"]
    acknowledged = len(replies) == 1 and replies[0].kind == "text" and _is_short(replies[0])
    asked = _opening(last_sent) if last_sent.kind == "text" else ""
    return bool(
        acknowledged
        or re.search(_LOOKS_BACK, _opening(come[0]))
        or ("conversation" in asked and re.search(_ASKS, asked))
    )
