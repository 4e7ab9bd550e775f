"""Searches, through the cache model, for the cheapest set of fixes for one pipeline.

Fixes work together: a clock moved to the end saves nothing until a breakpoint precedes it. So each
choice of content fixes is judged with the breakpoints and lifetime that suit it best. Both levels
change one thing at a time and keep what lowers the bill.
"""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from itertools import chain

from cutline.cache import Gap
from cutline.diagnose.model.blocks import BlockStore
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan import (
    documents,
    growing,
    headings,
    history,
    instructions,
    markers,
    moves,
    steady,
    tools,
    windows,
)
from cutline.diagnose.plan.fix import Evidence, Fix, Fixes
from cutline.diagnose.plan.markers import END, PREVIOUS_END, SEND_ONE_AHEAD, Anchor
from cutline.diagnose.plan.opening import examples_in
from cutline.diagnose.plan.savings import worth_a_step
from cutline.diagnose.plan.trials import Trials

_TIE = Decimal("0.005")
"""Between two ways to do one thing, the simpler stays unless the other saves this share."""
_HEAD_MARKERS = 2
"""Of four breakpoints, this leaves two for the messages."""
_RARE = 0.003
"""Less than this share of input unread cannot be worth a step, even at ten times a read's price."""
Proposer = Callable[[Evidence], list[Fix]]
ACROSS_PIPELINES = (documents.put_document_first,)
"""The fixes that pay because pipelines share text with each other."""
_PROPOSERS = (
    steady.hold_settings,
    steady.one_cache_key,
    steady.sort_keys,
    tools.sort_choices,
    tools.move_stamps,
    tools.steady_list,
    steady.fix_whitespace,
    moves.move_stamps,
    steady.freeze_times,
    instructions.fix_order,
    instructions.fix_order_of_lines,
    instructions.move_name,
    headings.put_history_first,
    windows.trim_window,
    growing.split_growing_text,
    moves.move_varying,
    *ACROSS_PIPELINES,
    headings.put_repeated_first,
    history.keep_history,
)
"""Each returns alternatives, the most thorough last, and sees the effect of those before it."""


