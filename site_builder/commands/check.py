"""`cutline check`: exit 0 if healthy, 1 if there are misses, 2 if it cannot tell."""

import argparse
import gc
import io
import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

from cutline.checker.checking import Log, check
from cutline.checker.locations import default_content
from cutline.diagnose.collector import collector_paused
from cutline.diagnose.model.diagnosis import Verdict
from cutline.diagnose.report import baseline, wording
from cutline.diagnose.report.result import Report
from cutline.errors import InputError

HEALTHY, MISSES, CANNOT_TELL = 0, 1, 2
_NAME_A_LOG = "Name a log, as in `cutline check requests.jsonl`, or pipe one in."
_QUIET_S = 0.5
_FEW_ENTRIES = 200
Against = list[baseline.Trend] | None


def run(options: argparse.Namespace) -> int:
    """Diagnose the files and folders named, or standard input."""
    checker, names = Checker(options), options.files or ["-"]
    if "-" in names and sys.stdin is None:
        raise InputError(f"Standard input is closed. {_NAME_A_LOG}")
    if not options.files and sys.stdin.isatty():
        raise InputError(_NAME_A_LOG)
    return checker.run([sys.stdin.buffer if name == "-" else name for name in names], sys.stdout)


class Checker:
    """The options that `check` and `record` share, checked before any work begins."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._json, self._html = options.json, options.html
        self._floor = None if options.fail_under is None else _percentage(options.fail_under)
        self._baseline = _read_baseline(options.baseline) if options.baseline else None
        if self._html:
            _refuse_to_replace(self._html)
        # Another project's `content/` folder is no reason to fail.
        here = default_content()
        self.content = options.content or (here if (here / "rules.toml").is_file() else None)

    def run(self, logs: Sequence[Log], out: TextIO | None) -> int:
        """Print the report on some logs, and return the exit code."""
        with collector_paused():
            with _progress_bar() as progress:
                report = check(*logs, content=self.content, progress=progress)
            _leave_until_exit(report)
            against = baseline.compare(self._baseline, report.to_json()) if self._baseline else None
            if out:
                parts = _json(report, against) if self._json else [self._text(report, against, out)]
                _print(parts, out)
        if self._html:
            from site_builder.render.report_file import report_file

            self._html.write_text(report_file(report, against), "utf-8", "backslashreplace")
        return self._exit_code(report, against)

    def _text(self, report: Report, against: Against, out: TextIO) -> str:
        from cutline.checker.terminal import describe

        colour = out.isatty() and not os.environ.get("NO_COLOR")
        width = min(shutil.get_terminal_size().columns, 100)
        text = describe(report, width, colour=colour, against=against)
        if self._floor is None:
            return text
        side = "is under" if self._under_floor(report) else "meets"
        rate = wording.hit_rate(report.totals)
        return f"{text}\n\nThe hit rate, {rate}, {side} the floor of {self._floor:g}%."

    def _under_floor(self, report: Report) -> bool:
        usage = report.totals.usage
        return usage.read * 100 < (self._floor or 0) * max(usage.input, 1)

    def _exit_code(self, report: Report, against: Against) -> int:
        """Fail on any miss or, where gates are given, on those alone. No gate passes a doubt."""
        gates = []
        if self._floor is not None:
            gates.append(self._under_floor(report))
        if against is not None:
            gates.append(any(row.change == "worse" for row in against))
        failed = any(gates) if gates else report.verdict is Verdict.MISSES
        if failed and report.verdict is not Verdict.UNKNOWN:
            return MISSES
        return CANNOT_TELL if report.doubts else HEALTHY


def _json(report: Report, against: Against) -> Iterator[str]:
    """Yield the report as JSON. Nobody reads many findings unaided, so those are not indented."""
    compared = {"baseline": [row.to_json() for row in against]} if against else {}
    findings = report.findings
    if len(findings) + len(report.pipelines) <= _FEW_ENTRIES:
        yield json.dumps(report.to_json() | compared, indent=2)
        return
    rest = replace(report, findings=[]).to_json() | compared
    del rest["findings"]
    yield json.dumps(rest).removesuffix("}") + ', "findings": ['
    for start in range(0, len(findings), _FEW_ENTRIES):  # In batches, so as never to hold them all.
        batch = [finding.to_json() for finding in findings[start : start + _FEW_ENTRIES]]
        yield ", " * (start > 0) + json.dumps(batch, check_circular=False)[1:-1]
    yield "]}"


def _leave_until_exit(report: Report) -> None:
    """Spare Python from freeing all that was read, object by object, just before it exits."""
    cycle: list[object] = [report]
    cycle.append(cycle)
    gc.freeze()


def _read_baseline(path: Path) -> dict[str, Any]:
    try:
        earlier: dict[str, Any] = json.loads(path.read_bytes())
        baseline.standings(earlier)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} is not a report. Make one with `cutline check --json`.") from None
    return earlier


def _refuse_to_replace(page: Path) -> None:
    """Stop `--html requests.jsonl` from destroying a log."""
    if not page.parent.is_dir():
        raise InputError(f"--html: there is no folder {page.parent}.")
    if page.is_file() and page.stat().st_size and page.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--html would replace {page}. Name a file such as report.html.")


def _percentage(text: str) -> float:
    try:
        number = float(text.strip().removesuffix("%"))
    except ValueError:
        number = -1
    if not 0 <= number <= 100:
        raise InputError("--fail-under takes a percentage from 0 to 100, such as 80.")
    if 0 < number < 1 and "%" not in text:
        raise InputError(
            f"--fail-under takes a percentage, and {text} looks like a fraction. "
            f"Write {number * 100:g}, or {text}% if you mean under one percent."
        )
    return number


def _print(parts: Iterable[str], out: TextIO) -> None:
    if isinstance(out, io.TextIOWrapper):
        out.reconfigure(errors="backslashreplace")
    try:
        out.writelines(parts)
        print(file=out, flush=True)
    except BrokenPipeError:  # `head` has seen enough; Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), out.fileno())


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], None]]:
    """Show a bar on a terminal once the work has proved long, and only then import rich."""
    due = time.monotonic() + _QUIET_S if sys.stderr and sys.stderr.isatty() else float("inf")
    update: Callable[[float], None] | None = None

    def progress(fraction: float) -> None:
        nonlocal update
        if update:
            update(fraction)
        elif time.monotonic() > due:
            update = _start_bar(stack)

    with ExitStack() as stack:
        yield progress


def _start_bar(stack: ExitStack) -> Callable[[float], None]:
    from rich.console import Console
    from rich.progress import Progress

    bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
    task = bar.add_task("Checking", total=None)  # A pipe has no size, so its bar only pulses.
    return lambda fraction: bar.update(task, completed=fraction, total=1 if fraction else None)
