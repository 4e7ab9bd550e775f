"""Learns what is stable in the openings of a pipeline's requests.

A request's opening is its system text and whatever precedes the model's first reply. Replies that
most conversations begin with are examples, which the program wrote, and so belong to the opening.
"""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import islice, pairwise

from cutline.diagnose.model.blocks import MESSAGES, SYSTEM, Block, Blocks, Level, newest_turn
from cutline.diagnose.model.call import Call
from cutline.diagnose.plan.templates import SHORTEST_TEXT, Template, learn
from cutline.diagnose.replay.layout import Layout

TEXTS_LEARNT = 24
"""Enough to see every slot of a template vary, and few enough to learn from in milliseconds."""
LINE_CHARACTERS = 200
"""Anything longer is content, and not a line with a name or a date."""
_STABLE_SHARE = 0.6
"""Text is stable if this share of requests has it. Over half, so one of two chats is not enough."""
_NEARLY_ALL = 0.9
"""Texts that are this much alike are one text with a slot, however few requests have it."""
_ROUNDS = 3
"""How many times templates are learnt from the texts that still have none."""
_BEYOND_CHANCE = 6
"""This many requests do not all draw one passage from a library."""


def examples_in(layouts: Sequence[Layout], later_turns: Container[Call]) -> frozenset[Block]:
    """Return the replies that most conversations open with, each after the same question."""
    first = [one for one in layouts if one.call not in later_turns]
    counts: Counter[tuple[Block, Block]] = Counter()
    for layout in first:
        blocks, end = layout.blocks, len(layout.blocks)
        while end and blocks[end - 1].role == "assistant":  # It starts the answer.
            end -= 1
        counts.update({pair for pair in pairwise(blocks[:end]) if pair[1].role == "assistant"})
    enough = max(_STABLE_SHARE * len(first), 2)
    return frozenset(reply for (_, reply), count in counts.items() if count >= enough)


def opening_from(blocks: Blocks, start: int, examples: Container[Block]) -> Blocks:
    """Return the opening of a request whose tools end at `start`."""
    end = start
    for block in islice(blocks, start, None):
        if block.role == "assistant" and block not in examples:
            break
        end += 1
    return blocks[start:end]


class Openings:
    """The blocks that most of some requests open with, and the templates of those that vary."""

    def __init__(self, openings: Sequence[Blocks]) -> None:
        self._counts = Counter(block for one in openings for block in dict.fromkeys(one))
        self._enough = _STABLE_SHARE * len(openings)
        self.stable = {block for block, count in self._counts.items() if count >= self._enough}
        for opening in openings:  # Examples say nothing about what the question is made of.
            for block in self.stable.intersection(opening[: newest_turn(opening)]):
                if block.level is MESSAGES:
                    del self._counts[block]
        self.templates = [
            (level, template) for level in (SYSTEM, MESSAGES) for template in self._templates(level)
        ]

    def match(self, block: Block) -> tuple[int, list[str]] | None:
        """Return the number of a block's template, and its slots."""
        for number, (level, template) in enumerate(self.templates):
            fits = block.level is level and block.kind == "text"
            if fits and (slots := template.slots(block.text)):
                return number, slots
        return None

    def _templates(self, level: Level) -> Iterator[Template]:
        counts = {
            text: count
            for block, count in self._counts.most_common()
            if (block.level, block.kind) == (level, "text")
            and len(text := block.text) >= SHORTEST_TEXT
        }
        if all(count >= self._enough for count in counts.values()):
            return
        has_stable = max(counts.values()) >= self._enough
        rare = []
        for template in _learn_from_some(list(counts)):
            if sum(count for text, count in counts.items() if template.slots(text)) < self._enough:
                rare.append(template)
            elif (level is SYSTEM and not has_stable) or _is_no_chance(template):
                has_stable = True
                yield template
        # With nothing that most requests share, each tenant or document has a template of its own.
        if has_stable:
            return
        texts = list(counts)
        for _ in range(_ROUNDS):
            found = [*filter(_is_nearly_fixed, rare)]
            yield from found
            texts = [text for text in texts if not any(one.slots(text) for one in found)]
            rare = _learn_from_some(texts) if found and texts else []


def _learn_from_some(texts: list[str]) -> list[Template]:
    return learn(texts[:: -(-len(texts) // TEXTS_LEARNT)])


def _is_nearly_fixed(template: Template) -> bool:
    return sum(map(len, template.runs)) >= _NEARLY_ALL * max(map(len, template.texts))


def _is_no_chance(template: Template) -> bool:
    """Tell a template from a passage that some requests happen to quote."""
    at_an_edge = any(
        all(len(slots[edge]) <= LINE_CHARACTERS for slots in template.fillings())
        for edge in (0, -1)
    )
    return at_an_edge or len(template.texts) >= _BEYOND_CHANCE