class Search:
    """The fixes that one pipeline could take."""

    def __init__(
        self,
        trials: Trials,
        previous_turn: Mapping[Call, Call],
        repeats: Mapping[Call, Call],
        causes: frozenset[Cause],
        proposers: Sequence[Proposer] | None = None,
    ) -> None:
        self.trials = trials
        self._placements: dict[tuple[Fixes, frozenset[Anchor]], Fix] = {}
        self._alternatives: list[list[Fix]] = []
        examples, store = examples_in(trials.layouts(()), previous_turn), BlockStore()
        for propose in proposers or _PROPOSERS:
            thorough = tuple(fixes[-1] for fixes in self._alternatives)
            known = previous_turn, repeats, causes, examples, store
            if fixes := propose(Evidence(trials.layouts(thorough), thorough, *known)):
                self._alternatives.append(fixes)
        self._longer, self._shorter = markers.lifetimes(trials.layouts(()), trials.model.rules)
        if trials.model.price is None:  # A lifetime trades one rate against another.
            self._longer, self._shorter = [], []

    @property
    def has_edits(self) -> bool:
        """Whether any fix to the content was proposed."""
        return bool(self._alternatives)

    def best(self) -> Fixes:
        """Return the cheapest fixes found, each of which is worth taking."""
        chosen: list[Fix | None] = [fixes[-1] for fixes in self._alternatives]
        best = self._completed(tuple(filter(None, chosen)))
        for slot, fixes in reversed(list(enumerate(self._alternatives))):
            for other in (*reversed(fixes[:-1]), None):
                trial = [*chosen[:slot], other, *chosen[slot + 1 :]]
                completed = self._completed(tuple(filter(None, trial)))
                if not (self._beats if other else self._far_beats)(best, completed):
                    chosen, best = trial, completed
        best = self._timed(self._pruned(best))
        gain = self.trials.saving(best).amount
        return best if gain and worth_a_step(gain, self.trials.paid - gain) else ()

    def best_alone(self, cause: Cause) -> Fixes:
        """Return the best fix for one cause, whether or not it pays, with no other fault mended."""
        offered = [*chain(*self._alternatives), *self._longer[:1], SEND_ONE_AHEAD]
        options: list[Fixes] = [(fix,) for fix in offered if cause in fix.mends]
        if cause in markers.MARKER_CAUSES:
            # A breakpoint cannot go inside a block, so the block may have to be split first.
            placed = ((*split, *self._marked(split, (), forced=True)) for split in ((), *options))
            options = [fixes for fixes in placed if fixes and cause in fixes[-1].mends]
        best = options[0] if options else ()
        for option in options[1:]:
            best = option if self._beats(option, best) else best
        return best

    def shares(self, fixes: Fixes) -> list[Decimal]:
        """Divide what some fixes save among them, by what is lost when each is left out."""
        whole = self.trials.saving(fixes).amount
        losses = [whole - self.trials.likely_saving(_without(fixes, fix)) for fix in fixes]
        losses = [max(loss, whole * _TIE) for loss in losses]
        return [whole * loss / sum(losses) for loss in losses]

    def pays_alone(self, fix: Fix) -> bool:
        """Tell whether a fix saves anything to speak of without the others."""
        return self.trials.likely_saving((fix,)) > _TIE * self.trials.paid

    def _beats(self, one: Fixes, other: Fixes) -> bool:
        return self.trials.cost(one) * (1 + _TIE) < self.trials.cost(other)

    def _far_beats(self, one: Fixes, other: Fixes) -> bool:
        return worth_a_step(self.trials.cost(other) - self.trials.cost(one), self.trials.cost(one))

    def _completed(self, content: Fixes) -> Fixes:
        """Add the breakpoints and the lifetime that suit some content fixes."""
        best = (*content, *self._marked(content, ()))
        # With no breakpoints nothing expires, so look also at a placement that has some.
        probes = (best, (*content, *self._marked(content, (), forced=True)))
        outcomes = chain.from_iterable(self.trials.sampled(fixes).values() for fixes in probes)
        expires = any(outcome.gap is Gap.EXPIRED for outcome in outcomes)
        for lifetime in (*self._shorter, *(self._longer if expires else ())):
            trial = (*content, *self._marked(content, (lifetime,)), lifetime)
            best = trial if self._beats(trial, best) else best
        return best

    def _marked(self, content: Fixes, lifetime: Fixes, *, forced: bool = False) -> Fixes:
        """Return the best placement of breakpoints, or nothing if those sent are as good.

        If it is `forced`, the answer is the best placement of at least one.
        """
        rules, layouts = self.trials.model.rules, self.trials.layouts(content)
        if rules.match != "breakpoint" or self.trials.markers_unknown:
            return ()

        def fixes(anchors: frozenset[Anchor]) -> Fixes:
            if (content, anchors) not in self._placements:
                self._placements[content, anchors] = markers.place_markers(anchors, layouts)
            return (*content, self._placements[content, anchors], *lifetime)

        forks = markers.fork_anchors(layouts)
        first = (*chain(*forks[:1]), *markers.head_anchors(layouts[-1]))
        opening = [(anchor,) for anchor in dict.fromkeys(first)][:_HEAD_MARKERS]
        anchors = frozenset([*chain(*opening), END][: rules.breakpoint_limit])
        others = [fork for fork in forks if not anchors.issuperset(fork)]
        for some in (*others, (PREVIOUS_END,), (END,), (PREVIOUS_END,), *opening):
            trial = anchors.difference(some) if anchors.issuperset(some) else anchors.union(some)
            if not forced <= len(trial) <= rules.breakpoint_limit:
                continue
            if trial < anchors:  # One that costs nothing stays: a longer log may need it.
                better = self.trials.cost(fixes(trial)) < self.trials.cost(fixes(anchors))
            else:
                better = self._beats(fixes(trial), fixes(anchors))
            anchors = trial if better else anchors
        worth_it = forced or self._beats(fixes(anchors), (*content, *lifetime))
        return (fixes(anchors)[len(content)],) if worth_it else ()

    def _pruned(self, fixes: Fixes) -> Fixes:
        """Leave out, one at a time, the fixes that save next to nothing."""
        while fixes:
            rest = min((_without(fixes, fix) for fix in fixes), key=self.trials.cost)
            if self._far_beats(fixes, rest):
                break
            fixes = rest
        return fixes

    def _timed(self, fixes: Fixes) -> Fixes:
        """Settle on the whole pipeline what a sample shows badly: bursts and rare long pauses."""
        trials = self.trials
        has_lifetime = any(fix in fixes for fix in (*self._longer, *self._shorter))
        longer = [] if has_lifetime else self._longer
        for gap, options in ((Gap.CONCURRENT, [SEND_ONE_AHEAD]), (Gap.EXPIRED, longer)):
            outcomes = trials.replayed(fixes).values()
            lost = sum(one.matched - one.usage.read for one in outcomes if one.gap is gap)
            if not (options and lost and lost > _RARE * sum(one.usage.input for one in outcomes)):
                continue
            trial = max(((*fixes, fix) for fix in options), key=trials.saving)
            gain = trials.saving(trial).amount
            if worth_a_step(gain - trials.saving(fixes).amount, trials.paid - gain):
                fixes = trial
        return fixes


def _without(fixes: Fixes, fix: Fix) -> Fixes:
    return tuple(other for other in fixes if other is not fix)
