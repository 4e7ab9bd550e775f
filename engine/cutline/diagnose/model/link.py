"""How a request relates to the earlier one that it is compared with."""

from collections.abc import Hashable, Mapping, Set
from enum import Enum, auto
from typing import NamedTuple

from cutline.diagnose.model.call import Call
from cutline.values import frozen


class Relation(Enum):
    """Where a request leaves the earlier one."""

    SAME = auto()
    """Nowhere: one of the two is a prefix of the other."""
    HEAD = auto()
    """In the tools or the system text."""
    HISTORY = auto()
    """In a message that was sent before."""
    AHEAD = auto()
    """In the newest turn, ahead of content that does not change."""
    TAIL_DROPPED = auto()
    """Where the earlier request ended with something that was meant for that turn alone."""
    FRESH = auto()
    """At a new question, or another conversation, on a shared prefix."""


SAME, HEAD, HISTORY, AHEAD, TAIL_DROPPED, FRESH = Relation
"""By their plain names, for the same reason as the levels of a prompt."""


@frozen
class Link:
    """A request's tie to the earlier one. `call.scale` turns an estimate into real tokens."""

    parent: Call
    relation: Relation
    shared: int
    """Blocks in the common prefix."""
    prefix_estimate: int
    """Tokens before the first differing character."""
    reusable_estimate: int
    """Tokens that a request built with care could have read."""
    answered: bool
    """It is a later turn of the same conversation."""
    guessed: bool = False
    """Nothing but its wording or shape says that it is."""
    trimmed: bool = False
    """Its history is pasted in, and has lost its start."""
    cold_start: bool = False
    """It is the first of its pipeline, or the first there with its own model, key or settings."""


class Threads(NamedTuple):
    """Which request follows which, and which belong together."""

    links: Mapping[Call, Link]
    """In order of time."""
    continued: Set[Call]
    """The calls that a later turn follows."""
    groups: Mapping[Call, Hashable]
    """Equal for calls that share stable text. One that shares none with any other is absent."""
    pasted: bool
    """The log is a few requests that someone wants compared, and not a record of traffic."""
