"""Finds the Chromium that the browser tests and the benchmarks drive."""

import shutil

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def chromium_on_path() -> str | None:
    """Return an installed Chromium. None leaves Playwright to use its own download."""
    return next(filter(None, map(shutil.which, _NAMES)), None)
