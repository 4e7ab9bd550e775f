"""The stock-and-flow view: a request splits into read and computed, and both add to the cost."""

from cutline import spell
from cutline.billing import Cost, Price, Usage
from cutline.draw.markup import Markup, h, join
from cutline.draw.svg import box, canvas, line, stretched, text
from cutline.figures.simulator.model import State

HEIGHT = 196
_TOP, _THICKNESS, _GAP = 44, 56, 22
_GATE, _BANDS, _PRICED, _COST = 0.2, 0.27, 0.76, 0.93
_CACHE_TOP = 146


def draw_flow(state: State, price: Price) -> Markup:
    """Draw the last request, and the cache as it stands now."""
    last = state.turns[-1] if state.turns else None
    usage, cost = (last.outcome.usage, last.cost) if last else (Usage(), Cost())
    computed, paid = usage.write + usage.uncached, cost.write + cost.uncached
    kind = "uncached" if usage.uncached else "write"
    rate = price.input if usage.uncached else price.write_long if usage.write_long else price.write
    scale = _THICKNESS / (usage.input or 1)
    read_px, computed_px = _visible(usage.read * scale), _visible(computed * scale)
    read_cost_px, paid_px = _visible(float(cost.read) * scale), _visible(float(paid) * scale)
    lower = _TOP + read_px + _GAP
    read_words = f"{usage.read:,} × {spell.exact(price.read)}"
    computed_words = f"{computed:,} × {spell.exact(rate)}"
    cost_words = spell.exact(cost.total)
    stock, clock = _cache_words(state)
    bends = (
        _bend(_GATE, _BANDS, (_TOP, read_px), (_TOP, read_px), "read"),
        _bend(_GATE, _BANDS, (_TOP + read_px, computed_px), (lower, computed_px), kind),
        _bend(_PRICED, _COST, (_TOP, read_px), (_TOP, read_cost_px), "read"),
        _bend(_PRICED, _COST, (lower, computed_px), (_TOP + read_cost_px, paid_px), kind),
    )
    band, stack = _PRICED - _BANDS, 1 - _COST
    marks = (
        text(0, 13, "Request"),
        text(0, 36, f"{usage.input:,}", kind="strong"),
        box(0, _TOP, _GATE, _THICKNESS, "rule" if last else "panel"),
        stretched(bends, width=100, height=HEIGHT),
        box(_BANDS, _TOP, band, read_px, "read", "flow-read"),
        box(_BANDS, lower, band, computed_px, kind, "flow-computed"),
        box(_COST, _TOP, stack, read_cost_px, "read", "flow-read-cost"),
        box(_COST, _TOP + read_cost_px, stack, paid_px, kind, "flow-computed-cost"),
        line(_GATE, 20, _GATE, _TOP + _THICKNESS + 8, "cut-line"),
        text(_GATE, 13, "Prefix match", dx=-2),
        text(_BANDS, 36, h("tspan", "Read ", class_="strong read-text"), read_words),
        text(
            _BANDS, lower - 6, h("tspan", "Computed ", class_=f"strong {kind}-text"), computed_words
        ),
        text(1, 13, "Cost", kind="end"),
        text(1, 36, cost_words, kind="strong end"),
        _pour(lower + computed_px) if usage.write else None,
        _tank(state, stock, clock),
    )
    label = (
        f"A request of {usage.input:,} tokens: read {read_words}, computed {computed_words}, "
        f"cost {cost_words}. Cache: {stock}, {clock}."
    )
    return canvas(marks, height=HEIGHT, label=label)


def _visible(pixels: float) -> float:
    return max(pixels, 1.5) if pixels else 0


def _bend(
    x1: float, x2: float, start: tuple[float, float], end: tuple[float, float], kind: str
) -> Markup:
    """Join two bands, each given as (top, thickness)."""
    left, right, middle = round(x1 * 100), round(x2 * 100), round((x1 + x2) * 50)
    (a, thick_a), (b, thick_b) = start, end
    outline = (
        f"M{left} {a:.0f}C{middle} {a:.0f} {middle} {b:.0f} {right} {b:.0f}v{thick_b:.1f}"
        f"C{middle} {b + thick_b:.0f} {middle} {a + thick_a:.0f} {left} {a + thick_a:.0f}z"
    )
    return h("path", d=outline if thick_a else "M0 0z", class_=f"{kind}-flat faint")


def _pour(top: float) -> Markup:
    """Draw the arrow by which computed tokens fill the cache."""
    arrow = h("path", d=f"M-2 {top:.0f}h4V{_CACHE_TOP - 8}h4l-6 7-6-7h4z", class_="write-flat")
    return h("svg", arrow, x="50%", overflow="visible")


def _cache_words(state: State) -> tuple[str, str]:
    if state.stored is None:
        return "empty", "no entry"
    clock = f"idle {spell.clock(state.idle_s)} of {spell.clock(state.stored.lifetime_s)}"
    return "expired" if state.expired else spell.count(len(state.stored.tokens), "token"), clock


def _tank(state: State, stock: str, clock: str) -> Markup:
    """Draw the cache, with a bar that fills as its entry nears expiry."""
    spent = state.idle_s / state.stored.lifetime_s if state.stored else 0
    x, width = _GATE, _COST - _GATE - 0.1
    return join(
        box(x, _CACHE_TOP, width, 48, "panel"),
        box(x, _CACHE_TOP + 44, width * min(spent, 1), 4, "ink", "flow-life"),
        text(x, _CACHE_TOP + 18, h("tspan", "Cache ", class_="strong"), stock, dx=10),
        text(x, _CACHE_TOP + 36, clock, dx=10),
    )
