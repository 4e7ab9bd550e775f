"""The site's pages as a reader moves between them."""

from playwright.sync_api import expect

from site_builder.output.server import start_server
from tests.docs import example

SMALL_PHONE = {"width": 320, "height": 568}


def test_one_control_on_a_phone_leads_to_every_page_and_chapter(visit, site):
    page = visit(python=False, viewport=SMALL_PHONE)
    expect(page.locator(".masthead :is(a, summary):visible")).to_have_count(1)

    page.locator(".masthead summary").click()
    menu = page.get_by_role("navigation", name="Menu")
    expect(menu.locator("ol a")).to_have_text(page.locator("h2").all_text_contents())
    menu.get_by_role("link", name="Providers").click()

    expect(page).to_have_url(f"{site}providers/")


def test_the_contents_mark_a_chapter_only_once_it_has_begun(visit):
    page = visit("#agents", python=False, viewport={"width": 1366, "height": 768})
    current = page.locator(".contents [aria-current]")
    expect(current).to_have_text("Agents")

    page.locator("#simulator").scroll_into_view_if_needed()

    expect(current).to_have_count(0)


def test_the_contents_stay_beside_wide_figures_and_tables(visit):
    page = visit(python=False, viewport={"width": 1265, "height": 800})  # 1280 with a scroll bar.
    for path, name in (("./", "simulator"), ("providers/", "providers-rules")):
        page.goto(page.url.partition("#")[0] + path)
        page.locator(f"#{name}").scroll_into_view_if_needed()
        contents = page.locator(".contents ol")

        expect(contents).to_be_in_viewport()
        expect(contents).to_have_css("opacity", "1")
        box, wide = contents.bounding_box(), page.locator(f"#{name}").bounding_box()
        assert box["x"] + box["width"] < wide["x"]
        assert wide["width"] > 800


def test_no_page_table_or_code_is_wider_than_a_small_phone(visit, site, content):
    page = visit(python=False, viewport=SMALL_PHONE)
    for document in content.documents:
        page.goto(site + document.path)
        spilling = page.locator("html, .table tbody td, .code pre").evaluate_all(
            "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
        )
        assert spilling == [], document.path


def test_an_earlier_anchor_opens_its_heading(visit):
    page = visit("#faq-latency", python=False, viewport=SMALL_PHONE)

    expect(page.locator("h2:has(#faq-latency)")).to_be_in_viewport(ratio=1)


def test_the_menu_closes_on_a_choice_or_escape(visit):
    page = visit(python=False, viewport=SMALL_PHONE)
    button, menu = page.locator(".masthead summary"), page.get_by_role("navigation", name="Menu")

    button.click()
    expect(menu).to_be_visible()
    button.press("Escape")
    expect(menu).to_be_hidden()

    button.click()
    menu.get_by_role("link", name="Takeaways").click()
    expect(menu).to_be_hidden()
    expect(page.locator("#takeaways")).to_be_in_viewport()


def test_code_is_copied_as_it_was_written(visit):
    permissions = ["clipboard-read", "clipboard-write"]
    page = visit("providers/anthropic/", python=False, permissions=permissions)

    page.locator(".code > button").first.click()

    expect(page.locator(".code > button").first).to_have_text("Copied")
    written = example("content/pages/providers/anthropic.md", "python")
    assert page.evaluate("navigator.clipboard.readText()") == written


def test_an_old_link_to_the_bill_opens_on_its_page_under_a_sub_path(visit, dist):
    server = start_server(dist.parent)
    base = f"http://127.0.0.1:{server.server_port}/{dist.name}/"

    page = visit("#long-gaps", base=base, python=False)

    expect(page).to_have_url(f"{base}calculator/#long-gaps")
    expect(page.locator('#bill [data-action="requests"]')).to_have_value("60")
    server.shutdown()
