"""Turns a diagnosis into a report: rows and findings, added up by pipeline and by cause."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from zlib import crc32

from cutline.billing import ZERO, Usage
from cutline.catalog import Catalog
from cutline.diagnose.json_paths import Steps, spell_path
from cutline.diagnose.misses.spans import sides
from cutline.diagnose.model.blocks import MESSAGES, SYSTEM
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.diagnosis import Diagnosis, Pipeline
from cutline.diagnose.model.miss import Loss, Miss
from cutline.diagnose.plan.planner import Planner
from cutline.diagnose.progress import Progress, share
from cutline.diagnose.report.notes import notes_on
from cutline.diagnose.report.outline import Outline, outline_of
from cutline.diagnose.report.proofs import PROVEN_GROUPS, prove
from cutline.diagnose.report.public import public_model
from cutline.diagnose.report.result import (
    Finding,
    Group,
    PipelineBill,
    Report,
    add_bills,
    add_dollars,
)
from cutline.diagnose.report.rows import Rows

_OPENING = 48


def build_report(
    diagnosis: Diagnosis, planner: Planner, catalog: Catalog, progress: Progress
) -> Report:
    """Lay a diagnosis out for a reader."""
    log, losses = diagnosis.log, diagnosis.losses
    bills = {one: _pipeline_bill(one, diagnosis, catalog) for one in diagnosis.pipelines}
    missing = {one: bill for one, bill in bills.items() if bill.misses}
    owners = {call: bill for one, bill in missing.items() for call in one.calls if call in losses}
    findings = {call: _finding(call, loss, owners[call]) for call, loss in losses.items()}
    latest = next((call for call in reversed(diagnosis.timeline.calls) if call.request), None)
    totals = add_bills([one.bill for one in bills.values()])
    plan = planner.plan(totals.cost_usd, totals.usage, share(progress, 0, 0.5))
    return Report(
        verdict=diagnosis.verdict,
        doubts=diagnosis.doubts,
        totals=totals,
        plan=plan,
        pipelines=sorted(bills.values(), key=_pipeline_rank, reverse=True),
        findings=list(findings.values()),
        groups=list(_groups(diagnosis, planner, findings, owners, share(progress, 0.5, 1))),
        pair=None if losses else _pair(diagnosis, bills),
        rows=Rows(log.calls, diagnosis.predicted),
        latest=_outline(diagnosis, latest) if latest else None,
        remarks=list(dict.fromkeys(notes_on(diagnosis, plan, catalog))),
        problems=list(log.problems),
        unreadable=log.unreadable,
        formats=log.formats,
        prices_date=catalog.prices_date,
    )


def _pipeline_bill(pipeline: Pipeline, diagnosis: Diagnosis, catalog: Catalog) -> PipelineBill:
    rows = Rows(pipeline.calls, diagnosis.predicted)
    first, repeats = pipeline.calls[0], pipeline.account.read + pipeline.account.unread
    # Calls that share nothing have no text to be known by.
    texts = _instructions(first) if repeats and not first.label else []
    # A framework may open every agent's prompt with the same short block of its own.
    text = max(texts, key=len, default="")
    return PipelineBill(
        name=pipeline.name,
        model=pipeline.model,
        public_model=public_model(pipeline.model, catalog),
        opening=" ".join(text[: 4 * _OPENING].split())[:_OPENING],
        fingerprint=text and _fingerprint("\n".join(texts)),
        rows=rows,
        bill=rows.total(),
        account=pipeline.account,
        misses=sum(map(diagnosis.losses.__contains__, pipeline.calls)),
    )


def _instructions(call: Call) -> list[str]:
    """Return a request's system texts or, where it has none, its first message."""
    blocks = call.request.blocks if call.request else ()
    first = [block for block in blocks if block.level is SYSTEM] or [
        block for block in blocks if block.level is MESSAGES
    ][:1]
    return [block.text for block in first]


def _fingerprint(text: str) -> str:
    """Hash the end of the longest line, which most edits and clocks leave alone."""
    longest = max(text.split("\n"), key=len)
    return f"{crc32(longest[-400:].encode(errors='replace')):08x}"


