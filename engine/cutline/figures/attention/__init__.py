"""Why only a prefix: a sentence goes through a transformer twice, with one word changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from cutline import spell
from cutline.catalog import Catalog
from cutline.draw.controls import button, group, sentence, term
from cutline.draw.markup import Markup, h, join, share
from cutline.draw.svg import canvas, shifted, text
from cutline.errors import unknown
from cutline.figure import Figure, Summary
from cutline.figures.attention import work
from cutline.figures.attention.changes import ROW, TILE, Changes, draw_changes
from cutline.figures.attention.transformer import Transformer

_STATS = ("Words reused", "reused"), ("Computed again", "recomputed")
_KEYS = {
    "changes": {"read": "same", "write": "changed", "rule": "same, but past the cut"},
    "work": {"read": "reused", "write": "computed", "uncached": "computed, not kept"},
}
_CHANGES_NOTE = "Bars: a word’s numbers. Lines: where the change spreads."
_WORK_NOTE = "A cell is a token. Each row adds one to the reply."


@dataclass(frozen=True, kw_only=True)
class Settings:
    """This figure's table in `figures.toml`."""

    sentence: str
    replacements: str
    opening_edit: int
    layers: int
    reply_tokens: int
    seed: int

    def __post_init__(self) -> None:
        words, others = self.sentence.split(), self.replacements.split()
        if not 3 <= len(words) <= 6:
            raise ValueError("sentence must have 3 to 6 words; more do not fit on a phone")
        if len(others) != len(words) or any(map(str.__eq__, words, others)):
            raise ValueError("replacements must have a different word for each in the sentence")
        if not 0 <= self.opening_edit < len(words):
            raise ValueError("opening_edit must be a word of the sentence, counting from 0")
        if not (2 <= self.layers <= 4 and 2 <= self.reply_tokens <= 6):
            raise ValueError("layers must be from 2 to 4, and reply_tokens from 2 to 6")


class State(NamedTuple):
    """What the reader has chosen."""

    edited: int | None
    """The word that differs in the second request, from 0."""
    causal: bool = True
    view: str = "changes"


