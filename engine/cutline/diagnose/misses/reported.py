"""The reasons that usage, times and the provider's own word give for a miss, with no bodies."""

from cutline import spell
from cutline.diagnose import thresholds
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.model.miss import Miss
from cutline.diagnose.model.settings import Change

PROVIDERS_REASONS = {
    "model_changed": Cause.MODEL_CHANGED,
    "prompt_cache_key_changed": Cause.CACHE_KEY_CHANGED,
    "text_format_changed": Cause.SETTING_CHANGED,
    "reasoning_effort_changed": Cause.SETTING_CHANGED,
    "verbosity_changed": Cause.SETTING_CHANGED,
    "service_tier_changed": Cause.SETTING_CHANGED,
    "tools_changed": Cause.TOOLS_CHANGED,
    "system_changed": Cause.CONTENT_EDITED,
    "messages_changed": Cause.HISTORY_REWRITTEN,
    "input_changed": Cause.HISTORY_REWRITTEN,
    "context_compacted": Cause.HISTORY_REWRITTEN,
}


def stored_by(call: Call) -> int:
    """Count the tokens that a call is reported to have left in a cache that bills its writes."""
    usage = call.counted
    return usage.read + usage.write if usage and call.model.rules.bills_writes else 0


def idle(between_s: float, lifetime_s: int) -> str:
    """Say how long an entry lay unused."""
    minutes = round(between_s / 60)
    since = spell.count(minutes, "minute") if minutes < 120 else f"{round(minutes / 60):,} hours"
    return f"About {since} had passed, and an entry lasts {spell.duration(lifetime_s)}."


def raced(between_s: float) -> str:
    """Say how closely one request followed another."""
    return f"It began {between_s:.2g} s after the earlier request, whose response had not begun."


def outside_prompt(
    cause: Cause, expected_read: int, change: Change, *, likely: bool = False
) -> Miss:
    """Describe a change to a field on which the cache depends."""
    detail = "It is outside the prompt, but this provider’s cache depends on it."
    return Miss(cause, expected_read, detail, change=change, likely=likely)


def other_model(call: Call, earlier: Call, expected_read: int) -> Miss | None:
    """Blame a change of model, if there was one."""
    if earlier.model.name == call.model.name:
        return None
    change = Change("model", None, earlier.model.name, call.model.name)
    return Miss(Cause.MODEL_CHANGED, expected_read, "Each model has its own cache.", change=change)


def other_host(call: Call, earlier: Call, expected_read: int) -> Miss | None:
    """Blame a change of host, if the log shows one by its name or by its rules."""
    if earlier.model is call.model and earlier.host == call.host:
        return None
    names = earlier.host, call.host
    if not all(names):
        names = earlier.model.rules.title, call.model.rules.title
    if names[0] == names[1]:
        return None
    detail = "Another host served it, and each host has its own cache."
    return Miss(Cause.HOST_CHANGED, expected_read, detail, change=Change("host", None, *names))


def stated_reason(call: Call, expected_read: int) -> Miss | None:
    """Take the provider's word for it."""
    if call.miss_reason in PROVIDERS_REASONS:
        detail = f"The provider reports {call.miss_reason}."
        return Miss(PROVIDERS_REASONS[call.miss_reason], expected_read, detail)
    if call.edited:
        detail = "The server reports that it cleared or compacted part of the history."
        return Miss(Cause.HISTORY_REWRITTEN, expected_read, detail)
    return None


def best_reason(
    call: Call, earlier: Call, expected_read: int, between_s: float | None, *, answered: bool
) -> Miss:
    """Give the best reason for a miss that usage shows and content does not."""
    return (
        stated_reason(call, expected_read)
        or other_model(call, earlier, expected_read)
        or other_host(call, earlier, expected_read)
        or _gone(call, earlier, expected_read, between_s)
        or (None if answered else _not_ready(call, earlier, expected_read, between_s))
        or Miss(Cause.UNEXPLAINED, expected_read, _what_is_unknown(call, between_s))
    )


def _gone(call: Call, earlier: Call, expected_read: int, between_s: float | None) -> Miss | None:
    rules = call.model.rules
    if between_s is None or not rules.lifetimes_s:
        return None
    if rules.approximate and between_s > thresholds.UNPROMISED_LIFETIME_S:
        detail = f"{between_s / 60:,.0f} minutes had passed, and no lifetime is promised."
        return Miss(Cause.EXPIRED, expected_read, detail, likely=True)
    long = any(one.usage and one.usage.write_long for one in (earlier, call))
    lifetime_s = rules.lifetimes_s[-1 if long else 0]
    replayed = call.request and not call.markers_unknown  # Then its own lifetimes were applied.
    if between_s > lifetime_s and not replayed:
        return Miss(Cause.EXPIRED, expected_read, idle(between_s, lifetime_s), likely=True)
    return None


def _not_ready(
    call: Call, earlier: Call, expected_read: int, between_s: float | None
) -> Miss | None:
    if between_s is None or call.model.rules.approximate:
        return None  # A cache that misses by chance needs no race to explain a miss.
    both_cold = earlier.counted and call.counted and earlier.counted.read <= call.counted.read
    start_s = thresholds.SLOW_START_S if earlier.latency_s is None else earlier.latency_s
    if both_cold and between_s < start_s:
        return Miss(Cause.CONCURRENT, expected_read, raced(between_s), likely=True)
    return None


def _what_is_unknown(call: Call, between_s: float | None) -> str:
    if call.request is None:
        return "Usage cannot show what changed; the bodies would."
    if call.markers_unknown and call.model.rules.match == "breakpoint":
        return "This log format drops cache markers. The body as sent would show if it had them."
    if between_s is None:
        return "The log has no times, so the entry may have expired."
    return "The prefix is the same, and its entry should be alive."
