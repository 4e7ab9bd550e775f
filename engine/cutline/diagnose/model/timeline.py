"""When each call of a log began, and when its response did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import Block
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import Link
from cutline.diagnose.model.request import Request

_GLANCED_AT = 200
"""Calls that are enough to show which way a log runs."""


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Timeline:
    """The calls of a log in order of time."""

    calls: tuple[Call, ...]
    assumed_s: Mapping[Call, float]
    """For a call with no time, that of the call logged before it."""
    answered_within_s: Mapping[Call, float] = field(default_factory=dict)
    """For a call whose reply a later turn quotes, the time until that turn."""
    stand_ins: Mapping[Request | None, Block] = field(default_factory=dict)
    """For a request that the server holds, the block that stands for it in the next turn."""

    @classmethod
    def of(cls, calls: Sequence[Call]) -> "Timeline":
        """Put calls, given as they were logged, in order of time."""
        now_s = next((call.time_s for call in calls if call.time_s is not None), None)
        if now_s is None:
            return cls(tuple(calls[::-1] if _is_newest_first(calls) else calls), {})
        assumed_s: dict[Call, float] = {}
        for call in calls:
            if call.time_s is None:
                assumed_s[call] = now_s
            else:
                now_s = call.time_s
        return cls(tuple(sorted(calls, key=cls((), assumed_s).time_s)), assumed_s)

    def with_replies(self, links: Mapping[Call, Link]) -> "Timeline":
        """Return a timeline on which a reply has begun by the time that a later turn quotes it."""
        within_s: dict[Call, float] = {}
        for call, link in links.items():
            if link.answered:
                within_s.setdefault(link.parent, self.between_s(link.parent, call))
        stand_ins: dict[Request | None, Block] = {
            request.continues: request.held.blocks[-1]
            for call in self.calls
            if (request := call.request) and request.held
        }
        return replace(self, answered_within_s=within_s, stand_ins=stand_ins)

    def time_s(self, call: Call) -> float:
        """Return when a call began."""
        return self.assumed_s.get(call, 0.0) if call.time_s is None else call.time_s

    def between_s(self, earlier: Call, later: Call) -> float:
        """Return the time from the start of one call to the start of another."""
        return self.time_s(later) - self.time_s(earlier)

    def logged_between_s(self, earlier: Call, later: Call) -> float | None:
        """Return the same, or None unless the log gives both times."""
        if earlier.time_s is None or later.time_s is None:
            return None
        return later.time_s - earlier.time_s

    def latency_s(self, call: Call) -> float:
        """Return the time until a call's response began. Untimed calls are one after another."""
        if call.time_s is None:
            return 0
        latency_s = thresholds.ASSUMED_LATENCY_S if call.latency_s is None else call.latency_s
        within_s = self.answered_within_s.get(call)
        # Halved, so that rounding cannot put the reply after the turn that quotes it.
        return latency_s if within_s is None or latency_s <= within_s / 2 else within_s / 2


def _is_newest_first(calls: Sequence[Call]) -> bool:
    """Tell whether conversations only ever shrink, as in a table that was exported backwards."""
    prompts = [call.request.blocks for call in calls[:_GLANCED_AT] if call.request]
    shrinks = 0
    for one, other in pairwise(prompts):
        if len(one) < len(other) and other[: len(one)] == one:
            return False
        shrinks += len(other) < len(one) and one[: len(other)] == other
    return shrinks >= thresholds.WELL_ATTESTED
