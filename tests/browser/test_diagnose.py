"""The diagnosis page, and its figure in the article."""

import gzip
import json
import re

import pytest
from playwright.sync_api import expect

from cutline import check
from cutline.diagnose.json_paths import DEPTH
from cutline.diagnose.report.examples import EXAMPLES
from site_builder.render.report_file import report_file
from tests.browser.reader import DESKTOP, PHONE, axe_violations, engine_is, layout_faults
from tests.engine.diagnose.drafts import APIS, SYSTEM, Draft, anthropic, chat, log
from tests.engine.diagnose.logs.samples import lines
from tests.engine.diagnose.logs.test_formats import USAGE_ALONE, WITH_PROMPTS
from tests.engine.diagnose.report.logs import many, pipeline

MARKUP = "</code></textarea><img src=x onerror=alert(1)>"
BODIES = [anthropic(Draft(chat(n), (f"{SYSTEM}{MARKUP[-28:]} 09:0{n} {MARKUP}",))) for n in (1, 2)]
CAUSES = {
    "clock": "timestamp",
    "tools": "tools-reordered",
    "question": "breakpoint-on-volatile",
    "window": "history-trimmed",
    "pauses": "expired",
    "week": "unexplained",
}
STORED = """async () => JSON.stringify([
    {...localStorage}, {...sessionStorage}, document.cookie, location.href, history.state,
    await indexedDB.databases(), await caches.keys(),
])"""


def causes(page):
    expect(page.locator("#verdict")).to_be_visible()
    return page.locator("[data-cause]").evaluate_all("all => all.map(e => e.dataset.cause)")


def choose(page, *contents):
    files = [
        {"name": f"log{number}.jsonl", "mimeType": "text/plain", "buffer": content}
        for number, content in enumerate(contents)
    ]
    page.set_input_files("input[type=file]", files)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_every_example_shows_before_python_has_loaded_and_fits_any_screen(visit):
    page = visit("diagnose/", python=False, reduced_motion="reduce")
    page.reload()  # With the fonts in the cache, they are certain to be used.
    expect(page.locator("[data-cause]")).to_have_count(0)
    for name, example in EXAMPLES.items():
        click(page, example.label)
        assert causes(page) == [CAUSES[name]]
        for width in (320, 390, 768, 1366):
            page.set_viewport_size({"width": width, "height": 800})
            assert (name, width, layout_faults(page)) == (name, width, [])
    engine_is(page, "idle")


@pytest.mark.parametrize(("theme", "viewport"), [("light", DESKTOP), ("dark", PHONE)])
def test_axe_finds_nothing(visit, theme, viewport):
    page = visit("diagnose/", python=False, color_scheme=theme, viewport=viewport)
    page.evaluate("for (const one of document.querySelectorAll('details')) one.open = true")
    for label in ("A clock", "A week of usage"):
        click(page, label)
        assert axe_violations(page) == []


def test_choosing_a_pipeline_filters_the_misses_and_the_plots(visit):
    page = visit("diagnose/", python=False)
    click(page, "A week of usage")
    plot, misses = page.get_by_role("img", name="Hit rate by"), page.locator("[data-cause]:visible")
    page.get_by_role("radio", name="search").check()
    expect(misses).to_have_count(0)
    expect(page.get_by_text("No miss was found in this pipeline.")).to_be_visible()
    page.get_by_role("radio", name="support").check()
    expect(misses).to_have_count(1)
    assert plot.get_attribute("aria-label").endswith("0%, 0%, 0%")
    page.get_by_label("By", exact=True).select_option("request")
    expect(plot).to_have_attribute("aria-label", re.compile("^Hit rate by request"))


def test_the_saved_report_loads_nothing_and_reaches_every_pipelines_misses(visit, tmp_path):
    saved = tmp_path / "report.html"
    saved.write_text(report_file(check(many(14) + pipeline(MARKUP, 1500, turns=2))), "utf-8")
    sent = []
    page = visit(
        saved.name, base=f"{tmp_path.as_uri()}/", before=lambda p: p.on("request", sent.append)
    )
    misses = page.locator("[data-cause]:visible")
    expect(misses).to_have_count(3)  # All 15 have one cause in one place.
    expect(page.locator("p", has_text="And 12 more causes")).to_be_visible()
    page.get_by_role("radio", name="onerror").check()
    expect(misses).to_have_count(1)
    expect(misses.locator("mark").first).to_be_visible()
    page.set_viewport_size(PHONE)
    assert (len(sent), page.locator("img").count(), layout_faults(page)) == (1, 0, [])


def test_a_paste_is_diagnosed_as_text_and_never_leaves_the_page(visit):
    page = visit("diagnose/", permissions=["clipboard-read", "clipboard-write"])
    engine_is(page, "ready")
    page.wait_for_load_state("networkidle")
    stored, sent = page.evaluate(STORED), []
    page.context.on("request", lambda request: sent.append(request.url))
    command = f"curl https://example.com -H 'x-api-key: sk-secret' -d '{json.dumps(BODIES[0])}'"
    page.get_by_label("A request, or a whole log").fill(command)
    page.get_by_label("The request after it").fill(repr(BODIES[1]))
    page.keyboard.press("Control+Enter")

    assert causes(page) == ["timestamp"]
    expect(page.locator("#verdict")).to_be_focused()
    expect(page.locator("#report mark")).to_have_text(["09:01", "09:02"])
    expect(page.locator("#report .sides")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("#report .cut")).to_have_count(1)
    assert page.locator("img").count() == 0
    assert "sk-secret" not in page.inner_html("#report")
    click(page, "Copy report")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "`system[0].text, character" in copied
    assert "onerror" not in copied
    assert (sent, page.evaluate(STORED)) == ([], stored)


