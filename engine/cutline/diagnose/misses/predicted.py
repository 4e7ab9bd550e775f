"""The checks that explain why the cache model reads less than a request repeats."""

from cutline import spell
from cutline.cache import Gap
from cutline.diagnose import thresholds
from cutline.diagnose.misses.comparison import EDITS, Comparison
from cutline.diagnose.misses.difference import tools_differ_in_order
from cutline.diagnose.misses.reported import idle, other_host, other_model, outside_prompt, raced
from cutline.diagnose.model.blocks import most_tokens, newest_turn, start_of
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.model.link import AHEAD, FRESH, TAIL_DROPPED
from cutline.diagnose.model.miss import Miss
from cutline.diagnose.model.request import Request
from cutline.diagnose.model.settings import Change, changes

_OF_HISTORY = (Cause.HISTORY_TRIMMED, Cause.HISTORY_REWRITTEN)
_TIMING = (Gap.EXPIRED, Gap.CONCURRENT, Gap.LOOKBACK_EXCEEDED)


def refused(call: Call, request: Request, gap: Gap) -> Miss:
    """Describe a request that the API would reject."""
    rules, points = call.model.rules, request.breakpoints
    if gap is Gap.TOO_MANY_BREAKPOINTS:
        detail = f"It has {len(points)} breakpoints, and the API rejects more than "
        return Miss(Cause(gap), 0, f"{detail}{rules.breakpoint_limit}.")
    lifetimes = ", ".join(spell.duration(point.lifetime_s) for point in points)
    return Miss(Cause(gap), 0, f"Its lifetimes run {lifetimes}. The API rejects that order.")


def _held_here(pair: Comparison) -> int:
    """Count what the cache that this request uses has been sent, by any earlier request."""
    return max(pair.outcome.usage.read, pair.outcome.matched)


def _in_another_cache(pair: Comparison) -> bool:
    here = _held_here(pair)
    material = not here or pair.reusable_tokens - here >= thresholds.SMALL_TOKENS
    return material and pair.loses_enough(here)


def model_changed(pair: Comparison) -> Miss | None:
    """Each model has its own cache."""
    miss = other_model(pair.call, pair.link.parent, pair.reusable_tokens)
    return miss if miss and _in_another_cache(pair) else None


def host_changed(pair: Comparison) -> Miss | None:
    """So has each host of one model."""
    miss = other_host(pair.call, pair.link.parent, pair.reusable_tokens)
    return miss if miss and _in_another_cache(pair) else None


def cache_key_changed(pair: Comparison) -> Miss | None:
    """A key routes a request to a machine, so another key usually finds another cache."""
    old, new = pair.old, pair.new
    if old.cache_key == new.cache_key or not _in_another_cache(pair):
        return None
    field = new.cache_key_field or old.cache_key_field
    change = Change(field, None, old.cache_key or "none", new.cache_key or "none")
    return outside_prompt(Cause.CACHE_KEY_CHANGED, pair.reusable_tokens, change, likely=True)


def setting_changed(pair: Comparison) -> Miss | None:
    """A setting is as good as rendered at the start of the first level that it loses."""
    old, new = pair.old, pair.new
    for change in changes(old.settings, new.settings) if old.settings != new.settings else ():
        if change.level is not None:
            start = pair.tokens_to(new, start_of(new.blocks, change.level))
            if pair.loses_enough(max(_held_here(pair), start)):
                return outside_prompt(Cause.SETTING_CHANGED, pair.reusable_tokens, change)
    if pair.outcome.gap is Gap.LIFETIME_RAISED:
        lifetimes = (max((p.lifetime_s for p in x.breakpoints), default=0) for x in (old, new))
        change = Change("prompt_cache_options.ttl", None, *map(spell.duration, lifetimes))
        return outside_prompt(Cause.SETTING_CHANGED, pair.reusable_tokens, change)
    return None


def breakpoint_on_dropped_text(pair: Comparison) -> Miss | None:
    """The history was stored only together with text that was meant for one turn."""
    if pair.link.relation is not TAIL_DROPPED or not pair.marks:
        return None
    if pair.last_mark(pair.old) <= pair.prefix_tokens or not pair.loses_enough(pair.safe_tokens):
        return None
    found, position = pair.difference, pair.link.shared
    roles = {request.blocks[position].role for request in (pair.old, pair.new)}
    part_of_a_message = len(roles) == 1 or pair.old.locate(position)[1] > 0
    cause = found.cause if part_of_a_message else Cause.BREAKPOINT_ON_VOLATILE
    detail = "The earlier request’s last breakpoint was on text that is not sent again."
    return Miss(cause, pair.prefix_tokens, detail, found, stranded=True)


