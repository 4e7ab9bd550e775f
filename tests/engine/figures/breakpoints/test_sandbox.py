"""The breakpoints figure. Claude Sonnet 5.6 costs $2 a million: reads × 0.05, writes × 1.25."""

import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.draw.picture import draw_picture
from cutline.errors import InputError
from cutline.figures.breakpoints import Breakpoints
from cutline.figures.breakpoints.traffic import LABELS, TRAFFIC

FIXED, RULES, QUESTION, REPLY = 600 + 400 + 3200, 200, 40, 400
TURN = QUESTION + REPLY


def sonnet(read=0, written=0, uncached=0):
    return (read * Decimal("0.1") + written * Decimal("2.5") + uncached * 2) / 1_000_000


@pytest.fixture(scope="module")
def figure(bridge):
    return bridge.player("breakpoints").figure


@pytest.fixture
def play(bridge):
    return lambda actions: bridge.player("breakpoints").state(actions.split())


def trimmed_every_turn():
    """Requests 2 to 5 read the one before. From 6 on, four turns follow a new start."""
    read = sum(FIXED + QUESTION + TURN * n for n in range(4)) + 9 * FIXED
    return sonnet(read, FIXED + QUESTION + 4 * TURN + 9 * (4 * TURN + QUESTION))


def trimmed_in_batches():
    """Every request reads the one before, but for the first and the tenth, which is trimmed."""
    read = sum(FIXED + QUESTION + TURN * n for n in [*range(8), *range(4, 8)]) + FIXED
    return sonnet(read, FIXED + QUESTION + 12 * TURN + 4 * TURN + QUESTION)


