"""Says what kind of thing differs between two texts, and cuts out an excerpt of it."""

import json
import re
from functools import lru_cache
from typing import Any

from cutline.diagnose import thresholds
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.model.miss import Side
from cutline.diagnose.threads.overlap import common_end, common_start, is_reordered, mostly_moved
from cutline.values import new_tuple

_LEAD, _LONGEST_SHOWN, _TRAIL = 44, 72, 24
"""The characters that an excerpt shows before a change, of it, and after it."""
_REACH = thresholds.VOLATILE_REACH_CHARACTERS
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_WORD = re.compile(r"[\w:-]+")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_MOMENT = rf"""(?:
    \d{{4}}[-/.年]\d\d?[-/.月]\d\d?日? | \d\d?[-/.]\d\d?[-/.]\d{{4}} | \d\d?/\d\d?/\d\d
  | T?\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[AaPp]\.?[Mm]\b)?(?:Z|\s?[+-]\d\d:?\d\d)?
  | \d\dh\d\d\b | \d\d?[时時点]\d\d?分(?:\d\d?秒)?
  | \d+\s?(?:s|m|h|d|sec|min|(?:second|minute|hour|day|week)s?)\sago\b
  | \d\d?\s?[AaPp][Mm]\b | 20\d{{6}}[T_-]?\d{{4,6}}Z? | 1[5-9]\d{{8}}(?:\d{{3}}){{0,3}}(?:\.\d+)?\b
  | {_MONTH}\s+\d\d?(?:st|nd|rd|th)?\b(?:,?\s\d{{4}})?
  | (?:\d\d?(?:st|nd|rd|th)?[\s-](?:of\s)?)?{_MONTH},?[\s-]\d{{4}} | \d\d?\s{_MONTH}
  | (?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b
)"""
_GENERATED = r"(?:request|session|trace|span|run|correlation|message|conversation|thread|turn)"
_VOLATILE = re.compile(
    rf"""(?<![0-9A-Za-z])(?:
    (?P<uuid>[0-9a-fA-F]{{8}}(?:-[0-9a-fA-F]{{4}}){{3}}-[0-9a-fA-F]{{12}})
  | (?P<time>{_MOMENT}(?:(?:,?\s+(?:at\s)?)?{_MOMENT})*)
  | (?P<id>0x[0-9a-f]{{6,}} | (?=[0-9a-f]*\d)[0-9a-f]{{7,}}\b(?<![0-9]{{7}}) | [0-9a-f]{{12,}}\b
      | (?=[A-Za-z]*\d)(?=\d*[A-Za-z])[0-9A-Za-z]{{10,}} | tmp[a-z0-9_]{{8}}\b
      | (?=[0-9A-Za-z]{{0,8}}\d[A-Za-z])[0-9A-Za-z]{{6,}} | (?=[a-f]+\d)[0-9a-f]{{6}}\b
      | (?:call|toolu|tooluse|msg|req|resp|run|sess|fc|rs)[_-][\w-]{{6,}}
      | cc_version=[\w.]+ | (?i:cch=|nonce\W{{1,4}}|{_GENERATED}[ _-]?id\W{{1,4}})[\w-]+)
    )""",
    re.VERBOSE,
)
_BLANK = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff"))
_decode = json.JSONDecoder().raw_decode


def name_difference(old: str, new: str, offset: int) -> Cause | None:
    """Name the difference that starts at `offset`, if it is of a kind that has a name."""
    differing = old[offset : offset + 1] + new[offset : offset + 1]
    if not (len(differing) == 2 and differing.isalnum()) and _same_but_for_spaces(old, new, offset):
        return Cause.WHITESPACE
    if found := _json_difference(old, new, offset):
        return found
    if found := _name_span(old, new, offset):
        if found is Cause.TIMESTAMP:
            return found
        return Cause.CONTENT_REORDERED if _id_moved(old, new, offset) else found
    moved = is_reordered(old, new, offset) or _lines_moved(old, new, offset)
    return Cause.CONTENT_REORDERED if moved else None


def _id_moved(old: str, new: str, offset: int) -> bool:
    """Tell whether each side's id, with what follows it, comes further on in the other text."""
    one, other = old[offset : offset + _TRAIL], new[offset : offset + _TRAIL]
    return new.find(one, offset + 1) >= 0 and old.find(other, offset + 1) >= 0


def _lines_moved(old: str, new: str, offset: int) -> bool:
    """Tell whether the lines from `offset` on are mostly the same ones, in another order."""
    start = old.rfind("\n", 0, offset) + 1
    one, other = (text[start : offset + _REACH].partition("\n")[0] for text in (old, new))
    if old.find(f"\n{other}", offset) < 0 and new.find(f"\n{one}", offset) < 0:
        return False  # Neither line comes later in the other text. This is the usual answer.
    return mostly_moved(*([*filter(None, text[start:].split("\n"))] for text in (old, new)))


