"""A plan promises nothing impossible."""

from decimal import Decimal

import pytest

from cutline import check
from tests.engine.diagnose.drafts import (
    APIS,
    CLAUDE,
    START_S,
    SYSTEM,
    Draft,
    anthropic,
    bedrock,
    chat,
    gemini,
    log,
    openai_chat,
    prose,
    usage,
    user,
)
from tests.engine.diagnose.plan.scoring import NEAR, for_an_hour, score
from tests.engine.diagnose.traffic.generator import make_shape, text

TURNS = range(1, 6)
SOUND = [Draft(chat(n)) for n in TURNS]
CLOCKED = [Draft(chat(n), (f"It is 09:0{n}.\n{SYSTEM}",)) for n in TURNS]
QUESTIONS = [Draft([user(f"What is in room {n}?")], tools=(), marks=("system",)) for n in TURNS]
NAMED = [
    one.but(system=(f"You help {name}.\n{SYSTEM}",))
    for one, name in zip(QUESTIONS, ("Ada", "Bram", "Cleo", "Dov", "Edda"), strict=True)
]


def actions(report):
    return [step.action for step in report.plan.steps]


def test_generated_traffic_comes_near_its_twin_and_stays_above_the_floor():
    scores = [score(seed) for seed in range(40)]
    assert sum(one.plan_usd > NEAR * one.fair_usd for one in scores) <= 2
    assert [one.seed for one in scores if one.plan_usd < one.floor_usd or one.twin_steps] == []


@pytest.mark.parametrize("api", APIS)
def test_a_healthy_log_gets_no_step(api):
    report = check(log(api, SOUND))
    assert actions(report) == []
    assert report.plan.cost_usd == report.plan.at_most_usd == report.totals.cost_usd


def test_the_bill_with_no_cache_is_every_token_at_the_input_rate():
    replies = [usage(write=6000, plain=0), usage(read=6000, plain=0)]
    plan = check(log(anthropic, QUESTIONS[:2], replies=replies)).plan
    assert plan.no_cache_usd == Decimal(12_000 * 3 + 20 * 15) / 10**6


def test_a_miss_that_the_provider_did_not_have_is_no_saving():
    replies = [usage(write=6000), *[usage(read=6000)] * 4]
    assert actions(check(log(anthropic, NAMED, replies=replies))) == []


def test_markers_stay_where_calls_outside_the_log_keep_the_cache_warm():
    times = range(0, 25_000, 5000)
    assert actions(check(log(anthropic, QUESTIONS, times, [usage(read=6000)] * 5))) == []
    assert actions(check(log(anthropic, QUESTIONS, times, [usage(write=6000)] * 5))) == [
        "Stop caching these requests"
    ]


def test_an_excerpt_is_no_reason_to_remove_a_marker_or_shorten_its_lifetime():
    documents = [Draft([user(prose(n, 3000))], (), ()) for n in range(4)]
    assert actions(check(log(anthropic, documents[:3]))) == []
    assert actions(check(log(anthropic, documents))) == ["Stop caching these requests"]
    assert actions(check(for_an_hour(log(anthropic, SOUND)))) == []
    assert actions(check(for_an_hour(log(anthropic, SOUND, range(0, 500, 100))))) == [
        "Go back to a lifetime of 5 minutes"
    ]


def test_a_marker_that_does_no_harm_is_left_alone():
    (step,) = check(log(anthropic, [one.but(marks=("system",)) for one in SOUND])).plan.steps
    assert step.action == "Add a breakpoint"
    assert "the last system block and the last block" in step.detail


@pytest.mark.parametrize("gap_s", [0.01, 0.2, 5])
def test_calls_that_came_one_after_another_stay_so(gap_s):
    times = [gap_s * n for n in range(5)]
    report = check(log(anthropic, NAMED, times, [usage(write=6000)] * 5))
    assert actions(report) == ["Put the stable text first"]
    assert report.plan.hit_rate == pytest.approx(0.8, abs=0.01)
    assert report.groups[0].proof.after.hit_rate == pytest.approx(0.8, abs=0.01)


def test_a_reported_read_shows_that_fast_calls_did_not_overlap():
    replies = [usage(write=6000), *[usage(read=6000)] * 4]
    assert actions(check(log(anthropic, QUESTIONS, [0, 0.1, 0.2, 0.3, 0.4], replies))) == []


@pytest.mark.parametrize(("api", "promised"), [(anthropic, True), (gemini, False)])
def test_a_cache_that_promises_no_hit_gets_a_range(api, promised):
    plan = check(log(api, CLOCKED)).plan
    assert [step.promised for step in plan.steps] == [promised]
    assert plan.cost_usd < plan.paid_usd
    assert plan.at_most_usd == (plan.cost_usd if promised else plan.paid_usd)


