"""The figure's table in `figures.toml`, and the models that it names."""

from dataclasses import dataclass
from typing import NamedTuple

from cutline.billing import Price
from cutline.catalog import Catalog
from cutline.errors import InputError
from cutline.rules import Rules

SIZED = ("tools", "system", "document", "rules", "reply", "question")
MOST_TOKENS = 200_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Sizes are in tokens. The first model is the one that the figure opens with."""

    sizes: dict[str, int]
    models: dict[str, dict[str, str]]
    presets: dict[str, dict[str, str]]
    opening: str
    turn_s: int
    wait_s: int
    rules_edited_every: int
    kept_turns: int
    agent_blocks: int
    parallel: int

    def __post_init__(self) -> None:
        if set(self.sizes) != set(SIZED):
            raise ValueError(f"sizes must list exactly these blocks: {', '.join(SIZED)}")
        if not all(1 <= tokens <= MOST_TOKENS for tokens in self.sizes.values()):
            raise ValueError(f"each size must be from 1 to {MOST_TOKENS:,} tokens")
        if min(self.turn_s, self.wait_s, self.rules_edited_every, self.kept_turns) < 1:
            raise ValueError("turn_s, wait_s, rules_edited_every and kept_turns must be 1 or more")
        if not (1 <= self.agent_blocks <= 50 and 1 <= self.parallel <= 20):
            raise ValueError("agent_blocks must be from 1 to 50, and parallel from 1 to 20")
        if not self.models:
            raise ValueError("models needs at least one entry")
        for name, row in self.models.items():
            if not {"label", "model"} <= row.keys() <= {"label", "model", "host", "mode"}:
                raise ValueError(f"models.{name} takes label and model, and may take host and mode")
            if row.get("mode", "explicit") != "explicit":
                raise ValueError(f'models.{name}.mode can only be "explicit"')
        for name, row in self.presets.items():
            if row.keys() != {"label", "actions"} or "load:" in row["actions"]:
                raise ValueError(f"presets.{name} takes label and actions, and cannot load another")
        if "reset" in " ".join([self.opening, *(row["actions"] for row in self.presets.values())]):
            raise ValueError("opening and presets start afresh already, and cannot use reset")


class Target(NamedTuple):
    """A model on one API."""

    label: str
    model: str
    rules: Rules
    price: Price | None
    implicit: bool
    """The provider puts a breakpoint of its own after the question."""

    def can_mark(self, block: str) -> bool:
        """Tell whether a request to this API can put a breakpoint after a block."""
        if self.rules.match != "breakpoint" or (self.implicit and block == "question"):
            return False
        if self.rules.implicit_breakpoint:
            return block not in ("tools", "reply")  # OpenAI's marker goes on input text.
        if self.rules.bills_storage:
            # A named cache holds the tools and system text, and its request needs a question.
            return block not in ("tools", "system", "question")
        return True


def targets(settings: Settings, catalog: Catalog) -> dict[str, Target]:
    """Look up each listed model. It must have rules, and need not have a price."""
    found = {}
    for name, row in settings.models.items():
        rules = catalog.rules_for(row["model"], row.get("host"))
        if rules is None:
            raise InputError(
                f'no cache rules match "{row["model"]}". Add a [[model]] row to rules.toml.'
            )
        implicit = rules.implicit_breakpoint and "mode" not in row
        price = catalog.price_for(row["model"])
        found[name] = Target(row["label"], row["model"], rules, price, implicit)
    return found
