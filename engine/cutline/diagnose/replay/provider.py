"""Sends a log's requests through the cache model, as they were or with fixes applied."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from math import inf

from cutline.billing import Usage
from cutline.cache import Cache, Gap, Outcome, refusal
from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import MESSAGES, Block, most_tokens, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.request import Request
from cutline.diagnose.model.timeline import Timeline
from cutline.diagnose.replay.layout import Layout, PromptMaker, end_matters, layout_of
from cutline.prompt import Prompt
from cutline.rules import Rules

_NOT_BILLED = Outcome(Usage(), 0)


def replay(calls: Sequence[Call], timeline: Timeline) -> Iterator[tuple[Call, Outcome]]:
    """Yield what the cache model predicts for each call that has a request, as it was sent."""
    provider = Provider(timeline)
    # Nothing can read a prompt that begins like no other, so it need not be stored.
    starts = Counter([_start(x.request) for x in calls if x.request and not x.request.outline])
    for call in calls:
        request = call.request
        if request is None:
            continue
        if call.failed:
            yield call, _refusal(layout_of(call, request)) or _NOT_BILLED
            continue
        tokens = request.tokens * call.scale
        too_short = not could_be_cached(tokens, call.model.rules) and len(request.breakpoints) < 2
        if too_short or request.named_cache:
            yield call, _uncached(round(tokens))
        else:
            stores = starts.get(_start(request)) != 1 or call.model.rules.one_entry
            layout = layout_of(call, request)
            yield call, provider.send(layout, mend=call.usage is not None, stores=stores)


def _start(request: Request) -> str:
    return request.blocks[0].pieces[0] if request.blocks else ""


def could_be_cached(tokens: float, rules: Rules) -> bool:
    """Tell whether a request of this estimated size might reach the minimum."""
    return tokens * thresholds.DENSEST >= rules.minimum


class Provider:
    """One cache, which is sent a log's calls in order of time."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._cache, self._prompts = Cache(), PromptMaker()
        self._lowered: dict[tuple[int, int], Rules] = {}
        self._busy_until_s = -inf
        """When the last of the responses so far is taken to begin."""

    def send(
        self, layout: Layout, *, mend: bool = True, waits: bool = False, stores: bool = True
    ) -> Outcome:
        """Bill a call.

        With `mend`, breakpoints that the API would refuse are taken to be put right on the way.
        A call that `waits` starts after every earlier response has begun, whatever its time says.
        So does one whose usage reports a read that it could not otherwise have had.
        """
        call = layout.call
        rules, scale = call.model.rules, call.scale
        prompt = self._prompts.prompt(layout, scale)
        if call.usage is None:
            rules = self._allow_for_estimate(layout, prompt, rules, scale)
        now_s = self._timeline.time_s(call)
        ready_s = now_s + self._timeline.latency_s(call)
        if now_s < self._busy_until_s and (waits or self._shows_a_wait(call, prompt, now_s)):
            now_s = self._busy_until_s
        latency_s = ready_s - now_s if ready_s > now_s else 0
        stand_in = self._timeline.stand_ins.get(call.request)
        # In the middle of a conversation that the server holds, only that form is read.
        if not stores or (stand_in and call.request and call.request.held):
            outcome = self._cache.peek(prompt, rules, now_s=now_s)
        else:
            outcome = self._cache.send(prompt, rules, now_s=now_s, latency_s=latency_s)
        if outcome.refused and mend:
            kept = layout.breakpoints[-rules.breakpoint_limit :]
            points = tuple(point._replace(lifetime_s=rules.lifetimes_s[0]) for point in kept)
            return self.send(layout._replace(breakpoints=points), mend=False, waits=waits)
        if stand_in:
            held = self._prompts.prompt(_as_held(layout, stand_in), scale)
            self._cache.send(held, rules, now_s=now_s, latency_s=latency_s)
        if now_s + latency_s > self._busy_until_s:
            self._busy_until_s = now_s + latency_s
        if layout.trailing and not end_matters(rules):
            read, short, long, uncached, *rest = outcome.usage
            uncached += round(total(layout.trailing) * scale)
            return Outcome(Usage(read, short, long, uncached, *rest), *outcome[1:])
        return outcome

    def _shows_a_wait(self, call: Call, prompt: Prompt, now_s: float) -> bool:
        if not (call.counted and call.counted.read):
            return False
        rules = call.model.rules
        early = self._cache.peek(prompt, rules, now_s=now_s)
        if early.gap is not Gap.CONCURRENT:
            return False
        late = self._cache.peek(prompt, rules, now_s=self._busy_until_s)
        return 2 * call.counted.read > early.usage.read + late.usage.read  # Nearer the later one.

    def _allow_for_estimate(
        self, layout: Layout, prompt: Prompt, rules: Rules, scale: float
    ) -> Rules:
        """Lower the minimum for a prompt with no usage, whose real size may well reach it."""
        minimum = int(rules.minimum / thresholds.ESTIMATE_ERROR)
        for point in layout.breakpoints:
            tokens = prompt.tokens_to(point.position)
            if tokens >= minimum:
                break
            if minimum <= tokens * thresholds.DENSEST:
                most = most_tokens(layout.blocks, round(tokens / scale)) * scale
                minimum = tokens if most >= rules.minimum else minimum
        key = id(rules), minimum
        return self._lowered.get(key) or self._lowered.setdefault(
            key, replace(rules, minimum=minimum)
        )


def _as_held(layout: Layout, stand_in: Block) -> Layout:
    """Return a request as the next turn repeats it, where the server holds the conversation."""
    blocks = (*layout.blocks[: layout.start_of(MESSAGES)], stand_in)
    points = {min(point.position, len(blocks)): point for point in layout.breakpoints}
    clipped = tuple(point._replace(position=position) for position, point in points.items())
    return Layout(
        layout.call, blocks, clipped, layout.settings, layout.cache_key, layout.lifetime_s
    )


def _refusal(layout: Layout) -> Outcome | None:
    """Return the error for a failed call whose breakpoints the API refuses."""
    reason = refusal(Prompt((), (), layout.breakpoints), layout.call.model.rules)
    return Outcome(Usage(), 0, reason, refused=True) if reason else None


@lru_cache(maxsize=4096)
def _uncached(tokens: int) -> Outcome:
    """Answer for a call that can neither read nor write, without filling the model's memory."""
    return Outcome(Usage(uncached=tokens), 0)