def history_in_one_text(pair: Comparison) -> Miss | None:
    """The history is a text that grows, so no entry ends where the next turn is added."""
    link, prefix = pair.link, pair.prefix_tokens
    if not (pair.marks and link.answered and link.relation is FRESH):
        return None
    past = prefix - pair.safe_tokens
    if past < thresholds.SMALL_TOKENS or prefix < pair.rules.minimum:
        return None
    detail = (
        "The history is one text that grows, and an entry can end only where a block does. "
        "Send each turn as a block of its own."
    )
    stored = any(point.position > link.shared for point in pair.old.breakpoints)
    cause = Cause.BREAKPOINT_ON_VOLATILE if stored else Cause.NO_BREAKPOINT
    return Miss(cause, prefix, detail, pair.difference, stranded=stored, slight=past < pair.minimum)


def breakpoint_on_question(pair: Comparison) -> Miss | None:
    """The shared text was stored only together with a question."""
    if pair.link.relation not in (FRESH, AHEAD) or not pair.marks:
        return None
    if pair.link.relation is AHEAD and pair.link.shared < newest_turn(pair.new.blocks):
        return None  # What changed is an example, and no question.
    prefix = pair.prefix_tokens
    on_question = any(point.position > pair.link.shared for point in pair.old.breakpoints)
    if prefix - pair.safe_tokens < pair.minimum or not on_question:
        return None
    # A fork of a conversation could have read the entry that an earlier turn left.
    if pair.outcome.gap in _TIMING and any(
        block.role == "assistant" for block in pair.new.blocks[: pair.link.shared]
    ):
        return None
    detail = "The newest message is meant to change, but no entry ends before the change."
    return Miss(Cause.BREAKPOINT_ON_VOLATILE, prefix, detail, pair.difference, stranded=True)


def prompt_edited(pair: Comparison) -> Miss | None:
    """Something changed ahead of text that is sent again."""
    link, minimum = pair.link, pair.rules.minimum
    if link.relation not in EDITS:
        return None
    # A change at the end of text that was never stored loses nothing. The marker is at fault.
    safe, after = pair.safe_tokens, pair.reusable_tokens - pair.prefix_tokens
    trailing = after < thresholds.NOISE_TOKENS and pair.prefix_tokens >= minimum
    if trailing and pair.marks and pair.last_mark(pair.old) <= safe:
        return None
    if not pair.loses_enough(safe):
        return None
    found = pair.difference
    cause = found.cause
    if link.trimmed:
        cause = Cause.HISTORY_TRIMMED
    elif link.relation is AHEAD and cause in _OF_HISTORY:
        cause = Cause.CONTENT_EDITED
    detail = ""
    if link.guessed:
        detail = "It opens like a summary of the earlier conversation, but may start a new one."
    elif cause is Cause.TOOLS_CHANGED and tools_differ_in_order(pair.old.blocks, pair.new.blocks):
        detail = "Only the order differs, as when a list is made from a set. Sort it."
    elif pair.reusable_tokens < minimum:
        detail = f"What it repeats is also under the minimum of {minimum:,} tokens."
    elif pair.marks and not pair.old.breakpoints:
        detail = "The earlier request also has no breakpoint, so it stored nothing."
    return Miss(cause, pair.reusable_tokens, detail, found, likely=link.guessed)


def below_minimum(pair: Comparison) -> Miss | None:
    """The shared prefix, or the part of it that is marked, is too short to be stored."""
    minimum, short = pair.rules.minimum, pair.prefix_tokens
    if pair.predicted_tokens or short < thresholds.SMALL_TOKENS:
        return None
    if short >= minimum and pair.marks and not pair.link.answered:
        short = pair.last_mark(pair.new)
        if not short or pair.prefix_tokens - short >= minimum:
            return None
    guessed = pair.call.usage is None
    if short >= minimum or (guessed and _could_reach_minimum(pair, short)):
        return None
    detail = f"The prefix is about {short:,} tokens, and this model needs {minimum:,}."
    return Miss(Cause.BELOW_MINIMUM, short, detail, likely=guessed)


def _could_reach_minimum(pair: Comparison, tokens: int) -> bool:
    most = most_tokens(pair.new.blocks, round(tokens / pair.scale))
    return most * pair.scale >= pair.rules.minimum


