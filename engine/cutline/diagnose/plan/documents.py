"""The fix for several tasks that are each run over the same document, with the task first."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cache

from cutline.diagnose.model.blocks import MESSAGES, SYSTEM, Block, Blocks
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan import spelling
from cutline.diagnose.plan.fix import Evidence, Fix, each
from cutline.diagnose.plan.steps import EditLine
from cutline.diagnose.replay.layout import Layout, layout_of
from cutline.prefixes import common_prefix


def _document(layout: Layout) -> Blocks:
    start = layout.start_of(MESSAGES)
    return layout.blocks[start : start + 1]


def _task(layout: Layout) -> Blocks:
    return layout.blocks[layout.start_of(SYSTEM) : layout.start_of(MESSAGES)]


def documents_in(calls: Iterable[Call]) -> set[Hashable]:
    """Return the blocks that open some calls' messages, each with the cache that it goes to."""
    return {
        (block, call.model.name, call.model.rules.name, call.model.price is None)
        for call in calls
        if call.request
        for block in _document(layout_of(call, call.request))
    }


def put_document_first(evidence: Evidence) -> list[Fix]:
    """Propose sending each task's instructions after a document that the tasks share."""
    tasks_of: defaultdict[Block, set[Blocks]] = defaultdict(set)
    for layout in (one for one in evidence.layouts if one.call not in evidence.previous_turn):
        for document in _document(layout):
            tasks_of[document].add(_task(layout))
    shared = [tasks for tasks in tasks_of.values() if len(tasks) > 1]
    tasks = [*set().union(*shared)]
    # Instructions that go with one document only are no task: something in them varies.
    if evidence.examples or not shared or 2 * len(tasks) > sum(map(len, shared)):
        return []
    common = min(common_prefix(tasks[0], task) for task in tasks)
    store = evidence.store

    @cache
    def as_message(block: Block) -> Block:
        return store.block(MESSAGES, "user", block.kind, block.text)

    def edit(layout: Layout) -> Layout:
        blocks, end = layout.blocks, layout.start_of(MESSAGES)
        start = layout.start_of(SYSTEM) + common
        if not start < end < len(blocks):
            return layout
        task = map(as_message, blocks[start:end])
        points = {
            point._replace(position=start + 1)
            if start < point.position <= end + 1 and not point.implicit
            else point
            for point in layout.breakpoints
        }
        return layout._replace(
            blocks=(*blocks[:start], blocks[end], *task, *blocks[end + 1 :]),
            breakpoints=tuple(sorted(points)),
        )

    def show(before: Layout, after: Layout) -> list[EditLine]:
        start = before.start_of(SYSTEM) + common
        gone = spelling.leaving(before, start, None, before.blocks[start])
        return gone + spelling.followed_by(after, start)

    fix = Fix(
        action="Put the document ahead of the task",
        detail="Several tasks are run over each document. In all of them, move the task’s "
        "instructions out of the system text, into a block after the first block of the first "
        "message. Any breakpoint on them moves to that first block.",
        mends=(Cause.CONTENT_EDITED,),
        edit=each(edit),
        show=show,
        alters_content=True,
        in_sequence=True,
    )
    return [fix]
