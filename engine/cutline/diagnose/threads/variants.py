"""Recognises one text in forms that have no passage in common.

With a name or a number on every line, or its lines shuffled, a text has no two neighbouring
passages that come twice. It is still the same text, and could have been read.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from operator import methodcaller

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import MESSAGES, Block, Blocks, BlockStore
from cutline.diagnose.threads.overlap import (
    common_ends,
    common_start,
    differs_throughout,
    is_variant,
    messages_start,
    passage_share,
    recurring_names,
)

_PROBES, _PROBE_TOKENS = 32, 4
"""So many phrases of so many tokens are looked for. More would only take longer."""
_LEEWAY = 7
"""Probes' worth of credit, so that a changed first line does not end the search."""
_FRUITLESS = 32
"""After this many texts in a row that are no variant, those after the same block are new text.

In a log with more prompts than this, the search gives up sooner, to keep it quick.
"""
_FURTHER = 4
"""Looking a list up by its items is quicker than comparing texts, and goes on so much longer."""
_ITEM_END, _SHORTEST_ITEM = re.compile(r'\n(?:\d+\.)?|[",;]'), 16


def without_variants(prompts: Sequence[Blocks]) -> Sequence[Blocks]:
    """Put each tool, system text and first message in the form in which it was first sent."""
    first_forms: dict[Block, Block] = {}
    by_lines: defaultdict[Hashable, list[Block]] = defaultdict(list)
    by_place: defaultdict[Block | None, list[Block]] = defaultdict(list)
    by_item: dict[str, Block] = {}
    fruitless: Counter[Block | None] = Counter()
    seen: set[Block] = set()
    store, lines_in = BlockStore(), cache(methodcaller("count", "\n"))
    for blocks in prompts:
        for index, block in enumerate(blocks[: messages_start(blocks) + 1]):
            if block in seen or block.tokens < thresholds.SMALL_TOKENS:
                continue
            seen.add(block)
            first = None
            # A short edit to a message is its question, and the passages around that still match.
            if block.level is not MESSAGES:
                lines = sum(map(lines_in, block.pieces))
                first = _first(block, by_lines[block.kind, lines], _is_variant)
            ahead = first_forms.get(blocks[index - 1], blocks[index - 1]) if index else None
            patience = _FRUITLESS if len(fruitless) <= _FRUITLESS else thresholds.CANDIDATES
            if not first and block.kind == "text" and fruitless[ahead] < _FURTHER * patience:
                lately = by_place[ahead]
                if fruitless[ahead] < patience:
                    first = _first(block, lately, _is_scattered)
                if not first and fruitless[ahead] < thresholds.CANDIDATES:
                    first = _renamed(block, lately, store)
                first = first or _with_same_items(block, by_item)
                fruitless[ahead] = 0 if first else fruitless[ahead] + 1
            if first:
                first_forms[block] = first_forms.get(first, first)
    if not first_forms:
        return prompts
    return [tuple(map(first_forms.get, blocks, blocks)) for blocks in prompts]


def _first(block: Block, lately: list[Block], same: Callable[[Block, Block], bool]) -> Block | None:
    """Return the recent block of which this is a variant, and keep one of the two as recent."""
    first = next((other for other in lately if same(other, block)), None)
    if first:
        lately.remove(first)
    lately.insert(0, first or block)
    del lately[thresholds.CANDIDATES :]
    return first


def _with_same_items(block: Block, by_item: dict[str, Block]) -> Block | None:
    """Find a list that was sent in another order, however many others came between."""
    items = sorted(item for item in _ITEM_END.split(block.text) if len(item) > _SHORTEST_ITEM)
    # Once they are sorted, an added question moves the middle by no more than a place or two.
    middle = items[max(len(items) // 2 - 2, 0) : len(items) // 2 + 2]
    others = [*filter(None, map(by_item.get, middle))]
    likely = (other for other in dict.fromkeys(others) if others.count(other) > 1)
    first = next((other for other in likely if _is_scattered(other, block)), None)
    by_item.update(dict.fromkeys(middle, first or block))
    return first


def _renamed(block: Block, lately: list[Block], store: BlockStore) -> Block | None:
    """Give a template that comes with new text, such as a document, the name that it had before."""
    text = block.text
    for other in lately[1:]:
        for old, new in _aligned(other.text, text):
            offset = common_start(old, new)
            for was, now in recurring_names(old, new, offset):
                end = common_start(old, new.replace(now, was))
                if old.count(was, offset, end) >= thresholds.TIMES_THROUGHOUT:
                    lately.remove(block)
                    return store.block(block.level, block.role, block.kind, text.replace(now, was))
    return None


def _aligned(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Yield two texts from their starts, and then from each sampled phrase that both hold."""
    yield old, new
    size = thresholds.SHORTEST_PASSAGE_CHARACTERS
    for at in range(size, len(new) - size, max(len(new) // _PROBES, size)):
        if (found := old.find(new[at : at + size])) >= 0:
            yield old[found:], new[at:]


def _is_variant(old: Block, new: Block) -> bool:
    return is_variant(old.text, new.text)


def _is_scattered(old: Block, new: Block) -> bool:
    """Tell whether two texts have most phrases in common, though few whole passages."""
    sizes = sorted((old.tokens, new.tokens))
    if old.level is not new.level or sizes[0] < thresholds.ALIKE * sizes[1]:
        return False
    one, other = old.text, new.text
    # Instructions have had the exact test already.
    if new.level is MESSAGES and differs_throughout(one, other):
        return True
    return (
        _has_most_phrases(one, other, _PROBE_TOKENS * len(other) // new.tokens)
        and sum(common_ends(one, other)) < thresholds.MOST * len(other)
        and passage_share(one, other) < thresholds.MOST
    )


def _has_most_phrases(old: str, new: str, size: int) -> bool:
    """Sample a text's phrases. One that recurs, as a record's keys do, is no evidence."""
    absent = 0
    for probe in range(_PROBES):
        at = size + probe * (len(new) - 2 * size) // _PROBES
        # A change may fall inside a phrase, so the ones beside it are tried too.
        nearby = (new[start : start + size] for start in (at, at - size, at + size))
        absent += not any(old.count(phrase) == 1 == new.count(phrase) for phrase in nearby)
        if absent > (1 - thresholds.ALIKE) * (probe + _LEEWAY):
            return False
    return absent <= (1 - thresholds.ALIKE) * _PROBES
