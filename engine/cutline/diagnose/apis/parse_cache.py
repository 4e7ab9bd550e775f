"""Recognises items that were read before, which in an agent's log is nearly all of them.

`==` would overlook key order. Version 2 of `marshal` does not, depends on nothing but the value,
and is several times quicker than writing JSON, so its bytes are an item's fingerprint.
"""

import marshal
from collections import defaultdict
from functools import lru_cache
from typing import Any

from cutline.diagnose.apis.items import read_item, read_plain_message
from cutline.diagnose.model.blocks import (
    MESSAGES,
    SYSTEM,
    TOOLS,
    Block,
    Blocks,
    BlockStore,
    Level,
    total,
)
from cutline.diagnose.model.request import Item, Marker
from cutline.values import frozen

_BUDGET_BYTES = 16_000_000
_ENTRY_BYTES = 200
_LIST_HEADER = len(marshal.dumps([], 2))
_UNSETTLED = 4
"""The last few messages of a request are apt to be sent differently next time: a marker moves."""


@frozen
class ItemRun:
    """Consecutive items, added up."""

    items: list[Item]
    """Shared with later runs, which append to it. Only the first `size` belong to this one."""
    size: int = 0
    blocks: Blocks = ()
    tokens: int = 0
    markers: tuple[Marker, ...] = ()
    """Each counts the blocks from the start of the run."""

    def plus(self, items: list[Item]) -> "ItemRun":
        """Return a longer run. This one must be the latest that shares its list."""
        added = run_of(items)
        self.items.extend(items)
        markers = self.markers + moved(added.markers, len(self.blocks))
        blocks, tokens = self.blocks + added.blocks, self.tokens + added.tokens
        return ItemRun(self.items, len(self.items), blocks, tokens, markers)


def run_of(items: list[Item]) -> ItemRun:
    """Add up some items."""
    if len(items) == 1:
        only = items[0]
        return ItemRun(items, 1, only.blocks, total(only.blocks), only.markers)
    blocks: list[Block] = []
    markers: list[Marker] = []
    for item in items:
        if item.markers:
            markers += moved(item.markers, len(blocks))
        blocks += item.blocks
    return ItemRun(items, len(items), tuple(blocks), total(blocks), tuple(markers))


@lru_cache(maxsize=1024)
def moved(markers: tuple[Marker, ...], blocks: int) -> tuple[Marker, ...]:
    """Put some more blocks in front of markers."""
    return tuple([Marker(after + blocks, name, ttl) for after, name, ttl in markers])


class ParseCache:
    """Reads each distinct item once. Forgetting costs only time, so it keeps to a budget."""

    def __init__(self, store: BlockStore) -> None:
        self._store = store
        self._items: defaultdict[tuple[Level, str | None], dict[bytes, Item]] = defaultdict(dict)
        self._tools: dict[bytes, ItemRun] = {}
        self._settled: dict[tuple[Item, ...], tuple[bytearray, ItemRun]] = {}
        """By a list's opening items: the fingerprint of its settled start, and that start."""
        self._latest_system: dict[str | None, tuple[list[Any], list[ItemRun]]] = {}
        self._bytes = 0

    def read_tools(self, values: list[Any]) -> list[ItemRun]:
        """Read a list of tools, which nearly always comes again whole."""
        if not values:
            return []
        fingerprint = marshal.dumps(values, 2)
        if fingerprint not in self._tools:
            self._tools[fingerprint] = run_of(self._each(values, TOOLS, "tool")[1])
            self._bytes += len(fingerprint)
        return [self._tools[fingerprint]]

    def read_system(self, values: list[Any], role: str | None) -> list[ItemRun]:
        """Read system text. It holds no JSON whose key order matters, so `==` can recognise it."""
        if not values:
            return []
        latest = self._latest_system.get(role)
        if latest is None or latest[0] != values:
            items = [read_item(value, SYSTEM, role, self._store) for value in values]
            latest = self._latest_system[role] = values, [run_of(items)]
        return latest[1]

    def read_messages(self, values: list[Any]) -> list[ItemRun]:
        """Read a list of messages."""
        level, role = MESSAGES, None
        if self._bytes > _BUDGET_BYTES:
            for known in (self._items, self._tools, self._settled):
                known.clear()
            self._bytes = 0
        if len(values) < 4 * _UNSETTLED:
            # Reading one text is quicker than recognising it, and keeps no second copy.
            items = [
                read_plain_message(value, level, self._store)
                or self._each([value], level, role)[1][0]
                for value in values
            ]
            return [run_of(items)] if values else []
        opening = tuple(self._each(values[:2], level, role)[1])
        fingerprint, settled = self._settled.get(opening) or (bytearray(), ItemRun([]))
        sent = marshal.dumps(values[: settled.size], 2)
        if len(sent) != _LIST_HEADER + len(fingerprint) or not sent.endswith(fingerprint):
            self._bytes -= len(fingerprint)
            fingerprint, settled = bytearray(), ItemRun([])
        fingerprints, rest = self._each(values[settled.size :], level, role)
        added = b"".join(fingerprints[:-_UNSETTLED])
        fingerprint += added
        self._bytes += len(added)
        settled = settled.plus(rest[:-_UNSETTLED])
        self._settled[opening] = fingerprint, settled
        return [settled, run_of(rest[-_UNSETTLED:])]

    def _each(
        self, values: list[Any], level: Level, role: str | None
    ) -> tuple[list[bytes], list[Item]]:
        known = self._items[level, role]
        fingerprints, items = [], []
        for value in values:
            fingerprint = marshal.dumps(value, 2)
            item = known.get(fingerprint)
            if item is None:
                item = known[fingerprint] = read_item(value, level, role, self._store)
                self._bytes += len(fingerprint) + _ENTRY_BYTES
            fingerprints.append(fingerprint)
            items.append(item)
        return fingerprints, items
