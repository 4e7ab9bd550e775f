"""Decides whether a request lost cache that it should have had, and why.

What it repeats is set against what the cache model predicts that it reads, and the first check
that fits explains the gap. Reported usage then has the last word: it clears a predicted miss that
did not happen, and exposes one that was not predicted.
"""

from collections.abc import Callable
from dataclasses import replace

from cutline.billing import Usage
from cutline.diagnose import thresholds
from cutline.diagnose.misses import predicted, unpredicted
from cutline.diagnose.misses.comparison import EDITS, Comparison
from cutline.diagnose.misses.reported import best_reason, stored_by
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.model.link import FRESH, SAME
from cutline.diagnose.model.miss import Miss
from cutline.diagnose.threads.overlap import messages_start

PREDICTED: tuple[Callable[[Comparison], Miss | None], ...] = (
    predicted.model_changed,
    predicted.host_changed,
    predicted.cache_key_changed,
    predicted.setting_changed,
    predicted.breakpoint_on_dropped_text,
    predicted.history_in_one_text,
    predicted.breakpoint_on_question,
    predicted.prompt_edited,
    predicted.below_minimum,
    predicted.no_breakpoint,
    predicted.expired,
    predicted.concurrent,
    predicted.lookback_exceeded,
    predicted.unaccounted,
)
UNPREDICTED: tuple[Callable[[Comparison, int], Miss | None], ...] = (
    unpredicted.said_by_provider,
    unpredicted.attribution_passed_on,
    unpredicted.edit_cost_more,
    unpredicted.other_setting,
    unpredicted.history_rendered_anew,
    unpredicted.shorter_than_estimated,
)


def judge(pair: Comparison) -> Miss | None:
    """Return a request's miss, if it has one."""
    usage = pair.call.counted
    if not _falls_short(pair):
        return _unpredicted_miss(pair, usage) if usage else None
    for check in PREDICTED:
        if miss := check(pair):
            return _confirmed(pair, miss, usage)
    if usage and (miss := _unpredicted_miss(pair, usage)):
        return miss
    miss = predicted.short_history_unmarked(pair)
    return miss and _confirmed(pair, miss, usage)


def is_advice(pair: Comparison, miss: Miss) -> bool:
    """Tell whether a miss is of text so far under the minimum that nothing can be saved."""
    if pair.pasted and (miss.difference or miss.change):
        return False
    tokens = max(pair.reusable_tokens, miss.expected_read)
    if tokens >= pair.rules.minimum and tokens >= thresholds.WORTH_CACHING_TOKENS:
        return False
    before = pair.link.parent.counted
    # An estimate just under the minimum gives way to the earlier request's reported size.
    most = min(tokens * thresholds.ESTIMATE_ERROR, before.input) if before else 0
    if pair.link.answered and max(tokens, most) < pair.rules.minimum:
        # Every conversation is short at first. Only its instructions could be made longer.
        tokens = min(tokens, pair.tokens_to(pair.new, messages_start(pair.new.blocks)))
    far_under = thresholds.FAR_UNDER_MINIMUM * pair.rules.minimum
    return tokens < max(far_under, thresholds.WORTH_CACHING_TOKENS)


def _falls_short(pair: Comparison) -> bool:
    """Tell whether more than rounding is repeated and not read. For most requests it is not."""
    link, unread = pair.link, pair.reusable_tokens - pair.predicted_tokens
    if unread <= 0 or link.cold_start or (not pair.old.breakpoints and pair.outlasts_any_entry):
        return False
    if link.answered and _has_just_outgrown_the_minimum(pair):
        return pair.pasted and link.relation in EDITS
    unedited = link.relation is SAME or link.relation is FRESH
    return not (unedited and pair.predicted_tokens and unread < thresholds.SMALL_TOKENS)


def _has_just_outgrown_the_minimum(pair: Comparison) -> bool:
    before = pair.link.parent.usage
    earlier_tokens = before.input if before else pair.old.tokens * pair.scale
    return earlier_tokens < pair.rules.minimum <= pair.new.tokens * pair.scale


def _confirmed(pair: Comparison, miss: Miss, usage: Usage | None) -> Miss | None:
    """Keep a predicted miss unless usage shows that most of it did not happen."""
    if usage is None:
        return miss
    stored = miss.cause is not Cause.NO_BREAKPOINT
    expected = _as_reported(pair, miss.expected_read, usage, stored=stored)
    foreseen = miss.expected_read - pair.predicted_tokens
    if expected - usage.read >= max(thresholds.MOST * foreseen, 1):
        return replace(miss, expected_read=expected)
    return None


def _unpredicted_miss(pair: Comparison, usage: Usage) -> Miss | None:
    parent = pair.link.parent
    expected = min(pair.predicted_tokens, pair.reusable_tokens)
    expected = _as_reported(pair, expected, usage)
    before = parent.counted
    if before:
        expected = min(expected, before.input)
    if _within_error(pair, expected, usage, before):
        return None
    for check in UNPREDICTED:
        if miss := check(pair, expected):
            return miss
    return best_reason(pair.call, parent, expected, pair.between_s, answered=pair.link.answered)


def _within_error(pair: Comparison, expected: int, usage: Usage, before: Usage | None) -> bool:
    """Tell whether a read falls short of the prediction by no more than a healthy one can."""
    link, stored = pair.link, stored_by(pair.link.parent)
    if pair.rules.approximate:
        slack = thresholds.SHORTFALL_UNPROMISED
    else:
        slack = thresholds.SHORTFALL_EXACT if expected == stored else thresholds.SHORTFALL_ESTIMATED
    # A short history may well have no breakpoint, where the log cannot show that it has none.
    least = pair.minimum if pair.call.markers_unknown else thresholds.WORTH_CACHING_TOKENS
    if expected - usage.read < max(least, slack * expected):
        return True
    # Reading all that the earlier request stored shows that the estimate was too high.
    same_entry = not link.answered and link.relation not in EDITS and pair.marks
    return bool(same_entry and before and 0 < stored <= usage.read)


def _as_reported(pair: Comparison, expected: int, usage: Usage, *, stored: bool = True) -> int:
    """Replace an estimate of the whole earlier request with its reported size."""
    parent, whole = pair.link.parent, pair.old.tokens * pair.scale
    if parent.counted and expected >= whole - thresholds.NOISE_TOKENS * pair.scale:
        all_marked = stored and pair.last_mark(pair.old) >= round(whole)
        expected = (all_marked and stored_by(parent)) or parent.counted.input
    return min(expected, usage.input)
