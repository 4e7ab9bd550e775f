"""A pasted history is a conversation, though it sits under new text or slides as a window."""

import random

import pytest

from cutline import check
from tests.engine.diagnose.drafts import Draft, anthropic, log, openai_chat, prose, user
from tests.engine.diagnose.traffic.generator import make_shape, text

SHAPE = make_shape(0)
POLICY = prose("policy", 2000)
STATES = ("searching", "reading", "writing the answer", "ok", "retrying")
RUNS, TURNS = 3, 5


def words(name, tokens):
    """Return `tokens` × 4 characters that share no phrase with any other text."""
    return text(SHAPE, name, 2 * tokens)[: 4 * tokens - 1] + "\n"


def asking(*texts):
    return Draft([user(*texts)], (POLICY,), (), ("system",))


def history(run, start, end):
    return [words(f"{run} {turn}", 600) for turn in range(start, end)]


HEADINGS = {
    "a status": lambda n: f"Status: {STATES[n % 5]}\n",
    "new context": lambda n: f"Context:\n{words(f'context {n}', 1200)}History:\n",
}


@pytest.mark.parametrize("heading", HEADINGS.values(), ids=HEADINGS)
def test_each_turn_under_a_heading_loses_the_history_before_it(heading):
    texts = ("".join(history(run, 0, end)) for run in range(RUNS) for end in range(1, TURNS + 1))
    drafts = [asking(heading(n) + one) for n, one in enumerate(texts)]
    findings = check(log(openai_chat, drafts)).findings
    assert {(one.cause, one.request - one.compared_with) for one in findings} == {
        ("content-edited", 1)
    }
    # Reads round down to a multiple of 128 tokens.
    expected = [600 * turn for turn in range(1, TURNS)] * RUNS
    assert [one.lost_tokens for one in findings] == pytest.approx(expected, abs=128)


def test_the_excerpt_ends_where_the_heading_does():
    drafts = [asking(HEADINGS["a status"](n) + "".join(history(0, 0, n + 1))) for n in range(5)]
    first = check(log(openai_chat, drafts)).findings[0]
    assert (first.before.changed, first.after.changed) == ("searching", "reading")


@pytest.mark.parametrize("pasted", [lambda turns: ["".join(turns)], list], ids=["text", "blocks"])
def test_a_window_of_four_turns_loses_three_of_them_each_time(pasted):
    drafts = [asking(*pasted(history(0, start, start + 4))) for start in range(8)]
    report = check(log(openai_chat, drafts))
    lost = [(one.cause, one.lost_tokens) for one in report.findings]
    assert lost == [("history-trimmed", pytest.approx(3 * 600, abs=128))] * 7
    assert [step.action for step in report.plan.steps] == ["Trim the history in batches"]


def test_chunks_that_overlap_are_no_history():
    drafts = [asking("".join(history(0, 3 * n, 3 * n + 4))) for n in range(8)]
    assert check(log(openai_chat, drafts)).verdict == "healthy"


@pytest.mark.parametrize("seed", range(6))
def test_draws_from_a_small_library_are_no_history(seed):
    draws = (sorted(random.Random(f"{seed} {n}").sample(range(10), 5)) for n in range(12))
    texts = ("".join(words(f"passage {n}", 400) for n in drawn) for drawn in draws)
    drafts = [asking(one + words(f"question {n}", 20)) for n, one in enumerate(texts)]
    assert check(log(anthropic, drafts)).verdict == "healthy"


def test_three_draws_that_happen_to_extend_each_other_are_no_history():
    draws = [[0], [0, 1], [0, 1, 2], *([n % 5, (n + 2) % 5] for n in range(3, 8)), [2, 1], [4, 0]]
    texts = ("\n".join(words(f"passage {n}", 1200) for n in drawn) for drawn in draws)
    assert check(log(anthropic, [*map(asking, texts)])).verdict == "healthy"


def test_a_window_of_short_lines_is_a_history_too():
    lines = ["Ann: ok\n" if n % 2 else f"Bo: {words(f'line {n}', 20)}" for n in range(140)]
    drafts = [asking("".join(lines[2 * n : 2 * n + 100])) for n in range(20)]
    report = check(log(openai_chat, drafts))
    assert [one.cause for one in report.findings] == ["history-trimmed"] * 19
    assert [step.action for step in report.plan.steps] == ["Trim the history in batches"]