class Attention(Figure[State]):
    """Shows that an edit changes the stored work after it, and none before it."""

    Settings = Settings
    small = True

    def __init__(self, settings: Mapping[str, Any], catalog: Catalog) -> None:
        super().__init__(settings, catalog)
        self.settings = Settings(**settings)
        self._sentence = tuple(self.settings.sentence.split())
        self._run = cache(Transformer(self.settings.seed, self.settings.layers).run)

    def opening(self) -> State:
        """Open with a word already changed."""
        return State(self.settings.opening_edit)

    def step(self, state: State, action: str) -> State:
        """Apply `word:N`, `mask`, `view:changes`, `view:work` or `reset`."""
        moves = {"reset": self.opening(), "mask": state._replace(causal=not state.causal)}
        for view in _KEYS:
            moves[f"view:{view}"] = state._replace(view=view)
        for index in range(len(self._sentence)):
            moves[f"word:{index}"] = state._replace(edited=None if index == state.edited else index)
        if action not in moves:
            raise unknown("action", action, moves)
        return moves[action]

    def route(self, state: State) -> list[str]:
        """Name only what differs from the opening state."""
        opening = self.opening()
        word = opening.edited if state.edited is None else state.edited
        actions = (f"word:{word}", "mask", f"view:{state.view}")
        return [act for act, now, then in zip(actions, state, opening, strict=True) if now != then]

    def presets(self, state: State) -> Sequence[str]:
        """Every control on show."""
        words = (f"word:{index}" for index in range(len(self._sentence)))
        return [*words, "mask", "view:changes"]

    def words(self, state: State) -> tuple[str, ...]:
        """Return the second request."""
        others = self.settings.replacements.split()
        return tuple(others[i] if i == state.edited else w for i, w in enumerate(self._sentence))

    def changes(self, state: State) -> Changes:
        """Run both requests and compare what each would store."""
        before = self._run(self._sentence, causal=state.causal)
        after = self._run(self.words(state), causal=state.causal)
        return Changes.between(before, after, causal=state.causal)

    def _methods(self, state: State) -> tuple[work.Method, ...]:
        sizes = len(self._sentence), self.settings.reply_tokens, self.changes(state).cut
        return work.count_work(*sizes, causal=state.causal)

    def values(self, state: State) -> dict[str, str]:
        """Return the counts of both views. Work is for the second request unless named `both`."""
        changes, length = self.changes(state), len(self._sentence)
        values = {
            "words": str(length),
            "layers": str(self.settings.layers),
            "reply-tokens": str(self.settings.reply_tokens),
            "reused": str(changes.cut),
            "recomputed": str(length - changes.cut),
            "tiles": str(length * self.settings.layers),
            "changed-tiles": str(sum(bool(moved) for row in changes.moved for moved in row)),
            "sentence": " ".join(self._sentence),
            "old-word": spell.DASH if state.edited is None else self._sentence[state.edited],
            "new-word": spell.DASH if state.edited is None else self.words(state)[state.edited],
        }
        for method in self._methods(state):
            values[method.name] = str(method.computed(1))
            values[f"{method.name}-both"] = str(method.computed(0) + method.computed(1))
        return values

    def say(self, state: State) -> str:
        """Say what can be reused, and why."""
        values, cut = self.values(state), self.changes(state).cut
        if state.view == "work":
            return _say_work(values, causal=state.causal)
        if state.edited is None:
            return "The sentence is the same, so every key and value is too, and all can be reused."
        word = f"“{values['new-word']}”"
        if not state.causal:
            return (
                f"With the mask off every word sees {word}, so from layer 2 on they all change "
                "and nothing can be reused."
            )
        if not cut:
            return f"Every word sees {word}, so from layer 2 on they all change and none is reused."
        earlier = f"{cut} words" if cut > 1 else "word"
        kept = f"The {earlier} before {word} cannot see it and can be reused."
        if state.edited == len(self._sentence) - 1:
            return f"{kept} Nothing comes after it, so it alone is computed again."
        return f"{kept} From layer 2 on, everything after it changes."

    def draw(self, state: State) -> Markup:
        """Draw the sentence to edit, the view, and the switch for the mask."""
        summary = self.summary(state)
        if state.view == "work":
            label = "Tokens computed and reused for two requests, with each kind of cache"
            picture, layers = canvas(summary.drawing, height=summary.height, label=label), None
        else:
            changes = self.changes(state)
            label = "The key and value of each word in each layer, marked as the same or changed"
            picture = canvas(draw_changes(changes), height=changes.height, label=label)
            names = (h("span", f"Layer {n + 1}") for n in range(self.settings.layers))
            layers = h("div", names, class_="layers", style=f"--row:{ROW}px;--tile:{TILE}px")
        keys = (term(kind, word) for kind, word in _KEYS[state.view].items())
        mask = button("Causal mask", "mask", pressed=state.causal, kind="switch")
        back = button("Show what changed", "view:changes") if state.view == "work" else None
        return join(
            h("div", self._word_buttons(state), layers, picture, class_="stack"),
            h("p", keys, h("span", summary.note), class_="legend"),
            h(
                "div",
                sentence(self.say(state)),
                h("div", mask, back, class_="controls"),
                class_="foot",
            ),
        )

    def summary(self, state: State) -> Summary:
        """Show the current view, with words in place of buttons."""
        if state.view == "work":
            drawing = work.draw_work(self._methods(state))
            return Summary((), drawing, work.HEIGHT, _KEYS["work"], _WORK_NOTE)
        changes, words, top, gutter = self.changes(state), self.words(state), 26, 0.16
        heads = (
            text((i + 0.5) / len(words), -12, word, kind="mid" + " strong" * (i == state.edited))
            for i, word in enumerate(words)
        )
        layers = (
            text(gutter, n * ROW + TILE // 2 + 4, f"Layer {n + 1}", kind="small end", dx=-5)
            for n in range(self.settings.layers)
        )
        tiles = h(
            "svg",
            heads,
            draw_changes(changes),
            x=share(gutter),
            width=share(1 - gutter),
            overflow="visible",
        )
        return Summary(
            _STATS,
            shifted(layers, tiles, y=top),
            changes.height + top,
            _KEYS["changes"],
            _CHANGES_NOTE,
        )

    def _word_buttons(self, state: State) -> Markup:
        buttons = (
            button(
                [h("s", self._sentence[index]), " ", word] if index == state.edited else word,
                f"word:{index}",
                pressed=index == state.edited,
                id=f"attention-word-{index}",
            )
            for index, word in enumerate(self.words(state))
        )
        hint = "Pick a word to change"
        return join(h("p", hint, class_="view-title"), group(hint, buttons, kind="words"))


def _say_work(values: Mapping[str, str], *, causal: bool) -> str:
    plain, kept, shared = values["no-cache"], values["kv-cache"], values["prompt-cache"]
    if not causal:
        return (
            "With the mask off each new token changes all the others, so a KV cache saves "
            f"nothing: request 2 computes {kept} tokens with it or without."
        )
    lead = f"Request 2 computes {plain} tokens with no cache"
    if shared == kept:
        return f"{lead} and {kept} with a KV cache. Its first word is new, so it starts cold."
    return f"{lead}, {kept} with a KV cache, and {shared} with a prompt cache as well."


FIGURE = Attention
