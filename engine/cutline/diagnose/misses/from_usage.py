"""Finds misses among the calls whose bodies the log lacks.

In a session, each call should read what the one before it left. Without sessions, calls may have
nothing to do with each other, so only a fall in reads on a prompt of like size counts.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cutline.billing import Usage
from cutline.diagnose import thresholds
from cutline.diagnose.misses.reported import PROVIDERS_REASONS, best_reason
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.miss import Miss
from cutline.diagnose.model.timeline import Timeline


def is_long(call: Call, usage: Usage) -> bool:
    """Tell whether a prompt is long enough to be cached, and to be worth it."""
    tokens = usage.input
    return tokens >= call.model.rules.minimum and tokens >= thresholds.WORTH_CACHING_TOKENS


def judge_usage(timeline: Timeline) -> Iterator[tuple[Call, Call, Miss | None]]:
    """Yield each such call, the one that it seems to follow, and its miss if it has one."""
    latest: dict[str | tuple[str, str], tuple[Call, Usage]] = {}
    stored_sizes: set[int] = set()
    for call in timeline.calls:
        if call.request or (usage := call.counted) is None or not is_long(call, usage):
            continue
        stream = call.session or (call.label, call.model.name)
        earlier, before = latest.get(stream) or (None, None)
        latest[stream] = call, call.last_prompt or usage
        if earlier and before:
            if call.session:
                expected = _lost_in_session(call, usage, before)
            else:
                # One that reads just what an older call stored belongs to another conversation.
                expected = 0 if usage.read in stored_sizes else _lost_in_stream(call, usage, before)
            yield call, earlier, _explain(call, earlier, expected, timeline) if expected else None
        if not call.session and usage.write:
            stored_sizes.add(usage.read + usage.write)


def never_reads(calls: Sequence[Call]) -> bool:
    """Tell whether usage alone leaves too much unread to call a pipeline healthy."""
    long = [(x, x.usage) for x in calls if not x.request and x.usage and is_long(x, x.usage)]
    later = [usage for _, usage in long[1:]]
    if sum(x.read for x in later) < thresholds.NEVER_READ_SHARE * sum(x.input for x in later):
        return True
    return _leaves_most_behind([(call, usage) for call, usage in long if not call.session])


def _leaves_most_behind(calls: list[tuple[Call, Usage]]) -> bool:
    """Tell whether most input, or most long writes, lie where no later read ends.

    With no sessions, a fault that every call has makes no fall in reads, and shows only so.
    """
    later_reads: list[int] = []
    left: list[Usage] = []
    writes = 0
    for call, usage in reversed(calls):
        further = bisect_left(later_reads, usage.read + thresholds.SMALL_TOKENS)
        taken_up = further < len(later_reads) and later_reads[further] <= usage.input
        if later_reads and is_long(call, Usage(uncached=usage.input - usage.read)):
            writes += usage.write > usage.uncached
            if not taken_up:
                left.append(usage)
        at = bisect_left(later_reads, usage.read)
        if later_reads[at : at + 1] != [usage.read]:
            later_reads.insert(at, usage.read)
    unread = sum(usage.input - usage.read for usage in left)
    wasted = sum(usage.write > usage.uncached for usage in left)
    if wasted >= thresholds.WELL_ATTESTED and wasted > thresholds.MOST * writes:
        return True
    sent = sum(usage.input for _, usage in calls[:-1])
    return len(left) >= thresholds.WELL_ATTESTED and unread > thresholds.MOST * sent


def _lost_in_session(call: Call, usage: Usage, before: Usage) -> int:
    """Return what a call should have read, if it read markedly less."""
    rules = call.model.rules
    expected = min(before.read + before.write if rules.bills_writes else before.input, usage.input)
    if usage.read >= expected:
        return 0
    if call.miss_reason in PROVIDERS_REASONS:
        return expected
    slack = (
        thresholds.SHORTFALL_UNPROMISED if rules.approximate else thresholds.SHORTFALL_IN_SESSION
    )
    fell = expected - usage.read > slack * expected
    return expected if fell and _repeats(call, usage, before, expected) else 0


def _lost_in_stream(call: Call, usage: Usage, before: Usage) -> int:
    expected = min(before.read + before.write, usage.input)
    if call.miss_reason in PROVIDERS_REASONS and expected > usage.read:
        return expected
    fell = usage.read < thresholds.MOST * (before.read or expected)
    like_size = usage.input <= thresholds.LIKE_SIZE * before.input
    return expected if fell and like_size and _repeats(call, usage, before, expected) else 0


def _repeats(call: Call, usage: Usage, before: Usage, expected: int) -> bool:
    """Tell whether a prompt is big enough to hold the one before, and lost enough of it."""
    holds_it = usage.input >= (1 - thresholds.SHORTFALL_IN_SESSION) * before.input
    return holds_it and is_long(call, Usage(uncached=expected - usage.read))


def _explain(call: Call, earlier: Call, expected: int, timeline: Timeline) -> Miss:
    between_s = timeline.logged_between_s(earlier, call)
    usage, before = call.counted or Usage(), earlier.counted or Usage()
    answered = bool(call.session) or usage.input > before.input + before.output
    miss = best_reason(call, earlier, expected, between_s, answered=answered)
    sure = call.session or call.miss_reason in PROVIDERS_REASONS
    return miss if sure else replace(miss, likely=True)
