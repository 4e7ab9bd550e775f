"""Reads a content folder's rules and prices into the data that the engine takes."""

import json
import tomllib
from pathlib import Path
from typing import Any

from cutline.catalog import Catalog

Json = dict[str, Any]


def merge_prices(exported: Json, settings: Json) -> Json:
    """Lay the overrides of `prices.toml` over the exported table."""
    models = dict(exported["models"])
    for name, override in settings.get("override", {}).items():
        row = models.get(name, {})
        models[name] = row | override
        if "above" in row and "above" in override:
            models[name]["above"] = row["above"] | override["above"]
    return exported | {"models": models}


def load_catalog(content: Path) -> Catalog:
    """Load the catalog quickly, without the build's checks."""
    rules, settings, exported = (
        (content / name).read_text(encoding="utf-8-sig")
        for name in ("rules.toml", "prices.toml", "prices.json")
    )
    return Catalog(
        tomllib.loads(rules), merge_prices(json.loads(exported), tomllib.loads(settings))
    )
