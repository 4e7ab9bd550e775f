"""Reads the ways in which logs write a time. A time with no zone is taken as UTC."""

import re
from datetime import UTC, datetime
from typing import Any

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LAST_SECOND = 1e11
_FIRST_DATE, _LAST_DATE = 20000101, 20991231
_RUN_TOGETHER = r"20\d\d(0\d|1[0-2])[0-3]\d([0-2]\d[0-5]\d[0-5]\d)?"
"""As in 20270102090000. Read as a Unix time, that would be in 1970 or centuries from now."""
_NUMBERS = (int, float)
_NUMBER = re.compile(r"(?:/Date\()?(\d+(?:\.\d+)?)(?:\)/)?")
_CLOCK = re.compile(
    r"(?<!\d)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*([AP]M)?\s*(?:Z|UTC|GMT)?\s*([+-]\d\d:?\d\d)?",
    re.IGNORECASE,
)
_IN_PREFIX = (
    r"(?:\d{1,4}[-/. ](?:\d\d?|[A-Z][a-z]{2})[-/. ]\d{1,4}|[A-Z][a-z]{2} \d\d?, \d{4})"
    r"(?:[T :_]|, )\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M\b)?(?:Z| ?[+-]\d\d:?\d\d\b)?"
    r"|(?:(?P<day>[A-Z][a-z]{2} +\d\d?) )?(?P<clock>\d\d:\d\d:\d\d(?:[.,]\d+)?)"
    r"|(?<![^\[])1\d{9}(?:\d{3}|\.\d+)?\b"
)


def seconds(value: Any) -> float:
    """Return seconds since 1970, or raise `ValueError` for what is unreadable or ambiguous."""
    if type(value) is str:
        if value[4:5] == "-" and value > "1970":
            try:
                moment = datetime.fromisoformat(value)
            except ValueError:
                return _written_out(value[:100])
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    elif type(value) in _NUMBERS and (
        _LAST_DATE < value < _LAST_SECOND or 0 <= value < _FIRST_DATE
    ):
        return float(value)
    text = str(value).strip()
    if re.fullmatch(_RUN_TOGETHER, text):
        return seconds(f"{text[:8]}T{text[8:] or '00'}")
    if number := _NUMBER.fullmatch(text):
        count = float(number[1][:32])
        while count >= _LAST_SECOND:  # Milliseconds, microseconds or nanoseconds.
            count /= 1000
        return count
    if re.match(r"\d{8}T", text):
        text = datetime.fromisoformat(text).isoformat()
    if re.match(r"\d{4}-", text):
        return seconds(text) if text > "1970" else 0.0  # Go writes no time as the year 1.
    return _written_out(text[:100])


def between_s(start: Any, end: Any) -> float | None:
    """Return the time from one moment to a later one, if both can be read."""
    try:
        elapsed_s = seconds(end) - seconds(start) if start and end else -1
    except ValueError:
        return None
    return elapsed_s if elapsed_s >= 0 else None


def wait_s(wait_ms: Any) -> float | None:
    """Read a logged wait in milliseconds. Loggers write 0 or -1 for one that they do not know."""
    return wait_ms / 1000 if isinstance(wait_ms, _NUMBERS) and 0 < wait_ms < 1e9 else None


class LoggerClock:
    """Finds the time in what a logger writes at the start of each line of one file."""

    def __init__(self) -> None:
        self._latest_s = 0.0

    def time_in(self, prefix: str) -> str | float | None:
        """Return the time as `seconds` takes it. One with no year counts from the start of 1970."""
        found = re.search(_IN_PREFIX, prefix)
        if found is None or not found["clock"]:
            return found and found[0]
        try:
            time_s = _written_out(f"{found['day'] or 'Jan 1'} 1970 {found['clock']}")
        except ValueError:
            return None
        period_s = 86_400 * (365 if found["day"] else 1)
        self._latest_s = time_s + period_s * max(round((self._latest_s - time_s) / period_s), 0)
        return self._latest_s


def day(time_s: float) -> str:
    """Write the UTC date of a time."""
    return datetime.fromtimestamp(time_s, UTC).date().isoformat()


def _written_out(text: str) -> float:
    """Read `Tue, 17 Nov 2026 09:00:00 GMT`, `2026/11/17 09:00` or `11/17/2026 9:00:00 AM`."""
    clock = _CLOCK.search(text)
    date = text.replace(clock[0], " ") if clock else text
    hour, minute, second, half, zone = clock.groups("") if clock else ("0", "0", "", "", "")
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    year, month, day_of_month = _date(date)
    start = f"{year:04}-{month:02}-{day_of_month:02}T{hours:02}:{minute:0>2}{zone or 'Z'}"
    return datetime.fromisoformat(start).timestamp() + float(second.replace(",", ".") or 0)


def _date(text: str) -> tuple[int, int, int]:
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    named = [index for index, name in enumerate(_MONTHS, 1) if name in text.lower()]
    if named and len(numbers) == 2:
        return max(numbers), named[0], min(numbers)
    one, two, three = numbers
    if one > 31:
        return one, two, three
    if "." in text:  # Wherever dots are used, the day comes first.
        return three, two, one
    if one != two and max(one, two) <= 12:
        raise ValueError("day and month could be either way round")
    return three, min(one, two), max(one, two)
