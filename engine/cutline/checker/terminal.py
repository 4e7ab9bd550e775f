"""Lays a diagnosis out for a terminal. Text from a log reaches it only through `visible`."""

import textwrap
from collections.abc import Sequence

from cutline.diagnose.display import shown, visible
from cutline.diagnose.model.diagnosis import Verdict
from cutline.diagnose.model.miss import Side
from cutline.diagnose.report import baseline, wording
from cutline.diagnose.report.result import Finding, Report

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CHANGED = "1", "2", "31", "32", "33", "1;4;31"
_VERDICTS = {Verdict.HEALTHY: _GREEN, Verdict.MISSES: _RED, Verdict.UNKNOWN: _YELLOW}
_SIGNS = {"+": _GREEN, "-": _RED, " ": _DIM}
_INDENT, _MARGIN, _BAR, _LEAD = "   ", 11, 24, 28


def describe(
    report: Report,
    width: int,
    *,
    colour: bool,
    against: list[baseline.Trend] | None = None,
) -> str:
    """Write the verdict and the bills, what to change, whose problem it is, why, and the notes."""
    screen = _Screen(max(width, 40), colour)
    screen.say(f"{wording.headline(report)}.", f"{_BOLD};{_VERDICTS[report.verdict]}")
    for warning in wording.warnings(report):
        screen.say(warning, _YELLOW)
    _bills(screen, report)
    _steps(screen, report)
    _pipelines(screen, report)
    _groups(screen, report)
    if report.pair:
        screen.heading(wording.PAIR)
        _difference(screen, report.pair)
    notes = [*wording.notes(report), f"Prices as of {report.prices_date}."]
    for heading, lines in (("Not read", wording.problems(report)), ("Notes", notes)):
        if lines:
            screen.heading(heading)
        for line in lines:
            screen.say(line, first=" - ", indent=_INDENT)
    if against is not None:  # Last, where a reader of a failed job's log looks first.
        screen.heading(baseline.outcome(against))
        screen.table(baseline.table(against))
    return "\n".join(screen.lines)


def _bills(screen: "_Screen", report: Report) -> None:
    lines = wording.bills(report)
    label, amount = max(len(one.label) for one in lines), max(len(one.amount) for one in lines)
    room = min(_BAR, screen.width - label - amount - max(len(line.aside) for line in lines) - 6)
    screen.lines.append("")
    for line in lines:
        style = _GREEN if line.key == "plan" and report.plan.steps else ""
        cells = [line.label.ljust(label), screen.styled(line.amount.rjust(amount), _BOLD)]
        if screen.colour and room > 0:
            bar = "━" * round(line.length * room) + "┄" * round(line.unsure * room)
            cells.append(screen.styled(bar[:room].ljust(room), style))
        screen.lines.append("  ".join((*cells, line.aside)).rstrip())


def _steps(screen: "_Screen", report: Report) -> None:
    steps, advice = wording.listed_steps(report), wording.without_a_step(report)
    if steps or advice:
        screen.heading("What to change")
        screen.say(advice)
    for number, step in enumerate(steps[: wording.SHOWN_STEPS], 1):
        screen.item(number, ": ".join(filter(None, (step.action, wording.saving(step)))))
        example = f", as in request {step.request:,}" if step.request and step.edit else ""
        screen.say(
            wording.whose_in(report, step.pipeline, step.model) + example, _DIM, indent=_INDENT
        )
        screen.say(wording.rule(step), indent=_INDENT)
        screen.lines += [
            f"{_INDENT}  {screen.styled(visible(str(line)), _SIGNS[line.sign])}"
            for line in step.edit
        ]
    if rest := steps[wording.SHOWN_STEPS :]:
        screen.left_out(wording.more_steps(rest))


def _pipelines(screen: "_Screen", report: Report) -> None:
    if len(report.pipelines) > 1:
        screen.heading("Pipelines, the greatest loss first")
        rows = wording.pipeline_table(report, lambda one: wording.whose(one.name, one.model))
        openings = map(wording.opening, report.pipelines[: wording.SHOWN_PIPELINES])
        screen.table(rows, asides=["", *openings])


def _groups(screen: "_Screen", report: Report) -> None:
    if report.groups:
        screen.heading("Why it missed")
    groups, rest = wording.listed_groups(report)
    for number, group in enumerate(groups, 1):
        case = group.costliest
        screen.item(number, f"{wording.title(group)} [{case.cause}]")
        screen.say(wording.whose_in(report, case.pipeline, case.model), _DIM, indent=_INDENT)
        screen.fact("Lost", wording.loss(group))
        screen.fact("When", wording.when(group))
        screen.labelled("Worst" if len(group.findings) > 1 else "See", wording.location(case))
        _difference(screen, case)
        screen.fact("Why", visible(case.detail))
        screen.fact("Fix", wording.fix(group))
    if rest:
        screen.left_out(wording.more_groups(rest))


def _difference(screen: "_Screen", case: Finding) -> None:
    screen.fact("Where", wording.place(case))
    if case.before and case.after:
        screen.side(f"#{case.compared_with}" if case.compared_with else "Before", case.before)
        screen.side(f"#{case.request}", case.after)


class _Screen:
    """Lines of text, wrapped to a width."""

    def __init__(self, width: int, colour: bool) -> None:
        self.width, self.colour = width, colour
        self.lines: list[str] = []

    def styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and style else text

    def say(self, text: str, style: str = "", *, indent: str = "", first: str = "") -> None:
        for index, line in enumerate(_wrapped(text, self.width - len(indent))):
            self.lines.append((indent if index else first or indent) + self.styled(line, style))

    def heading(self, text: str) -> None:
        self.lines += ["", self.styled(text, _BOLD)]
        self.lines.append(self.styled("─" * self.width, _DIM) if self.colour else "-" * len(text))

    def item(self, number: int, text: str) -> None:
        self.lines += [""] * (number > 1)
        self.say(text, _BOLD, first=f"{number}. ", indent=_INDENT)

    def left_out(self, what: str) -> None:
        self.lines.append("")
        self.say(f"And {what}. {wording.ALL_IN_JSON}")

    def table(self, rows: Sequence[Sequence[str]], asides: Sequence[str] = ()) -> None:
        """Set names left and numbers right. A name that does not fit takes a line of its own."""
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        room = max(min(widths[0], self.width - sum(widths[1:]) - 2 * len(widths[1:])), 8)
        for index, (name, *cells) in enumerate(rows):
            if len(name) > room:
                self.lines.append(name)
            first = name if len(name) <= room else ""
            line = "  ".join((first.ljust(room), *map(str.rjust, cells, widths[1:])))
            self.lines.append(self.styled(line, "" if index else _DIM))
            for aside in asides[index : index + 1]:
                self.say(aside, _DIM, indent="  ")

    def fact(self, name: str, text: str) -> None:
        for index, line in enumerate(_wrapped(text, self.width - _MARGIN)):
            self.labelled("" if index else name, line)

    def side(self, name: str, side: Side) -> None:
        lead, changed, trail = shown(side)
        if len(lead) > _LEAD:
            lead = "…" + lead[1 - _LEAD :]
        marked = self.styled(changed, _CHANGED) if self.colour and changed else f"«{changed}»"
        self.labelled(name, f"{lead}{marked}{trail}")

    def labelled(self, name: str, text: str) -> None:
        self.lines.append(self.styled(f"{_INDENT}{name}".ljust(_MARGIN - 1), _DIM) + f" {text}")


def _wrapped(text: str, width: int) -> list[str]:
    """Wrap at spaces only, so that a path stays whole for a terminal to follow."""
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
