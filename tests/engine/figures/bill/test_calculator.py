import re
from decimal import Decimal
from math import exp

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.draw.picture import draw_picture
from cutline.errors import InputError
from cutline.figures.bill.fields import FIELDS

MODELS = [
    "claude-sonnet-5-6",
    "claude-haiku-5-5",
    "claude-haiku-4-5",
    "gpt-6.2-sol",
    "gpt-5.4",
    "gemini-4-neon",
    "deepseek-v4-pro",
]
TYPED = st.one_of(st.text(max_size=40), st.text("0123456789,. kmhe", max_size=8))
ACTIONS = st.one_of(
    st.builds("{}:{}".format, st.sampled_from(list(FIELDS)), TYPED),
    st.builds("{}:{}".format, st.sampled_from(list(FIELDS)), st.integers(0, 2000)),
    st.sampled_from(
        [f"{name}:{f.spell(end)}" for name, f in FIELDS.items() for end in (f.least, f.most)]
    ),
    st.sampled_from(["gaps:even", "gaps:random"]),
    st.sampled_from([*(f"model:{model}" for model in MODELS), "view:models", "view:gap", "reset"]),
)


@pytest.fixture(scope="module")
def player(bridge):
    return bridge.player("bill")


def totals(player, actions):
    """Return each plan's bill at even gaps, in millionths of a dollar: tokens times rates."""
    quote = player.figure.quote(player.state(["gaps:even", *actions.split()]))
    return {quote.label(plan): plan.total * 10**6 for plan in quote.plans}


def said(player, actions):
    return player.figure.say(player.state(["gaps:even", *actions.split()]))


# Claude Sonnet 5.6 lists input 2, read 0.10, writes 2.50 and 4, and output 10.
# The opening conversation's six requests hold 12,200 to 14,700 tokens, in steps of 500.
INPUT, OUTPUT = 80_700, 6 * 300 * 10
WRITTEN = 200 + 5 * 500


def test_the_opening_workload_by_hand(player):
    conversations, read, short = 30 * 240 // 6, Decimal("0.1"), Decimal("2.5")

    def cached(stable, history):
        each = WRITTEN * history + (INPUT - WRITTEN) * read + OUTPUT
        return conversations * each + 30 * 12_000 * (stable - read)  # A cold start each day.

    def stable_only(write):
        each = 6 * 12_000 * read + (INPUT - 6 * 12_000) * 2 + OUTPUT
        return conversations * each + 30 * 12_000 * (write - read)

    assert totals(player, "") == {
        "No cache": conversations * (INPUT * 2 + OUTPUT),
        "Stable only, 5 min": stable_only(short),
        "Stable only, 1 h": stable_only(4),
        "Everything, 5 min": cached(short, short),
        "Everything, 1 h": cached(4, 4),
        "Stable 1 h, history 5 min": cached(4, short),
    }
    assert said(player, "") == (
        "Cache everything for 5 minutes: it saves $175.36 a month, 81% of the bill."
    )


@pytest.mark.parametrize(("gap", "hit_rate"), [("300", "96%"), ("300001ms", "0%")])
def test_at_even_gaps_the_short_lifetime_stops_paying_just_past_it(player, gap, hit_rate):
    values = player.figure.values(player.state(["gaps:even", f"gap:{gap}"]))

    assert values["short-hit-rate"] == hit_rate


def test_by_default_a_four_minute_gap_sometimes_outlasts_five_minutes(player):
    quote = player.figure.quote(player.state(["turns:1", "output:0", "gap:4min"]))
    writes = 30 * (1 + 239 * exp(-5 / 4))

    expected = 12_000 * (writes * 2.5 + (7200 - writes) * 0.1) + 7200 * 200 * 2
    assert float(quote.by_lifetime[0].total) == pytest.approx(expected / 10**6)


def test_a_large_history_that_is_read_once_is_left_out_of_the_cache(player):
    actions = "stable:3000 changing:6000 turns:2 requests:60 gap:10min"
    rest = 900 * (18_300 * 2 + 600 * 10)

    assert min(totals(player, actions).values()) == rest + 3000 * (30 * 4 + 177) == 39_231_000
    assert said(player, actions).startswith("Cache only the stable tokens, for 1 hour: it saves")


def test_mixed_lifetimes_are_advised_where_they_are_cheapest(player):
    assert player.figure.say(player.state([])).startswith(
        "Cache the stable tokens for 1 hour and the history for 5 minutes: it saves"
    )


