"""Judges every call of a log, and says whether the log is healthy."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import compress
from operator import attrgetter

from cutline.billing import Usage
from cutline.cache import Outcome
from cutline.diagnose import thresholds
from cutline.diagnose.batches import in_batches
from cutline.diagnose.misses.accounts import pipelines_of
from cutline.diagnose.misses.comparison import Comparison, compare
from cutline.diagnose.misses.difference import first_difference
from cutline.diagnose.misses.from_usage import judge_usage, never_reads
from cutline.diagnose.misses.judge import is_advice, judge
from cutline.diagnose.misses.losses import LuckyReads, extra_writes, measure
from cutline.diagnose.misses.predicted import refused
from cutline.diagnose.misses.versions import new_versions
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.model.diagnosis import Diagnosis, Doubt, Pipeline, Verdict
from cutline.diagnose.model.link import Threads
from cutline.diagnose.model.log import Log
from cutline.diagnose.model.miss import Difference, Loss
from cutline.diagnose.model.timeline import Timeline
from cutline.prefixes import common_prefix

_usage_of, _is_refused = attrgetter("usage"), attrgetter("refused")


def conclude(
    log: Log, timeline: Timeline, threads: Threads, outcomes: Mapping[Call, Outcome]
) -> Diagnosis:
    """Find a log's misses, account for each pipeline's input, and give the verdict."""
    predicted = dict(zip(outcomes, map(_usage_of, outcomes.values()), strict=True))
    parents = {call: link.parent for call, link in threads.links.items()}
    losses: dict[Call, Loss] = {}
    advice: dict[Call, Loss] = {}
    for call, loss, only_advice in _judge_requests(timeline, threads, outcomes):
        (advice if only_advice else losses)[call] = loss
    losses = _without_trifles(losses, threads.groups)
    versions = {call: losses.pop(call) for call in [*new_versions(losses, threads)]}
    for call, earlier, miss in judge_usage(timeline):
        parents[call] = earlier
        if miss:
            losses[call] = measure(call, miss, earlier, call.counted or Usage())
    pipelines = pipelines_of(timeline.calls, threads.groups, predicted, losses, advice | versions)
    doubts = tuple(_doubts(log, pipelines))
    return Diagnosis(
        log=log,
        timeline=timeline,
        links=threads.links,
        groups=threads.groups,
        parents=parents,
        predicted=predicted,
        losses={call: losses[call] for call in sorted(losses, key=attrgetter("number"))},
        advice=advice,
        new_versions=tuple(versions),
        pipelines=pipelines,
        verdict=Verdict.MISSES if losses else Verdict.UNKNOWN if doubts else Verdict.HEALTHY,
        doubts=doubts,
        pair_difference=_pair_difference(timeline.calls),
    )


def _judge_requests(
    timeline: Timeline, threads: Threads, outcomes: Mapping[Call, Outcome]
) -> Iterator[tuple[Call, Loss, bool]]:
    """Yield each request that misses, what it loses, and whether that is only advice."""
    for call in compress(outcomes, map(_is_refused, outcomes.values())):
        if call.request and (gap := outcomes[call].gap):
            yield call, measure(call, refused(call, call.request, gap), None, Usage()), False
    lucky = LuckyReads()
    missed: set[Call] = set()
    pairs = in_batches(_comparisons(timeline, threads, outcomes))
    for pair, miss in in_batches((pair, judge(pair)) for pair in pairs):
        call, parent = pair.call, pair.link.parent
        if miss:
            miss = lucky.add_to(miss, pair, timeline.time_s(call))
            usage = call.counted or pair.outcome.usage
            goes_on, first = call in threads.continued, parent not in missed
            extra = extra_writes(pair, miss, usage, goes_on=goes_on, first=first)
            missed.add(call)
            yield call, measure(call, miss, parent, usage, extra), is_advice(pair, miss)
        else:
            lucky.note(pair, timeline.time_s(call))


def _comparisons(
    timeline: Timeline, threads: Threads, outcomes: Mapping[Call, Outcome]
) -> Iterator[Comparison]:
    for call, link in threads.links.items():
        outcome = outcomes[call]
        if not (outcome.refused or outcomes[link.parent].refused):
            between_s = timeline.logged_between_s(link.parent, call)
            yield compare(call, link, outcome, between_s, pasted=threads.pasted)


def _without_trifles(losses: dict[Call, Loss], groups: Mapping[Call, Hashable]) -> dict[Call, Loss]:
    """Drop the slight misses of each pipeline in which misses of their cause add up to little."""
    if not any(loss.miss.slight for loss in losses.values()):
        return losses
    tokens: Counter[tuple[Hashable, Cause]] = Counter()
    for call, loss in losses.items():
        tokens[groups.get(call), loss.miss.cause] += loss.tokens
    return {
        call: loss
        for call, loss in losses.items()
        if not loss.miss.slight
        or tokens[groups.get(call), loss.miss.cause] >= call.model.rules.minimum
    }


def _doubts(log: Log, pipelines: Sequence[Pipeline]) -> Iterator[Doubt]:
    if log.unreadable > thresholds.UNREADABLE_SHARE * (log.unreadable + len(log.calls)):
        yield Doubt.UNREADABLE
    if all(call.failed for call in log.calls):
        yield Doubt.NO_SUCCESS
    if any(never_reads(pipeline.calls) for pipeline in pipelines):
        yield Doubt.NEVER_READ
    if any(x.request and x.request.named_cache and not (x.usage or x.failed) for x in log.calls):
        yield Doubt.NAMED_CACHE


def _pair_difference(calls: Sequence[Call]) -> Difference | None:
    if len(calls) != 2 or not (calls[0].request and calls[1].request):
        return None
    old, new = calls[1].request.held or calls[0].request, calls[1].request
    shared = common_prefix(old.blocks, new.blocks)
    parts = shared < min(len(old.blocks), len(new.blocks))
    return first_difference(old, new, shared) if parts else None
