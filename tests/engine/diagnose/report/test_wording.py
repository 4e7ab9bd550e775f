"""The verdict and the three bills."""

from decimal import Decimal

import pytest

from cutline import check
from cutline.diagnose.model.diagnosis import Doubt
from cutline.diagnose.report import wording
from tests.engine.diagnose.drafts import usage
from tests.engine.diagnose.report.logs import pipeline


def test_every_doubt_says_what_to_supply():
    assert wording.DOUBTS.keys() == set(Doubt)


def test_the_three_bills_by_hand():
    calls = [usage(0, 100_000, 0), usage(100_000, 0, 0)]
    report = check([one | {"model": "claude-sonnet-4-6"} for one in calls])
    # At $3 a million, a write is 1.25 times that and a read a tenth. Output adds $0.0003.
    assert [(line.label, line.amount, line.aside) for line in wording.bills(report)] == [
        ("Paid", "$0.41", "50% hit rate"),
        ("With the plan", "$0.41", "nothing to change"),
        ("With no cache", "$0.60", ""),
    ]
    assert wording.headline(report) == "Healthy, as far as usage shows: no misses in 2 requests"


def test_with_no_price_the_bills_count_tokens():
    report = check([one | {"model": "mine"} for one in (usage(0, 900, 0), usage(900, 100, 0))])
    assert [line.amount for line in wording.bills(report)] == ["1,000", "1,000", "1,900"]


def test_a_cache_that_promises_no_hit_gets_a_range_that_ends_at_what_was_paid():
    records = pipeline("a")
    for record in records:
        system, messages = record["request"]["system"], record["request"]["messages"]
        messages = [{"role": "system", "content": system[0]["text"]}, *messages]
        record["request"] = {"model": "gpt-4.1", "messages": messages}
    report = check(records)
    paid, planned, _ = wording.bills(report)
    assert planned.amount.endswith(f" to {paid.amount}")
    assert wording.saving(report.plan.steps[0]).startswith("saves up to $")


@pytest.mark.parametrize(
    ("fraction", "text"), [(0.125, "13%"), (0.99, "99.0%"), (0.99999, "99.9%"), (1.0, "100%")]
)
def test_only_a_whole_read_is_100_percent(fraction, text):
    assert wording.rate(fraction) == text


def test_an_amount_that_rounds_up_keeps_two_digits():
    assert wording.dollars(Decimal("0.00999")) == "$0.010"


def test_a_lone_pipeline_is_named_only_if_it_has_a_label():
    labelled = check(pipeline("support"))
    bare = check([record["request"] for record in pipeline("support")])
    named = (wording.whose_in(x, x.pipelines[0].name, "a-model") for x in (labelled, bare))
    assert list(named) == ["support · a-model", "a-model"]
