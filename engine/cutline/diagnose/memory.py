"""Recognises items that were read before, which in an agent's log is nearly all of them.

`==` would overlook key order. Version 2 of `marshal` does not, depends on nothing but the value,
and is several times quicker than writing JSON, so its bytes are an item's fingerprint.
"""

import marshal
from collections import defaultdict
from itertools import repeat
from typing import Any, NamedTuple

from cutline.diagnose.blocks import Level, Shelf
from cutline.diagnose.items import Item, ItemReader

_BUDGET_BYTES = 16_000_000
_ENTRY_BYTES = 200
_LIST_HEADER = len(marshal.dumps([], 2))
_UNSETTLED = 4
"""The last few messages of a request are apt to be sent differently next time: a marker moves."""


class _Run(NamedTuple):
    """The settled start of a list, whose fingerprint can be taken in one call."""

    fingerprint: bytes
    items: list[Item]


class ItemMemory:
    """Reads each distinct item once. Forgetting costs only time, so it keeps to a budget."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._items: defaultdict[tuple[Level, str | None], dict[bytes, Item]] = defaultdict(dict)
        self._runs: dict[tuple[Item, ...], _Run] = {}
        self._bytes = 0

    def read(self, values: list[Any], level: Level, role: str | None) -> list[Item]:
        """Return the items for a list of tools, system blocks or messages."""
        if self._bytes > _BUDGET_BYTES:
            self._items.clear()
            self._runs.clear()
            self._bytes = 0
        if len(values) < 4 * _UNSETTLED:
            return self._each(values, level, role)[1] if values else []
        opening = tuple(self._each(values[:2], level, role)[1])
        run = self._runs.get(opening, _Run(b"", []))
        self._bytes -= len(run.fingerprint)
        if marshal.dumps(values[: len(run.items)], 2)[_LIST_HEADER:] != run.fingerprint:
            run = _Run(b"", [])
        fingerprints, rest = self._each(values[len(run.items) :], level, role)
        settled = run.fingerprint + b"".join(fingerprints[:-_UNSETTLED])
        self._runs[opening] = _Run(settled, run.items + rest[:-_UNSETTLED])
        self._bytes += len(settled)
        return run.items + rest

    def _each(
        self, values: list[Any], level: Level, role: str | None
    ) -> tuple[list[bytes], list[Item]]:
        known = self._items[level, role]
        fingerprints = list(map(marshal.dumps, values, repeat(2)))
        items: list[Any] = list(map(known.get, fingerprints))
        index = -1
        for _ in range(items.count(None)):
            index = items.index(None, index + 1)
            item = ItemReader(self._shelf, level).read(values[index], role)
            items[index] = known[fingerprints[index]] = item
            self._bytes += len(fingerprints[index]) + _ENTRY_BYTES
        return fingerprints, items