@pytest.mark.parametrize(
    ("extra", "expected"),
    [({}, []), ({"prompt_cache_retention": "in_memory"}, ["Ask for a retention of 24 hours"])],
)
@pytest.mark.parametrize("gap_s", [1200, 7200])
def test_retention_is_offered_only_where_it_is_not_the_default(extra, expected, gap_s):
    drafts = [draft.but(extra=extra) for draft in SOUND]
    report = check(log(openai_chat, drafts, [gap_s * n for n in TURNS]))
    # An entry typically lasts half an hour even so, and more than that is never promised.
    assert actions(report) == (expected if gap_s < 1800 else [])


def test_no_read_goes_past_the_providers_ceiling():
    extra = {"modelId": "us.amazon.nova-pro-v1:0"}
    drafts = [one.but(system=(prose("long", 40_000),), marks=(), extra=extra) for one in QUESTIONS]
    assert check(log(bedrock, drafts)).plan.hit_rate == pytest.approx(0.8 * 20_000 / 40_000, 0.05)


def test_a_model_with_no_price_borrows_no_dollars():
    unpriced = [draft.but(extra={"model": "claude-quatrain-1"}) for draft in CLOCKED]
    other = [draft.but(system=(prose("other", 6000),)) for draft in QUESTIONS]
    report = check(log(anthropic, [*unpriced, *other]))
    assert [(step.action, step.saves_usd) for step in report.plan.steps] == [
        ("Move the time to the end", None)
    ]
    assert report.plan.cost_usd == report.totals.cost_usd
    assert report.plan.hit_rate > report.totals.hit_rate


def test_a_prefix_that_is_only_just_at_the_minimum_reads_but_is_not_promised():
    drafts = [one.but(system=(prose("short", 990),)) for one in QUESTIONS]
    assert check(log(anthropic, drafts)).totals.usage.read == 4 * 990
    (step,) = check(log(anthropic, [one.but(marks=()) for one in drafts])).plan.steps
    assert not step.promised


def test_many_small_pipelines_with_one_fault_each_get_their_steps():
    drafts = [
        one.but(system=(f"It is 09:0{n}.\n{text(make_shape(0), tenant, 1500)}",))
        for tenant in range(60)
        for n, one in enumerate(QUESTIONS[:3])
    ]
    plan = check(log(anthropic, drafts)).plan
    # Each writes once and reads twice, where it wrote three times.
    assert float(plan.cost_usd / plan.paid_usd) == pytest.approx(1.45 / 3.75, rel=0.05)


def session(pauses_s, *, hour=False):
    """Return the usage of a conversation that opens at 10,000 tokens and adds 1,000 a turn."""
    records, time_s, stored = [], START_S, 0
    for pause_s in (0, *pauses_s):
        time_s, size = time_s + pause_s, stored + 1000 if stored else 10_000
        read = stored if pause_s <= (3600 if hour else 300) else 0
        counts = usage(read, size - read, 0)["usage"] | {"output_tokens": 0}
        counts["cache_creation"] = {"ephemeral_1h_input_tokens": (size - read) * hour}
        message = {"id": f"msg_{time_s}", "role": "assistant", "model": CLAUDE, "usage": counts}
        record = {"type": "assistant", "sessionId": "s", "timestamp": time_s, "message": message}
        records.append(record)
        stored = size
    return records


def test_usage_alone_shows_that_the_long_lifetime_would_have_paid():
    report = check(session([600, 20, 900]))
    assert actions(report) == ["Ask for a lifetime of 1 hour"]
    assert report.plan.cost_usd == (13_000 * 6 + 33_000 * Decimal("0.3")) / 10**6


def test_usage_alone_shows_that_it_would_not():
    plan = check(session([20, 20, 5000])).plan
    assert plan.steps == ()
    # 25,000 tokens are written, at $6 a million and not $3.75.
    assert "a lifetime of 1 hour would have cost $0.056 more" in plan.notes[0]


def test_usage_alone_shows_that_the_long_lifetime_is_wasted():
    report = check(session([200, 200, 200], hour=True))
    assert actions(report) == ["Go back to a lifetime of 5 minutes"]
    assert report.plan.steps[0].saves_usd == 13_000 * Decimal("2.25") / 10**6
    assert actions(check(session([600, 600, 600], hour=True))) == []


@pytest.mark.parametrize(("gap_s", "verdict"), [(3000, "misses"), (7200, "healthy")])
def test_no_marker_is_asked_for_where_no_lifetime_would_span_the_pauses(gap_s, verdict):
    drafts = [draft.but(marks=()) for draft in QUESTIONS]
    assert check(log(anthropic, drafts, [gap_s * n for n in TURNS])).verdict == verdict


@pytest.mark.parametrize(("gap_s", "steps"), [(20, 1), (2, 0)])
def test_keys_are_merged_only_where_one_machine_can_take_the_traffic(gap_s, steps):
    drafts = [QUESTIONS[n % 5].but(extra={"prompt_cache_key": f"user {n // 2}"}) for n in range(10)]
    report = check(log(openai_chat, drafts, [gap_s * n for n in range(10)]))
    assert (report.verdict, len(report.plan.steps)) == ("healthy", steps)
