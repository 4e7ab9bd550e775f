"""What a reader should know beside the findings: assumptions, blind spots and advice."""

from collections.abc import Iterator, Sequence
from itertools import compress, filterfalse
from operator import attrgetter

from cutline import spell
from cutline.billing import Usage
from cutline.catalog import Catalog
from cutline.diagnose import thresholds
from cutline.diagnose.json_paths import spell_path
from cutline.diagnose.misses.spans import first_volatile
from cutline.diagnose.model.blocks import SYSTEM
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.diagnosis import Diagnosis
from cutline.diagnose.plan.steps import Plan
from cutline.diagnose.report.public import public_model
from cutline.diagnose.report.result import Note
from cutline.diagnose.report.wording import name

_NAMED = 4


def notes_on(diagnosis: Diagnosis, plan: Plan, catalog: Catalog) -> Iterator[Note]:
    """Yield the notes for a log, advice first."""
    yield from map(Note, _advice(diagnosis))
    yield from map(Note, _on_new_versions(diagnosis.new_versions))
    yield from _on_short_calls(diagnosis)
    models = {one.model for one in diagnosis.pipelines}
    for text in plan.notes:
        named = max((model for model in models if model in text), key=len, default="")
        yield Note(text, named and text.replace(named, public_model(named, catalog)))
    yield from map(Note, _on_the_log(diagnosis))
    yield from _on_models(diagnosis.log.calls, catalog)


def _advice(diagnosis: Diagnosis) -> Iterator[str]:
    calls = diagnosis.log.calls
    if len(calls) == 1:
        yield "One call has nothing to be compared with. Add the next request to find a miss."
        yield from _on_a_lone_request(calls[0])
    elif not diagnosis.links and sum(call.request is not None for call in calls) > 1:
        yield "No request repeats an earlier one, so there was nothing to cache."


def _on_new_versions(calls: Sequence[Call]) -> Iterator[str]:
    if calls:
        where = _listed([f"request {call.number:,}" for call in calls])
        yield (
            f"A new version of a prompt begins at {where}. It is sent again, so that counts as a "
            "cold start and not as a miss."
        )


def _on_short_calls(diagnosis: Diagnosis) -> Iterator[Note]:
    """Name the pipelines whose repeats are too short to count as misses."""
    advice = diagnosis.advice
    found = ((one, [*filter(advice.__contains__, one.calls)]) for one in diagnosis.pipelines)
    short = sorted(((one, calls) for one, calls in found if calls), key=lambda pair: -len(pair[1]))
    for pipeline, calls in short[:_NAMED]:
        loss, minimum = advice[calls[0]], calls[0].model.rules.minimum
        size = f"far under the minimum of {minimum:,}" if loss.tokens < minimum else "very few"
        facts = (
            f"{spell.count(len(calls), 'call')}, such as request {calls[0].number:,}, could have "
            f"read about {spell.count(loss.tokens, 'token')}. That is {size}, so it is not counted "
            "as a miss."
        )
        yield Note(f"In {name(pipeline.name)}, {facts}", f"In one pipeline, {facts}")
    if rest := short[_NAMED:]:
        yield Note(f"The same goes for {spell.count(len(rest), 'more pipeline')}.")


def _on_a_lone_request(call: Call) -> Iterator[str]:
    """Point at what is likely to miss."""
    request, rules = call.request, call.model.rules
    if request is None:
        return
    if request.tokens * call.scale < rules.minimum:
        verb = "is" if call.usage else "seems to be"
        yield f"It {verb} under this model’s minimum of {rules.minimum:,} tokens for caching."
    elif rules.match == "breakpoint" and not (request.breakpoints or call.markers_unknown):
        yield "It has no breakpoint, so this provider caches none of it."
    for position, block in enumerate(request.blocks):
        if block.level is SYSTEM and (offset := first_volatile(block.text)) is not None:
            path = spell_path(request.path(position, ("text",)))
            yield f"{path} has a time or an id at character {offset:,}. A new one would cut there."
            return


