"""One call to a provider, as reading a log leaves it."""

from decimal import Decimal
from typing import NamedTuple

from cutline.billing import Price, Usage
from cutline.diagnose.model.request import Request
from cutline.rules import Rules
from cutline.values import frozen


@frozen
class HostedModel:
    """A model on a host."""

    name: str
    rules: Rules
    price: Price | None
    """The rates that one call paid, which follow its date and tier."""
    known: bool
    """False where no row of the catalog matches it, and the rules are assumed."""


class Problem(NamedTuple):
    """A record that could not be used, or not wholly."""

    source: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.source}:{self.line}: {self.reason}"


Logged = tuple[int, str, int, float | None, float | None, str, str, bool]
"""The fields of a call up to `failed`, which come from its record and not from any API."""


@frozen
class Call:
    """One call to a provider, with whatever the log holds of it. Two that look alike are two."""

    number: int
    source: str
    line: int
    time_s: float | None
    """When it began."""
    latency_s: float | None
    """How long its response took to begin."""
    label: str
    session: str
    failed: bool
    model: HostedModel
    request: Request | None = None
    host: str = ""
    """Who served it, where the log says."""
    usage: Usage | None = None
    has_cache_counts: bool = True
    """False where its usage has no cache counter at all, which differs from a count of zero."""
    cost_usd: Decimal | None = None
    """What its reported usage cost: as the log states it, or else at the rates that applied."""
    miss_reason: str = ""
    """The provider's own word on why it missed."""
    prompts: tuple[Usage, ...] = ()
    """Where the server ran its conversation several times, as for its own tools: each run."""
    edited: bool = False
    """The server cleared or compacted part of its history."""
    problem: str = ""
    """Why its usage was left out."""
    markers_unknown: bool = False
    """Its prompt comes from a format that drops cache markers, so their absence proves nothing."""

    @property
    def counted(self) -> Usage | None:
        """The reported usage of the prompt that was sent, if it says what the cache did."""
        if self.prompts:
            return self.prompts[0]
        return self.usage if self.has_cache_counts else None

    @property
    def last_prompt(self) -> Usage | None:
        """The usage of the last prompt that the server ran, which is what a next turn repeats."""
        return self.prompts[-1] if self.prompts else self.counted

    @property
    def scale(self) -> float:
        """Real tokens for each estimated one: by the reported total where there is one."""
        if self.usage and self.request and self.request.tokens and not self.request.named_cache:
            return (self.counted or self.usage).input / self.request.tokens
        return self.model.rules.token_factor
