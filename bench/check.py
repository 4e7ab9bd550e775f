"""Times `cutline check` beside a plain `json.loads` pass over the same log, and takes its memory.

python bench/check.py              every generated log
python bench/check.py agent short  some of them
python bench/check.py my-log.jsonl a log of your own
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]
MARKER = {"cache_control": {"type": "ephemeral"}}
WORDS = "ledger harbour crossing tide permit cargo engine berth fare crew ramp notice".split()  # noqa: SIM905
PLAIN_PASS = "import json, sys\nfor line in open(sys.argv[1], encoding='utf-8'): json.loads(line)"


def prose(rng: random.Random, size: int) -> str:
    """Return `size` characters of filler."""
    return " ".join(rng.choices(WORDS, k=size // 4))[:size]


def conversation(turns: int, *, seed: int = 0, tick_every: int = 0) -> Iterator[Json]:
    """Yield an agent's requests. Its clock moves every `tick_every` turns, or else just once."""
    rng = random.Random(seed)
    schema = {"type": "object", "properties": {"path": {"type": "string"}}}
    tools = [
        {"name": f"tool_{n}", "description": prose(rng, 650), "input_schema": schema}
        for n in range(8)
    ]
    instructions = prose(rng, 8000)
    messages = [{"role": "user", "content": [{"type": "text", "text": prose(rng, 400)}]}]
    for turn in range(turns):
        ticks = turn // (tick_every or turns * 3 // 5)
        system = f"{instructions}\nTime: 2027-01-01T09:{ticks // 60 % 60:02}:{ticks % 60:02}Z"
        last: Any = messages[-1]["content"][0]
        yield {
            "timestamp": 1_798_794_000 + 8 * turn,
            "request": {
                "model": "claude-sonnet-4-6",
                "tools": tools,
                "system": [{"type": "text", "text": system, **MARKER}],
                "messages": [*messages[:-1], {"role": "user", "content": [last | MARKER]}],
            },
        }
        call_id = f"toolu_{seed}_{turn:05}"
        call: Any = {"type": "tool_use", "id": call_id, "name": "tool_1", "input": {"path": "a.py"}}
        result = {"type": "tool_result", "tool_use_id": call_id, "content": prose(rng, 110)}
        messages += [
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [result]},
        ]


def interleaved() -> Iterator[Json]:
    """Yield the requests of twenty agents in turn."""
    for records in zip(*(conversation(90, seed=seed) for seed in range(20)), strict=True):
        yield from records


def unrelated(count: int) -> Iterator[Json]:
    """Yield short requests that share nothing."""
    rng = random.Random(0)
    for number in range(count):
        messages = [{"role": "user", "content": f"{number} {prose(rng, 300)}"}]
        usage = {"prompt_tokens": 80, "prompt_tokens_details": {"cached_tokens": 0}}
        yield {
            "timestamp": 1_798_794_000 + number,
            "request": {"model": "gpt-4.1", "messages": messages},
            "response": {"id": f"chatcmpl-{number}", "usage": usage},
        }


def unrelated_marked(count: int) -> Iterator[Json]:
    """Yield requests that share nothing but ask for caching, so that all their text is kept."""
    rng = random.Random(0)
    for number in range(count):
        content = [{"type": "text", "text": f"{number} {prose(rng, 600)}", **MARKER}]
        yield {"model": "claude-sonnet-4-6", "messages": [{"role": "user", "content": content}]}


def all_missing(count: int) -> Iterator[Json]:
    """Yield single questions whose shared instructions open with a clock."""
    rng = random.Random(0)
    instructions = prose(rng, 5000)
    for time_s in range(1_798_794_000, 1_798_794_000 + count):
        yield {
            "timestamp": time_s,
            "request": {
                "model": "claude-sonnet-4-6",
                "system": [{"type": "text", "text": f"Time: {time_s}\n{instructions}", **MARKER}],
                "messages": [{"role": "user", "content": prose(rng, 200)}],
            },
        }


LOGS: dict[str, Callable[[], Iterator[Json]]] = {
    "agent": partial(conversation, 500),
    "agent-10x": partial(conversation, 1660),
    "every-turn": partial(conversation, 500, tick_every=1),
    "interleaved": interleaved,
    "all-missing": partial(all_missing, 10_000),
    "short-tenth": partial(unrelated, 10_000),
    "short": partial(unrelated, 100_000),
    "short-marked": partial(unrelated_marked, 100_000),
}


class Run(NamedTuple):
    """What one process took."""

    wall_s: float
    cpu_s: float
    peak_mib: float


def run(*arguments: str) -> Run:
    """Run Python in a new process, start-up included."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{arguments[-1]}: exit code {process.returncode}")
    peak_mib = used.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Run(time.perf_counter() - start, used.ru_utime + used.ru_stime, peak_mib)


def run_check(log: Path) -> Run:
    """Run the command on a log."""
    return run(str(Path(sys.executable).with_name("cutline")), "check", "--json", str(log))


def write(records: Iterator[Json], path: Path) -> Path:
    """Save records as JSON Lines."""
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def measure(name: str, log: Path, repeats: int) -> str:
    """Alternate the two programs, so that a busy machine slows both, and take medians."""
    pairs = [(run("-c", PLAIN_PASS, str(log)), run_check(log)) for _ in range(repeats)]
    plain, check = (
        Run(*map(statistics.median, zip(*runs, strict=True))) for runs in zip(*pairs, strict=True)
    )
    return (
        f"| {name} | {log.stat().st_size / 1e6:.0f} | {plain.wall_s:.2f} | {check.wall_s:.2f} "
        f"| {check.wall_s / plain.wall_s:.1f} | {check.cpu_s / plain.cpu_s:.1f} "
        f"| {check.peak_mib:.0f} |"
    )


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description="Time cutline check.")
    parser.add_argument("logs", nargs="*", default=LOGS, help=f"paths, or: {', '.join(LOGS)}")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print("| Log | MB | json.loads, s | check, s | Ratio | CPU ratio | Peak MiB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.logs:
            log = write(LOGS[name](), Path(folder, "log.jsonl")) if name in LOGS else Path(name)
            print(measure(Path(name).name, log, options.repeats), flush=True)


if __name__ == "__main__":
    main()
