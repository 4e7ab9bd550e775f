"""Bills one pipeline with any set of fixes: quickly on a sample, or once over all its calls."""

from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import accumulate, chain
from math import inf

from cutline.billing import Usage
from cutline.cache import Gap, Outcome
from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import MESSAGES, tokens_of
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.timeline import Timeline
from cutline.diagnose.plan.fix import Fixes, apply
from cutline.diagnose.plan.markers import SEND_ONE_AHEAD
from cutline.diagnose.plan.sample import sample, unfinished
from cutline.diagnose.plan.savings import Saving, Usages, paid, saving
from cutline.diagnose.replay.layout import Layout, layout_of
from cutline.diagnose.replay.provider import Provider
from cutline.prompt import Breakpoint

Outcomes = Mapping[Call, Outcome]
_AT_ONCE_S = 0.005
"""Calls this close began together: not even a server on loopback answers sooner."""


class Trials:
    """The replays of one pipeline. Each is made once."""

    def __init__(
        self, outcomes: Outcomes, timeline: Timeline, previous_turn: Mapping[Call, Call]
    ) -> None:
        self.calls, self._as_sent, self._timeline = list(outcomes), outcomes, timeline
        self.model = self.calls[0].model
        self.markers_unknown = any(call.markers_unknown for call in self.calls)
        windows = sample(self.calls, previous_turn)
        self._unfinished = unfinished(windows, previous_turn, timeline)
        self._edited: dict[Fixes, list[list[Layout]]] = {(): [[*_laid_out(w)] for w in windows]}
        self._sampled: dict[Fixes, Outcomes] = {}
        self._by_layouts: dict[tuple[Layout, ...], Outcomes] = {}
        self._costs: dict[Fixes, Decimal] = {}
        self._savings: dict[Fixes, Saving] = {(): Saving()}
        # The log's own replay shares a cache between pipelines, so a short one is made afresh.
        reusable = len(windows) > 1 and not self.markers_unknown
        self._replayed: dict[Fixes, Outcomes] = {(): outcomes} if reusable else {}

    def layouts(self, fixes: Fixes) -> list[Layout]:
        """Return the sample's requests with some fixes applied."""
        return list(chain(*self._windows(fixes)))

    def sampled(self, fixes: Fixes) -> Outcomes:
        """Replay the sample, as if no calls overlapped: each window would open with a burst."""
        if fixes not in self._sampled:
            # Different fixes often come to the same requests.
            layouts = tuple(self.layouts(fixes))
            if layouts not in self._by_layouts:
                sent = (self._send(window, ()) for window in self._windows(fixes))
                self._by_layouts[layouts] = dict(chain(*sent))
            self._sampled[fixes] = self._by_layouts[layouts]
        return self._sampled[fixes]

    def cost(self, fixes: Fixes) -> Decimal:
        """Return the sample's input bill with some fixes."""
        if fixes not in self._costs:
            before = self._settled(())
            self._costs[fixes] = (
                self.cost(()) - saving(before, self._settled(fixes)).amount
                if fixes
                else paid(before)
            )
        return self._costs[fixes]

    def replayed(self, fixes: Fixes) -> Outcomes:
        """Replay every call of the pipeline with some fixes."""
        if fixes not in self._replayed:
            calls, others = self.calls, dict[Call, Outcome]()
            if fixes == (SEND_ONE_AHEAD,):  # Waiting changes nothing after the last early call.
                others = dict(self.replayed(()))
                early = (at for at, one in enumerate(others.values()) if one.gap is Gap.CONCURRENT)
                calls = calls[: max(early, default=-1) + 1]
            overlapping = () if SEND_ONE_AHEAD in fixes else self._overlapping
            sent = self._send(apply(fixes, _laid_out(calls)), overlapping)
            self._replayed[fixes] = others | dict(sent)
        return self._replayed[fixes]

    def saving(self, fixes: Fixes) -> Saving:
        """Return what the whole pipeline saves with some fixes."""
        if fixes not in self._savings:
            self._savings[fixes] = saving(usages(self.replayed(())), usages(self.replayed(fixes)))
        return self._savings[fixes]

    def likely_saving(self, fixes: Fixes) -> Decimal:
        """Return the same amount if that replay has been made, and else scale up the sample's."""
        if fixes in self._replayed or not fixes or SEND_ONE_AHEAD in fixes:
            return self.saving(fixes).amount
        return (1 - self.cost(fixes) / self.cost(())) * self.paid

    @cached_property
    def paid(self) -> Decimal:
        """The pipeline's input bill."""
        return paid(usages(self._as_sent))

    @cached_property
    def _overlapping(self) -> set[Call]:
        """The calls that the log shows to have begun before an earlier one was answered.

        All others came one after another, and stay so whatever a fix makes them share.
        """
        found, answered_s = set(), -inf
        for call, outcome in self._as_sent.items():
            if call.time_s is None:
                continue
            if call.time_s < answered_s or outcome.gap is Gap.CONCURRENT:
                found.add(call)
            latency_s = _AT_ONCE_S if call.latency_s is None else self._timeline.latency_s(call)
            answered_s = max(answered_s, call.time_s + latency_s)
        return found

    def _windows(self, fixes: Fixes) -> list[list[Layout]]:
        if fixes not in self._edited:
            self._edited[fixes] = [list(fixes[-1].edit(one)) for one in self._windows(fixes[:-1])]
        return self._edited[fixes]

    def _settled(self, fixes: Fixes) -> Usages:
        """Return the sample's usage, with no charge for writes that may yet be read."""
        found = usages(self.sampled(fixes))
        for call in self._unfinished:
            read, tokens = found[call].read, found[call].input
            found[call] = Usage(read, uncached=tokens - read)
        return found

    def _send(
        self, layouts: Iterable[Layout], overlapping: Container[Call]
    ) -> Iterator[tuple[Call, Outcome]]:
        provider = Provider(self._timeline)
        for layout in layouts:
            yield layout.call, provider.send(layout, waits=layout.call not in overlapping)


def usages(outcomes: Outcomes) -> dict[Call, Usage]:
    """Return the usage of each outcome."""
    return {call: outcome.usage for call, outcome in outcomes.items()}


def _laid_out(calls: Sequence[Call]) -> Iterator[Layout]:
    for call in calls:
        if call.request:
            layout = layout_of(call, call.request)
            yield _with_likely_markers(layout) if call.markers_unknown else layout


def _with_likely_markers(layout: Layout) -> Layout:
    """Mark the end of the instructions and of what was cached, where a log drops the markers."""
    usage, rules = layout.call.counted, layout.call.model.rules
    if usage is None or layout.breakpoints or rules.match != "breakpoint":
        return layout
    cached = (usage.read + usage.write) / layout.call.scale * thresholds.ESTIMATE_ERROR
    last = bisect_right(list(accumulate(map(tokens_of, layout.blocks))), cached)
    positions = sorted({min(layout.start_of(MESSAGES), last), last} - {0})
    lifetime_s = rules.lifetimes_s[-1 if usage.write_long else 0]
    return layout._replace(breakpoints=tuple(Breakpoint(one, lifetime_s) for one in positions))
