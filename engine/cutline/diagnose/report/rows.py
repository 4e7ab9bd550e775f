"""Bills calls."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import overload

from cutline.billing import Usage, bill
from cutline.diagnose.model.call import Call
from cutline.diagnose.report.result import Bill, Row, add_bills, add_dollars, add_usage


def row_of(call: Call, predicted: Usage | None, *, reported: bool = True) -> Row:
    """Bill a call by its reported usage or, where that is absent or unwanted, the prediction."""
    usage = call.usage if reported else None
    if usage is None:
        output = call.usage.output if call.usage else 0
        usage = predicted or Usage()
        usage = usage._replace(output=output) if output else usage
    price = call.model.price
    cost_usd = call.cost_usd
    if usage is not call.usage:
        cost_usd = bill(usage, price).total if price else None
    estimated = usage is not call.usage and not call.failed
    return Row(call.number, call.time_s, call.model.name, usage, cost_usd, estimated)


class Rows(Sequence[Row]):
    """A row for each of some calls, made when it is asked for. Only the plots need them all."""

    def __init__(self, calls: Sequence[Call], predicted: Mapping[Call, Usage]) -> None:
        self._calls, self._predicted = calls, predicted

    def __len__(self) -> int:
        return len(self._calls)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return [row_of(call, self._predicted.get(call)) for call in self._calls[index]]
        return row_of(call := self._calls[index], self._predicted.get(call))

    def total(self) -> Bill:
        """Add them up. A call with reported usage is already billed, and so needs no row."""
        reported = [*filter(attrgetter("usage"), self._calls)]
        rest = [c for c in self._calls if not c.usage] if len(reported) < len(self) else []
        cost_usd = add_dollars(map(attrgetter("cost_usd"), reported))
        known = Bill(len(reported), add_usage(reported), cost_usd, estimated=False)
        return add_bills([known, *self._predicted_bills(rest)])

    def _predicted_bills(self, calls: list[Call]) -> Iterator[Bill]:
        """Bill once all the calls that have one model and one prediction, as short ones do."""
        models = map(attrgetter("model"), calls)
        failures = map(attrgetter("failed"), calls)
        kinds = list(zip(models, map(self._predicted.get, calls), failures, strict=True))
        examples = dict(zip(kinds, calls, strict=True))
        for kind, count in Counter(kinds).items():
            row = row_of(examples[kind], kind[1])
            usage = Usage._make([tokens * count for tokens in row.usage])
            yield Bill(count, usage, row.cost_usd and row.cost_usd * count, row.estimated)
