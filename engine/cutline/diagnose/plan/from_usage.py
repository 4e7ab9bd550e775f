"""Whether the other lifetime would have paid, from usage and times alone.

Each call of a conversation reads what the one before it left, unless that has expired. So the
pauses say which reads a longer lifetime would gain, and which a shorter one would lose.
"""

from collections.abc import Mapping

from cutline import spell
from cutline.billing import Usage
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.diagnosis import Pipeline
from cutline.diagnose.plan import spelling
from cutline.diagnose.plan.sample import spans
from cutline.diagnose.plan.savings import Part, Usages, paid, saving, worth_a_step
from cutline.diagnose.plan.steps import EditLine, Step
from cutline.values import new_tuple


def weigh_lifetime(pipeline: Pipeline, parents: Mapping[Call, Call]) -> Part:
    """Plan for the calls of a pipeline whose bodies the log lacks."""
    rules = pipeline.calls[0].model.rules
    if len(rules.lifetimes_s) < 2:
        return Part()
    before = {
        call: usage
        for call in pipeline.calls
        if call.request is None and call.time_s is not None and call.model.price
        if (usage := call.counted)
    }
    short = sum(usage.write_short for usage in before.values())
    long = sum(usage.write_long for usage in before.values())
    if not short + long:
        return Part()
    lengthen = short > long
    short_s, long_s = rules.lifetimes_s[0], rules.lifetimes_s[-1]
    if not (lengthen or spans(next(iter(before)), next(reversed(before)), short_s)):
        return Part()
    gain = saving(before, _with_lifetime(before, parents, short_s, long_s, long=lengthen))
    lifetime = f"a lifetime of {spell.duration(long_s if lengthen else short_s)}"
    if gain.amount <= 0 or not worth_a_step(gain.amount, paid(before) - gain.amount):
        return Part(weighed=(f"On {pipeline.model}, {lifetime}", gain.amount))
    old, new = (
        spelling.marker(rules.api, seconds, implicit=rules.implicit_breakpoint)
        for seconds in ((None, long_s) if lengthen else (long_s, None))
    )
    step = Step(
        action=f"{'Ask for' if lengthen else 'Go back to'} {lifetime}",
        detail=f"{'Enough' if lengthen else 'Too few'} pauses outlast {spell.duration(short_s)} "
        "to pay for the dearer writes. This is worked out from usage and times alone.",
        pipeline=pipeline.name,
        model=pipeline.model,
        saves_usd=gain.amount,
        edit=(EditLine("-", old), EditLine("+", new)),
        promised=not rules.approximate,
    )
    return Part((step,), gain)


def _with_lifetime(
    usages: Usages, parents: Mapping[Call, Call], short_s: int, long_s: int, *, long: bool
) -> dict[Call, Usage]:
    """Return each call's usage had every write asked for the long lifetime, or for the short."""
    changed: dict[Call, Usage] = {}
    latest = None
    for call, usage in usages.items():
        read, cached = usage.read, usage.read + usage.write
        earlier = parents.get(call) or (None if long else latest)
        pause_s = (call.time_s or 0) - (earlier.time_s or 0) if earlier in usages and earlier else 0
        if pause_s > short_s and not long:
            read = 0
        elif earlier and short_s < pause_s <= long_s and _repeats(call, usage, usages[earlier]):
            read = max(read, usages[earlier].read + usages[earlier].write)
        short_write, long_write = (0, cached - read) if long else (cached - read, 0)
        changed[call] = new_tuple(Usage, (read, short_write, long_write, usage.uncached, 0, 0))
        latest = call
    return changed


def _repeats(call: Call, usage: Usage, earlier: Usage) -> bool:
    """Tell whether a call sent again all that the one before it stored, and missed by age alone."""
    cached, stored = usage.read + usage.write, earlier.read + earlier.write
    if earlier.write_long or call.miss_reason or call.edited:
        return False
    # A session grows. Outside one, only the very same size suggests the same prefix.
    return cached >= stored if call.session else cached == stored
