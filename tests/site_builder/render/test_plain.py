"""The plain Markdown copy says what the page says."""

import re

from markdown import markdown


def test_values_are_filled_in_at_any_depth(small):
    small.add_chapter(
        "- One\n    - Two: {{ six-turns.total }}\n\n        More: [reads](term:read)."
    )

    small.build()

    assert re.search(r"- One\n+  - Two: 6,698\n\n    More: reads\.\n$", small.page("article.md"))


def test_code_and_marks_survive(small):
    code = '````python\nx = "{{ a.b }}" < 2\n```\n````'
    words = r"`` `{{ c.d }}` `` and cache_control, 2 \* 3 \* 4, \_a\_, &lt;b&gt;"
    small.add_chapter(f"{code}\n\n{words}")

    small.build()

    before, _, after = small.page("article.md").partition(code)
    assert before
    assert markdown(after) == markdown(words)


def test_pictures_and_links_lead_somewhere(small):
    small.write("media/my chart.svg", "<svg/>")
    small.add_page(
        "hosts/acme", "![Chart](media/my%20chart.svg) [Go](#faq)\n\n{{ guess six-turns }}"
    )

    small.build()

    plain = small.page("hosts/acme.md")
    assert plain.startswith("# About hosts/acme\n\nAll there is on hosts/acme.\n")
    assert "Two turns cost 4,342. And six?" in plain
    chart, *others = re.findall(r"\]\((.*?)\)", plain)
    assert small.page(f"hosts/{chart.replace('%20', ' ')}") == "<svg/>"
    assert others == ["../#faq", "../pictures/six-turns.svg", "../#six-turns"]

    small.build("--base-url", "https://example.org/a/")
    assert "[Go](https://example.org/a/#faq)" in small.page("hosts/acme.md")


def test_a_guess_at_a_figures_opening_state_does_not_repeat_its_picture(dist):
    plain = (dist / "article.md").read_text(encoding="utf-8")

    assert "Which way costs more than having no cache at all?" in plain
    assert plain.count("125% against 32%") == 1
