"""A report's sentences, shared by the terminal, the page and the Markdown that a reader copies.

Names from a log pass through `visible`, so that a terminal obeys none of them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

from cutline import spell
from cutline.diagnose.display import visible
from cutline.diagnose.model.causes import WORDING
from cutline.diagnose.model.diagnosis import UNLABELLED, Doubt, Verdict
from cutline.diagnose.plan.steps import Step
from cutline.diagnose.report.result import (
    Bill,
    Finding,
    Group,
    PipelineBill,
    Report,
    Row,
    add_bills,
    add_dollars,
)

SHOWN_STEPS = 5
SHOWN_GROUPS = 12
SHOWN_PIPELINES = 12
SHOWN_PROBLEMS = 5
PIPELINE_COLUMNS = ("Calls", "Hit rate", "Paid", "Lost")
ALL_IN_JSON = "`cutline check --json` lists them all."
PAIR = "Where the two requests differ"
_LISTED_APART = 3
_SHOWN_REQUESTS = 5
_LONGEST_NAME = 60
DOUBTS = {
    Doubt.UNREADABLE: (
        "much of the log could not be read",
        "Supply whole records: raise your logger’s limit on length, or use `cutline record`.",
    ),
    Doubt.NO_SUCCESS: (
        "no call succeeded",
        "Supply a log of calls that the provider answered.",
    ),
    Doubt.NEVER_READ: (
        "much of the long prompts is never read from the cache",
        "Supply the request bodies, which show whether they repeat. `cutline record` saves them.",
    ),
    Doubt.NAMED_CACHE: (
        "requests use a named cache whose content is not in the log",
        "Supply the responses, whose usage shows what was read. `cutline record` saves them.",
    ),
}
"""Why a log cannot be called healthy, and what would settle it."""


def misses(count: int) -> str:
    """Write `1 miss` or `2 misses`."""
    return f"{count:,} miss{'' if count == 1 else 'es'}"


def dollars(amount: Decimal | None) -> str:
    """Write an amount, or a dash for one with no price."""
    return spell.DASH if amount is None else spell.dollars(amount)


def rate(fraction: float) -> str:
    """Write a hit rate, with a decimal where it would round to 100%."""
    if 0.985 < fraction < 1:
        return f"{int(round(fraction * 1000, 6)) / 10}%"
    return spell.percent(Decimal(repr(fraction)))


def hit_rate(bill: Bill) -> str:
    """Write the share of input that was read, or a dash where there was none."""
    return rate(bill.hit_rate) if bill.usage.input else spell.DASH


def name(text: str) -> str:
    """Fit a name from a log on a line. Both ends stay, since either may tell two apart."""
    half = _LONGEST_NAME // 2
    return visible(text if len(text) <= _LONGEST_NAME else f"{text[:half]}…{text[1 - half :]}")


def whose(pipeline: str, model: str) -> str:
    """Name a pipeline and its model."""
    return f"{name(pipeline)} · {name(model) or 'unnamed model'}"


def whose_in(report: Report, pipeline: str, model: str) -> str:
    """Do the same, but leave out a made-up name that has no other to be told from."""
    alone = len(report.pipelines) == 1 and pipeline == f"{UNLABELLED} 1"
    return name(model) if alone and model else whose(pipeline, model)


def opening(pipeline: PipelineBill) -> str:
    """Quote the first words of a pipeline that has no label."""
    return pipeline.opening and f"“{visible(pipeline.opening)}…”"


def headline(report: Report) -> str:
    """Give the verdict."""
    requests = spell.count(report.totals.requests, "request")
    if report.verdict is Verdict.UNKNOWN:
        return f"Cannot tell: {DOUBTS[report.doubts[0]][0]}"
    if report.verdict is Verdict.HEALTHY and report.totals.requests == 1:
        return "Nothing to compare: a miss takes two requests to show"
    if report.verdict is Verdict.HEALTHY:
        saved = add_dollars(step.saves_usd for step in report.plan.steps)
        but = f", though the plan could save {dollars(saved)}" if saved else ""
        limit = "" if report.latest else ", as far as usage shows"
        return f"Healthy{limit}: no misses in {requests}{but}"
    cost = f", costing about {dollars(report.lost_usd)}" if report.lost_usd else ""
    return f"{misses(len(report.findings))} in {requests}{cost}"


def warnings(report: Report) -> list[str]:
    """Say what the verdict does not cover, and what to supply. It holds nothing from the log."""
    lines = []
    for index, (why, supply) in enumerate(map(DOUBTS.__getitem__, report.doubts)):
        in_headline = report.verdict is Verdict.UNKNOWN and not index
        lines.append(supply if in_headline else f"There may be more: {why}. {supply}")
    if report.unreadable:
        lines.append(f"{spell.count(report.unreadable, 'record')} could not be read.")
    elif report.problems:
        lines.append("Some of the log could not be used.")
    return lines


class BillLine(NamedTuple):
    """One of the three figures that lead a report."""

    key: str
    label: str
    amount: str
    aside: str
    length: float
    """Of its bar, from 0 to 1."""
    unsure: float = 0
    """How much further the bar may go, where the cache promises no hit."""


def bills(report: Report) -> list[BillLine]:
    """Give what was paid, with the plan and with no cache: in dollars, or else in tokens."""
    totals, plan = report.totals, report.plan
    paid, tokens = totals.cost_usd, totals.usage.input
    promised = all(step.promised for step in plan.steps)
    if paid is None or plan.cost_usd is None or plan.no_cache_usd is None:
        unread = tokens - totals.usage.read
        planned = round(tokens * (1 - plan.hit_rate)) if plan.steps else unread
        sizes = [unread, planned, planned if promised else unread, tokens]
        now, least, most, without = (f"{size:,}" for size in sizes)
        label = "Tokens not read"
    else:
        costs = paid, plan.cost_usd, plan.at_most_usd or plan.cost_usd, plan.no_cache_usd
        sizes = [round(cost.scaleb(9)) for cost in costs]
        now, least, most, without = map(dollars, costs)
        label = "Paid"
    lengths = [size / (max(sizes) or 1) for size in sizes]
    outlook = f"{'' if promised else 'up to '}{rate(plan.hit_rate)} hit rate"
    if not plan.steps:
        outlook = "nothing to change" if report.verdict is Verdict.HEALTHY else "no step found"
    planned_text = least if least == most else f"{least} to {most}"
    aside = f"{hit_rate(totals)} hit rate{', estimated' * totals.estimated}"
    return [
        BillLine("bill", label, now, aside, lengths[0]),
        BillLine(
            "plan", "With the plan", planned_text, outlook, lengths[1], lengths[2] - lengths[1]
        ),
        BillLine("no-cache", "With no cache", without, "", lengths[3]),
    ]


def without_a_step(report: Report) -> str:
    """Say what to do where the plan has no step, or leaves most of what is lost."""
    if not report.groups:
        return ""
    worst = report.groups[0]
    if report.plan.steps:
        saved = add_dollars(step.saves_usd for step in report.plan.steps)
        if not (saved and report.lost_usd) or 2 * saved >= report.lost_usd:
            return ""
        return (
            f"These steps save {dollars(saved)} of the {dollars(report.lost_usd)} lost. Try the "
            f"fix for the costliest miss first, as it may save more: {fix(worst)}"
        )
    if worst.outline is None:
        return (
            "Usage shows that reads fell, and only the request bodies can show which edit would "
            "stop it. Save them with `cutline record -- COMMAND`."
        )
    return f"No edit was found whose saving can be worked out. For the costliest miss: {fix(worst)}"


def listed_steps(report: Report) -> list[Step]:
    """List the plan's steps. One that many pipelines need, as from one template, comes once."""
    alike: defaultdict[tuple[object, ...], list[Step]] = defaultdict(list)
    for step in report.plan.steps:
        alike[step.action, step.detail, step.warning, step.model, step.promised].append(step)
    if all(len(some) <= _LISTED_APART for some in alike.values()):
        return list(report.plan.steps)
    merged = (some if len(some) <= _LISTED_APART else [_as_one(some)] for some in alike.values())
    return sorted(chain(*merged), key=lambda step: -step.rank_usd)


