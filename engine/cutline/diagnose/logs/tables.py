"""Turns the rows of a CSV file into the values that the same export would hold as JSON."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from cutline.diagnose.json_paths import opened
from cutline.diagnose.logs import limits
from cutline.diagnose.logs.record import UnreadableError
from cutline.diagnose.logs.values import Broken, Located

_CAMEL_CASE = {
    name.lower(): name
    for name in "startTime endTime completionStartTime traceId sessionId usageDetails "  # noqa: SIM905
    "parentObservationId modelParameters providedModelName statusMessage modelId requestId".split()
}
_NOTHING = ("", "null", "NULL", "None", "\\N")
_SUMS = re.compile(r"(?i)((grand |sub)?totals?|sum):?")
_HOLDS_TIMES = re.compile(r"(?i)time|date|_at$|^ts$|^created$")
_HOLDS_NUMBERS = re.compile(rf"{_HOLDS_TIMES.pattern}|token|spend|cost|status|_ms$")
_LONGEST_NUMBER = 30
_SERIAL_1970 = 25_569
_SERIAL_DAYS = (44_000, 60_000)
"""A spreadsheet counts days from 1900. These are 2020 and 2064."""


def rows(file: TextIO, header_line: int, delimiter: str) -> Iterator[Located]:
    """Yield each row under the header, with the JSON in its cells parsed."""
    csv.field_size_limit(limits.VALUE_CHARACTERS)
    lines: Iterator[str] = iter(lambda: file.readline(limits.VALUE_CHARACTERS), "")
    # Unless it is strict, a quote that is never closed takes all later rows into one cell.
    lines = islice(lines, header_line - 1, None)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    header = next(reader)
    names = [_column_name(cell) for cell in header]
    while True:
        line = header_line + reader.line_num
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield line, Broken(f"not valid CSV: {error}"), ""
            continue
        filled = list(filter(None, map(str.strip, cells)))
        if not filled or cells == header or _SUMS.fullmatch(filled[0]):
            continue
        if len(cells) < len(names) or any(cells[len(names) :]):
            reason = f"this row has {len(cells)} cells, and the header has {len(names)}"
            yield line, Broken(reason if len(filled) > 1 else ""), ""
            continue
        try:
            pairs = zip(names, cells, strict=False)
            yield line, {name: _cell(name, text, delimiter) for name, text in pairs}, ""
        except UnreadableError as error:
            yield line, Broken(str(error)), ""


def _column_name(cell: str) -> str:
    """Undo what a spreadsheet or a database does to a name: `Prompt Tokens`, `starttime`."""
    name = re.sub(r"[\s-]+", "_", cell.strip())
    if name.isupper() or name.istitle() or "_" in name:
        name = name.lower()
    spaced_time = " " in cell.strip() and name.endswith("_time")
    return _CAMEL_CASE.get(name.replace("_", "") if spaced_time else name, name)


def _cell(name: str, text: str, delimiter: str) -> object:
    text = text.strip()
    if text in _NOTHING:
        return None
    if len(text) > _LONGEST_NUMBER or not _HOLDS_NUMBERS.search(name):
        return opened(text)
    try:
        number = float(_digits(name, text, delimiter))
    except ValueError:
        return opened(text)
    if _HOLDS_TIMES.search(name) and _SERIAL_DAYS[0] < number < _SERIAL_DAYS[1]:
        return round((number - _SERIAL_1970) * 86_400, 3)
    return int(number) if number.is_integer() else number


def _digits(name: str, text: str, delimiter: str) -> str:
    """Write a number as `float` takes it, or return nothing to leave it as text."""
    if text.isdecimal():
        return text
    if "cost" in name or "spend" in name:  # No one call costs thousands.
        return text.strip("$ ").replace(",", ".")
    if "E+" in text and _HOLDS_TIMES.search(name):  # A spreadsheet has dropped its last digits.
        return ""
    # Where commas mark decimals, semicolons part the cells.
    point = "," if delimiter == ";" else "."
    if grouped := re.fullmatch(r"[1-9]\d{0,2}([.,\s'])\d{3}(\1\d{3})*", text):
        if grouped[1] != point or grouped[2]:
            return re.sub(r"\D", "", text)
        if "token" in name.lower():
            raise UnreadableError(f'the count "{text}" is unclear; write it with digits alone')
    return text.replace(point, ".")
