"""Draws a report: the verdict and three bills, what to change, whose problem it is, and why.

What belongs to one pipeline carries its rank in `data-for`, and `browser/report.js` shows the parts
for the pipeline chosen.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from cutline import spell
from cutline.diagnose.plan.steps import Step
from cutline.diagnose.report import wording
from cutline.diagnose.report.copied import markdown
from cutline.diagnose.report.evidence import draw_difference, draw_outline
from cutline.diagnose.report.plots import draw_plots
from cutline.diagnose.report.result import Group, PipelineBill, Report
from cutline.draw.dated import dated
from cutline.draw.markup import Child, Markup, h, join
from cutline.draw.svg import box
from cutline.draw.table import table

LISTED_PIPELINES = 40
_OPEN_GROUPS = 3
_MOST_STEPS = 40
_LINE_TAGS = {"+": "ins", "-": "del", " ": "span"}


def draw_report(report: Report, story: str = "", comparison: Child = None) -> Markup:
    """Draw everything that the page shows for a log. `story` introduces an example."""
    latest = None if report.groups else report.latest
    return join(
        h("p", f"Example. {story}", class_="aside") if story else None,
        h("h2", wording.headline(report), id="verdict", tabindex=-1, data_verdict=report.verdict),
        _warnings(report),
        _bills(report),
        comparison,
        _steps(report),
        _pipelines(report.pipelines),
        _groups(report, located=not story),
        h("section", h("h3", wording.PAIR), draw_difference(report.pair)) if report.pair else None,
        h("section", draw_outline(latest, "latest", "The last request")) if latest else None,
        draw_plots(report),
        _notes(report),
    )


def _sentence(text: str) -> Markup:
    """Set what one of our own sentences has between backticks as code."""
    return join(h("code", part) if at % 2 else part for at, part in enumerate(text.split("`")))


def _listed(lines: Iterable[Child], kind: str) -> Markup:
    return h("ul", (h("li", line) for line in lines), class_=kind)


def _warnings(report: Report) -> Child:
    warnings = [h("p", _sentence(warning)) for warning in wording.warnings(report)]
    problems = _listed(wording.problems(report), "aside") if report.problems else None
    return h("div", warnings, problems, class_="unread") if warnings else None


def _bills(report: Report) -> Markup:
    rows = []
    for line in wording.bills(report):
        kind = "read-text" if line.key == "plan" and report.plan.steps else "rule"
        marks = (
            box(0, 0, line.length, 14, "ink" if line.key == "bill" else kind),
            box(line.length, 0, line.unsure, 14, f"{kind} faint") if line.unsure else None,
        )
        rows.append(
            h(
                "div",
                h("dt", line.label, " ", h("span", line.aside, class_="aside")),
                h("dd", line.amount, data_stat=line.key),
                h("dd", h("svg", marks, width="100%", height=14), aria_hidden=True),
            )
        )
    return h("dl", rows, class_="bills")


def _steps(report: Report) -> Child:
    steps, title = wording.listed_steps(report), h("h3", "What to change")
    sentence = wording.without_a_step(report)
    advice = sentence and h("p", _sentence(sentence))
    if not steps:
        return advice and h("section", title, advice)
    first, drawn = wording.SHOWN_STEPS, [_step(report, step) for step in steps[:_MOST_STEPS]]
    rest, unlisted = steps[first:], steps[_MOST_STEPS:]
    folded = (
        h("summary", wording.more_steps(rest)),
        h("ol", drawn[first:], start=first + 1, class_="steps"),
        _left_out(wording.more_steps(unlisted)) if unlisted else None,
    )
    return h(
        "section",
        title,
        advice,
        h("ol", drawn[:first], class_="steps"),
        h("details", folded) if rest else None,
    )


def _step(report: Report, step: Step) -> Markup:
    lines = (h(_LINE_TAGS[line.sign], str(line)) for line in step.edit)
    caption = h("p", f"In request {step.request:,}", class_="view-title") if step.request else None
    return h(
        "li",
        h("div", h("h4", step.action), h("b", wording.saving(step)), class_="heading"),
        h("p", wording.whose_in(report, step.pipeline, step.model), class_="aside"),
        h("p", _sentence(wording.rule(step))),
        (caption, h("code", lines, class_="edit")) if step.edit else None,
    )


def _left_out(what: str, **attributes: str | bool) -> Markup:
    return h("p", _sentence(f"And {what}. {wording.ALL_IN_JSON}"), class_="aside", **attributes)


def _pipelines(pipelines: list[PipelineBill]) -> Child:
    if len(pipelines) < 2:
        return None

    def choice(key: str, *label: Child) -> Markup:
        radio = h("input", type="radio", name="pipeline", value=key, checked=key == "all")
        return h("label", radio, h("span", label))

    rows: list[tuple[Child, ...]] = [(choice("all", "All"), *wording.pipeline_cells(pipelines))]
    for rank, one in enumerate(pipelines[:LISTED_PIPELINES]):
        quote = h("small", wording.opening(one), class_="opening") if one.opening else None
        label = wording.name(one.name), " ", h("small", wording.name(one.model)), quote
        rows.append((choice(str(rank), label), *wording.pipeline_cells([one])))
    if rest := pipelines[LISTED_PIPELINES:]:
        rows.append((f"{len(rest):,} more", *wording.pipeline_cells(rest)))
    return h(
        "section",
        h("h3", "Pipelines"),
        h("p", "The greatest loss first. Choose one to see only its misses.", class_="aside"),
        table(("Pipeline", *wording.PIPELINE_COLUMNS), rows),
        class_="pipelines",
    )


def _groups(report: Report, *, located: bool) -> Child:
    """Draw the log's costliest groups, and each listed pipeline's."""
    if not report.groups:
        return None
    ranks = {one: str(rank) for rank, one in enumerate(report.pipelines[:LISTED_PIPELINES])}
    listed = set(map(id, wording.listed_groups(report)[0]))
    seen: Counter[PipelineBill] = Counter()
    left_out: dict[str, list[Group]] = {}
    drawn = []
    for index, group in enumerate(report.groups):
        seen[group.pipeline] += 1
        views = {"all": id(group) in listed}
        if group.pipeline in ranks:
            views[ranks[group.pipeline]] = seen[group.pipeline] <= wording.SHOWN_GROUPS
        shown = [view for view, fits in views.items() if fits]
        for view in views.keys() - shown:
            left_out.setdefault(view, []).append(group)
        if shown:
            opened = index < _OPEN_GROUPS or ("all" not in shown and seen[group.pipeline] == 1)
            drawn.append(
                h(
                    "details",
                    _group(report, group, f"miss-{index}", located=located),
                    open=opened,
                    hidden="all" not in shown,
                    data_for=" ".join(shown),
                    data_cause=group.costliest.cause.value,
                )
            )
    spared = " ".join(rank for one, rank in ranks.items() if one not in seen)
    return h(
        "section",
        h("h3", "Why it missed"),
        drawn,
        (
            _left_out(wording.more_groups(groups), data_for=view, hidden=view != "all")
            for view, groups in sorted(left_out.items())
        ),
        h("p", "No miss was found in this pipeline.", data_for=spared, hidden=True),
    )


def _group(report: Report, group: Group, name: str, *, located: bool) -> Iterator[Child]:
    case, lost = group.costliest, wording.loss(group)
    tokens = spell.count(group.lost_tokens, "token") if group.lost_tokens else ""
    amount = spell.dollars(group.lost_usd) if group.lost_usd else tokens
    heading = h("span", wording.title(group)), h("b", amount and f"lost {amount}")
    whose = h("span", wording.whose_in(report, case.pipeline, case.model), class_="aside")
    yield h("summary", h("span", heading, whose, class_="heading"))
    which = "The costliest is at " if len(group.findings) > 1 else "It is at "
    yield h(
        "p",
        f"{wording.when(group)}. ",
        lost and f"Lost {lost}. ",
        (which, h("code", wording.location(case)), ".") if located else None,
    )
    if group.outline:
        yield draw_outline(group.outline, name, f"Request {case.request:,}")
    fix = h("p", "The fix", class_="view-title"), h("p", wording.fix(group))
    yield h("div", h("div", draw_difference(case)), h("div", fix), class_="views")


def _notes(report: Report) -> Markup:
    return h(
        "section",
        h("h3", "Notes"),
        _listed([*wording.notes(report), dated(report.prices_date)], "notes aside"),
        h(
            "div",
            h("button", "Copy report", type="button", id="copy-report"),
            h("span", "Markdown with causes and costs, and none of your text.", class_="aside"),
            class_="copy",
        ),
        h(
            "textarea",
            markdown(report),
            id="markdown",
            aria_label="The report as Markdown",
            rows=10,
            readonly=True,
            hidden=True,
        ),
    )
