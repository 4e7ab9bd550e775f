"""`cutline check`, and the examples in its documentation."""

import json
import os
import pty
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from cutline import check
from site_builder.cli import main
from tests.docs import ROOT, example
from tests.engine.diagnose.drafts import SYSTEM, Draft, anthropic, chat, log, usage

COMMAND = [str(Path(sys.executable).with_name("cutline")), "check"]
HEALTHY = log(
    anthropic, [Draft(chat(1)), Draft(chat(2))], replies=[usage(0, 4000, 0), usage(4000, 2000, 0)]
)
FAULTY = log(anthropic, [Draft(chat(n), (f"{SYSTEM}\x1b[2J\u202e at 09:0{n}",)) for n in (1, 2, 3)])

FAILED = [record | {"status": 429} for record in FAULTY]


@pytest.fixture
def run(tmp_path, capsys):
    def run(records, *options):
        (tmp_path / "log.json").write_text(json.dumps(records))
        code = main(["check", str(tmp_path / "log.json"), *options])
        return code, *capsys.readouterr()

    return run


def test_exit_codes(run):
    assert [run(records)[0] for records in (HEALTHY, FAULTY, {"hello": 1})] == [0, 1, 2]


def test_the_hit_rate_alone_decides_when_a_floor_is_given(run):
    assert [run(HEALTHY, "--fail-under", floor)[0] for floor in ("40", "40.1", "101")] == [0, 1, 2]
    assert run(FAULTY, "--fail-under", "0")[0] == 0
    assert run(HEALTHY, "--fail-under", "50")[1].endswith("40%, is under the floor of 50%.\n")


@pytest.mark.parametrize("options", [(), ("--fail-under", "0"), ("--fail-under", "90")])
def test_cannot_tell_is_exit_2_with_what_to_supply_whatever_the_floor(run, options):
    code, out, _ = run(FAILED, *options)
    assert code == 2
    assert out.startswith("Cannot tell: no call succeeded.\nSupply a log of calls that")


def test_a_floor_that_looks_like_a_fraction_is_refused(run):
    code, out, err = run(HEALTHY, "--fail-under", "0.8")
    assert (code, out, "Write 80, or 0.8%" in err) == (2, "", True)
    floors = "0.8%", "1", "80%", "nan", "most"
    assert [run(HEALTHY, "--fail-under", floor)[0] for floor in floors] == [0, 0, 1, 2, 2]


def test_repeats_are_grouped_and_control_characters_escaped(run):
    _, out, _ = run(FAULTY)
    assert out.count("[timestamp]") == 1
    assert "Every time from request 2 (2 misses)" in out
    assert "␛[2J⟨U+202E⟩" in out
    assert all(line.isprintable() for line in out.split("\n"))


def test_json_has_one_finding_for_each_miss(run):
    report = json.loads(run(FAULTY, "--json")[1])
    found = [(one["request"], one["cause"], one["path"]) for one in report["findings"]]
    assert found == [(n, "timestamp", "system[0].text") for n in (2, 3)]
    assert report["totals"]["estimated"] is True


def test_a_missing_file_is_named(capsys):
    assert main(["check", "nowhere.jsonl"]) == 2
    assert "nowhere.jsonl: No such file" in capsys.readouterr().err


def test_a_slow_pipe_shows_progress_on_a_terminal_and_keeps_it_out_of_the_report():
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "PYTHONIOENCODING": "ascii"}
    pipe = subprocess.PIPE
    with subprocess.Popen(COMMAND, stdin=pipe, stdout=pipe, stderr=terminal, env=env) as process:
        process.stdin.write(b"\n" * 2**21)  # Returns only once the command is reading.
        time.sleep(0.6)
        out, _ = process.communicate(json.dumps(FAULTY).encode())
    shown = os.read(screen, 1 << 16)
    os.close(screen)
    os.close(terminal)
    assert (process.returncode, b"Checking" in shown) == (1, True)
    assert out.startswith(b"2 misses in 3 requests")


def test_closed_standard_input_is_named():
    done = subprocess.run(COMMAND, preexec_fn=lambda: os.close(0), capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("Standard input is closed. Name a log")


def test_the_guides_python_passes_a_healthy_log_and_fails_a_faulty_one(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    Path("requests.jsonl").write_text(json.dumps(HEALTHY))
    exec(example("docs/diagnosing.md", "python"), {})
    assert capsys.readouterr().out == "40% of input was read from the cache\n"
    Path("requests.jsonl").write_text(json.dumps(FAULTY))
    with pytest.raises(AssertionError, match="timestamp"):
        exec(example("docs/diagnosing.md", "python"), {})


def test_the_guide_names_every_key_of_the_json(run):
    report = json.loads(run(FAULTY, "--json")[1])
    lists = report["pipelines"], report["findings"], report["groups"], report["plan"]["steps"]
    keys = {key for one in (report, report["totals"], report["plan"]) for key in one}
    keys |= {key for some in lists for key in some[0]}
    guide = (ROOT / "docs/diagnosing.md").read_text(encoding="utf-8")
    assert keys - set(re.findall(r"`(\w+)`", guide)) == set()


def test_json_with_too_many_findings_to_write_at_once_is_whole(run, tmp_path):
    def record(n):
        system = f"It is 09:{n // 60:02}:{n % 60:02}. " + "Look after the fossils. " * 200
        messages = [{"role": "system", "content": system}, {"role": "user", "content": "Hello"}]
        return {"model": "gpt-4.1", "messages": messages}

    printed = json.loads(run([*map(record, range(450))], "--json")[1])
    assert [finding["request"] for finding in printed["findings"]] == [*range(2, 451)]
    assert printed == check(tmp_path / "log.json").to_json()
