"""Makes one archive of bytecode for start-up, and one for each part of the engine."""

import gzip
import json
import os
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile, ZipInfo

from cutline.checker.catalog_files import price_table
from cutline.checker.memo import digest, files_digest, remembered
from site_builder.assets import npm
from site_builder.locations import ENGINE

_HERE = Path(__file__).parent
_INSIDE = ("sitecustomize.py", "boot.py", "survey.py")
"""The files here that run inside Pyodide."""
_HOST_CAN_COMPILE = sys.version_info[:2] == (3, 14)
"""Bytecode has to be written by the runtime's own version of Python."""


def _engine_files() -> list[Path]:
    return [path for path in ENGINE.rglob("*.py") if not path.is_relative_to(ENGINE / "checker")]


@cache
def engine_digest() -> str:
    """Identify the source that runs in the browser. A process imports it only once."""
    return files_digest(_engine_files())


def archives(data: Mapping[str, Any], trials: Mapping[str, list[Any]]) -> dict[str, bytes]:
    """Return a gzipped archive for `core` and for each part that `trials` has requests for.

    What a part imports does not depend on the content, so editing that does not repeat the work.
    """
    tools = files_digest(path for path in _HERE.iterdir() if path.is_file())
    prices = price_table()
    plan = {"data": data, "prices": prices, "trials": trials}
    key = digest(engine_digest(), tools, npm.lock_digest(), str(_HOST_CAN_COMPILE), prices, *trials)
    return remembered("runtime", key, lambda: _make(plan))


def _make(plan: Mapping[str, Any]) -> dict[str, bytes]:
    pyodide = npm.packages() / "pyodide"
    maker = "pyodide-build" if _HOST_CAN_COMPILE else "Pyodide under Node"
    print(f"Compiling the browser's Python with {maker}. Later builds reuse it.", file=sys.stderr)
    sources = {p.relative_to(ENGINE.parent).as_posix(): p.read_bytes() for p in _engine_files()}
    sources |= {name: (_HERE / name).read_bytes() for name in _INSIDE}
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "engine.zip").write_bytes(_pack(sources))
        (folder / "plan.json").write_text(json.dumps(plan))
        flags = () if _HOST_CAN_COMPILE else ("--compile",)
        npm.run("node", _HERE / "survey.js", pyodide, *flags, cwd=folder)
        parts: dict[str, list[str]] = json.loads((folder / "parts.json").read_text())
        library = _unpack(pyodide / "python_stdlib.zip")
        if _HOST_CAN_COMPILE:
            sources |= library
            _py_compile({name: sources[name] for part in parts.values() for name in part}, folder)
        bytecode = _unpack(folder / "bytecode.zip")
    packed = {part: {f"{n}c": bytecode[f"{n}c"] for n in names} for part, names in parts.items()}
    modules = (name.removesuffix(".py").removesuffix("/__init__") for name in sorted(library))
    packed["core"]["library.txt"] = " ".join(modules).replace("/", ".").encode()
    packed["diagnose"]["price-table.json"] = plan["prices"].encode()
    # One gzip stream is smaller than a zip's separate ones, and the browser inflates it natively.
    return {part: gzip.compress(_pack(files), mtime=0) for part, files in packed.items()}


def _py_compile(sources: Mapping[str, bytes], folder: Path) -> None:
    archive = folder / "bytecode.zip"
    archive.write_bytes(_pack(sources))
    settings = {"PYTHONOPTIMIZE": "2", "PYTHONHASHSEED": "0", "PYTHONNODEBUGRANGES": "1"}
    # Any date that a zip can hold. Setting one marks each file with a hash instead of a time.
    settings["SOURCE_DATE_EPOCH"] = "946684800"
    # Its own cache, so that this run neither reads nor leaves bytecode made with other settings.
    settings["PYTHONPYCACHEPREFIX"] = str(folder / "pycache")
    command = [sys.executable, "-m", "pyodide_cli", "py-compile", "--silent", archive.name]
    subprocess.run(command, cwd=folder, env=os.environ | settings, check=True)


def _pack(files: Mapping[str, bytes]) -> bytes:
    """Make an uncompressed zip with a fixed order and fixed times."""
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            archive.writestr(ZipInfo(name), files[name])
    return buffer.getvalue()


def _unpack(path: Path) -> dict[str, bytes]:
    with ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}