def test_files_good_and_bad_need_nothing_more_from_the_server(visit):
    page = visit("diagnose/")
    engine_is(page, "ready")
    page.context.set_offline(True)
    for api in APIS:
        records = log(api, [Draft(chat(n), (f"It is 09:0{n}. {SYSTEM}",)) for n in (1, 2)], (0, 9))
        choose(page, json.dumps(records, indent=1).encode("utf-16"))
        assert causes(page) == ["timestamp"]
    choose(page, json.dumps(BODIES[0]).encode(), b'{"messages": [1,,]}')
    assert causes(page) == []
    expect(page.locator(".unread")).to_contain_text("log1.jsonl:1: not valid JSON")
    for content, message in (
        (b"Dear diary", "no request body and no usage"),
        (b'{"a":' * 200_000, f"more than {DEPTH} levels"),
        (
            b'{"model": "m", "messages": [{"content": ' + b"[" * 590 + b"]" * 590 + b"}]}",
            "levels deep",
        ),
        (b"{'a':" * 500 + b"1" + b"}" * 500, "not valid JSON"),
    ):
        choose(page, content)
        expect(page.get_by_role("alert")).to_contain_text(message)
        expect(page.locator("#verdict")).to_have_count(0)
    engine_is(page, "ready")


def test_each_log_format_is_read_with_nothing_more_from_the_server(visit):
    page = visit("diagnose/")
    engine_is(page, "ready")
    page.context.set_offline(True)
    for name, values in dict((*WITH_PROMPTS.values(), *USAGE_ALONE.values())).items():
        choose(page, gzip.compress(lines(values)))
        expect(page.locator("body")).to_contain_text(f"Read as: {name}")
    choose(page, b"time;model;prompt_tokens\n02.01.2027 09:00;gpt-4.1;3.000\n")
    expect(page.locator("body")).to_contain_text("Of 3,000 input tokens")
    choose(page, b"interactions:\n- request: {}\n")
    expect(page.get_by_role("alert")).to_contain_text("this is a YAML cassette")


def test_a_file_chosen_before_the_script_has_arrived_is_diagnosed(visit, host):
    host.target, host.fault = "diagnose.*.js", "held"
    page = visit("diagnose/", base=host.url, wait_until="commit")
    choose(page, json.dumps(BODIES).encode())
    host.released.set()
    assert causes(page) == ["timestamp"]


DROP = """([text, copies]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(Array(copies).fill(new Blob([text])), "dropped.jsonl"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_large_drop_shows_progress_and_can_be_cancelled(visit):
    page = visit("diagnose/")
    lines = (json.dumps({"usage": {"input_tokens": 5}}) + "\n") * 20_000
    page.evaluate(DROP, [lines, 100])
    engine_is(page, "ready")
    page.wait_for_function("() => document.querySelector('progress').value % 1 > 0")
    click(page, "Cancel")
    expect(page.get_by_role("progressbar")).to_be_hidden()
    expect(page.get_by_role("button", name="Diagnose")).to_be_focused()

    page.evaluate(DROP, [json.dumps(BODIES), 1])
    assert causes(page) == ["timestamp"]


def test_a_dropped_folder_is_searched_through(visit, tmp_path):
    (tmp_path / "logs/day").mkdir(parents=True)
    for number in range(120):  # A browser lists a folder a hundred entries at a time.
        reply = {"id": f"msg_{number}", "usage": {"input_tokens": 5}}
        (tmp_path / f"logs/day/{number}.json").write_text(json.dumps(reply))
    (tmp_path / "logs/notes.txt").write_text("Dear diary")
    page = visit("diagnose/")
    browser = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path / "logs")], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": kind, "x": 99, "y": 99, "data": data})
    expect(page.locator("#verdict")).to_contain_text("no misses in 120 requests")
    expect(page.locator(".unread")).to_have_count(0)


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE])
def test_the_figure_is_small_and_shows_each_example_without_the_checker(visit, viewport):
    sent = []
    page = visit(viewport=viewport, before=lambda page: page.on("request", sent.append))
    engine_is(page, "ready")
    expect(page.locator("#diagnosis .place")).to_contain_text("system[0].text")
    for name in ("tools", "question", "window", "pauses"):
        page.locator("#diagnosis select").select_option(name)
        expect(page.locator("#diagnosis-say")).to_contain_text(EXAMPLES[name].story)
        assert page.locator("#diagnosis").bounding_box()["height"] <= 480
    expect(page.locator("#diagnosis-say")).to_contain_text("expired, so 3 of the 8 requests miss")
    assert not [request.url for request in sent if "python-diagnos" in request.url]


def test_the_page_prices_a_model_and_a_tier_that_the_article_does_not_list(visit):
    page = visit("diagnose/")
    engine_is(page, "ready")
    reply = {"model": "gpt-4o-2024-05-13", "usage": {"prompt_tokens": 100_000}}
    flex = reply | {"model": "gpt-5.4", "service_tier": "flex"}
    choose(page, json.dumps([reply, flex]).encode())
    expect(page.get_by_text("$0.63").first).to_be_visible()  # At $5 and $1.25 a million.