def _pipeline_rank(one: PipelineBill) -> tuple[Decimal, bool, int, Decimal, int]:
    lost_usd, paid = one.account.lost_usd or ZERO, one.bill.cost_usd or ZERO
    return lost_usd, one.misses > 0, one.account.unread * (one.misses > 0), paid, one.bill.requests


def _finding(call: Call, loss: Loss, pipeline: PipelineBill) -> Finding:
    miss = loss.miss
    found, change = miss.difference, miss.change
    before, after = (found.before, found.after) if found else (None, None)
    if change:
        before, after = sides(change.before, change.after)
    return Finding(
        request=call.number,
        cause=miss.cause,
        path=spell_path(found.path) if found else None,
        offset=found.offset if found else None,
        lost_tokens=loss.tokens,
        lost_usd=loss.usd,
        field=change.field if change else None,
        compared_with=loss.compared_with.number if loss.compared_with else None,
        before=before,
        after=after,
        detail=miss.detail,
        likely=miss.likely,
        estimated=loss.estimated,
        source=call.source,
        line=call.line,
        pipeline=pipeline.name,
        model=pipeline.model,
    )


def _pair(diagnosis: Diagnosis, bills: Mapping[Pipeline, PipelineBill]) -> Finding | None:
    if (found := diagnosis.pair_difference) is None:
        return None
    first, second = diagnosis.timeline.calls
    owner = next(bill for pipeline, bill in bills.items() if second in pipeline.calls)
    return _finding(second, Loss(Miss(found.cause, 0, "", found), first, 0, None, False), owner)


def _groups(
    diagnosis: Diagnosis,
    planner: Planner,
    findings: Mapping[Call, Finding],
    owners: Mapping[Call, PipelineBill],
    progress: Progress,
) -> Iterator[Group]:
    losses = diagnosis.losses
    alike: dict[tuple[object, ...], list[Call]] = {}
    for call, loss in losses.items():
        alike.setdefault((owners[call], _kind(loss.miss)), []).append(call)

    def weight(calls: Sequence[Call]) -> tuple[bool, Decimal, int]:
        # A rejected request loses no tokens, and matters most.
        rejected = not losses[calls[0]].miss.expected_read
        usd = add_dollars(losses[call].usd for call in calls)
        return rejected, usd or ZERO, sum(losses[call].tokens for call in calls)

    children = Counter(diagnosis.parents.values())
    for rank, calls in enumerate(sorted(alike.values(), key=weight, reverse=True)):
        if rank <= PROVEN_GROUPS:
            progress(rank / PROVEN_GROUPS)
        costliest = max(calls, key=lambda call: (losses[call].usd or ZERO, losses[call].tokens))
        yield Group(
            pipeline=owners[costliest],
            findings=tuple(map(findings.__getitem__, calls)),
            costliest=findings[costliest],
            every_turn=_every_turn(calls, diagnosis.parents, children),
            lost_tokens=sum(losses[call].tokens for call in calls),
            lost_usd=add_dollars(losses[call].usd for call in calls),
            outline=_outline(diagnosis, costliest),
            proof=prove(planner, calls) if rank < PROVEN_GROUPS else None,
        )


def _kind(miss: Miss) -> tuple[object, ...]:
    """Name a miss's cause and place. One fault moves down a growing history, so no index counts."""
    keys = _keys_in(miss.difference.path) if miss.difference else ()
    return miss.cause, miss.change and miss.change.field, keys


@lru_cache(maxsize=1024)
def _keys_in(path: Steps) -> Steps:
    return tuple(step for step in path if isinstance(step, str))


def _every_turn(calls: list[Call], parents: Mapping[Call, Call], children: Counter[Call]) -> bool:
    """Tell whether each request that follows one of these misses is another."""
    members = set(calls)
    followed = sum(parents.get(call) in members for call in calls)
    return followed > 0 and followed == sum(children[call] for call in calls)


def _outline(diagnosis: Diagnosis, call: Call) -> Outline | None:
    if call.request is None:
        return None
    miss = loss.miss if (loss := diagnosis.losses.get(call)) else None
    link = diagnosis.links.get(call) if miss and miss.difference else None
    usage = call.counted or diagnosis.predicted.get(call) or Usage()
    outline = outline_of(call, call.request, usage, link)
    # A field outside the prompt has no place in it, and cuts wherever the read stopped.
    return outline._replace(cut=usage.read) if miss and miss.change else outline
