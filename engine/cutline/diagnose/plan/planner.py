"""Makes the plan for a whole log, and the proof for each finding, from the same fixes."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from cutline import spell
from cutline.billing import ZERO, Usage, total_usage
from cutline.cache import Outcome
from cutline.diagnose import thresholds
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.model.diagnosis import Diagnosis, Doubt, Pipeline
from cutline.diagnose.plan.documents import documents_in
from cutline.diagnose.plan.explain import steps_for, warning
from cutline.diagnose.plan.from_usage import weigh_lifetime
from cutline.diagnose.plan.sample import SAMPLE_CALLS
from cutline.diagnose.plan.savings import (
    Part,
    Saving,
    Usages,
    as_paid,
    input_cost,
    worth_a_step,
)
from cutline.diagnose.plan.search import ACROSS_PIPELINES, Proposer, Search
from cutline.diagnose.plan.steps import Plan
from cutline.diagnose.plan.trials import Outcomes, Trials, usages
from cutline.diagnose.progress import Progress
from cutline.diagnose.replay.provider import could_be_cached

_SEARCHED_CALLS = 100 * SAMPLE_CALLS
"""The samples of all pipelines hold at most this many calls, which takes a few seconds."""
_KEPT_SEARCHES = 10
"""The searches of the costliest pipelines stay in memory for the proofs."""
_NEXT_TO_NOTHING = Decimal("0.005")
"""As a share of the whole log's input bill."""
_NOT_MECHANICAL = (Cause.MODEL_CHANGED, Cause.HOST_CHANGED, Cause.BELOW_MINIMUM, Cause.UNEXPLAINED)


class Replayed(NamedTuple):
    """A fix for one finding, applied alone."""

    action: str
    before: Usages
    """What the model expects of each call that has a request."""
    after: Usages
    warning: str


@dataclass(frozen=True, slots=True, eq=False)
class _Traffic:
    """The calls of one pipeline that follow one set of rules, and whose requests can be edited."""

    pipeline: Pipeline
    outcomes: Outcomes
    priced: bool
    most_usd: Decimal
    """More than its input can have cost. With no price, its tokens."""


