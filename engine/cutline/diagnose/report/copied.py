"""The report as Markdown for a reader to share.

It has paths, causes and costs, and no text, label, file name or key of the reader's own. Pipelines
go by their rank.
"""

from collections.abc import Iterable, Iterator

from cutline.diagnose.report import wording
from cutline.diagnose.report.public import public_path
from cutline.diagnose.report.result import Report

Names = dict[tuple[str, str], str]


def markdown(report: Report) -> str:
    """Write the report."""
    names = {
        (one.name, one.model): f"pipeline ranked {rank}, on {one.public_model}"
        for rank, one in enumerate(report.pipelines, 1)
    }
    bills = (
        f"**{line.label}:** {line.amount}" + (line.aside and f" ({line.aside})")
        for line in wording.bills(report)
    )
    notes = (note.public or note.text for note in report.remarks)
    parts = (
        f"## Prompt cache report\n\n**{wording.headline(report)}.**",
        *(f"> {warning}" for warning in wording.warnings(report)),
        _bullets(bills),
        *_steps(report, names),
        *_pipelines(report, names),
        *_groups(report, names),
        "### Notes",
        _bullets((wording.what_was_read(report), *notes, f"Prices as of {report.prices_date}.")),
    )
    return "\n\n".join(parts) + "\n"


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _steps(report: Report, names: Names) -> Iterator[str]:
    steps = wording.listed_steps(report)
    if steps:
        yield "### What to change"
    for number, step in enumerate(steps[: wording.SHOWN_STEPS], 1):
        whose = names.get((step.pipeline, step.model), "several pipelines")
        facts = filter(None, (whose, wording.saving(step)))
        yield f"{number}. **{step.action}** ({'; '.join(facts)}). {wording.rule(step)}"
    if rest := steps[wording.SHOWN_STEPS :]:
        yield f"And {wording.more_steps(rest)}."


def _pipelines(report: Report, names: Names) -> Iterator[str]:
    if len(report.pipelines) < 2:
        return
    heads, *rows = wording.pipeline_table(report, lambda one: names[one.name, one.model])
    rows = [heads, ("---", *["--:"] * len(wording.PIPELINE_COLUMNS)), *rows]
    yield "### Pipelines"
    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _groups(report: Report, names: Names) -> Iterator[str]:
    groups, rest = wording.listed_groups(report)
    for group in groups:
        case = group.costliest
        path = public_path(case.path) if case.path else case.field
        whole = path == case.path or not case.path
        facts = {
            "In": names[group.pipeline.name, group.pipeline.model],
            "When": wording.when(group),
            "Where": path and f"`{wording.place(case) if whole else path}`",
            "Why": case.detail,
            "Lost": wording.loss(group),
            "Fix": wording.fix(group),
        }
        yield f"### {wording.title(group)} (`{case.cause}`)"
        yield _bullets(f"**{label}:** {fact}" for label, fact in facts.items() if fact)
    if rest:
        yield f"And {wording.more_groups(rest)}."
