"""Figures and tables on other people's pages."""

import re

import pytest
from playwright.sync_api import expect

from cutline.link import write_link
from site_builder.output.server import start_server
from tests.browser.reader import UNRECORDED, engine_is, layout_faults, press, settled, share, stats
from tests.scenario_table import ROWS

BLOCK_STORAGE = """for (const name of ["localStorage", "sessionStorage"])
  Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError") } })"""
HEIGHT = "Math.ceil(document.documentElement.getBoundingClientRect().height)"
SAYS_MORE = (
    "() => getComputedStyle(document.querySelector('.full'), '::after').visibility === 'visible'"
)
OWN_STATE = (
    f"embed/simulator/#simulator/{write_link(['cache', 'cache', 'timestamp', *['send'] * 4])}"
)


@pytest.fixture
def blog(tmp_path):
    """Publishes HTML on a second origin, and returns its address."""
    server = start_server(tmp_path)

    def publish(html):
        head = '<!doctype html><link rel="icon" href="data:,"><body style="margin:0">'
        (tmp_path / "index.html").write_text(head + html, encoding="utf-8")
        return f"http://localhost:{server.server_port}/"

    yield publish
    server.shutdown()


def snippets(page, name):
    share(page, name, "Embed")
    expect(page.get_by_role("dialog")).to_be_visible()
    found = [page.input_value(f"#embed-{kind}") for kind in ("iframe", "resize", "markdown")]
    page.keyboard.press("Escape")
    return found


def test_the_dialogs_snippets_work_on_another_site(visit, blog):
    page = visit("#timestamp-on-top", python=False)
    page.locator("#embed-theme").evaluate("menu => { menu.value = 'dark' }")
    frame, resize, markdown = snippets(page, "simulator")
    assert re.fullmatch(
        r"\[!\[A timestamp on top]\(.*/pictures/timestamp-on-top.svg\)]\(.*/#timestamp-on-top\)",
        markdown,
    )

    post = visit(base=blog(resize + frame))

    inside = post.frame_locator("iframe")
    expect(inside.locator(".brief dd").get_by_text("125%")).to_be_visible()
    expect(inside.locator("html")).to_have_css("color-scheme", "dark")
    inside.get_by_text("Open the full figure").click()
    height = inside.locator("html").evaluate(f"() => {HEIGHT}")
    expect(post.locator("iframe")).to_have_css("height", f"{height}px")
    post.frames[1].wait_for_function(f"() => !({SAYS_MORE})()")


def test_a_tables_markdown_is_the_dated_table_under_a_link_to_it(visit):
    link, lead, table, *_ = snippets(visit(python=False), "prices-table")[2].split("\n\n")

    assert re.fullmatch(r"\[Prompt cache prices by model]\(http.*/#prices-table\)", link)
    assert re.search(r"Prices as of \d{4}-\d\d-\d\d", lead)
    assert "| Claude Opus 5.6 | $4 | $0.20 | $5 | $8 | $20 | 512\\* |" in table


def test_a_snippets_height_suits_its_column_whatever_the_window(visit, blog):
    page = visit(python=False)
    table = page.locator("[data-table]").first.get_attribute("id")
    small = page.locator("[data-figure].small").evaluate_all("all => all.map(e => e.id)")
    names = ["simulator", table, *small[:2]]
    frames = "".join(snippets(page, name)[0].replace("lazy", "eager") for name in names)
    post = visit(base=blog(f"<article>{frames}</article>"))

    for column in (320, 390, 650, 700, 1000):
        post.locator("article").evaluate("(e, width) => { e.style.width = `${width}px` }", column)
        for name, element in zip(names, post.locator("iframe").element_handles(), strict=True):
            inside = element.content_frame()
            element.scroll_into_view_if_needed()
            inside.wait_for_function("width => innerWidth === width", arg=column)
            needed, room = inside.evaluate(HEIGHT), element.bounding_box()["height"]
            assert needed <= room <= needed * 1.35 + 40, (name, column)


def test_a_small_figures_snippet_has_room_for_each_of_its_presets(visit, blog):
    snippet = snippets(visit(python=False), "two-orders")[0].replace("lazy", "eager")
    post = visit(base=blog(f'<article style="width:360px">{snippet}</article>'))
    element = post.locator("iframe").element_handle()
    inside = element.content_frame()
    for case in ("question", "edit", "pause", "off"):
        inside.get_by_label("Compare").select_option(case)
        settled(inside)
        assert inside.evaluate(HEIGHT) <= element.bounding_box()["height"], case