def test_with_long_gaps_the_short_lifetime_loses_and_the_long_one_wins(player):
    actions = "requests:60 gap:20min"
    bills = totals(player, actions)

    assert bills["Everything, 5 min"] == 300 * (INPUT * Decimal("2.5") + OUTPUT)
    assert bills["Everything, 1 h"] == 300 * (WRITTEN * 4 + 7_800 + OUTPUT) + 30 * 12_000 * 3.9
    assert "Cache everything for 1 hour" in said(player, actions)
    # 1,800 requests write 12,000 stable tokens each, at $0.50 a million over the plain rate.
    assert "5 minutes loses at least $10.80 a month, as entries expire" in said(player, actions)


def test_rare_requests_write_everything_and_read_nothing(player):
    actions = "requests:12 gap:2h"

    assert totals(player, actions)["Everything, 1 h"] == 60 * (INPUT * 4 + OUTPUT)
    assert said(player, actions).startswith("Use no cache: caching loses at least $2.16 a month")


def test_a_breakpoint_that_is_placed_unasked_must_be_switched_off_to_follow_the_advice(player):
    assert "automatic breakpoint off" in said(player, "model:gpt-6.2-sol turns:1")
    assert "automatic breakpoint" not in said(player, "model:gpt-6.2-sol")
    assert "automatic breakpoint" not in said(player, "model:gpt-6.2-sol turns:1 stable:100")


def test_it_says_when_output_dominates(player):
    actions = "turns:1 stable:2,000 output:4,000"
    lone_question, stable = 7200 * (200 * 2 + 4000 * 10), 2000 * (30 * 2.5 + 7170 / 10)

    assert totals(player, actions)["Stable only, 5 min"] == lone_question + stable
    assert "is 98% of what you pay" in said(player, actions)


def test_a_cheaper_model_that_cannot_cache_costs_more(player):
    actions = "turns:1 stable:3,000 output:20 model:claude-haiku-4-5 view:models"

    assert set(totals(player, actions).values()) == {7200 * (3200 * 1 + 20 * 5)}
    # 7,200 × (200 × 2 + 20 × 10) + 3,000 × (30 × 2.5 + 7,170 × 0.1) millionths is $6.696.
    assert said(player, actions).endswith("has dearer tokens, yet costs $6.70 against $23.76.")


def test_overlapping_conversations_keep_only_the_stable_tokens_warm(player):
    actions = "requests:6000 gap:2h"
    history = INPUT - 6 * 12_000

    # The history would expire between turns, so it is sent uncached at $2, not written at $2.50.
    assert totals(player, actions)["Stable only, 5 min"] == 30_000 * (7_200 + history * 2 + OUTPUT)
    assert said(player, actions).startswith("Cache only the stable tokens, for 5 minutes: it saves")


def test_a_conversation_longer_than_a_days_requests_stays_whole(player):
    cold = 14_700 * Decimal("2.5") + (INPUT - 14_700) // 10 + OUTPUT

    assert totals(player, "requests:2")["Everything, 5 min"] == 10 * cold
    assert "one every 3 days" in player.frame(["requests:2"])["html"]


def test_the_largest_workload_by_hand(player):
    most = [f"{name}:{field.spell(field.most)}" for name, field in FIELDS.items()]
    # The average request has 10 + 500.5 × 10 + 499.5 million tokens at $2, and a million at $10.
    each = 5514.5 * 2 + 10
    assert player.figure.values(player.state(most))["no-cache"] == f"${30e8 * each:,.0f}"


def test_a_gap_that_the_volume_rules_out_is_explained(player):
    html = player.frame(["turns:1", "requests:8640", "gap:1h"])["html"]

    assert "at gaps of 1 hour, so this assumes a request every 10 seconds on average" in html


def test_only_requests_past_the_threshold_pay_long_context_rates(player):
    actions = "model:claude-haiku-5-5 stable:99k changing:1000 output:0 turns:2 requests:2"

    assert totals(player, actions)["No cache"] == 30 * (100_000 / 10 + 101_000 / 2)


def test_with_no_write_premium_a_miss_costs_nothing_extra(player):
    actions = "model:gpt-5.4 requests:12 gap:2h"

    assert set(totals(player, actions).values()) == {60 * (INPUT * 2.5 + 6 * 300 * 15)}
    assert "neither saves nor loses" in said(player, actions)
    assert "a month on GPT-5.4 (estimate)" in player.frame(actions.split())["html"]


