"""Finds the text that some prompts share, wherever in them it sits."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import MESSAGES, Block, Blocks, Level
from cutline.diagnose.threads.passages import fingerprints, sections
from cutline.diagnose.threads.variants import without_variants


@dataclass(frozen=True, slots=True, eq=False)
class SharedText:
    """The passages, in one part of the prompt, that exactly these prompts hold."""

    level: Level
    holders: frozenset[int]
    tokens_estimate: int
    slight: bool
    """It is too short to say anything about the prompts that hold it."""


class Sharing(NamedTuple):
    """What some prompts have in common."""

    prompts: Sequence[Blocks]
    """With one block in place of all its variants."""
    held: list[list[SharedText]]
    """For each prompt, its texts, the most widely held first."""
    by_fingerprint: Mapping[int, SharedText]


def find_sharing(prompts: Sequence[Blocks]) -> Sharing:
    """Compare the opening prompts of some conversations."""
    prompts = without_variants(prompts) if len(prompts) > 1 else prompts
    holders: defaultdict[Block, list[int]] = defaultdict(list)
    for index, blocks in enumerate(prompts if len(prompts) > 1 else ()):
        for block in blocks:
            holders[block].append(index)
    indexes = {level: _Index(level) for level in Level}
    for block, held_by in holders.items():
        indexes[block.level].add(block, held_by)
    found = chain.from_iterable(one.shared_texts() for one in indexes.values())
    by_fingerprint: dict[int, SharedText] = {}
    held: list[list[SharedText]] = [[] for _ in prompts]
    for text, prints in sorted(found, key=lambda pair: _rank(pair[0])):
        by_fingerprint.update(dict.fromkeys(prints, text))
        if not (text.slight and text.level is MESSAGES):
            for index in text.holders:
                held[index].append(text)
    return Sharing(prompts, held, by_fingerprint)


def _rank(text: SharedText) -> tuple[int, int, list[int]]:
    return -len(text.holders), text.level, sorted(text.holders)


@dataclass(slots=True, eq=False)
class _Section:
    """A section of text, and the prompts that hold it."""

    first_seen: Block
    holders: list[int]
    fingerprint_count: int
    tokens_estimate: float = 0
    """Of all its copies in the block where it was first seen."""


class _Index:
    """The sections in which each fingerprint is found, at one level of the prompt."""

    def __init__(self, level: Level) -> None:
        self._level = level
        self._sections: dict[int, _Section] = {}
        self._once: dict[int, _Section] = {}
        self._again: dict[int, list[_Section]] = {}

    def add(self, block: Block, holders: list[int]) -> None:
        text = block.text
        for part in sections(text):
            section = self._sections.get(hash(part))
            if section is None:
                prints = fingerprints(part)
                section = self._sections[hash(part)] = _Section(block, [*holders], len(prints))
                self._note(prints, section, recurs=len(holders) > 1)
            if section.first_seen is block:
                section.tokens_estimate += block.tokens * (len(part) / len(text) if text else 0)
                continue
            if len(section.holders) == 1:
                self._note(fingerprints(part), section, recurs=True)
            section.holders += holders
        if self._level is MESSAGES and len(self._once) > thresholds.REMEMBERED_PASSAGES:
            self._once.clear()

    def _note(self, prints: set[int], section: _Section, *, recurs: bool) -> None:
        once, again = self._once, self._again
        for fingerprint in prints:
            if found := again.get(fingerprint):
                found.append(section)
            elif fingerprint in once:
                again[fingerprint] = [once.pop(fingerprint), section]
            elif recurs:
                again[fingerprint] = [section]
            else:
                once[fingerprint] = section

    def shared_texts(self) -> Iterator[tuple[SharedText, list[int]]]:
        """Yield each text that several prompts hold, with its fingerprints."""
        by_sections: defaultdict[tuple[_Section, ...], list[int]] = defaultdict(list)
        for fingerprint, found in self._again.items():
            by_sections[tuple(found)].append(fingerprint)
        by_holders: defaultdict[frozenset[int], list[int]] = defaultdict(list)
        tokens: defaultdict[frozenset[int], float] = defaultdict(float)
        for same, prints in by_sections.items():
            holders = frozenset(chain.from_iterable([section.holders for section in same]))
            by_holders[holders] += prints
            tokens[holders] += len(prints) * same[0].tokens_estimate / same[0].fingerprint_count
        for holders, prints in by_holders.items():
            if len(holders) > 1:
                size = round(tokens[holders])
                slight = size < thresholds.SHORTEST_SHARED_TOKENS
                yield SharedText(self._level, holders, size, slight), prints
