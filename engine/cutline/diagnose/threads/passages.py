"""Cuts text into passages that are the same wherever that text is sent.

A passage is a line, or part of a long one. Texts are matched by fingerprints of two neighbouring
passages, because one alone, such as a closing brace or a stock sentence, recurs by chance.
"""

import re
from collections.abc import Container, Iterable, Iterator
from itertools import chain, islice, pairwise

from cutline.diagnose import thresholds

_STOPS = '.,"。、，wкक'  # noqa: RUF001
"""Punctuation, and a rare letter of some scripts for text that has none."""
_SHORTEST, _LONGEST = thresholds.SHORTEST_PASSAGE_CHARACTERS, thresholds.LONGEST_PASSAGE_CHARACTERS
# A part ends at the first stop that follows a long stretch without one. That depends on nothing
# further back, so after an insertion the parts of two texts fall in step again at once.
_PART = re.compile(
    f"(?=.)(?:[^{_STOPS}]{{0,{_SHORTEST}}}+[{_STOPS}]){{0,{_LONGEST // _SHORTEST}}}+"
    f"[^{_STOPS}]{{0,{_LONGEST}}}.?"
)
_BLANK_LINE = re.compile("\n\n")  # Quicker than `str.split` where lines are many.
_MINUTES = re.compile(r":\d\d")
_ZEROS = str.maketrans("123456789", "0" * 9)


def sections(text: str) -> list[str]:
    """Cut a text around each long paragraph, so that one sent before is known at a glance."""
    paragraphs = _BLANK_LINE.split(text.replace("\r", "") if "\r" in text else text)
    found: list[str] = []
    start = 0
    for index, paragraph in enumerate(paragraphs):
        if len(paragraph) > _LONGEST:
            if start < index:
                found.append("\n".join(paragraphs[start:index]))
            found.append(paragraph)
            start = index + 1
    return [*found, "\n".join(paragraphs[start:])] if start < len(paragraphs) else found


def fingerprints(section: str) -> set[int]:
    """Return one for each two neighbouring passages, or for the only one."""
    return set(_hashes(_passages(section)))


def all_fingerprints(texts: Iterable[str]) -> set[int]:
    """Return the fingerprints of every section of some texts."""
    return set().union(*map(fingerprints, chain.from_iterable(map(sections, texts))))


def fingerprinted(text: str) -> Iterator[tuple[float, int, int]]:
    """Yield each passage's share of a text, and its fingerprints with either neighbour."""
    cut = [*map(_passages, sections(text))]
    size = sum(map(len, chain.from_iterable(cut))) or 1
    for parts in cut:
        prints = [*_hashes(parts)]
        shares = (len(part) / size for part in parts)
        yield from zip(shares, [prints[0], *prints], [*prints, prints[-1]], strict=False)


def known_share(text: str, known: Container[int]) -> float:
    """Return the fraction of a text whose passages, with a neighbour, have a known fingerprint."""
    return sum(share for share, one, other in fingerprinted(text) if one in known or other in known)


def _passages(text: str) -> list[str]:
    if ":" in text and any(islice(_MINUTES.finditer(text), thresholds.TIMES_THROUGHOUT - 1, None)):
        text = text.translate(_ZEROS)
    lines = [*filter(None, map(str.strip, text.split("\n")))] or [text]
    if len(text) <= _LONGEST or max(map(len, lines)) <= _LONGEST:
        return lines
    return [*chain.from_iterable(_PART.findall(x) if len(x) > _LONGEST else (x,) for x in lines)]


def _hashes(parts: list[str]) -> Iterator[int]:
    return map(hash, pairwise(parts) if len(parts) > 1 else parts)
