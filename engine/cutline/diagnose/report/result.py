"""What a diagnosis found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from operator import attrgetter
from typing import Any, NamedTuple

from cutline.billing import Usage, total_usage
from cutline.diagnose.model.call import Problem
from cutline.diagnose.model.causes import WORDING, Cause
from cutline.diagnose.model.diagnosis import Account, Doubt, Verdict
from cutline.diagnose.model.miss import Side
from cutline.diagnose.plan.steps import Plan, json_number
from cutline.diagnose.report.outline import Outline


class Row(NamedTuple):
    """One call and its bill."""

    request: int
    time_s: float | None
    model: str
    usage: Usage
    cost_usd: Decimal | None
    estimated: bool
    """The usage is the cache model's prediction, from tokens estimated from text."""


class Finding(NamedTuple):
    """One miss."""

    request: int
    """Calls count from 1 in the order logged, once duplicates are removed."""
    cause: Cause
    path: str | None
    offset: int | None
    lost_tokens: int
    lost_usd: Decimal | None
    field: str | None
    """The field outside the prompt that changed."""
    compared_with: int | None
    before: Side | None
    after: Side | None
    detail: str
    likely: bool
    estimated: bool
    source: str
    line: int
    pipeline: str
    model: str

    def to_json(self) -> dict[str, Any]:
        """Return the finding as `cutline check --json` prints it."""
        fields = self._asdict()
        fields["cause"], fields["fix"] = str(self.cause), WORDING[self.cause].fix
        fields["lost_usd"] = json_number(self.lost_usd)
        if self.before and self.after:
            fields["before"], fields["after"] = "".join(self.before), "".join(self.after)
        return fields

    def difference_to_json(self) -> dict[str, Any]:
        """Return only the place and the two sides."""
        whole = self.to_json()
        return {key: whole[key] for key in ("path", "offset", "before", "after")}


class Bill(NamedTuple):
    """Some calls added up."""

    requests: int
    usage: Usage
    cost_usd: Decimal | None
    """Of the calls whose model has a price. None: no call's has."""
    estimated: bool

    @property
    def hit_rate(self) -> float:
        """The fraction of input tokens that were read from the cache."""
        return self.usage.read / self.usage.input if self.usage.input else 0.0

    def to_json(self) -> dict[str, Any]:
        """Return the totals as `cutline check --json` prints them."""
        return {
            "requests": self.requests,
            "read_tokens": self.usage.read,
            "write_tokens": self.usage.write,
            "uncached_tokens": self.usage.uncached,
            "output_tokens": self.usage.output,
            "hit_rate": self.hit_rate,
            "cost_usd": json_number(self.cost_usd),
            "estimated": self.estimated,
        }


def add_up(rows: Sequence[Row]) -> Bill:
    """Total some calls."""
    usage, cost_usd = add_usage(rows), add_dollars(map(attrgetter("cost_usd"), rows))
    return Bill(len(rows), usage, cost_usd, any(row.estimated for row in rows))


def add_bills(bills: Sequence[Bill]) -> Bill:
    """Total some totals."""
    usage, cost_usd = add_usage(bills), add_dollars(bill.cost_usd for bill in bills)
    requests = sum(bill.requests for bill in bills)
    return Bill(requests, usage, cost_usd, any(bill.estimated for bill in bills))


def add_usage(billed: Iterable[object]) -> Usage:
    """Total the `usage` of some calls, rows or bills."""
    return total_usage([*map(attrgetter("usage"), billed)])


def add_dollars(amounts: Iterable[Decimal | None]) -> Decimal | None:
    """Total the amounts that are known, if any is."""
    known = [amount for amount in amounts if amount is not None]
    return sum(known, Decimal(0)) if known else None


class Proof(NamedTuple):
    """The log replayed through the cache model without a fix and with it."""

    action: str
    before: Bill
    after: Bill
    warning: str


