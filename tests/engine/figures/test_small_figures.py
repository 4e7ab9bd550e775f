"""The article's small figures. Every expected number is worked out beside its test."""

import re
from pathlib import Path

import pytest

from bench import real_hour
from cutline.errors import InputError
from cutline.link import read_link
from cutline.small_figure import SmallFigure

SMALL = ("two-orders", "break-even", "expiry", "one-flag", "agent-loop", "real-hour", "latency")
TRACE = Path(__file__).parents[4] / "shared/traces/mooncake-conversation.jsonl.xz"


@pytest.fixture
def values(bridge):
    def after(name, trail=""):
        player = bridge.player(name)
        return player.figure.values(player.state(trail.split()))

    return after


@pytest.mark.parametrize("name", SMALL)
def test_every_setting_draws_and_has_a_link_that_leads_back_to_it(bridge, name):
    player = bridge.player(name)
    assert isinstance(player.figure, SmallFigure)
    for trail in ([], *([action] for action in player.figure.presets(player.state([])))):
        assert player.state(read_link(player.frame(trail)["link"])) == player.state(trail)
    with pytest.raises(InputError, match="no action named"):
        player.state(["turn:99"])


@pytest.mark.parametrize(
    ("case", "left", "right"),
    [
        ("timestamp", "26,408", "6,743"),  # 1.25 × 21,126; 6,697.5 + 6 × 6 × 1.25
        ("question", "26,363", "6,698"),  # 1.25 × 21,090
        ("edit", "9,147", "6,698"),  # Turn 3 reads 1,100 and writes 2,320: 3,010 for 560.5.
        ("pause", "10,412", "6,698"),  # Turn 3 writes all 3,420: 4,275 for 560.5.
        ("off", "21,090", "6,698"),
    ],
)
def test_two_orders_gives_the_simulators_totals(values, case, left, right):
    shown = values("two-orders", f"case:{case}")
    assert (shown["left-total"], shown["right-total"]) == (left, right)


def test_two_orders_plays_turn_by_turn_to_125_and_32_percent(bridge, values):
    ratios = [values("two-orders", f"turn:{turn}") for turn in (1, 2, 6)]
    assert [(one["left-ratio"], one["right-ratio"]) for one in ratios] == [
        ("125%", "125%"),
        ("125%", "69%"),
        ("125%", "32%"),
    ]
    assert bridge.player("two-orders").frame(["turn:2"])["html"].count('class="bar"') == 4


@pytest.mark.parametrize(
    ("trail", "cost", "verdict"),
    [
        ("uses:1", "1.25", "not paid off yet"),
        ("uses:2", "1.35", "paid off on use 2"),
        ("lifetime:long uses:2", "2.1", "not paid off yet"),
        ("lifetime:long uses:5", "2.4", "paid off on use 3"),
    ],
)
def test_a_write_pays_off_on_the_second_use_and_a_long_one_on_the_third(
    bridge, values, trail, cost, verdict
):
    assert values("break-even", trail)["cost"] == cost
    assert verdict in bridge.player("break-even").frame(trail.split())["html"]


@pytest.mark.parametrize(
    ("trail", "writes", "ratio"),
    [
        ("pause:4", "1", "29%"),  # (1.25 + 5 × 0.1) / 6, over 16 minutes: reads renew the entry.
        ("pause:6", "2", "48%"),  # (2 × 1.25 + 4 × 0.1) / 6
        ("pause:14 lifetime:long", "1", "42%"),  # (2 + 5 × 0.1) / 6
    ],
)
def test_only_a_pause_past_the_lifetime_loses_the_entry(values, trail, writes, ratio):
    assert values("expiry", trail) == {"writes": writes, "ratio": ratio}


@pytest.mark.parametrize(
    ("part", "read", "reason"),
    [
        ("question", "0", "first customer’s question"),
        ("catalogue", "4,200", "every new question"),
        ("instructions", "0", "400 tokens, under the minimum of 512"),
    ],
)
def test_the_flag_decides_what_is_read_of_the_same_match(bridge, part, read, reason):
    html = bridge.player("one-flag").frame([f"flag:{part}"])["html"]
    assert f"Matched 4,200, read {read}." in html
    assert reason in html
    assert html.count("cache_control") == 1
    assert "cache_control" in html.split(f'id="flag-{part}"')[1].split("</li>")[0]


def test_trimming_every_step_sends_fewer_tokens_and_costs_more(values):
    whole, trimmed, batched = (
        values("agent-loop", f"history:{policy}") for policy in ("append", "trim", "batches")
    )
    # 40 × 4,200 + 1,000 × (1 + … + 40) tokens: 44,200 written at $2.50, the rest read at $0.10.
    assert (whole["tokens"], whole["cost"]) == ("988,000", "$0.20")
    # 14,200 + 30 × 10,000 written, and 39 × 4,200 + 45,000 read.
    assert (trimmed["tokens"], trimmed["cost"]) == ("523,000", "$0.81")
    # Histories of 1 to 20, 10 to 20 and 10 to 18 steps. Two trims write 9,000 more each.
    assert (batched["tokens"], batched["cost"]) == ("669,000", "$0.22")


def test_the_real_hour_has_the_hit_rates_that_a_naive_cache_gives(bridge):
    trace = bridge.player("real-hour").figure.trace
    rates = [round(100 * read / trace.tokens, 2) for read in trace.read]
    assert rates == [4.37, 5.97, 10.54, 19.54, 29.34, 35.01, 37.06, 37.36]


def test_the_script_replays_a_trace(tmp_path):
    lines = [(0, 1024, [1, 2]), (20_000, 1100, [1, 2, 3]), (45_000, 600, [1, 4])]
    row = '{{"timestamp": {}, "input_length": {}, "hash_ids": {}}}\n'
    (tmp_path / "trace.jsonl").write_text("".join(row.format(*line) for line in lines))
    trace = real_hour.read_trace(tmp_path / "trace.jsonl")
    assert [real_hour.tokens_read(trace, s) for s in (10, 22, 30)] == [0, 1024, 1024 + 512]


@pytest.mark.skipif(not TRACE.exists(), reason="The trace is not beside the repository.")
def test_the_script_gives_the_figures_number_for_the_usual_lifetime(bridge):
    shown = bridge.player("real-hour").figure.trace
    read = real_hour.tokens_read(real_hour.read_trace(TRACE), 300)
    assert read == shown.read[shown.lifetimes_s.index(300)]


def test_each_measurement_of_latency_links_its_source(bridge):
    player = bridge.player("latency")
    html = player.frame([])["html"]
    for row in player.figure.rows:
        assert f'href="{row.source}"' in html
        assert re.search(r"20\d\d", row.about)