def _as_one(alike: list[Step]) -> Step:
    return replace(
        alike[0],
        pipeline=f"{alike[0].pipeline} and {len(alike) - 1:,} more",
        needs_others=all(step.needs_others for step in alike),
        saves_usd=add_dollars(step.saves_usd for step in alike),
        rank_usd=sum((step.rank_usd for step in alike), Decimal(0)),
    )


def listed_groups(report: Report) -> tuple[list[Group], list[Group]]:
    """Choose the groups to show, with few of any one cause and place, and list the rest."""
    seen: Counter[tuple[object, ...]] = Counter()
    shown: list[Group] = []
    rest: list[Group] = []
    for group in report.groups:
        case = group.costliest
        seen[kind := (case.cause, case.path, case.field)] += 1
        (shown if len(shown) < SHOWN_GROUPS and seen[kind] <= _LISTED_APART else rest).append(group)
    return shown, rest


def saving(step: Step) -> str:
    """Say what a step saves."""
    if step.saves_usd is None:
        return ""
    return f"saves {'' if step.promised else 'up to '}{spell.dollars(step.saves_usd)}"


def rule(step: Step) -> str:
    """Give a step's rule, with what it depends on and what could go wrong."""
    together = "It pays only with this pipeline’s other steps." * step.needs_others
    return " ".join(filter(None, (step.detail, together, step.warning)))