def _on_the_log(diagnosis: Diagnosis) -> Iterator[str]:
    """Say what the log lacks, and what was assumed in its place."""
    log, calls = diagnosis.log, diagnosis.log.calls
    if any(not (call.usage or call.failed) for call in calls):
        yield (
            "Where the log has no usage, tokens are estimated from the text, reads are predicted "
            "from the provider’s rules, and output is not counted."
        )
    predicted = diagnosis.predicted
    reading = compress(predicted, map(attrgetter("read"), predicted.values()))
    if any(not call.usage and _near_minimum(call, predicted[call]) for call in reading):
        yield (
            "A shared prefix is estimated at a little under or over its model’s minimum, and is "
            "counted as read. Only the responses’ usage can tell whether it is."
        )
    if any(not call.failed for call in _lacking(calls, "request")):
        yield (
            "Usage alone gives exact totals and shows when reads fell. It cannot show what "
            "changed, or what was never cached: that takes the request bodies."
        )
    traced = filter(attrgetter("markers_unknown"), calls)
    if any(call.model.rules.match == "breakpoint" for call in traced):
        yield "This format drops cache markers, so no miss is blamed on their absence."
    if len(calls) > 1 and (untimed := len(_lacking(calls, "time_s"))):
        which = "The log has no timestamps" if untimed == len(calls) else "Some calls have no time"
        yield f"{which}, so requests are taken as sequential and within the cache’s lifetime."
        if untimed == len(calls) and diagnosis.timeline.calls[0] is not calls[0]:
            yield "Its conversations only shrink, so it is taken to list the newest request first."
    if uncounted := len(_lacking(calls, "has_cache_counts")):
        yield (
            f"The usage of {spell.count(uncounted, 'call')} has no cache counters. It is totalled "
            "as uncached, though the server may only have left them out."
        )
    if any(map(attrgetter("named_cache"), filter(None, map(attrgetter("request"), calls)))):
        yield "The content and storage fee of an explicit Gemini cache are not in the log."
    if log.other_files:
        yield f"Passed over {spell.count(log.other_files, 'file')} that held no call."
    if log.duplicates:
        yield f"{spell.count(log.duplicates, 'repeated record')} of the same calls counted once."
    if failed := sum(map(attrgetter("failed"), calls)):
        yield f"{spell.count(failed, 'call')} failed, and so stored nothing and cost nothing."


def _lacking(calls: Sequence[Call], field: str) -> list[Call]:
    return [*filterfalse(attrgetter(field), calls)]


def _near_minimum(call: Call, predicted: Usage) -> bool:
    return 0 < predicted.read < call.model.rules.minimum * thresholds.ESTIMATE_ERROR


def _on_models(calls: Sequence[Call], catalog: Catalog) -> Iterator[Note]:
    models = dict.fromkeys(map(attrgetter("model"), calls))

    def about(names: list[str], sentence: str) -> Iterator[Note]:
        if names:
            public = [public_model(one, catalog) for one in names]
            own = [name(one) or "an unnamed model" for one in names]
            yield Note(*(sentence.replace("MODELS", _listed(some), 1) for some in (own, public)))

    for assumed in dict.fromkeys(model.rules.assumptions for model in models if not model.known):
        unknown = [m.name for m in models if not m.known and m.rules.assumptions == assumed]
        sentence = f"No cache rules are known for MODELS. Assumed: {' '.join(assumed)}"
        yield from about(unknown, sentence.removesuffix(" Assumed: "))
    unpriced = [model.name for model in models if model.price is None]
    yield from about(unpriced, "No price is known for MODELS, so dollars leave those calls out.")
    if titles := sorted({m.rules.title for m in models if m.known and m.rules.approximate}):
        yield Note(f"No hit is promised, so predictions are approximate, on: {'; '.join(titles)}.")


def _listed(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = len(distinct) - _NAMED
    return ", ".join(distinct[:_NAMED]) + f" and {more:,} more" * (more > 0)
