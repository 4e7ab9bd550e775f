"""Token counts and what they cost. Money is exact; only `cutline.spell` rounds it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from cutline.values import new_tuple

HOUR_S = 3600
ZERO = Decimal(0)


class Usage(NamedTuple):
    """The tokens of one request, each counted once."""

    read: int = 0
    write_short: int = 0
    write_long: int = 0
    uncached: int = 0
    output: int = 0
    stored_token_s: int = 0

    @property
    def write(self) -> int:
        """Tokens written at either lifetime."""
        return self.write_short + self.write_long

    @property
    def input(self) -> int:
        """Every input token, cached or not."""
        return self.read + self.write_short + self.write_long + self.uncached

    def plus(self, *others: "Usage") -> "Usage":
        """Add up the tokens of several requests."""
        return total_usage((self, *others))

    def without_cache(self) -> "Usage":
        """Return the same request as it is billed with no cache."""
        return Usage(uncached=self.input, output=self.output)


def total_usage(usages: Sequence[Usage]) -> Usage:
    """Add up the tokens of any number of requests."""
    return Usage(*map(sum, zip(*usages, strict=True)))


class Cost(NamedTuple):
    """The line items of a bill."""

    read: Decimal = ZERO
    write: Decimal = ZERO
    uncached: Decimal = ZERO
    output: Decimal = ZERO
    storage: Decimal = ZERO

    @property
    def total(self) -> Decimal:
        """The sum of the line items."""
        return self.read + self.write + self.uncached + self.output + self.storage


@dataclass(frozen=True, slots=True, kw_only=True)
class Price:
    """Rates for one token. A write rate replaces the input rate; it is not added to it."""

    input: Decimal
    read: Decimal
    write: Decimal
    write_long: Decimal
    output: Decimal = ZERO
    storage_hour: Decimal = ZERO
    above: "tuple[int, Price] | None" = None
    """Past this many input tokens, cached ones included, the whole request pays these rates."""
    source: str = ""

    def for_usage(self, usage: Usage) -> "Price":
        """Return the rates that one request pays, which are higher past a certain length."""
        return self.above[1] if self.above and usage.input > self.above[0] else self

    def times(self, factor: Decimal) -> "Price":
        """Return every rate multiplied, as a tier or a discount does."""
        if factor == 1:
            return self
        rates = ("input", "read", "write", "write_long", "output", "storage_hour")
        above = self.above and (self.above[0], self.above[1].times(factor))
        return replace(self, above=above, **{name: getattr(self, name) * factor for name in rates})


def bill(usage: Usage, price: Price) -> Cost:
    """Price one request."""
    price = price.for_usage(usage)
    read, short, long, uncached, output, stored_token_s = usage
    items = (
        read * price.read,
        short * price.write + long * price.write_long,
        uncached * price.input,
        output * price.output,
        stored_token_s * price.storage_hour / HOUR_S if stored_token_s else ZERO,
    )
    return new_tuple(Cost, items)


def cost_of_uses(uses: int, write: Decimal, read: Decimal) -> Decimal:
    """Return the cost of writing a prefix once and reading it for the rest of `uses`.

    Here and below, `write` and `read` are multiples of the input rate.
    """
    return write + (uses - 1) * read


def break_even_uses(write: Decimal, read: Decimal) -> int:
    """Return the fewest uses of a prefix for which caching it is cheaper."""
    return int((write - read) / (1 - read)) + 1


def break_even_hit_rate(write: Decimal, read: Decimal) -> Decimal:
    """Return the hit rate at which caching costs the same, if all that is unread is written."""
    return (write - 1) / (write - read)


def worth_padding_above(minimum: int, uses: int, write: Decimal, read: Decimal) -> Decimal:
    """Return the prefix length above which padding it up to `minimum` saves money."""
    return minimum * cost_of_uses(uses, write, read) / uses
