"""The simulator's promised numbers, worked out by hand.

Request n is 3,040 + 190(n − 1) tokens, and 6 more with the timestamp. Six requests make 21,090.
By default turn 1 writes 3,040 (3,800), and each later turn reads the one before and writes 190.
"""

from typing import NamedTuple


class Row(NamedTuple):
    name: str
    actions: str
    buttons: list[str]
    turn: str
    hit_rate: str
    total: str
    no_cache: str
    ratio: str

    @property
    def stats(self):
        names = ("turn", "hit-rate", "total", "no-cache", "ratio")
        return dict(zip(names, self[3:], strict=True))


def _row(name, actions, buttons, numbers):
    return Row(name, actions, buttons, *numbers.split())


_SIX, _PRESS_SIX = "restart" + " send" * 6, ["Restart", *["Send"] * 6]
TABLE = [
    _row("simulator", "", [], "2 94% 4,342 6,270 69%"),
    _row("six-turns", "send " * 4, ["Send"] * 4, "6 95% 6,698 21,090 32%"),
    _row(
        "timestamp-on-top",
        f"timestamp {_SIX}",
        ["Timestamp", *_PRESS_SIX],
        "6 0% 26,408 21,126 125%",
    ),
    _row(
        "timestamp-last",
        f"timestamp {'later ' * 5}{_SIX}",
        ["Timestamp", *["Later"] * 5, *_PRESS_SIX],
        "6 95% 6,743 21,126 32%",
    ),
    _row(
        "question-first",
        f"{'earlier ' * 4}{_SIX}",
        [*["Earlier"] * 4, *_PRESS_SIX],
        "6 0% 26,363 21,090 125%",
    ),
    _row(
        "history-first",
        f"select:history earlier {_SIX}",
        ["History 190", "Earlier", *_PRESS_SIX],
        "6 44% 18,428 21,090 87%",
    ),
    _row("cache-off", f"cache {_SIX}", ["Cache", *_PRESS_SIX], "6 0% 21,090 21,090 100%"),
    _row("one-hour", f"lifetime:long {_SIX}", ["1 hour", *_PRESS_SIX], "6 95% 9,690 21,090 46%"),
    _row("revise-document", "revise send", ["Revise document", "Send"], "3 32% 7,352 9,690 76%"),
    _row(
        "after-revision",
        "revise send send",
        ["Revise document", "Send", "Send"],
        "4 95% 7,931 13,300 60%",
    ),
    _row("wait-too-long", "wait send", ["Wait", "Send"], "3 0% 8,617 9,690 89%"),
    _row(
        "late-timestamp",
        "timestamp" + " send" * 4,
        ["Timestamp", *["Send"] * 4],
        "6 0% 22,897 21,114 108%",
    ),
]
ROWS = {row.name: row for row in TABLE}

BLOCKS = ("system", "tools", "document", "history", "question")
ACTIONS = [
    *["send"] * 8,
    *("wait", "restart", "cache", "revise", "timestamp", "earlier", "later"),
    *("lifetime:short", "lifetime:long", "inspect:1", "inspect:3"),
    *(f"select:{block}" for block in BLOCKS[1:3]),
    *(f"move:{block}:{place}" for place, block in enumerate(reversed(BLOCKS))),
]