SCENARIOS = {
    "breakpoint-on-question": (FIXED, 0, sonnet(written=6 * (FIXED + QUESTION)), "125%", "had a"),
    "breakpoint-moved": (FIXED, FIXED, sonnet(5 * FIXED, FIXED, 6 * QUESTION), "26%", "all were"),
    "under-minimum": (3000, 0, Decimal(6 * 3040) / 1_000_000, "100%", "under 4,096"),
    "rules-together": (
        FIXED,
        0,
        sonnet(2 * (FIXED + RULES), 4 * (FIXED + RULES), 6 * QUESTION),
        "85%",
        "had a breakpoint",
    ),
    "rules-split": (
        FIXED,
        FIXED,
        sonnet(5 * FIXED + 2 * RULES, FIXED + 4 * RULES, 6 * QUESTION),
        "28%",
        "rules block has changed",
    ),
    "trim-every-turn": (FIXED, FIXED, trimmed_every_turn(), "38%", "was trimmed"),
    "trim-in-batches": (7320, 7320, trimmed_in_batches(), "20%", "all were read"),
    "lookback-exceeded": (6720, 0, sonnet(written=4 * 4240 + 6 * 1240), "125%", "20 blocks"),
    "shuffled-tools": (0, 0, sonnet(0, 6 * FIXED, 6 * QUESTION), "125%", "new order"),
    "model-switch": (
        FIXED,
        0,
        sonnet(2 * FIXED, FIXED, 3 * QUESTION) + 2 * sonnet(0, FIXED, QUESTION),
        "77%",
        "another model",
    ),
    "cold-parallel": (FIXED, 0, sonnet(0, 10 * FIXED, 10 * QUESTION), "125%", "has begun"),
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_scenario_costs_what_arithmetic_says(figure, play, content, name):
    matched, read, total, ratio, reason = SCENARIOS[name]

    state = play(" ".join(content.scenarios[name].trail))

    values = figure.values(state)
    assert (values["matched"], values["read"]) == (f"{matched:,}", f"{read:,}")
    assert (state.total, values["ratio"]) == (total, ratio)
    assert reason in figure.say(state)


@pytest.mark.parametrize(
    ("actions", "read", "words"),
    [
        ("model:bedrock", "0", "had a breakpoint"),
        ("model:openai", "0", "had a breakpoint"),
        ("marks:document model:openai", "4,200", "all were read"),
        ("marks:tools,system model:openai-explicit", "0", "under 1,024"),
        ("marks: model:openai-explicit", "0", "has no breakpoint"),
        ("model:openai traffic:agent", "4,240", "all were read"),
        ("marks:document model:openai lifetime:long send", "0", "longer lifetime"),
        ("model:openai traffic:chat switch:openai-explicit send", "0", "not looked for"),
        ("model:openai-earlier", "4,096", "about 4,096"),
        ("model:gemini", "4,200", "should be read"),
        ("marks:document model:gemini-explicit", "4,200", "all were read"),
        ("model:deepseek", "0", "seen it twice"),
        ("model:deepseek send", "4,200", "should be read"),
        ("model:vllm traffic:parallel", "4,192", "steps of 16"),
        ("marks:system again:2", "1,000", "past the last breakpoint"),
        ("marks:document again:2 wait send", "0", "outlived"),
        ("marks:document lifetime:long again:2 wait send", "4,200", "all were read"),
        ("marks:document again:2 size:system:500 send", "0", "had a breakpoint"),
        ("load:lookback-exceeded mark:history send", "7,960", "all were read"),
        ("load:cold-parallel send", "4,200", "all were read"),
    ],
)
def test_the_sentence_says_why_a_read_fell_short(figure, play, actions, read, words):
    state = play(actions)

    assert figure.values(state)["read"] == read
    assert words in figure.say(state)


def test_a_new_breakpoint_is_a_forecast_then_a_write_then_a_read(figure, play):
    placed, once, twice = (play("mark:document" + " send" * n) for n in range(3))

    assert "not sent yet" in figure.say(placed)
    assert placed.total == play("").total
    assert once.total - placed.total == sonnet(written=FIXED + QUESTION)
    assert twice.total - once.total == sonnet(FIXED, QUESTION)


@pytest.mark.parametrize(
    ("actions", "words"),
    [
        ("lifetime:long send", "all were read. The entry still lasts 5 minutes, as choosing"),
        (
            "lifetime:long send wait",
            "expired after 5 minutes, as choosing 1 hour did not lengthen it",
        ),
        (
            "lifetime:long wait send",
            "expired after 5 minutes, as choosing 1 hour did not lengthen it",
        ),
        ("wait send", "outlived its lifetime of 5 minutes."),
        ("lifetime:long again:1 lifetime:short" + " wait" * 6, "its lifetime of 1 hour."),
        ("model:openai lifetime:long wait wait wait", "after 30 minutes, as choosing 12 hours"),
        ("model:gemini-explicit send:20 send:20", "of 1 hour, which reads do not renew."),
    ],
)
def test_the_sentence_names_the_lifetime_that_an_entry_really_has(figure, play, actions, words):
    assert words in figure.say(play(f"marks:document again:2 {actions}"))


@pytest.mark.parametrize("choice", ["model:opus", "model:bedrock", "traffic:chat"])
def test_a_choice_from_a_menu_runs_every_request_and_wait_again(figure, play, choice):
    run = "send:20 wait send:5 wait wait send wait"

    rerun = play(f"marks:document restart {run} rerun:{choice}")

    assert rerun.requests == play(f"marks:document {choice} restart {run}").requests
    assert figure.say(rerun).startswith("The run was sent again, with your waits. You waited 10")
    assert f'data-action="rerun:{choice.partition(":")[0]}"' in figure.draw(rerun)


@pytest.mark.parametrize(
    ("actions", "words"),
    [
        ("wait send rerun:traffic:parallel", "as 10 requests instead of 3 and with your waits."),
        ("send:20 wait send model:opus", "as 20 requests instead of 23 and without your waits."),
    ],
)
def test_a_rerun_that_differs_from_the_run_says_how(figure, play, actions, words):
    assert figure.say(play(actions)).startswith(f"The run was sent again, {words}")


def test_a_run_that_another_api_refuses_is_kept_until_it_can_be_sent(figure, play):
    start = "traffic:chat model:openai-explicit marks:tools,system,document,history,question"
    held = f"marks: {start} again:3 wait send rerun:model:sonnet mark:reply"

    assert figure.say(play(held)).endswith("Remove one. Send then finishes your run of 4 requests.")
    for way_on in ("rerun:model:openai-explicit", "mark:reply mark:tools send"):
        assert [each.waited_s for each in play(f"{held} {way_on}").requests] == [0, 0, 0, 600]


@pytest.mark.parametrize("sent", range(3, 7))
def test_a_flag_is_called_new_only_on_the_first_request_that_has_it(figure, play, sent):
    placed_early = figure.say(play(f"traffic:chat marks:history again:{sent}"))
    placed_now = figure.say(play(f"traffic:chat marks:document again:{sent} mark:history send"))

    assert "The breakpoint after History moves on every turn" in placed_early
    assert "The breakpoint after History is new" in placed_now


@pytest.mark.parametrize(
    ("actions", "facts"),
    [
        ("lifetime:long wait send", ["Dollars of input", "Sonnet 5.6", "for 1 hour", "10 minutes"]),
        ("load:model-switch", ["Claude Sonnet 5.6 and then Claude Opus 5.6", "Prices as of 20"]),
        ("model:vllm traffic:chat", ["Tokens computed", "vLLM", "a conversation", "4,680 tokens"]),
    ],
)
def test_a_picture_names_its_units_its_model_and_its_settings(figure, play, actions, facts):
    words = " ".join(re.findall(r">([^<]+)</text>", draw_picture(figure, play(actions), "A run")))

    assert [fact for fact in ["Tokens matched", *facts] if fact not in words] == []


def test_a_fifth_breakpoint_is_refused_and_not_billed(figure, play):
    five = "traffic:chat marks:tools,system,document,history,question"

    assert play(f"{five} send").total == play("traffic:chat").total
    assert "at most 4 breakpoints" in figure.say(play(f"{five} send"))
    assert len(play(f"{five} mark:tools send").requests) == 3


def test_a_refusal_is_shown_when_only_the_second_request_has_five_breakpoints(figure, play):
    state = play("traffic:chat marks:tools,system,document,reply,question restart send send")
    assert len(state.requests) == 1
    assert "would refuse the request" in figure.say(state)


def test_a_named_gemini_cache_has_one_end_and_a_storage_fee(figure, play):
    state = play("model:gemini-explicit traffic:chat mark:history mark:document again:1")

    assert figure.draw(state).count('aria-pressed="true"') == 1
    assert state.total == ((FIXED + QUESTION) * Decimal("1.5") + FIXED * 1) / 1_000_000


def test_a_model_with_no_price_shows_no_dollars(figure, play):
    for actions in ("model:vllm send", "switch:vllm send"):
        assert "$" not in figure.draw(play(actions)) + figure.summary(play(actions)).drawing
        assert figure.values(play(actions))["total"] == "–"


def test_estimates_assumptions_and_the_date_are_shown(figure, play, catalog):
    html = figure.draw(play("model:gemini"))

    assert "Read, about" in html
    assert "No lifetime is published" in html
    assert f'datetime="{catalog.prices_date}"' in html


@pytest.mark.parametrize(
    "action",
    [
        *("", "fly", "send:0", "send:21", "again:-1", "send:٣", "inspect:x", "lifetime:1h"),
        *("mark:nose", "marks:tools,nose", "model:gpt", "switch:", "traffic:jam", "load:x"),
        *("rerun:model:gpt", "rerun:wait", "rerun:traffic:jam"),
        *("size:history:5", "size:tools:0", "size:tools:200001", "size:tools:" + "9" * 5000),
    ],
    ids=lambda action: action[:20],
)
def test_an_unknown_or_out_of_range_action_is_refused(figure, action):
    with pytest.raises(InputError):
        figure.step(figure.opening(), action)


def test_a_run_is_capped_and_so_is_a_trail_of_restarts_without_an_error(figure, play):
    full = play("send:20 " * 14)

    assert figure.values(full)["requests"] == "250"
    assert figure.say(full).endswith("Restart to go on.")
    spent = play("traffic:parallel " + "again:20 " * 51 + "send rerun:model:opus")
    assert figure.say(spent).endswith("That is all that the figure can send. Reset to go on.")
    assert 'aria-disabled="true"' in figure.draw(spent)


@given(data=st.data())
def test_any_press_on_any_frame_draws_and_leaves_earlier_states_alone(figure, data):
    actions = [
        *("send", "send:3", "again:2", "wait", "restart", "lifetime:long", "inspect:2"),
        *("size:reply:1", "size:document:100", "size:tools:200000"),
        *(f"mark:{name}" for name in LABELS),
        *(f"traffic:{name}" for name in TRAFFIC),
        *(f"{verb}:{name}" for name in figure.sandbox.targets for verb in ("model", "switch")),
        *(f"rerun:model:{name}" for name in figure.sandbox.targets),
        *(f"rerun:traffic:{name}" for name in TRAFFIC),
        *(f"load:{name}" for name in figure.sandbox.settings.presets),
        *("marks:tools,system,document,history,question", "inspect:250", "size:rules:100"),
    ]
    state = figure.opening()
    for action in data.draw(st.lists(st.sampled_from(actions), max_size=12)):
        before, forecast = figure.draw(state), figure.sandbox.shown(state)
        after = figure.step(state, action)

        assert figure.draw(state) == before
        ids = re.findall(r' id="([^"]+)"', before)
        assert len(ids) == len(set(ids))
        assert " id=" not in figure.summary(after).drawing
        assert after.total == sum(request.cost.total for request in after.requests)
        if action == "send" and state.pending and not forecast.outcome.refused:
            assert after.requests[len(state.requests)] == forecast
        state = after
    assert figure.draw(figure.step(state, "reset")) == figure.draw(figure.opening())


def test_a_publisher_can_change_sizes_and_models(content, catalog):
    settings = content.engine_data["figures"]["breakpoints"]
    changes = {
        "sizes": settings["sizes"] | {"document": 9000},
        "models": {"mine": {"label": "Mine", "model": "claude-opus-5"}},
    }

    state = Breakpoints(settings | changes, catalog).opening()

    assert state.total == 2 * 10_040 * Decimal("6.25") / 1_000_000


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"sizes": {"tools": 1}}, "exactly these blocks"),
        ({"models": {"x": {"label": "X"}}}, "takes label and model"),
        ({"models": {"x": {"label": "X", "model": "llama-4"}}}, "no cache rules match"),
        ({"presets": {"x": {"label": "X", "actions": "load:x"}}}, "cannot load another"),
        ({"opening": "reset"}, "cannot use reset"),
    ],
)
def test_unusable_settings_say_what_to_change(content, catalog, changes, words):
    with pytest.raises((ValueError, InputError), match=words):
        Breakpoints(content.engine_data["figures"]["breakpoints"] | changes, catalog)
