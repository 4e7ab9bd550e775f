"""A prompt's content, as blocks that are the same object exactly when they render the same.

A log repeats itself: each request holds most of the one before. Every distinct block is therefore
kept once, and comparing two prompts is comparing two tuples of pointers.
"""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from enum import IntEnum
from functools import lru_cache
from math import ceil
from operator import attrgetter
from typing import Any

from cutline.diagnose import thresholds
from cutline.values import frozen

PIECE = 512
"""Characters in a piece. Blocks that differ in one place share the rest of their pieces."""
BYTES_PER_TOKEN = 4
"""In ASCII text: English prose has about 5, code about 4, and JSON full of numbers 2."""
_SCRIPTS = (
    (0xC4, 25),  # Western European letters
    (0xCE, 80),  # Central European and Turkish letters
    (0xD0, 37),  # Greek
    (0xD4, 25),  # Cyrillic
    (0xD8, 42),  # Armenian and Hebrew
    (0xE0, 33),  # Arabic
    (0xE1, 33),  # Indic scripts and Thai
    (0xE2, 40),  # Vietnamese letters, Georgian, Burmese and Khmer
    (0xE3, 90),  # Punctuation and symbols
    (0xEA, 76),  # Chinese and Japanese
    (0xF0, 69),  # Korean
    (0x100, 150),  # Emoji
)
"""Tokens for 100 characters whose UTF-8 starts with a byte below the first figure.

Fitted to the o200k and Gemma 3 tokenisers, on the Universal Declaration of Human Rights.
"""
_WEIGHTS = bytes(next(weight for end, weight in _SCRIPTS if byte < end) for byte in range(256))
_NOT_FIRST_BYTES = bytes(range(0xC0))
_LEAST_TOKEN = re.compile(r"[A-Za-z]{1,12}|\d{1,3}|[!-/:-@\[-`{-~]{1,2}")


class Level(IntEnum):
    """The parts of a prompt, in rendered order."""

    TOOLS = 0
    SYSTEM = 1
    MESSAGES = 2


TOOLS, SYSTEM, MESSAGES = Level
"""In Python 3.11, looking a member up on its enum takes as long as a call."""


@frozen
class Block:
    """A tool, a text, a tool call or result, or an attachment."""

    level: Level
    role: str
    kind: str
    """One of text, tool, call, result, thinking, media and other."""
    pieces: tuple[str, ...]
    tokens: int
    """An estimate."""

    @property
    def text(self) -> str:
        """The text of a text block, and the JSON of any other."""
        return "".join(self.pieces)

    @property
    def value(self) -> Any:
        """The block as JSON holds it, without what the provider does not render."""
        return {"text": self.text} if self.kind == "text" else json.loads(self.text)


Blocks = tuple[Block, ...]
tokens_of = attrgetter("tokens")
level_of = attrgetter("level")


def total(blocks: Blocks | list[Block]) -> int:
    """Add up the estimated tokens of some blocks."""
    return sum(map(tokens_of, blocks))


def estimate(text: str) -> int:
    """Estimate tokens from the number of characters in each script."""
    if text.isascii():
        return -(-len(text) // BYTES_PER_TOKEN)
    weights = text.encode(errors="replace").translate(_WEIGHTS, _NOT_FIRST_BYTES)
    return ceil((len(text) - len(weights)) / BYTES_PER_TOKEN + sum(weights) / 100)


def most_tokens(blocks: Blocks, estimated: int) -> int:
    """Give the most that a prompt's first `estimated` tokens are likely to be counted as.

    Digits and punctuation make far more tokens of a byte than words do, and some tokenisers
    make half as many again of other scripts as the estimate does.
    """
    counted, left = 0, estimated
    for block in blocks:
        if left <= 0:
            break
        counted += _dense_count(block.text[: left * BYTES_PER_TOKEN])
        left -= block.tokens
    hidden = thresholds.TOOL_PREAMBLE_TOKENS * (blocks[0].level is TOOLS)
    return hidden + max(counted, round(estimated * thresholds.ESTIMATE_ERROR))


@lru_cache(maxsize=64)
def _dense_count(text: str) -> int:
    other_scripts = re.sub(r"[\0-\x7f]+", "", text)
    return len(_LEAST_TOKEN.findall(text)) + round(
        thresholds.OTHER_SCRIPTS_ERROR * estimate(other_scripts)
    )


def start_of(blocks: Blocks, level: int) -> int:
    """Count the blocks that come before a level."""
    return bisect_left(blocks, level, key=level_of)


def newest_turn(blocks: Blocks) -> int:
    """Return the position after the model's last reply, or where messages begin."""
    position = len(blocks)
    for block in reversed(blocks):
        if block.role == "assistant" or block.level is not MESSAGES:
            break
        position -= 1
    return position


class BlockStore:
    """Makes blocks, and keeps each distinct one once."""

    def __init__(self) -> None:
        self._pieces: dict[str, str] = {}
        self._blocks: dict[tuple[Level, str, str], dict[tuple[str, ...], Block]] = defaultdict(dict)
        self._latest: dict[Level, tuple[str, tuple[str, ...]]] = {}
        """A level's last long text without its first piece: whole, and in pieces."""

    def block(self, level: Level, role: str, kind: str, text: str, extra_tokens: int = 0) -> Block:
        """Return the one block with this content."""
        pieces = self._cut(text, level) if len(text) > PIECE else (text,)
        alike = self._blocks[level, role, kind]
        block = alike.get(pieces)
        if block is None:
            block = alike[pieces] = Block(level, role, kind, pieces, estimate(text) + extra_tokens)
        return block

    def _cut(self, text: str, level: Level) -> tuple[str, ...]:
        """Cut a long text. Often it is the last one with a new start, and that is quick to see."""
        rest, later_pieces = self._latest.get(level) or ("", ())
        if len(text) == PIECE + len(rest) and text.endswith(rest):
            first = text[:PIECE]
            return (self._pieces.setdefault(first, first), *later_pieces)
        cut = [text[start : start + PIECE] for start in range(0, len(text), PIECE)]
        pieces = tuple(map(self._pieces.setdefault, cut, cut))
        self._latest[level] = text[PIECE:], pieces[1:]
        return pieces
