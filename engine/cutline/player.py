"""Plays trails on a figure. The build and the browser both get every frame from here."""

from collections.abc import Sequence
from typing import Any, TypedDict

from cutline.errors import InputError
from cutline.figure import Figure
from cutline.link import read_link, write_link

LINK = "link:"
"""A trail may start with this and a link, in place of the actions that the link holds."""


class Frame(TypedDict):
    """What the page needs in order to show a state."""

    html: str
    link: str | None
    notice: str


class Player:
    """Remembers its last two states, so that the next press costs one step and not a replay."""

    def __init__(self, figure: Figure[Any]) -> None:
        self.figure = figure
        self._opening = figure.opening()
        self._recent: list[tuple[tuple[str, ...], Any]] = []

    def state(self, trail: Sequence[str]) -> Any:
        """Return the state that a trail leads to."""
        actions = tuple(trail)
        known = (item for item in self._recent if item[0] == actions[: len(item[0])])
        done, state = next(known, ((), self._opening))
        for index in range(len(done), len(actions)):
            before, state = state, self.figure.step(state, actions[index])
            if index == len(actions) - 1:
                self._recent = [(actions, state), (actions[:-1], before)]
        return state

    def open(self, trail: Sequence[str]) -> tuple[list[str], str]:
        """Expand a trail's link, if it has one. A bad link gives the opening state and a notice."""
        if not trail or not trail[0].startswith(LINK):
            return list(trail), ""
        try:
            whole = [*read_link(trail[0].removeprefix(LINK)), *trail[1:]]
        except InputError as error:
            problem = str(error)
        else:
            try:
                self.state(whole)
            except InputError:
                problem = "This link asks for something that the figure does not have."
            else:
                return whole, ""
        return list(trail[1:]), "" if trail[1:] else f"{problem} Here is the opening state."

    def frame(self, trail: Sequence[str]) -> Frame:
        """Draw the state that a trail leads to."""
        actions, notice = self.open(trail)
        state = self.state(actions)
        route = self.figure.route(state)
        link = write_link(actions if route is None else route)
        return {"html": self.figure.draw(state), "link": link, "notice": notice}
