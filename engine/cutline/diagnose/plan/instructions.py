"""Fixes for instructions that differ throughout, and so have no fixed part to put first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import count, pairwise, starmap

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import (
    MESSAGES,
    SYSTEM,
    Block,
    Blocks,
    BlockStore,
    newest_turn,
)
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan import spelling
from cutline.diagnose.plan.fix import Edit, Evidence, Fix, each
from cutline.diagnose.plan.history import keep_trailing
from cutline.diagnose.plan.steps import EditLine
from cutline.diagnose.replay.layout import Layout
from cutline.diagnose.threads.overlap import (
    common_start,
    is_reordered,
    sorted_words,
    word_throughout,
)

_COMPARED = 8
"""A fault that runs through a pipeline's instructions shows within this many requests."""
_PLACEHOLDER = "NAME"


def _differing_texts(evidence: Evidence) -> Iterator[tuple[Block, Block]]:
    """Pair the texts of the first request's opening with others that stand in their place."""
    first, *others = map(evidence.opening, evidence.layouts[:_COMPARED])
    pairs = (pair for other in others for pair in zip(first, other, strict=False))
    for old, new in dict.fromkeys(pairs):
        if old is not new and old.kind == new.kind == "text":
            yield old, new


def _with_opening(evidence: Evidence, layout: Layout, change: Callable[[Block], Block]) -> Layout:
    blocks, start, opening = layout.blocks, layout.start_of(SYSTEM), evidence.opening(layout)
    return layout._replace(
        blocks=(*blocks[:start], *map(change, opening), *blocks[start + len(opening) :])
    )


def _examples(layout: Layout) -> Blocks:
    return layout.blocks[layout.start_of(MESSAGES) : newest_turn(layout.blocks)]


def fix_order(evidence: Evidence) -> list[Fix]:
    """Propose one order for the parts of a text, or for examples that are sent as messages."""
    texts = ((old.text, new.text) for old, new in _differing_texts(evidence))
    within = any(is_reordered(old, new, common_start(old, new)) for old, new in texts)
    examples = {_examples(layout) for layout in evidence.layouts[:_COMPARED]}
    shuffled = len(set(map(frozenset, examples))) < len(examples)
    if not (within or shuffled or Cause.CONTENT_REORDERED in evidence.causes):
        return []

    @cache
    def content(block: Block) -> Hashable:
        if within and block.kind == "text":
            return block.level, block.role, hash(sorted_words(block.text))
        return block

    def edit(layouts: Iterable[Layout]) -> Iterator[Layout]:
        first_text: dict[Hashable, Block] = {}
        first_order: dict[Hashable, Blocks] = {}
        for layout in layouts:
            blocks = _with_opening(
                evidence, layout, lambda x: first_text.setdefault(content(x), x)
            ).blocks
            if layout.call not in evidence.previous_turn:
                ends = *map(layout.start_of, (SYSTEM, MESSAGES)), newest_turn(blocks)
                for start, end in pairwise(ends):
                    part = blocks[start:end]
                    part = first_order.setdefault((len(part), frozenset(part)), part)
                    blocks = blocks[:start] + part + blocks[end:]
            yield layout._replace(blocks=blocks)

    return [_order_fix(edit)]


def _order_fix(edit: Edit) -> Fix:
    return Fix(
        action="Keep the text in one order",
        detail="Sort examples, lists and the keys of any JSON before they go into the prompt.",
        mends=(Cause.CONTENT_REORDERED, Cause.KEY_ORDER),
        edit=edit,
        show=spelling.respelt_block,
        alters_content=True,
    )


def _names(old: str, new: str) -> tuple[str, str] | None:
    """Return the names that are all that two texts differ in."""
    found = word_throughout(old, new, common_start(old, new))
    return found if found and old.replace(*found) == new else None


