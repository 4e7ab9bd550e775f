"""Measures a miss in tokens and dollars."""

from dataclasses import replace
from decimal import Decimal
from math import inf, nan

from cutline.billing import ZERO, Price, Usage
from cutline.diagnose.misses.comparison import Comparison
from cutline.diagnose.model.blocks import Blocks
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.model.link import HEAD
from cutline.diagnose.model.miss import Loss, Miss
from cutline.diagnose.threads.overlap import messages_start


def measure(call: Call, miss: Miss, parent: Call | None, usage: Usage, extra: int = 0) -> Loss:
    """Set what a call should have read against `usage`, which is reported or predicted.

    `extra` is how many more tokens it was billed for writing than the fix would be.
    """
    rules, price = call.model.rules, call.model.price
    expected = min(miss.expected_read, usage.input)
    before = parent.counted if parent and call.counted else None
    exact = before and expected in (before.input, before.read + before.write)
    if expected >= rules.minimum:
        expected -= expected % rules.step
    tokens = expected - usage.read if expected > usage.read else 0
    lost_usd = _lost_usd(price, usage, tokens, extra) if price else None
    return Loss(miss, parent if miss.expected_read else None, tokens, lost_usd, not exact)


def extra_writes(pair: Comparison, miss: Miss, usage: Usage, *, goes_on: bool, first: bool) -> int:
    """Count the tokens that only the fault has it write. Negative: only the fix would write them.

    The `first` miss of a run also answers for the request before it, which has no finding.
    """
    link = pair.link
    if not pair.marks:
        return 0
    if miss.cause is Cause.NO_BREAKPOINT:
        added = usage.input - miss.expected_read if link.answered else 0
        return -added - first * (miss.expected_read - usage.read)
    if goes_on or link.answered:
        return 0
    written = usage.read + usage.write
    if miss.difference and link.relation is HEAD:
        written = min(written, pair.last_mark(pair.new, within=messages_start(pair.new.blocks)))
    elif not miss.stranded:
        return 0
    return (1 + first) * max(written - miss.expected_read, 0)


class LuckyReads:
    """What an automatic cache would also have read, as when two requests draw one passage first.

    That is never a miss by itself. But a miss further up loses it too.
    """

    def __init__(self) -> None:
        self._seen_s: dict[int, float] = {}
        self._pending: list[tuple[Blocks, float]] = []

    def note(self, pair: Comparison, now_s: float) -> None:
        """Remember an opening that had no miss. It is looked into only if a later one has."""
        if not pair.link.answered:
            self._pending.append((pair.new.blocks, now_s))

    def add_to(self, miss: Miss, pair: Comparison, now_s: float) -> Miss:
        """Return an opening's miss, with the start of its messages if that was lately sent."""
        rules, blocks = pair.rules, pair.new.blocks
        if rules.match != "anywhere" or pair.link.answered or miss.cause is Cause.BELOW_MINIMUM:
            return miss
        for sent in (*self._pending, (pair.old.blocks, now_s - (pair.between_s or 0))):
            self._send(*sent, since_s=inf)
        self._pending.clear()
        lifetime_s = pair.new.lifetime_s or next(iter(rules.lifetimes_s), inf)
        since_s = -inf if miss.cause is Cause.EXPIRED else now_s - lifetime_s
        lucky = round(self._send(blocks, now_s, since_s) * pair.scale)
        head = min(miss.expected_read, pair.tokens_to(pair.new, messages_start(blocks)))
        return replace(miss, expected_read=max(miss.expected_read, head + lucky))

    def _send(self, blocks: Blocks, now_s: float, since_s: float) -> float:
        """Note a prompt's messages, and estimate how much of their start was sent since a time."""
        key, tokens = 0, 0.0
        for block in blocks[messages_start(blocks) :]:
            for piece in block.pieces:
                key = hash((key, piece))
                if self._seen_s.get(key, nan) >= since_s:
                    tokens += block.tokens / len(block.pieces)
                self._seen_s[key] = now_s
        return tokens


def _lost_usd(price: Price, usage: Usage, lost: int, extra: int) -> Decimal:
    """Price the lost tokens as they were billed, less what reading them would have cost."""
    price = price.for_usage(usage)
    long = usage.write_long and min(lost, usage.write_long)
    short = min(lost - long, usage.write_short)
    paid = short * price.write + (lost - long - short) * price.input
    if long:
        paid += long * price.write_long
    if extra:
        paid += extra * (price.write - price.input)
    lost_usd = paid - lost * price.read
    return lost_usd if lost_usd >= 0 else ZERO
