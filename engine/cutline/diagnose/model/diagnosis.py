"""What the analysis hands to the plan and the report."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from cutline.billing import Usage
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import Link
from cutline.diagnose.model.log import Log
from cutline.diagnose.model.miss import Difference, Loss
from cutline.diagnose.model.timeline import Timeline

UNLABELLED = "pipeline"
"""With a number, this names a pipeline that has no label."""


class Verdict(StrEnum):
    """The answer for a whole log."""

    HEALTHY = "healthy"
    MISSES = "misses"
    UNKNOWN = "unknown"


class Doubt(StrEnum):
    """Why a log cannot be called healthy."""

    UNREADABLE = "unreadable"
    """Much of it could not be read."""
    NO_SUCCESS = "no-success"
    """Every call failed."""
    NEVER_READ = "never-read"
    """Usage shows much that is never read, and no bodies show whether it repeats."""
    NAMED_CACHE = "named-cache"
    """Requests refer to a cache whose content the log lacks, and have no usage."""


class Account(NamedTuple):
    """Some calls' input tokens, each counted once."""

    read: int
    new: int
    """Not sent before in a way that a cache could use."""
    unread: int
    """Repeated, and not read."""
    lost_usd: Decimal | None
    """What the findings cost. None: the model has no price."""


@dataclass(frozen=True, slots=True, eq=False)
class Pipeline:
    """The calls to one model that share a label or, without one, some stable text."""

    name: str
    """The label; `pipeline 1`; or `other`, for calls that share nothing. Never prompt text."""
    model: str
    calls: tuple[Call, ...]
    """In order of time."""
    account: Account


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Diagnosis:
    """Everything that the analysis found out about a log."""

    log: Log
    timeline: Timeline
    links: Mapping[Call, Link]
    groups: Mapping[Call, Hashable]
    """Equal for calls that share stable text, whatever their labels."""
    parents: Mapping[Call, Call]
    """The earlier call that each was compared with, by content or by usage alone."""
    predicted: Mapping[Call, Usage]
    """What the cache model expects of each call that has a request."""
    losses: Mapping[Call, Loss]
    """Each is a finding. They are in the order logged."""
    advice: Mapping[Call, Loss]
    """Repeats in calls far under their provider's minimum. They never set the verdict."""
    new_versions: tuple[Call, ...]
    """The first calls to send a prompt's new version, as after a deploy. Nor do they."""
    pipelines: tuple[Pipeline, ...]
    """Every call is in exactly one."""
    verdict: Verdict
    doubts: tuple[Doubt, ...]
    """These can stand beside misses too."""
    pair_difference: Difference | None
    """In a log of just two requests, where they part, whether or not that is a miss."""