@pytest.mark.parametrize("view", ["gap", "models"])
def test_a_picture_names_its_unit_its_model_and_every_setting(player, view):
    state = player.state(["model:gpt-6.2-sol", "gap:2min", f"view:{view}"])

    words = " ".join(re.findall(r">([^<]+)</text>", draw_picture(player.figure, state, "A bill")))

    for fact in ("Dollars a month", "GPT-6.2 Sol", "240 requests a day", "6 turns"):
        assert fact in words
    assert "2 minutes apart on average" in words
    assert "12,000 stable, 200 changing and 300 output tokens" in words


@pytest.mark.parametrize(
    ("field", "value", "spellings"),
    [
        ("stable", 12_000, ["12,000", "12k", "12 000", " 12000 ", "12\u202f000", "12 K", "12_000"]),
        ("stable", 1_500_000, ["1.5M", "1,500,000", "1.500.000", "1.5e6", "1.5 million"]),
        ("stable", 1_234_000, ["1.234M"]),
        ("gap", 500, ["500ms", "500 ms", "0.5", "0.5 s", "500 milliseconds"]),
        ("gap", 172_800_000, ["2 days", "2d", "48h", "1 day 24 hours"]),
        ("gap", 90_000, ["90", "90s", "90 seconds", "1.5 min", "1m 30s"]),
        ("gap", 3_600_000, ["1h", "60m", "3,600", "1 hour"]),
    ],
)
def test_numbers_are_read_as_people_type_them(field, value, spellings):
    assert [FIELDS[field].read(typed) for typed in spellings] == [value] * len(spellings)


@pytest.mark.parametrize(
    ("field", "typed", "message"),
    [
        ("stable", "1,5", "fractions as 1.5"),
        ("stable", "12.000", "Is that 12000 or 12?"),
        ("stable", "1,500k", "Is that 1500 or 1.5?"),
        ("stable", "12 5", "Write thousands as"),
        ("stable", "2.5", "whole number"),
        ("stable", "11M", "Use 0 to 10,000,000"),
        ("stable", "0" * 50 + "1", "Type a number"),
        *(("stable", typed, "Type a number") for typed in ("", "-5", "nan", "5 min", "1k1k", "١٢")),
        ("turns", "0", "Use 1 to 1,000"),
        ("gap", "1h 30", "Type a time"),
        ("gap", "5 weeks", "Type a time"),
        ("gap", "1.5ms", "whole milliseconds"),
        ("gap", "31 days", "Use 1 ms to 30 days"),
    ],
)
def test_an_unusable_number_gets_a_message_and_the_last_result_stays(player, field, typed, message):
    good = [f"{field}:7"]
    state = player.state([*good, f"{field}:{typed}"])

    assert message in state.entries[field].problem
    assert player.figure.values(state) == player.figure.values(player.state(good))
    assert f'aria-describedby="bill-{field}-problem"' in player.figure.draw(state)


@given(st.integers(1, FIELDS["gap"].most), st.sampled_from([1, 1000, 60_000]))
def test_a_gap_is_written_as_it_can_be_typed(milliseconds, unit):
    gap = max(milliseconds - milliseconds % unit, 1)

    assert FIELDS["gap"].read(FIELDS["gap"].spell(gap)) == gap


@given(st.lists(ACTIONS, max_size=10))
def test_no_presses_raise_and_a_link_restores_the_frame(player, trail):
    player.figure.summary(player.state(trail))
    frame = player.frame(trail)

    assert player.frame([f"link:{frame['link']}"]) == frame


def test_a_link_holds_only_the_last_of_many_keystrokes(player):
    state = player.state(["stable:", "stable:5", "stable:50", "stable:50k"])

    assert player.figure.route(state) == ["stable:50k"]


def test_what_a_reader_types_stays_text(player):
    frame = player.frame(['stable:"><img src=x>\ud83d'])

    assert 'value="&quot;&gt;&lt;img src=x&gt;?"' in frame["html"]


@pytest.mark.parametrize("action", ["", "stable", "model:gpt-9", "view:", "send"])
def test_an_unknown_action_is_refused(player, action):
    with pytest.raises(InputError, match="no action named"):
        player.state([action])