def test_every_small_embed_is_at_most_480_pixels_tall_in_a_blog_column(
    visit, site, dist, content, bridge
):
    tables = {path.name for path in (dist / "embed").iterdir()} - {
        *content.figures,
        *content.scenarios,
    }
    small = [name for name in content.figures if bridge.player(name).figure.small]
    page = visit("embed/simulator/", viewport={"width": 650, "height": 480})
    heights = {}
    for name in [*small, *content.scenarios, *tables]:
        page.goto(f"{site}embed/{name}/")
        heights[name] = page.evaluate(HEIGHT)
    assert {name: height for name, height in heights.items() if height > 480} == {}


def test_a_scenario_opens_in_brief_and_reset_returns_to_it(visit):
    page = visit("embed/timestamp-on-top/", viewport={"width": 650, "height": 480})
    expect(page.get_by_role("button", name="Send")).to_be_hidden()

    page.get_by_text("Open the full figure").click()
    page.wait_for_function(SAYS_MORE)
    press(page, "Send")
    assert stats(page)["turn"] == "7"
    press(page, "Reset")

    assert stats(page) == ROWS["timestamp-on-top"].stats
    expect(page.locator(".brief")).to_be_hidden()


def test_three_sandboxed_embeds_fetch_no_python_until_one_is_touched(visit, blog, site):
    sandbox = 'sandbox="allow-scripts allow-same-origin" style="width:360px;height:1200px;border:0"'
    names = ("simulator", "timestamp-on-top", "one-hour")
    html = "".join(f'<iframe {sandbox} src="{site}embed/{name}/"></iframe>' for name in names)
    fetched = []

    def watch(page):
        page.add_init_script(BLOCK_STORAGE)
        page.on("request", lambda request: fetched.append(request.url))

    page = visit(base=blog(html), before=watch)
    page.wait_for_load_state("networkidle")
    frames = page.main_frame.child_frames
    assert [stats(frame) for frame in frames] == [ROWS[name].stats for name in names]
    assert not [url for url in fetched if re.search("worker|python|pyodide", url)]

    press(frames[0], *UNRECORDED)

    assert stats(frames[0]) == ROWS["late-timestamp"].stats
    engine_is(frames[1], "idle")
    assert layout_faults(frames[0]) == layout_faults(frames[1]) == []
    assert page.evaluate("scrollX") == 0


def test_a_bloggers_own_state_never_shows_other_numbers(visit, host):
    host.target, host.fault = "main.*", "held"
    page = visit(OWN_STATE, base=host.url, wait_until="commit")
    expect(page.locator(".cover")).to_be_visible()
    expect(page.locator(".frame")).to_be_hidden()
    host.released.set()
    page.wait_for_load_state("networkidle")
    expect(page.locator(".frame")).to_be_hidden()
    engine_is(page, "idle")

    page.get_by_role("button", name="Show it").click()
    press(page, "Send", "Reset")

    assert stats(page) == ROWS["late-timestamp"].stats


def test_a_recorded_state_is_drawn_at_once_and_a_damaged_one_never(visit):
    page = visit(f"embed/simulator/#simulator/{write_link(['send'])}")
    expect(page.locator("[data-stat=turn]")).to_have_text("3")
    expect(page.locator(".frame")).to_be_visible()
    engine_is(page, "idle")

    page = visit(OWN_STATE[:-2])
    page.get_by_role("button", name="Show it").click()
    expect(page.get_by_role("alert")).to_contain_text("incomplete or damaged")
    expect(page.locator(".frame")).to_be_hidden()


@pytest.mark.parametrize("sandbox", ["allow-scripts", ""])
def test_a_stricter_sandbox_gets_the_first_frame_and_a_link(visit, blog, site, sandbox):
    frame = f'<iframe sandbox="{sandbox}" src="{site}embed/simulator/" width="900" height="700">'
    inside = visit(base=blog(frame + "</iframe>"), faulty=True).frame_locator("iframe")

    expect(inside.locator("[data-stat=hit-rate]")).to_have_text("94%")
    expect(inside.locator(".ribbon")).to_have_css("display", "flex")
    expect(inside.get_by_role("link", name="Open in the article")).to_be_visible()
    expect(inside.get_by_role("button", name="Send")).to_be_hidden()
