"""The article as a newcomer meets it: its opening, its guesses and its puzzle."""

import pytest
from playwright.sync_api import expect

from tests.browser.reader import PHONE, engine_is, press, settled, stats

SMALLEST = {"width": 320, "height": 568}
CONTROLS_IN_VIEW = """() =>
  [...document.querySelectorAll("a, button, input, select, summary, textarea")]
    .filter(e => e.checkVisibility({visibilityProperty: true}))
    .map(e => e.getBoundingClientRect())
    .filter(box => box.top < innerHeight && box.width > 1).length"""


def tops(page, selector):
    return page.locator(selector).evaluate_all(
        "all => all.map(e => e.getBoundingClientRect().top + scrollY)"
    )


def test_on_a_phone_it_opens_simply_is_short_and_keeps_its_figures_close(visit):
    page, screen = visit(viewport=PHONE, python=False), PHONE["height"]

    assert page.evaluate(CONTROLS_IN_VIEW) <= 6
    expect(page.locator("#first-difference .frame")).to_be_in_viewport(ratio=1)
    assert tops(page, "#simulator")[0] <= 1.5 * screen
    assert page.evaluate("document.documentElement.scrollHeight") <= 22 * screen
    drawn = ".figure, .result:not(.folded)"
    ends = tops(page, ".figure figcaption, .result:not(.folded) > :last-child")
    assert max(b - a for a, b in zip(ends, tops(page, drawn)[1:], strict=False)) <= 2 * screen


def test_typing_moves_the_cut_and_the_chips_stay_under_their_words(visit):
    page = visit(viewport=PHONE)
    engine_is(page, "ready")
    field, figure = page.get_by_label("Request 2"), page.locator("#first-difference")

    field.fill("You help <b>customers</b> of a shop with a rather long name. " * 3)

    expect(figure.get_by_role("status")).to_contain_text("so 2 of")
    expect(figure.locator(".editor b")).to_have_count(0)
    chips = figure.locator(".editor .chips").bounding_box()["height"]
    assert field.evaluate("e => e.scrollHeight") == pytest.approx(chips, abs=3)
    assert "customers" not in page.url


def test_sends_then_the_timestamp_and_its_replay_need_no_python(visit):
    page = visit(python=False)

    press(page, "Send", "Send", "Timestamp", "Send", "Replay 6 turns with these settings")

    expect(page.locator("#simulator .readouts")).to_contain_text("125%")
    # That is half of the guess below, which still has the other half to ask.
    expect(page.locator("#stamp-first-question")).to_contain_text("either first or last")
    expect(page.locator("#two-orders .answer").last).to_be_hidden()


def test_a_guess_hides_its_answer_and_then_plays_it_turn_by_turn(visit):
    page = visit(python=False)
    figure = page.locator("#two-orders")
    answers, bars = figure.locator(".answer"), figure.locator(".bar")
    figure.scroll_into_view_if_needed()
    expect(answers.first).to_be_hidden()
    expect(bars.first).to_be_hidden()
    expect(figure.locator(".say")).to_be_hidden()

    page.get_by_role("button", name="Neither").click()

    expect(page.get_by_text("One does.")).to_be_visible()
    expect(page.locator(".guess .quiet").first).to_be_hidden()
    expect(bars).to_have_count(4)
    expect(bars).to_have_count(12)
    expect(answers).to_have_text(["125%", "32%"])
    expect(answers.first).to_be_visible()


@pytest.mark.parametrize("options", [{"java_script_enabled": False}, {}])
def test_without_scripts_and_in_print_nothing_is_held_back(visit, options):
    page = visit(python=False, **options)
    if not options:
        page.emulate_media(media="print")
    expect(page.locator("#two-orders .answer").first).to_be_visible()
    expect(page.locator('[data-result="trim-each-step"]')).to_be_visible()


@pytest.mark.parametrize(("guess", "shown"), [("stamp-first", "125%"), ("trim-each-step", "$0.81")])
def test_a_reply_stays_in_view_with_its_result_on_the_smallest_screen(visit, guess, shown):
    page = visit(viewport=SMALLEST, python=False, reduced_motion="reduce")
    asked = page.locator(f'[aria-labelledby="{guess}-question"]')

    asked.get_by_role("button").first.click()

    expect(asked.locator(".replies p").first).to_be_in_viewport(ratio=1)
    expect(asked.locator("+ .figure svg text", has_text=shown)).to_be_in_viewport(ratio=1)


def test_each_experiment_plays_in_its_figure_to_the_engines_sentence(visit, content, bridge):
    page = visit(python=False, reduced_motion="reduce")
    names = page.locator(".run").evaluate_all("all => all.map(e => e.dataset.run)")
    assert len(names) >= 4
    for name in names:
        scenario = content.scenarios[name]
        player = bridge.player(scenario.figure)
        page.locator(f'[data-run="{name}"]').click()
        said = page.locator(f"#{scenario.figure} .say")
        expect(said).to_have_text(player.figure.say(player.state(scenario.trail)))
        expect(said).to_be_in_viewport()


def test_the_puzzle_is_solved_by_dragging_and_flagging(visit):
    page = visit("#puzzle", reduced_motion="reduce")
    engine_is(page, "ready")
    part = {
        name: page.locator(f"#puzzle [data-block={name}]") for name in ("timestamp", "question")
    }

    part["timestamp"].drag_to(part["question"])
    settled(page)
    page.locator("#puzzle [data-block=customer]").press("ArrowDown")
    press(page, "Breakpoint after catalogue", figure="puzzle")

    bills = stats(page, "puzzle")
    assert bills["cost"] == bills["best"]
    expect(page.locator("#puzzle .say")).to_contain_text("Solved")
