"""The sandbox's state: the reader's settings, the provider's cache and the requests so far."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from cutline.billing import ZERO, Cost
from cutline.cache import Cache, Outcome
from cutline.draw.ribbon import Block
from cutline.draw.strip import Bar
from cutline.figures.breakpoints.settings import Target
from cutline.figures.breakpoints.traffic import Round, Setup

MOST_REQUESTS = 250
MOST_WORK = 10_000
"""Requests in a whole trail, restarts included, so that no link can keep Python busy for long."""


class Flag(NamedTuple):
    """A breakpoint on a request."""

    after: str
    """The name of its block."""
    tokens: int
    """How many lie before it."""
    new: bool
    """The request before did not have it."""


class BilledRequest(NamedTuple):
    """One request, sent or forecast, and its bill."""

    number: int
    waited_s: int
    """What the reader waited before it."""
    setup: Setup
    target: Target
    blocks: tuple[Block, ...]
    outcome: Outcome
    matched: int
    """Unlike the outcome's, this counts a match with a request just sent to another model."""
    flags: tuple[Flag, ...]
    cost: Cost
    no_cache: Cost


@dataclass(frozen=True, kw_only=True)
class State:
    """Everything that an action can change."""

    setup: Setup
    cache: Cache = field(default_factory=Cache)
    requests: tuple[BilledRequest, ...] = ()
    bars: tuple[Bar, ...] = ()
    total: Decimal = ZERO
    no_cache: Decimal = ZERO
    turns: tuple[Round, ...] = ()
    last_sent: tuple[Hashable, ...] = ()
    now_s: int = 0
    waited_s: int = 0
    inspected: int = 0
    """The request whose line items are shown, from 1."""
    work: int = 0
    unsent: tuple[int, ...] = ()
    """The wait before each request of a rerun that stopped because the API refused one."""
    refused: bool = False
    """The API refused the last request that was tried."""
    notice: str = ""
    """What the last action did to the run, where the reader would not expect it."""

    @property
    def pending(self) -> bool:
        """Whether something has changed that the next request will be billed for."""
        changed = not self.requests or self.setup != self.requests[-1].setup
        return changed or self.waited_s > 0 or bool(self.unsent) or self.refused

    @property
    def waits(self) -> tuple[int, ...]:
        """The wait before each request of the run."""
        return (*(request.waited_s for request in self.requests), *self.unsent)

    @property
    def next_wait_s(self) -> int:
        """The wait before the next request."""
        return self.unsent[0] if self.unsent else self.waited_s

    @property
    def full(self) -> bool:
        """Whether no more requests can be sent."""
        return len(self.requests) >= MOST_REQUESTS or self.work >= MOST_WORK

    def restarted(self, setup: Setup) -> "State":
        """Return an empty cache and an empty bill."""
        return State(setup=setup, work=self.work)
