"""A trail as it is written in an address: `1/restart/timestamp/send=6/9c1f`.

The parts are the format's version, the actions (with `=N` for a run) and a checksum, which shows
up a link that was cut short or changed on its way. Every released version must open for ever.
"""

from collections.abc import Sequence
from itertools import groupby
from urllib.parse import quote, unquote
from zlib import crc32

from cutline.errors import InputError

VERSION = "1"
MOST_CHARACTERS = 16_000
MOST_ACTIONS = 3_000


def _checksum(trail: Sequence[str]) -> str:
    return format(crc32("\n".join(trail).encode()) & 0xFFFF, "04x")


def write_link(trail: Sequence[str]) -> str | None:
    """Return the link for a trail, or None if it would be too long to open."""
    runs = [(quote(action, safe=":"), len(list(run))) for action, run in groupby(trail)]
    parts = [action if times == 1 else f"{action}={times}" for action, times in runs]
    link = "/".join([VERSION, *parts, _checksum(trail)])
    return link if len(link) <= MOST_CHARACTERS and len(trail) <= MOST_ACTIONS else None


def read_link(link: str) -> list[str]:
    """Return the trail in a link."""
    damaged = InputError("This link is incomplete or damaged.")
    too_long = InputError("This link is too long to open.")
    if len(link) > MOST_CHARACTERS:
        raise too_long
    version, *parts = link.split("/")
    if version != VERSION and version.isdecimal():
        raise InputError("This link was made by a newer version of this page.")
    if version != VERSION or not parts:
        raise damaged
    trail: list[str] = []
    for part in parts[:-1]:
        action, _, times = part.partition("=")
        if times and not times.isdecimal():
            raise damaged
        if len(times) > 6 or len(trail) + int(times or 1) > MOST_ACTIONS:
            raise too_long
        trail += [unquote(action)] * int(times or 1)
    if parts[-1] != _checksum(trail):
        raise damaged
    return trail
