"""A mistake stops the build with its file, its line and a way forward."""

from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{{ figure simulater }}", 'no figure named "simulater". Did you mean "simulator"?'),
        ("{{ figur simulator }}", 'no kind of block named "figur". Did you mean "figure"?'),
        (
            "{{ figure simulator }}",
            '"simulator" is already on the page. Link to it with (#simulator).',
        ),
        ("[Go](run:six-turn)", 'no scenario named "six-turn". Did you mean "six-turns"?'),
        (
            "{{ guess cache-off }}",
            '"cache-off" has no guess. Add [cache-off.guess] to scenarios.toml.',
        ),
        ("A {{ six-turns.ratoi }}.", 'no value of six-turns named "ratoi". Did you mean "ratio"?'),
        ("A {{ price.gpt-4oo.input }}.", 'no priced model named "gpt-4oo". Did you mean "gpt-4o"?'),
        ("[hits](term:reed)", 'no term named "reed". Did you mean "read"?'),
        ("[See](#experiment)", 'no anchor named "experiment". Did you mean "experiments"?'),
        (
            "[See](diagnos/)",
            'no page or file in media/ named "diagnos/". Did you mean "diagnose/"?',
        ),
        (
            "See {{ figure simulator }}",
            "{{ figure simulator }} needs a blank line above and below it.",
        ),
        (
            "A {{ six-turns.ratio } here",
            "this {{ is never closed. End it with }} on the same line.",
        ),
        ("```python", "this code block is never closed. End it with ``` on its own line."),
        ("<details>", "what opens here is never closed. Add </details>."),
        ("<!-- draft", "what opens here is never closed. Add -->."),
        ("</details>", "</details> has nothing to close. Remove it."),
        (
            "<div>{{ bill.gap }}</div>",
            '{{ bill.gap }} is inside raw HTML. Add markdown="1" to its tag.',
        ),
        (
            "![](https://example.org/a.png)",
            "the site loads nothing from elsewhere. Put this in media/.",
        ),
        ("### Again {#faq}", 'the anchor "faq" is taken. Give this heading another: {#name}.'),
        ("### Simulator", 'the anchor "simulator" is taken. Give this heading another: {#name}.'),
    ],
)
def test_a_mistake_in_the_prose(project, line, message):
    project.add_chapter(f"## Extra\n\n{line}\n")

    code, errors = project.run("build")

    assert (code, errors.splitlines()[-1]) == (
        2,
        f"{Path('content/chapters/99-extra.md')}:3: {message}",
    )
    assert not project.dist.exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("site.toml", "lede =", "led =", 'no setting named "led". Did you mean "lede"?'),
        ("site.toml", 'language = "en"', "language = en", "Check the quotes"),
        ("site.toml", 'language = "en"', 'base_url = "example.org"', "is not an address"),
        ("figures.toml", "tools = 600", "tool = 600", 'Did you mean "tools"?'),
        ("figures.toml", "tools = 600", "tools = 1,600", "numbers take no commas"),
        ("figures.toml", "tools = 600", 'tools = "many"', "simulator.tools: Input should be"),
        ("figures.toml", "tools = 600", "tools = -1", "tools must be from 0 to 200,000"),
        ("figures.toml", "[simulator]", "[simulators]", 'Did you mean "simulator"?'),
        ("scenarios.toml", "requests:60", "requests:lots", "Type a number"),
        ("prices.toml", '[override."gemini-3.8-flash"]', "[override.gpt-5.4]", 'a dot: "gpt-5.4"'),
        ("prices.toml", '[override."gemini-3.8-flash"]', '[override."gpt-6.2-sol"]', "already set"),
        ("scenarios.toml", '"wait send"', '"wait snd"', 'Did you mean "send"?'),
        (
            "scenarios.toml",
            'figure = "simulator"',
            'figure = "simulatr"',
            'Did you mean "simulator"?',
        ),
        ("scenarios.toml", "{{ question-first.ratio }}", "{{ question-first.rati }}", '"ratio"?'),
        ("rules.toml", "holdback = 2050", "holdbak = 2050", 'Did you mean "holdback"?'),
        ("rules.toml", 'rules = "deepseek"', 'rules = "deepsek"', 'Did you mean "deepseek"?'),
        ("prices.toml", "storage_hour = 1\n", "storage_hour = -1\n", "greater than or equal to 0"),
        ("prices.toml", '[override."gemini-3.8-flash"]', "[override.gemini-flash]", "needs input"),
    ],
)
def test_a_mistake_in_the_settings(project, name, old, new, message):
    line = project.edit(name, old, new)

    code, errors = project.run("build")

    assert code == 2
    assert errors.splitlines()[-1].startswith(f"{Path('content', name)}:{line}: ")
    assert message in errors


def test_a_file_that_is_not_utf8_is_named(project):
    (project.content / "chapters/99-extra.md").write_bytes("## Extra\n\nCafé".encode("cp1252"))
    assert project.run("build")[1].endswith("99-extra.md:3: this is not UTF-8. Save it as UTF-8.")


def test_a_failed_build_leaves_the_last_one_whole(project):
    project.run("build")
    before = project.snapshot()
    project.add_chapter("[See](#nowhere)")

    assert project.run("build")[0] == 2
    assert project.snapshot() == before


def test_someone_elses_folder_is_left_alone(project):
    project.dist.mkdir()
    (project.dist / "thesis.txt").write_text("mine")

    code, errors = project.run("build")

    assert code == 2
    assert "Cutline did not write it" in errors
    assert project.snapshot() == {Path("thesis.txt"): b"mine"}


def test_a_rebuild_removes_its_own_old_files_and_no_others(project):
    project.run("build")
    (project.dist / "CNAME").write_text("example.org")
    project.edit("chapters/09-faq.md", "run:one-hour", "run:an-hour")
    project.edit("chapters/09-faq.md", "one-hour.ratio", "an-hour.ratio")
    project.edit("scenarios.toml", "[one-hour]", "[an-hour]")

    assert project.run("build")[0] == 0
    assert (project.dist / "CNAME").exists()
    assert (project.dist / "embed/an-hour").exists()
    assert not (project.dist / "embed/one-hour").exists()


def test_a_missing_node_gets_one_line(project, tmp_path, monkeypatch):
    monkeypatch.setenv("CUTLINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))
    expected = "node was not found. Install Node.js 20 or later, which includes npm."
    assert project.run("build") == (2, expected)


def test_a_link_to_a_figure_that_was_removed(project):
    (project.content / "chapters/04-money.md").unlink()
    assert "09-faq.md" in (errors := project.run("build")[1])
    assert 'no anchor named "bill"' in errors