@dataclass(frozen=True, slots=True, kw_only=True, eq=False, repr=False)
class PipelineBill:
    """What one pipeline's calls to one model cost, and how much of that was lost."""

    name: str
    model: str
    public_model: str
    """The model as a price list names it. A log's own name may hold an account or a customer."""
    opening: str
    """Where it has no label, the first words of its prompt, by which its owner will know it."""
    fingerprint: str
    """Recognises a pipeline that has no label in another log, without quoting its prompt."""
    rows: Sequence[Row]
    bill: Bill
    account: Account
    misses: int

    def to_json(self) -> dict[str, Any]:
        """Return the pipeline as `cutline check --json` prints it."""
        return {
            "name": self.name,
            "model": self.model,
            **self.bill.to_json(),
            "lost_usd": json_number(self.account.lost_usd),
            "misses": self.misses,
            "new_tokens": self.account.new,
            "unread_tokens": self.account.unread,
            "fingerprint": self.fingerprint or None,
        }


@dataclass(frozen=True, slots=True, kw_only=True)
class Group:
    """The misses of one pipeline and model that have one cause in one place."""

    pipeline: PipelineBill
    findings: tuple[Finding, ...]
    costliest: Finding
    every_turn: bool
    lost_tokens: int
    lost_usd: Decimal | None
    outline: Outline | None
    """Of the costliest miss."""
    proof: Proof | None

    def to_json(self) -> dict[str, Any]:
        """Return the group as `cutline check --json` prints it."""
        proof = self.proof
        return {
            "cause": self.costliest.cause.value,
            "path": self.costliest.path,
            "pipeline": self.pipeline.name,
            "model": self.pipeline.model,
            "requests": [finding.request for finding in self.findings],
            "costliest": self.costliest.request,
            "every_turn": self.every_turn,
            "lost_tokens": self.lost_tokens,
            "lost_usd": json_number(self.lost_usd),
            "proof": proof
            and {
                "action": proof.action,
                "before": proof.before.to_json(),
                "after": proof.after.to_json(),
                "warning": proof.warning or None,
            },
        }


class Note(NamedTuple):
    """An assumption, a blind spot, or advice that is not a miss."""

    text: str
    public: str = ""
    """What a copied report says instead, where `text` holds a name from the log."""


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Report:
    """Everything that a diagnosis found."""

    verdict: Verdict
    doubts: tuple[Doubt, ...]
    totals: Bill
    plan: Plan
    pipelines: list[PipelineBill]
    """The greatest loss first."""
    findings: list[Finding]
    """In request order."""
    groups: list[Group]
    """The costliest first."""
    pair: Finding | None
    """Where the two requests of a log with no miss first differ. It has the form of a finding."""
    rows: Sequence[Row]
    latest: Outline | None
    """The last request whose body the log holds."""
    remarks: list[Note]
    problems: list[Problem]
    unreadable: int
    """Records that could not be read at all. One problem may stand for many."""
    formats: tuple[str, ...]
    prices_date: str

    @property
    def notes(self) -> list[str]:
        """What was assumed, what cannot be known, and advice that is not a miss."""
        return [note.text for note in self.remarks]

    @property
    def lost_usd(self) -> Decimal | None:
        """What the misses cost, where their models have a price."""
        return add_dollars(group.lost_usd for group in self.groups)

    def __repr__(self) -> str:
        counts = f"{len(self.findings)} findings in {self.totals.requests} requests"
        return f"<Report: {self.verdict}, {counts}>"

    def to_json(self) -> dict[str, Any]:
        """Return the report as `cutline check --json` prints it."""
        return {
            "verdict": self.verdict.value,
            "doubts": [doubt.value for doubt in self.doubts],
            "totals": self.totals.to_json(),
            "plan": self.plan.to_json(),
            "pipelines": [pipeline.to_json() for pipeline in self.pipelines],
            "findings": [finding.to_json() for finding in self.findings],
            "groups": [group.to_json() for group in self.groups],
            "first_difference": self.pair and self.pair.difference_to_json(),
            "formats": list(self.formats),
            "prices_date": self.prices_date,
            "notes": self.notes,
            "problems": [problem._asdict() for problem in self.problems],
        }
