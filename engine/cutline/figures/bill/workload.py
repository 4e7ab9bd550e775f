"""A reader's traffic, and how often its requests find the cache alive.

Every request starts with the same stable tokens, then its own conversation so far. The turns of
a conversation are a gap apart, and conversations follow one another at that pace. If a day's
requests fit in a day like that, they make one busy period and the rest of the day is quiet. If
they do not, conversations run side by side, and keep the stable tokens warm for one another.

Random gaps are exponential, as they are between people who act independently: a gap with mean g
is within a lifetime L with probability 1 - exp(-L / g).
"""

from decimal import Context, Decimal
from math import expm1
from typing import Generic, NamedTuple, TypeVar

from cutline.billing import ZERO
from cutline.figures.bill.fields import DAY_MS, SECOND_MS

MONTH_DAYS = 30
_NINE_PLACES, _WIDE = Decimal("1e-9"), Context(prec=40)
"""The largest workload has 20 digits of tokens, and nine more would not fit in the usual 28."""
Value = TypeVar("Value")


class Conversation(NamedTuple):
    """The tokens of each request, and the turns in a conversation."""

    stable: int
    changing: int
    output: int
    turns: int

    def tokens(self, turn: int) -> int:
        """Count the input of a turn, from 1. Each earlier one left its question and its reply."""
        return self.stable + turn * self.changing + (turn - 1) * self.output


class Lifetimes(NamedTuple):
    """How long the stable tokens and the history are cached for. Zero: not at all."""

    stable_s: int = 0
    history_s: int = 0


class Cases(NamedTuple, Generic[Value]):
    """A value for each state in which a first turn, or a later one, can find the cache."""

    first_warm: Value
    first_cold: Value
    later_warm: Value
    later_stable_only: Value
    later_cold: Value


class Workload(NamedTuple):
    """Conversations of one shape, the requests in a day, and the gaps between them."""

    conversation: Conversation
    requests: int
    gap_ms: int
    even: bool = False
    """Every gap is exactly `gap_ms`, instead of that on average."""

    @property
    def overlaps(self) -> bool:
        """Whether a day is too short for its requests to come one gap apart."""
        return self.requests * self.gap_ms > DAY_MS

    @property
    def spacing_ms(self) -> float:
        """The time from one request to the next, in any conversation."""
        return min(DAY_MS / self.requests, self.gap_ms)

    @property
    def busy_requests(self) -> int:
        """The requests in a busy period: a day's, or one conversation's if that is more."""
        return max(self.requests, self.conversation.turns)

    @property
    def quiet_ms(self) -> float:
        """The time between two busy periods, beyond the usual gap."""
        return max(DAY_MS - self.requests * self.gap_ms, 0) * self.busy_requests / self.requests

    def gap_at_which_quiet_ends(self, lifetime_s: int) -> int:
        """Return the shortest gap at which a lifetime can last from one busy period to the next."""
        busy = self.busy_requests
        spare_ms = DAY_MS * busy - lifetime_s * SECOND_MS * self.requests
        return -(-spare_ms // (self.requests * (busy - 1 if self.even else busy) or 1))

    def chance_alive(self, lifetime_s: int, gap_ms: float, quiet_ms: float = 0) -> Decimal:
        """Return the chance that an entry outlasts a fixed quiet time and then a gap."""
        left_ms = max(lifetime_s * SECOND_MS - quiet_ms, 0)
        if self.even:
            return Decimal(gap_ms <= left_ms)
        return Decimal(f"{-expm1(-left_ms / gap_ms):.12f}")

    def weights(self, lifetimes: Lifetimes) -> Cases[Decimal]:
        """Say how often each case arises in as many conversations as a busy period has requests.

        That many conversations fill `turns` busy periods, each of which opens after a quiet time.
        """
        count, periods = self.busy_requests, self.conversation.turns
        stable = self.chance_alive(lifetimes.stable_s, self.spacing_ms)
        opening = self.chance_alive(lifetimes.stable_s, self.spacing_ms, self.quiet_ms)
        history = self.chance_alive(lifetimes.history_s, self.gap_ms) if periods > 1 else ZERO
        warm = (count - periods) * stable + periods * opening
        return Cases(
            warm, count - warm, count * history, count * (stable - history), count * (1 - stable)
        )

    def monthly(self, weights: Cases[Decimal], amounts: Cases[Decimal]) -> Decimal:
        """Turn one conversation's amount in each case into the amount expected in a month."""
        total = sum(map(Decimal.__mul__, weights, amounts), ZERO) * MONTH_DAYS * self.requests
        # Nine places keep a round sum exact, and let two plans that cost the same tie.
        return _WIDE.quantize(total / (self.busy_requests * self.conversation.turns), _NINE_PLACES)