def fix_order_of_lines(evidence: Evidence) -> list[Fix]:
    """Propose one order for a list that shares its text with something that varies."""
    pairs = _differing_texts(evidence) if evidence.causes else ()
    if not (Cause.CONTENT_REORDERED in evidence.causes or any(starmap(_lines_moved, pairs))):
        return []

    def edit(layouts: Iterable[Layout]) -> Iterator[Layout]:
        in_one_order = cache(_Lists(evidence.store).in_first_order)
        return (_with_opening(evidence, layout, in_one_order) for layout in layouts)

    return [_order_fix(edit)]


class _Lists:
    """The order in which each list was first sent. A line that recurs counts as several."""

    def __init__(self, store: BlockStore) -> None:
        self._store = store
        self._ranks: list[dict[tuple[str, int], int]] = []
        self._latest_with: dict[str, int] = {}

    def in_first_order(self, block: Block) -> Block:
        if block.kind != "text":
            return block
        lines = block.text.split("\n")
        seen: defaultdict[str, Iterator[int]] = defaultdict(count)
        numbered = [(line, next(seen[line])) for line in lines]
        likely = Counter(self._latest_with[x] for x in seen if x in self._latest_with)
        earlier = (self._ranks[index] for index, _ in likely.most_common(thresholds.CANDIDATES))
        ranks = max(earlier, key=lambda one: len(one.keys() & numbered), default={})
        listed = sorted(filter(ranks.__contains__, numbered), key=ranks.__getitem__, reverse=True)
        if sum(len(line) + 1 for line, _ in listed) < thresholds.MOST * len(block.text):
            self._latest_with.update(dict.fromkeys(lines, len(self._ranks)))
            self._ranks.append({line: rank for rank, line in enumerate(numbered)})
            return block
        text = "\n".join((listed.pop() if line in ranks else line)[0] for line in numbered)
        same = text == block.text
        return block if same else self._store.block(block.level, block.role, "text", text)


def _lines_moved(old: Block, new: Block) -> bool:
    first, other = (dict.fromkeys(filter(None, block.text.split("\n"))) for block in (old, new))
    both = [line for line in first if line in other]
    in_order = both == [line for line in other if line in first]
    return not in_order and len(both) >= thresholds.ALIKE * len(first)


def move_name(evidence: Evidence) -> list[Fix]:
    """Propose a fixed word for a name that fills a template in many places."""
    for model, other in _differing_texts(evidence):
        if words := _names(model.text, other.text):
            break
    else:
        return []
    store, text = evidence.store, model.text
    fixed = store.block(model.level, model.role, "text", text.replace(words[0], _PLACEHOLDER))

    @cache
    def name_in(block: Block) -> str:
        if (block.level, block.role) != (model.level, model.role):
            return ""
        found = _names(text, block.text)
        return words[0] if block is model else found[1] if found else ""

    def without_name(layout: Layout) -> Layout:
        name = next(filter(None, map(name_in, evidence.opening(layout))), None)
        if name is None:
            return layout
        layout = _with_opening(evidence, layout, lambda block: fixed if name_in(block) else block)
        if layout.call in evidence.previous_turn:
            return layout
        line = store.block(MESSAGES, "user", "text", f"{_PLACEHOLDER} is {name}.")
        return layout._replace(trailing=(*layout.trailing, line))

    def show(before: Layout, after: Layout) -> list[EditLine]:
        added = without_name(before).trailing[len(before.trailing) :]
        lines = spelling.at_the_end(before, added[0]) if added else []
        return [*spelling.respelt_block(before, after), *lines]

    fix = Fix(
        action="Take the name out of the instructions",
        detail="Write one fixed word wherever it stands. In a conversation’s first request, say "
        "what that word means at the end of the newest message, and keep that in the history.",
        mends=(Cause.CONTENT_EDITED, Cause.RANDOM_ID),
        edit=lambda layouts: keep_trailing(evidence.previous_turn, each(without_name)(layouts)),
        show=show,
        in_sequence=True,
        alters_content=True,
    )
    return [fix]