class Planner:
    """Searches each pipeline of a log once, for the plan and the proofs alike."""

    def __init__(self, diagnosis: Diagnosis, outcomes: Outcomes) -> None:
        self._diagnosis, self._outcomes = diagnosis, outcomes
        self._searches: dict[_Traffic, Search] = {}

    def plan(self, paid_usd: Decimal | None, totals: Usage, progress: Progress) -> Plan:
        """Return the plan for a log with this bill and these tokens."""
        priced = (call for call in self._diagnosis.log.calls if call.model.price)
        tally = as_paid(priced, self._diagnosis.predicted)
        input_usd, without_cache_usd = tally.input_cost(), tally.input_cost(cached=False)
        promising = [traffic for traffic in self._traffic if _has_room(traffic)]
        searched = _affordable(promising)
        parts = [weigh_lifetime(one, self._diagnosis.parents) for one in self._diagnosis.pipelines]
        apart = {}
        for done, traffic in enumerate(searched):
            progress(done / len(searched))
            apart[traffic] = self._parts(traffic)
        for group in self._sharing_documents():
            together = self._part_for_all(group)
            if together.saving.amount > _saved(
                part for one in group for part in apart.get(one, ())
            ):
                apart |= {one: [] for one in group} | {group[0]: [together]}
        parts += chain(*apart.values())
        kept = _worth_listing(parts, input_usd)
        ranked = sorted(
            (step for part in kept for step in part.steps), key=lambda step: -step.rank_usd
        )
        most = sum((step.saves_usd or ZERO for step in ranked), ZERO)
        least = sum((step.saves_usd or ZERO for step in ranked if step.promised), ZERO)
        read = totals.read + sum(part.saving.reads for part in kept)
        sent = totals.input + sum(part.saving.added for part in kept)
        return Plan(
            paid_usd=paid_usd,
            cost_usd=None if paid_usd is None else paid_usd - most,
            at_most_usd=None if paid_usd is None else paid_usd - least,
            no_cache_usd=None if paid_usd is None else paid_usd - input_usd + without_cache_usd,
            hit_rate=read / sent if sent else 0.0,
            steps=tuple(ranked),
            notes=tuple(self._notes(parts, len(promising) - len(searched))),
        )

    def prove(self, calls: Sequence[Call]) -> Replayed | None:
        """Replay the log with the fix for some misses of one cause, if it is mechanical."""
        miss, missed = self._diagnosis.losses[calls[0]].miss, set(calls)
        cause = Cause.BREAKPOINT_ON_VOLATILE if miss.stranded else miss.cause
        before, after = dict(self._diagnosis.predicted), dict[Call, Usage]()
        action = warned = ""
        for traffic in _affordable(one for one in self._traffic if missed & one.outcomes.keys()):
            search = self._search(traffic)
            if fixes := search.best_alone(cause):
                before |= usages(search.trials.replayed(()))
                after |= usages(search.trials.replayed(fixes))
                action, warned = action or fixes[-1].action, warned or warning(search.trials, fixes)
        return Replayed(action, before, before | after, warned) if action else None

    def _parts(self, traffic: _Traffic) -> list[Part]:
        """Plan for some traffic as a whole or, if one label covers several prompts, for each."""
        whole = self._part(traffic)
        lost = traffic.pipeline.account.lost_usd if traffic.priced else None
        if whole.saving.amount >= thresholds.MOST * float(lost or traffic.pipeline.account.unread):
            return [whole]
        prompts: defaultdict[Hashable, dict[Call, Outcome]] = defaultdict(dict)
        for call, outcome in traffic.outcomes.items():
            prompts[self._diagnosis.groups.get(call)][call] = outcome
        if len(prompts) < 2:
            return [whole]
        faulty = [
            replace(traffic, outcomes=outcomes)
            for outcomes in sorted(prompts.values(), key=len, reverse=True)
            if len(outcomes) > 1 and any(map(self._diagnosis.losses.__contains__, outcomes))
        ]
        apart = [*map(self._part, faulty[:_KEPT_SEARCHES])]
        return apart if _saved(apart) > whole.saving.amount else [whole]

    def _part(self, traffic: _Traffic) -> Part:
        return self._best_of(self._search(traffic), [traffic.pipeline])

    def _best_of(self, search: Search, pipelines: Sequence[Pipeline]) -> Part:
        if not (fixes := search.best()) or not self._is_borne_out(search.trials.saving(fixes)):
            return Part()
        return Part(tuple(steps_for(pipelines, search, fixes)), search.trials.saving(fixes))

    def _sharing_documents(self) -> list[list[_Traffic]]:
        """Group the costliest traffic by the documents that it has in common."""
        groups: list[tuple[list[_Traffic], set[Hashable]]] = []
        for traffic in self._traffic[:_KEPT_SEARCHES]:
            own = documents_in(islice(traffic.outcomes, SAMPLE_CALLS))
            for group, documents in groups:
                if 2 * len(own & documents) > len(own):
                    group.append(traffic)
                    break
            else:
                groups.append(([traffic], own))
        return [group for group, _ in groups if len(group) > 1]

    def _part_for_all(self, group: Sequence[_Traffic]) -> Part:
        """Plan for several pipelines as one, with only the fixes that are meant for that."""
        calls = {call for traffic in group for call in traffic.outcomes}
        outcomes = {
            call: self._outcomes[call] for call in self._diagnosis.timeline.calls if call in calls
        }
        search = self._new_search(outcomes, ACROSS_PIPELINES)
        pipelines = sorted((traffic.pipeline for traffic in group), key=lambda one: one.name)
        return self._best_of(search, pipelines) if search.has_edits else Part()

    @cached_property
    def _traffic(self) -> list[_Traffic]:
        """The costliest first, and that with no price last."""
        found = []
        for pipeline in self._diagnosis.pipelines:
            alike: defaultdict[tuple[str, bool], dict[Call, Outcome]] = defaultdict(dict)
            for call in pipeline.calls:
                request = call.request
                if request is None or request.outline or request.named_cache or call.failed:
                    continue
                if not (outcome := self._outcomes[call]).refused:
                    alike[call.model.rules.name, call.model.price is not None][call] = outcome
            for (_, priced), outcomes in alike.items():
                call, sizes = next(iter(outcomes)), [one.usage.input for one in outcomes.values()]
                if could_be_cached(max(sizes), call.model.rules):
                    most_usd = input_cost(call, Usage(write_long=sum(sizes)))
                    found.append(_Traffic(pipeline, outcomes, priced, most_usd))
        return sorted(found, key=lambda one: (one.priced, one.most_usd), reverse=True)

    @cached_property
    def _previous_turn(self) -> dict[Call, Call]:
        return {call: link.parent for call, link in self._diagnosis.links.items() if link.answered}

    def _search(self, traffic: _Traffic) -> Search:
        search = self._searches.get(traffic)
        if search is None:
            search = self._new_search(traffic.outcomes)
            if len(self._searches) < _KEPT_SEARCHES:
                self._searches[traffic] = search
        return search

    def _new_search(
        self, outcomes: Outcomes, proposers: Sequence[Proposer] | None = None
    ) -> Search:
        losses, previous_turn = self._diagnosis.losses, self._previous_turn
        missed = [*filter(losses.__contains__, outcomes)]
        causes = frozenset(losses[one].miss.cause for one in missed)
        first_turns = (one for one in missed if one not in previous_turn)
        repeats = {one: other for one in first_turns if (other := losses[one].compared_with)}
        trials = Trials(outcomes, self._diagnosis.timeline, previous_turn)
        return Search(trials, previous_turn, repeats, causes, proposers)

    def _is_borne_out(self, saving: Saving) -> bool:
        """Refuse a saving from writing less, where the reads may be in records that were lost."""
        return saving.reads > 0 or Doubt.UNREADABLE not in self._diagnosis.doubts

    def _notes(self, parts: list[Part], left_out: int) -> Iterator[str]:
        weighed: defaultdict[str, Decimal] = defaultdict(Decimal)
        for change, gain in filter(None, (part.weighed for part in parts)):
            weighed[change] += gain
        for change, gain in weighed.items():
            amount = spell.dollars(abs(gain))
            result = f"saved only {amount}" if gain > 0 else f"cost {amount} more"
            yield f"{change} would have {result}."
        found = {loss.miss.cause for loss in self._diagnosis.losses.values()}
        if causes := [cause for cause in _NOT_MECHANICAL if cause in found]:
            yield f"The plan has no step for the misses marked {' or '.join(causes)}."
        if left_out:
            yield f"The plan leaves out {spell.count(left_out, 'pipeline')} of lower cost."