def _name_span(old: str, new: str, offset: int) -> Cause | None:
    start, end = offset - _REACH if offset > _REACH else 0, offset + 2 * _REACH
    if (line_start := old.rfind("\n", start, offset)) > start:
        start = line_start
    one, other = old[start:end].encode(errors="replace"), new[start:end].encode(errors="replace")
    # A clock gives every request another text, and all of them one shape, which is remembered.
    # Only in a long run of digits, which may be a Unix time, does their value matter.
    if b"00000000" not in (shape := one.translate(_ZEROS)):
        one, other = shape, other.translate(_ZEROS)
    return _kind_of_span(one, other, offset - start)


@lru_cache(maxsize=1024)
def _kind_of_span(old: bytes, new: bytes, offset: int) -> Cause | None:
    one = _volatile_at(old.decode(), offset)
    other = one and _volatile_at(new.decode(), offset)
    if not (one and other and _followed_alike(one, other)):
        return None
    return Cause.TIMESTAMP if one.lastgroup == other.lastgroup == "time" else Cause.RANDOM_ID


def first_volatile(text: str) -> int | None:
    """Return where a text first has a time of day or a UUID."""
    for match in _VOLATILE.finditer(text):
        if match.lastgroup == "uuid" or (match.lastgroup == "time" and match[0].count(":") > 1):
            return match.start()
    return None


def _same_but_for_spaces(old: str, new: str, offset: int) -> bool:
    short, long = sorted((_squeezed(x[offset : offset + _REACH]) for x in (old, new)), key=len)
    return long.startswith(short) and _squeezed(old[offset:]) == _squeezed(new[offset:])


def _squeezed(text: str) -> str:
    return "".join((text if text.isascii() else text.translate(_BLANK)).split())


def _volatile_at(text: str, offset: int) -> re.Match[str] | None:
    for match in _VOLATILE.finditer(text):
        if match.end() >= offset:
            return match if match.start() <= offset else None
    return None


def _followed_alike(one: re.Match[str], other: re.Match[str]) -> bool:
    """Tell a changed date from another line that has one, by the rest of its line or string."""
    rests = {x.string[x.end() :].partition("\n")[0].partition('"')[0] for x in (one, other)}
    size = thresholds.SAME_WORDS_CHARACTERS
    return len(rests) == 1 or len({_VOLATILE.sub("", rest)[:size] for rest in rests}) == 1


def _json_difference(old: str, new: str, offset: int) -> Cause | None:
    """Look for JSON around `offset` that means the same on both sides."""
    start, tries = offset, thresholds.ENCLOSING_OBJECTS
    while tries and (start := old.rfind("{", 0, start)) >= 0:
        tries -= 1
        try:
            (one, end), (other, _) = _decode(old, start), _decode(new, start)
        except (ValueError, RecursionError):
            continue
        if end > offset and one == other:
            return Cause.WHITESPACE if dump(one) == dump(other) else Cause.KEY_ORDER
    return None


def dump(value: Any) -> str:
    """Write JSON with its keys in the order in which they came."""
    return json.dumps(value, ensure_ascii=False)


def sides(old: str, new: str, offset: int | None = None) -> tuple[Side, Side]:
    """Cut out the first difference, widened to whole words, with a little on either side."""
    start = common_start(old, new) if offset is None else offset
    tail = common_end(old, new, start)
    ends = len(old) - tail, len(new) - tail
    if ends[0] - start > _LONGEST_SHOWN or ends[1] - start > _LONGEST_SHOWN:
        ends = _ends_in_line(old, new, start) or ends
    old_end, new_end = ends
    if not (old[start : start + 1].isspace() or new[start : start + 1].isspace()):
        if word := _WORD.match(old[:start][: -_TRAIL - 1 : -1]):
            start -= word.end()
        if word := _WORD.match(old, old_end, old_end + _TRAIL):
            old_end, new_end = word.end(), new_end + len(word[0])
    lead = "…" + old[start - _LEAD : start] if start > _LEAD else old[:start]
    return _side(old, lead, start, old_end), _side(new, lead, start, new_end)


def _ends_in_line(old: str, new: str, start: int) -> tuple[int, int] | None:
    """Return where a change ends if the next line begins alike, whatever differs further on."""
    one, other = old.find("\n", start), new.find("\n", start)
    if min(one, other) < 0 or old[one : one + _TRAIL] != new[other : other + _TRAIL]:
        return None
    tail = common_end(old[:one], new[:other], start)
    return one - tail, other - tail


def _side(text: str, lead: str, start: int, end: int) -> Side:
    if end - start > _LONGEST_SHOWN:
        return Side(lead, text[start : start + _LONGEST_SHOWN], "…")
    trail = text[end : end + _TRAIL] + "…" if end + _TRAIL < len(text) else text[end:]
    return new_tuple(Side, (lead, text[start:end], trail))