def no_breakpoint(pair: Comparison) -> Miss | None:
    """Repeated text lies past the last breakpoint, of this request or of the earlier one."""
    if not pair.marks:
        return None
    here, earlier = pair.last_mark(pair.new), pair.last_mark(pair.old)
    past = pair.prefix_tokens - max(min(here, earlier), pair.predicted_tokens)
    stores = (
        pair.predicted_tokens or here >= pair.rules.minimum or (here and not pair.link.answered)
    )
    if past < pair.minimum and (stores or pair.prefix_tokens < pair.minimum):
        return None
    if not here:
        detail = "The request has no breakpoint, so this provider caches none of it."
    elif not stores:
        detail = "Its last breakpoint comes before the minimum, so none of it is cached."
    elif pair.prefix_tokens - here < pair.minimum:
        detail = f"About {past:,} repeated tokens followed the earlier request’s last breakpoint."
    else:
        detail = f"About {past:,} repeated tokens follow the last breakpoint."
    return Miss(Cause.NO_BREAKPOINT, pair.prefix_tokens, detail)


def short_history_unmarked(pair: Comparison) -> Miss | None:
    """Less than the minimum follows the last breakpoint, but it is paid for on every turn."""
    if not (pair.marks and pair.link.answered and pair.predicted_tokens):
        return None
    past = pair.prefix_tokens - max(pair.last_mark(pair.old), pair.predicted_tokens)
    if past < thresholds.SMALL_TOKENS:
        return None
    detail = f"About {past:,} repeated tokens follow the last breakpoint."
    return Miss(Cause.NO_BREAKPOINT, pair.prefix_tokens, detail, slight=True)


def _out_of_reach(pair: Comparison, gap: Gap) -> int:
    """Count the tokens of an entry that `gap` kept it from reading, if that is a real loss."""
    if pair.outcome.gap is not gap:
        return 0
    stored = min(pair.last_mark(pair.old, within=pair.link.shared), pair.reusable_tokens)
    rounding = pair.rules.step + pair.rules.holdback if pair.predicted_tokens else 0
    return stored if stored - pair.predicted_tokens >= thresholds.SMALL_TOKENS + rounding else 0


def expired(pair: Comparison) -> Miss | None:
    """The entry lay unused for longer than it lasts."""
    if not (stored := _out_of_reach(pair, Gap.EXPIRED)):
        return None
    lifetimes = [point.lifetime_s for point in pair.old.breakpoints]
    lifetime_s = min(lifetimes, default=pair.old.lifetime_s or pair.rules.lifetimes_s[0])
    detail = idle(pair.between_s or 0, lifetime_s)
    if pair.outlasts_any_entry:
        detail += " No lifetime on offer is that long."
    return Miss(Cause.EXPIRED, stored, detail, likely=pair.rules.approximate)


def concurrent(pair: Comparison) -> Miss | None:
    """The entry was not yet readable."""
    if not (stored := _out_of_reach(pair, Gap.CONCURRENT)):
        return None
    return Miss(Cause.CONCURRENT, stored, raced(pair.between_s or 0), likely=not pair.call.counted)


def lookback_exceeded(pair: Comparison) -> Miss | None:
    """The entry is further behind a breakpoint than the provider looks."""
    if not (stored := _out_of_reach(pair, Gap.LOOKBACK_EXCEEDED)):
        return None
    new, rules = pair.new, pair.rules
    added = len(new.blocks) - pair.link.shared
    detail = f"{added} blocks follow the entry, and the provider looks back {rules.lookback}."
    if rules.implicit_breakpoint and not any(point.implicit for point in new.breakpoints):
        detail = "In explicit mode, an entry is found only where this request has a breakpoint."
    return Miss(Cause.LOOKBACK_EXCEEDED, stored, detail)


def unaccounted(pair: Comparison) -> Miss | None:
    """Whatever else is repeated and not read is a miss too, once there is enough of it."""
    rules = pair.rules
    if rules.match == "unit" and pair.outcome.matched > pair.predicted_tokens:
        return None  # This cache stores a prefix when it sees it for the second time.
    if pair.link.shared == len(pair.new.blocks) < len(pair.old.blocks) and not pair.call.counted:
        return None  # It goes back to a turn whose entry may be older than the log.
    unread = pair.reusable_tokens - pair.predicted_tokens
    if unread < pair.minimum + rules.step + rules.holdback:
        return None
    detail = f"About {unread:,} tokens were sent before, and no entry for them could be read."
    return Miss(Cause.UNEXPLAINED, pair.reusable_tokens, detail)
