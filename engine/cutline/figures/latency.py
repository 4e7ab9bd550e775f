"""Published measurements of the wait for the first token, with a cache hit and without."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cutline.catalog import Catalog
from cutline.draw.charts import LabelledBar, labelled_bars
from cutline.draw.markup import Child, h, join
from cutline.draw.svg import shifted, text
from cutline.figure import Summary
from cutline.small_figure import Chosen, SmallFigure

_TOP, _PITCH = 26, 44


@dataclass(frozen=True, kw_only=True)
class Measurement:
    """One published result."""

    prompt: str
    saved_percent: int
    by: str
    about: str
    """Its model, date and method."""
    source: str

    def __post_init__(self) -> None:
        if not 0 <= self.saved_percent <= 100:
            raise ValueError("saved_percent must be from 0 to 100")


@dataclass(frozen=True)
class Settings:
    """The measurements, shortest prompt first."""

    measurements: list[Measurement]

    def __post_init__(self) -> None:
        if not self.measurements:
            raise ValueError("measurements needs at least one entry")


class Latency(SmallFigure):
    """Shows that a hit shortens the wait, and more so on a long prompt."""

    Settings = Settings
    described = "The wait for the first token on a cache hit, as a share of the wait on a miss"

    def __init__(self, settings: Mapping[str, Any], catalog: Catalog) -> None:
        super().__init__(settings, catalog)
        self.rows = [Measurement(**row) for row in settings["measurements"]]

    def values(self, state: Chosen) -> dict[str, str]:
        """Return the least and the most that was saved."""
        saved = [row.saved_percent for row in self.rows]
        return {"least": f"{min(saved)}%", "most": f"{max(saved)}%"}

    def say(self, state: Chosen) -> str:
        """Give the range."""
        return "In these reports a hit cut the wait by {least} to {most}.".format_map(
            self.values(state)
        )

    def summary(self, state: Chosen) -> Summary:
        """Draw each wait as a share of the same prompt's wait on a miss."""
        bars = [
            LabelledBar(
                row.prompt,
                f"{row.saved_percent}% less",
                [("ink", 100 - row.saved_percent), ("rule", row.saved_percent)],
                marked=True,
                note=row.by,
            )
            for row in self.rows
        ]
        title = text(0, 14, "The wait on a hit (solid), against a miss", kind="strong")
        drawing = join(title, shifted(labelled_bars(bars, pitch=_PITCH), y=_TOP))
        note = " ".join(f"{row.by}: {row.about}" for row in self._sources())
        return Summary((), drawing, _TOP + _PITCH * len(bars) - 8, {}, note)

    def _sources(self) -> list[Measurement]:
        return list({row.source: row for row in self.rows}.values())

    def draw_note(self, summary: Summary) -> Child:
        """Link each source."""
        links = ([h("a", row.by, href=row.source), f": {row.about} "] for row in self._sources())
        return h("span", links)


FIGURE = Latency
