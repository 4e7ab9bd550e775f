"""Each file in `pages/` is a page like the article, and loads only what it shows."""

import json
import re

import pytest

from site_builder.render import prose

BASE = "https://example.org/blog/caching/"


def styles(site, folder):
    sheets = re.findall(r'rel="stylesheet" href="(.*?)"', site.page(f"{folder}index.html"))
    return "".join(site.page(folder + sheet) for sheet in sheets)


def menu(html):
    links = re.search(r'class="site-links".*?</nav>', html, re.DOTALL)[0]
    return [(label, address) for address, label in re.findall(r'href="(.*?)".*?>(.*?)<', links)]


def test_a_page_has_its_title_description_preview_and_place_in_the_sitemap(small):
    text = '# Q&A on "Acme"\n\nSix turns cost **{{ six-turns.ratio }}** & <b>no</b> more.\n'
    small.write("pages/hosts/acme.md", text)

    small.build("--base-url", BASE.rstrip("/"))

    html = small.page("hosts/acme/index.html")
    structured = json.loads(re.search(r'ld\+json">(.*?)</script>', html)[1])
    assert "<title>Q&amp;A on “Acme”</title>" in html
    assert 'name="description" content="Six turns cost 32% &amp; no more."' in html
    assert f'<link rel="canonical" href="{BASE}hosts/acme/">' in html
    assert structured["headline"] == "Q&A on “Acme”"
    assert (small.dist / structured["image"].removeprefix(BASE)).is_file()
    assert f'og:image" content="{BASE}assets/preview-simulator.' in small.page()
    locations = re.findall(r"<loc>(.*?)</loc>", small.page("sitemap.xml"))
    assert locations == [BASE, f"{BASE}hosts/acme/", f"{BASE}diagnose/"]
    assert f'href="{BASE}"' in small.page("404.html")


@pytest.mark.parametrize(
    "text", ["", "No title.", "# Only a title", "# A\n\n{{ figure attention }}"]
)
def test_a_page_starts_with_its_title_and_a_paragraph(small, text):
    small.write("pages/a.md", text)

    assert small.refusal().startswith('content/pages/a.md:1: a page starts with "# Its title"')


def test_a_page_loads_only_its_own_figures(small):
    small.add_page("attention", "{{ figure attention }}")
    small.add_page("words")

    small.build()

    folders = ("", "attention/", "words/")
    figures = [list(small.config(f"{folder}index.html")["figures"]) for folder in folders]
    assert figures == [["simulator"], ["attention"], []]
    assert set(small.config()["scenarios"]) == {"six-turns", "pause"}
    assert styles(small, "attention/").startswith(styles(small, "words/"))
    assert (
        styles(small, "attention/") == styles(small, "embed/last-word/") != styles(small, "words/")
    )


def test_the_menu_has_each_top_page_and_a_section_lists_its_own(small):
    for name in ("hosts", "hosts/acme", "cost-table"):
        small.add_page(name)

    small.build()

    html = small.page("hosts/acme/index.html")
    assert menu(html) == [
        ("Article", "../../"),
        ("Cost table", "../../cost-table/"),
        ("Hosts", "../../hosts/"),
        ("Diagnose", "../../diagnose/"),
    ]
    assert '<a href="../../hosts/">About hosts</a>' in html
    assert 'class="related"' not in small.page("cost-table/index.html")


def test_a_publishers_own_menu_is_checked(small):
    small.add_page("hosts")
    line = small.edit(
        "site.toml", "# base_url", 'menu = { "Hôtes" = "host/", Blog = "https://a.example/" } #'
    )
    assert small.refusal().startswith(
        f'content/site.toml:{line}: no page or file in media/ named "host/"'
    )

    small.edit("site.toml", "host/", "hosts/")
    small.build()

    assert menu(small.page()) == [("Hôtes", "hosts/"), ("Blog", "https://a.example/")]


def test_each_table_has_an_anchor_and_an_embed(small):
    small.add_chapter("{{ prices gpt-4o }}\n\n{{ prices gpt-5.4 }}")
    small.add_page(
        "hosts/acme", "{{ rules }}\n\n{{ prices gpt-4o #cheap }}\n\n[See](#prices-table)"
    )

    small.build()

    assert list(small.config()["tables"]) == ["prices-table", "prices-table-2"]
    html, embed = small.page("hosts/acme/index.html"), small.page("embed/cheap/index.html")
    assert re.findall(r'<figure[^>]* id="(.*?)"', html) == ["acme-rules", "cheap"]
    assert html.count('data-share="embed"') == 2
    assert 'href="../../#prices-table"' in html
    assert "$2.50" in embed
    assert 'href="../../hosts/acme/#cheap"' in embed
    assert "data-share" not in embed


@pytest.mark.parametrize(
    ("row", "opening"),
    [
        ("a | a long sentence", "<table>"),
        ("a long name | $0.025 | 4,096", '<table class="numbers">'),
        ("a | 1 | a long sentence", '<table class="cards">'),
    ],
)
def test_a_table_folds_on_a_phone_by_what_it_holds(small, row, opening):
    columns = row.count("|") + 1
    small.write("chapters/01.md", f"{'| Head ' * columns}|\n{'| --- ' * columns}|\n| {row} |")

    small.build()

    assert opening in small.page()


def test_links_in_a_folded_tables_headings_stay_on_show(small):
    small.add_chapter("| A | [B](#faq) | C |\n|---|---|---|\n| a | b | a long sentence |")

    small.build()

    assert '<table class="cards linked-head">' in small.page()


def test_a_rebuild_parses_only_the_page_that_changed_unless_the_settings_did(small, monkeypatch):
    small.add_page("lab", "{{ simulator.total }}\n\n{{ figure attention }}\n\n{{ rules }}")
    small.build()
    first, parsed, parse = small.page("lab/index.html"), [], prose._parse
    monkeypatch.setattr(prose, "_parse", lambda s: parsed.append(s.document.path) or parse(s))

    small.add_chapter("More.")
    small.build()
    assert (parsed, small.page("lab/index.html")) == ([""], first)

    small.edit("figures.toml", "system = 400", "system = 500")
    small.build()
    assert 'simulator.total">4,477<' in small.page("lab/index.html")


def test_a_result_beside_its_small_figure_is_set_as_one(small):
    small.add_chapter("{{ figure attention }}\n\n{{ result last-word }}")

    small.build()

    card = r'<figure id="last-word" class="figure small".*?<figcaption><span>The last word is'
    assert re.search(card, small.page(), re.DOTALL)
