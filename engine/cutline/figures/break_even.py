"""One prefix used again and again: the running cost with a cache, against that with none."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from cutline import spell
from cutline.billing import Usage
from cutline.cache import Cache
from cutline.catalog import Catalog
from cutline.draw.markup import join
from cutline.draw.strip import Bar, bars_so_far
from cutline.draw.svg import text
from cutline.figure import Summary
from cutline.figures.simulator import Simulator
from cutline.prompt import Prompt
from cutline.small_figure import Buttons, Chosen, Slider, SmallFigure

_MOST_USES = 5
_HEIGHT = 210


class BreakEven(SmallFigure):
    """Shows that a write is a bet on a read."""

    settings_from = "simulator"
    described = "The running cost of using one prefix, with a cache and with none"

    def __init__(self, settings: Mapping[str, Any], catalog: Catalog) -> None:
        super().__init__(settings, catalog)
        self._simulation = Simulator(settings, catalog).model
        self._running = cache(self._running_costs)
        uses = {str(n): spell.count(n, "use") for n in range(1, _MOST_USES + 1)}
        lifetimes_s = self._simulation.lifetimes_s
        kept = {name: f"Lifetime {spell.duration(s)}" for name, s in lifetimes_s.items()}
        self.controls = {
            "uses": Slider("Uses of the prefix", uses, str(_MOST_USES), plays=True),
            "lifetime": Buttons("Lifetime", kept, "short"),
        }

    def _running_costs(self, lifetime: str) -> list[Bar]:
        """Send a prefix of one token, so that each cost is a multiple of its plain price."""
        simulation, store, total, bars = self._simulation, Cache(), Usage(), []
        prompt = Prompt.of_tokens((0,), simulation.lifetimes_s[lifetime])
        for _ in range(_MOST_USES):
            total = total.plus(store.send(prompt, simulation.rules, now_s=0).usage)
            bars.append(Bar.billed(total, simulation.price))
        return bars

    def values(self, state: Chosen) -> dict[str, str]:
        """Return the running cost, in plain uses of the prefix."""
        bar = self._running(state["lifetime"])[int(state["uses"]) - 1]
        return {"uses": state["uses"], "cost": spell.exact(bar.total)}

    def say(self, state: Chosen) -> str:
        """Say whether the bet has paid yet."""
        uses, bars = int(state["uses"]), self._running(state["lifetime"])
        won = next((n for n, bar in enumerate(bars[:uses], 1) if bar.total < bar.no_cache), None)
        verdict = f"The bet paid off on use {won}." if won else "The bet has not paid off yet."
        lead = (
            "One write costs" if uses == 1 else f"A write and {spell.count(uses - 1, 'read')} cost"
        )
        return (
            f"{lead} {spell.exact(bars[uses - 1].total)}, against {uses} with no cache. {verdict}"
        )

    def summary(self, state: Chosen) -> Summary:
        """Draw the running cost after each use."""
        bars = self._running(state["lifetime"])
        marks = bars_so_far(bars, int(state["uses"]), top=24, height=_HEIGHT, running=True)
        drawing = join(
            text(0, 14, f"Total cost after 1 to {_MOST_USES} uses", kind="strong"), marks
        )
        kept = spell.duration(self._simulation.lifetimes_s[state["lifetime"]])
        return Summary((), drawing, _HEIGHT, note=f"One uncached use costs 1. Kept {kept}.")


FIGURE = BreakEven
