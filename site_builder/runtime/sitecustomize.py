"""Runs first inside the browser's Python, and keeps start-up from importing what is never used.

Pyodide sets up an event loop and a package installer, which bring in asyncio, logging, subprocess,
zipfile and more: about half of the bytecode that it loads. The engine awaits nothing and installs
nothing, so those modules are replaced by the few names that Pyodide 314.0.7 looks up in them.
Check this list when the pinned version changes.
"""

import sys
from collections import UserString
from types import ModuleType


def _nothing(*_: object) -> None:
    return None


def _replace(name: str, **names: object) -> None:
    sys.modules[name] = ModuleType(name)
    vars(sys.modules[name]).update(names)


_replace("asyncio", get_event_loop=_nothing, InvalidStateError=RuntimeError)
_replace("pyodide.webloop", _initialize_event_loop=_nothing)
_replace(
    "pyodide._package_loader",
    SITE_PACKAGES=UserString("/lib/python3.14/site-packages"),
    DSO_DIR=UserString("/usr/lib"),
    init_loaded_packages=_nothing,
)