def _saved(parts: Iterable[Part]) -> Decimal:
    return sum((part.saving.amount for part in parts), ZERO)


def _affordable(traffic: Iterable[_Traffic]) -> list[_Traffic]:
    """Return as much traffic, from the first on, as there is time to search."""
    taken, budget = [], _SEARCHED_CALLS
    for one in traffic:
        budget -= min(len(one.outcomes), SAMPLE_CALLS)
        if budget < 0:
            break
        taken.append(one)
    return taken


def _has_room(traffic: _Traffic) -> bool:
    """Tell whether reading every repeat, and paying nothing extra to write, is worth a step."""
    if len(traffic.outcomes) < 2:  # One call shows nothing about reuse.
        return False
    keys = {call.request.cache_key for call in traffic.outcomes if call.request}
    if len(keys) >= thresholds.WELL_ATTESTED:  # What each key pays anew is in neither count below.
        return True
    call = next(iter(traffic.outcomes))
    step = call.model.rules.step  # No edit wins back what a provider rounds away.
    matched = sum(
        x.matched // step * step - x.usage.read for x in traffic.outcomes.values() if x.gap
    )
    unread = max(traffic.pipeline.account.unread, matched)
    billed = [one.usage or outcome.usage for one, outcome in traffic.outcomes.items()]
    usage = total_usage(billed)
    read = min(usage.read + unread, usage.input)
    least = input_cost(call, Usage(read, uncached=usage.input - read))
    return worth_a_step(input_cost(call, usage) - least, least)


def _worth_listing(parts: list[Part], input_usd: Decimal) -> list[Part]:
    """Drop the parts that save least, for as long as together they save next to nothing."""
    kept, dropped_usd = [], ZERO
    for part in sorted((part for part in parts if part.steps), key=lambda part: part.saving):
        dropped_usd += sum(step.saves_usd or ZERO for step in part.steps)
        if part.steps[0].saves_usd is None or dropped_usd > _NEXT_TO_NOTHING * input_usd:
            kept.append(part)
    return kept[::-1]
