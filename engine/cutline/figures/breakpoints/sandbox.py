"""What each action does to the sandbox."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate

from cutline.billing import ZERO, Price, bill
from cutline.cache import Outcome
from cutline.catalog import Catalog
from cutline.draw.ribbon import Block
from cutline.draw.strip import Bar
from cutline.errors import InputError, unknown
from cutline.figures.breakpoints import traffic, words
from cutline.figures.breakpoints.settings import MOST_TOKENS, SIZED, Settings, targets
from cutline.figures.breakpoints.state import MOST_REQUESTS, BilledRequest, Flag, State
from cutline.figures.breakpoints.traffic import LABELS, TRAFFIC, Setup, Units
from cutline.prefixes import common_prefix
from cutline.prompt import Prompt

_MOST_SENDS = 20
"""For one action."""
_BLOCKS_PER_WORK = 150
"""A request counts once more for each so many content blocks."""
_LATENCY_S = 1
_ONE = Decimal(1)
_TOKENS_COMPUTED = Price(input=_ONE, read=ZERO, write=_ONE, write_long=_ONE)
"""Stands in where a model has no price: the strip then counts tokens, not dollars."""
_FORMS = (
    "send send:6 again:6 wait restart reset mark:question marks:document,question model:NAME "
    "switch:NAME traffic:chat lifetime:short lifetime:long size:document:2000 load:NAME inspect:1 "
    "rerun:model:NAME rerun:traffic:chat"
)


class Sandbox:
    """Applies actions, with one publisher's models and sizes."""

    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self.settings, self.targets = settings, targets(settings, catalog)
        self._blank = Setup(next(iter(self.targets)), settings.sizes)

    def opening(self) -> State:
        """Return the state that the `opening` actions lead to."""
        return self._play(State(setup=self._blank), self.settings.opening)

    def step(self, state: State, action: str) -> State:
        """Apply one action."""
        state = replace(state, notice="")
        match action.split(":"):
            case ["send"]:
                return self._press_send(state, 1)
            case ["send" | "again" as verb, times]:
                start = state if verb == "send" else state.restarted(state.setup)
                return self._press_send(start, _number(times, _MOST_SENDS))
            case ["wait"]:
                return replace(state, waited_s=state.waited_s + self.settings.wait_s)
            case ["restart"]:
                return state.restarted(state.setup)
            case ["reset"]:
                return self._play(state, self.settings.opening)
            case ["load", name]:
                presets = self.settings.presets
                return self._play(state, presets[_known("preset", name, presets)]["actions"])
            case ["inspect", number]:
                chosen = min(_number(number, MOST_REQUESTS), len(state.requests))
                return replace(state, inspected=chosen)
            case ["rerun", "model" | "traffic" as setting, name]:
                rerun = self._rerun(state, self._choose(state.setup, setting, name), state.waits)
                return replace(rerun, waited_s=state.waited_s)
            case ["model" | "traffic" as setting, name]:
                no_waits = [0] * min(len(state.requests), _MOST_SENDS)
                return self._rerun(state, self._choose(state.setup, setting, name), no_waits)
            case ["switch", name]:
                return self._switch(state, _known("model", name, self.targets))
        return replace(state, setup=self._setup(state.setup, action))

    def shown(self, state: State) -> BilledRequest:
        """Return the last request or, once something has changed, a forecast of the next."""
        if not state.pending:
            return state.requests[-1]
        blocks, prompt = self._next(state)
        rules, now_s = self.targets[state.setup.target].rules, state.now_s + state.next_wait_s
        return self._request(state, blocks, prompt, state.cache.peek(prompt, rules, now_s=now_s))

    def _play(self, state: State, actions: str) -> State:
        state = state.restarted(self._blank)
        for action in actions.split():
            state = self.step(state, action)
        return replace(state, notice="")

    def _setup(self, setup: Setup, action: str) -> Setup:
        """Apply an action that changes a setting."""
        match action.split(":"):
            case ["mark", block]:
                target = self.targets[setup.target]
                placed = _known("block", block, LABELS) in setup.marked(target)
                kept = frozenset[str]() if target.rules.breakpoint_limit == 1 else setup.marks
                return setup._replace(marks=kept - {block} if placed else kept | {block})
            case ["marks", blocks]:
                names = (_known("block", name, LABELS) for name in blocks.split(",") if name)
                return setup._replace(marks=frozenset(names))
            case ["lifetime", "short" | "long" as length]:
                return setup._replace(long_lived=length == "long")
            case ["size", block, tokens]:
                size = {_known("block with a size", block, SIZED): _number(tokens, MOST_TOKENS)}
                return setup._replace(sizes=setup.sizes | size)
        raise unknown("breakpoints action", action, _FORMS.split())

    def _choose(self, setup: Setup, setting: str, name: str) -> Setup:
        if setting == "model":
            return setup._replace(target=_known("model", name, self.targets))
        return setup._replace(traffic=_known("traffic", name, TRAFFIC))

    def _rerun(self, state: State, setup: Setup, waits: Sequence[int]) -> State:
        """Start cold and send a request after each wait, so that two setups can be compared."""
        rerun = self._send_or_hold(state.restarted(setup), waits)
        return replace(rerun, notice=words.rerun(state.waits, rerun.waits))

    def _press_send(self, state: State, times: int) -> State:
        """Finish a rerun that was held up, or else send new requests."""
        if state.unsent:
            rest = self._send_or_hold(replace(state, unsent=(), waited_s=0), state.unsent)
            return replace(rest, waited_s=state.waited_s)
        return self._send(state, [0] * times * self._together(state.setup))

    def _send_or_hold(self, state: State, waits: Sequence[int]) -> State:
        sent = self._send(state, waits)
        done = len(sent.requests) - len(state.requests)
        return replace(sent, unsent=() if sent.full else tuple(waits[done:]))

    def _switch(self, state: State, name: str) -> State:
        """Change the model in mid-run, unless that would add dollars to tokens."""
        before, after = (self.targets[each].price is None for each in (state.setup.target, name))
        setup = state.setup._replace(target=name)
        return replace(state, setup=setup) if before == after else state.restarted(setup)

    def _together(self, setup: Setup) -> int:
        """Count the requests that one press of Send starts."""
        return self.settings.parallel if setup.traffic == "parallel" else 1

    def _next(self, state: State) -> tuple[dict[str, Units], Prompt]:
        setup, every = state.setup, self.settings.rules_edited_every
        blocks = traffic.content(setup, state.turns, len(state.requests) + 1, every)
        return blocks, traffic.prompt(blocks, setup, self.targets[setup.target])

    def _request(
        self, state: State, content: dict[str, Units], prompt: Prompt, outcome: Outcome
    ) -> BilledRequest:
        target = self.targets[state.setup.target]
        price = target.price or _TOKENS_COMPUTED
        repeated = prompt.tokens_to(common_prefix(state.last_sent, prompt.keys))
        blocks = tuple(
            Block(name, LABELS[name], sum([unit.tokens for unit in units]))
            for name, units in content.items()
        )
        flagged = state.setup.flagged(target)
        before = [flag.after for last in state.requests[-1:] for flag in last.flags]
        ends = zip(content, accumulate(block.tokens for block in blocks), strict=True)
        return BilledRequest(
            number=len(state.requests) + 1,
            waited_s=state.next_wait_s,
            setup=state.setup,
            target=target,
            blocks=blocks,
            outcome=outcome,
            matched=max(outcome.matched, repeated),
            flags=tuple(
                Flag(name, end, name not in before) for name, end in ends if name in flagged
            ),
            cost=bill(outcome.usage, price),
            no_cache=bill(outcome.usage.without_cache(), price),
        )

    def _send(self, state: State, waits: Sequence[int]) -> State:
        """Send a request after each wait, until the API refuses one or the run is full.

        Requests that start together go as whole bursts, each after all of its requests' waits.
        """
        if state.full:
            return state
        together = self._together(state.setup)
        rules, cache = self.targets[state.setup.target].rules, state.cache.copy()
        for index in range(len(waits) + -len(waits) % together):
            wait_s = 0 if index % together else sum(waits[index : index + together])
            due = replace(state, waited_s=state.waited_s + wait_s) if wait_s else state
            content, prompt = self._next(due)
            now_s = due.now_s + due.waited_s
            outcome = cache.send(prompt, rules, now_s=now_s, latency_s=_LATENCY_S)
            if outcome.refused:
                return replace(state, refused=True)
            request = self._request(due, content, prompt, outcome)
            question = content["question"][0]
            state = State(
                setup=state.setup,
                cache=cache,
                requests=(*state.requests, request),
                bars=(*state.bars, Bar.of(request.cost, request.no_cache)),
                total=state.total + request.cost.total,
                no_cache=state.no_cache + request.no_cache.total,
                turns=traffic.remember(state.setup, state.turns, question, self.settings),
                last_sent=prompt.keys,
                now_s=now_s + (0 if (index + 1) % together else self.settings.turn_s),
                inspected=request.number,
                work=state.work + 1 + len(prompt.keys) // _BLOCKS_PER_WORK,
            )
            if state.full:
                break
        return state


def _known(kind: str, name: str, names: Collection[str]) -> str:
    if name not in names:
        raise unknown(kind, name, names)
    return name


def _number(text: str, most: int) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 8 and 1 <= int(text) <= most):
        raise InputError(f'"{text}" is not a whole number from 1 to {most:,}.')
    return int(text)
