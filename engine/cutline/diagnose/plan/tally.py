"""Prices many calls at once: those at the same rates are added up first, and billed together."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from cutline.billing import ZERO, Price, Usage, bill, total_usage


class Tally:
    """Some usages, by the rates that each pays."""

    def __init__(self) -> None:
        self._alike: dict[int, tuple[Price, list[Usage]]] = {}
        self._price: Price | None = None
        self._usages: list[Usage] = []
        """Those at the latest price, which the next request nearly always pays too."""

    def add(self, price: Price, usage: Usage, output: int = 0) -> None:
        """Count one request, and any `output` tokens that its usage lacks."""
        if price.above:
            price = price.for_usage(usage)
        if price is not self._price:
            self._price = price
            self._usages = self._alike.setdefault(id(price), (price, []))[1]
        self._usages.append(usage)
        if output:
            self._usages.append(Usage(output=output))

    def totals(self) -> Iterator[tuple[Usage, Price]]:
        """Yield the total at each set of rates. However large, it stays in its requests' tier."""
        for price, usages in self._alike.values():
            usages[:] = [total_usage(usages)]  # So that asking again does not add them up again.
            yield usages[0], replace(price, above=None) if price.above else price

    def input_cost(self, *, cached: bool = True) -> Decimal:
        """Price the input, as it was billed or as it would be with no cache."""
        costs = (
            bill(usage if cached else usage.without_cache(), price)
            for usage, price in self.totals()
        )
        return sum((cost.total - cost.output for cost in costs), ZERO)