def more_steps(steps: Sequence[Step]) -> str:
    """Sum up the steps that are not shown."""
    saved = add_dollars(step.saves_usd for step in steps)
    return spell.count(len(steps), "more step") + (f", worth {dollars(saved)}" if saved else "")


def more_groups(groups: Sequence[Group]) -> str:
    """Sum up the groups that are not shown."""
    lost = add_dollars(group.lost_usd for group in groups)
    return spell.count(len(groups), "more cause") + (f", costing {dollars(lost)}" if lost else "")


def pipeline_cells(pipelines: Sequence[PipelineBill]) -> tuple[str, ...]:
    """Fill `PIPELINE_COLUMNS` for one pipeline, or for several together."""
    bill = add_bills([one.bill for one in pipelines])
    lost_usd = add_dollars(one.account.lost_usd for one in pipelines)
    unread = sum(one.account.unread for one in pipelines if one.misses)
    lost = spell.count(unread, "token") if unread and not lost_usd else dollars(lost_usd)
    return f"{bill.requests:,}", hit_rate(bill), dollars(bill.cost_usd), lost


def pipeline_table(report: Report, label: Callable[[PipelineBill], str]) -> list[tuple[str, ...]]:
    """Give the headings, a row for each of the first pipelines, and one for all the rest."""
    first, rest = report.pipelines[:SHOWN_PIPELINES], report.pipelines[SHOWN_PIPELINES:]
    rows = [("Pipeline", *PIPELINE_COLUMNS), *((label(p), *pipeline_cells([p])) for p in first)]
    return [*rows, (f"{len(rest):,} more", *pipeline_cells(rest))] if rest else rows


def call(row: Row, finding: Finding | None) -> str:
    """Describe one call in a line."""
    usage, about = row.usage, "about " * row.estimated
    read = f"read {about}{spell.percent(usage.read, usage.input)} of {usage.input:,} tokens"
    cost = "" if row.cost_usd is None else f", {spell.dollars(row.cost_usd)}"
    line = f"{name(row.model) or 'unnamed model'} {read}{cost}"
    if finding is None:
        return line
    return f"{line}. MISS [{finding.cause}] {place(finding) or WORDING[finding.cause].title}"


def title(group: Group) -> str:
    """Name a group's cause."""
    return WORDING[group.costliest.cause].title + " (likely)" * group.costliest.likely


def fix(group: Group) -> str:
    """Say what to do."""
    return WORDING[group.costliest.cause].fix


def when(group: Group) -> str:
    """Say which requests missed, and whether it keeps happening."""
    numbers = [f"{finding.request:,}" for finding in group.findings[:_SHOWN_REQUESTS]]
    count = len(group.findings)
    if count == 1:
        return f"Once, at request {numbers[0]}"
    if group.every_turn:
        return f"Every time from request {numbers[0]} ({misses(count)})"
    rest = f"{count - len(numbers):,} more" if count > len(numbers) else numbers.pop()
    return f"{count:,} times, at requests {', '.join(numbers)} and {rest}"


def location(finding: Finding) -> str:
    """Write `file:line`, which editors and terminals follow."""
    return f"{visible(finding.source)}:{finding.line}"


def place(finding: Finding) -> str:
    """Give the path and character of the first difference, or the field that changed."""
    character = "" if finding.offset is None else f", character {finding.offset:,}"
    return visible(f"{finding.path or finding.field or ''}{character}")


def loss(group: Group) -> str:
    """Say what a group's misses cost."""
    if not group.lost_tokens:
        return ""
    about = "about " if any(finding.estimated for finding in group.findings) else ""
    tokens = f"{about}{spell.count(group.lost_tokens, 'token')}"
    if group.lost_usd is None:
        return tokens
    if not group.lost_usd:
        return f"{tokens}, which cost time but no money at this model’s listed prices"
    return f"{tokens}, or {spell.dollars(group.lost_usd)}"


def what_was_read(report: Report) -> str:
    """Name the formats, and give the tokens."""
    usage = report.totals.usage
    return (
        f"Read as: {', '.join(report.formats) or 'JSON'}. Of {usage.input:,} input tokens, "
        f"{usage.read:,} were read from the cache, {usage.write:,} written and "
        f"{usage.uncached:,} uncached."
    )


def problems(report: Report) -> list[str]:
    """List the first records that could not be used."""
    shown = [visible(f"{problem}.") for problem in report.problems[:SHOWN_PROBLEMS]]
    hidden = len(report.problems) - len(shown)
    return shown + [f"{hidden:,} more. {ALL_IN_JSON}"] * (hidden > 0)


def notes(report: Report) -> list[str]:
    """List what was read, and what was left out or assumed."""
    return [what_was_read(report), *map(visible, report.notes)]
