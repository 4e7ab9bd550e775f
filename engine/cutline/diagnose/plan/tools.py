"""Fixes that make the tools the same in every request."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any

from cutline.diagnose.misses.difference import tool_name
from cutline.diagnose.model.blocks import (
    MESSAGES,
    SYSTEM,
    Block,
    Blocks,
    BlockStore,
    estimate,
)
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan import spelling
from cutline.diagnose.plan.fix import Edit, Evidence, Fix, each
from cutline.diagnose.plan.history import keep_trailing
from cutline.diagnose.plan.stamps import KEPT_AS_SENT, named, stamp_between
from cutline.diagnose.plan.steps import EditLine
from cutline.diagnose.replay.layout import Layout

_REMEMBERED = 256
"""Tools, or lists of them, whose edited form is kept, since nearly every one comes again."""
_SETS = ("enum", "required")
"""The lists in a schema whose order means nothing."""
_SENTENCE_START = re.compile(r"(?<=[.!?])(?= )|(?<=。)|(?=\n)")


def _tools(layout: Layout) -> Blocks:
    return layout.blocks[: layout.start_of(SYSTEM)]


def _edit_tools(change: Callable[[Blocks], Blocks]) -> Edit:
    change = lru_cache(maxsize=_REMEMBERED)(change)

    def edit(layout: Layout) -> Layout:
        old = _tools(layout)
        new = change(old)
        points = tuple(
            point._replace(position=point.position + len(new) - len(old))
            if point.position >= len(old)
            else point
            for point in layout.breakpoints
        )
        return layout._replace(blocks=new + layout.blocks[len(old) :], breakpoints=points)

    return each(edit)


def _versions(evidence: Evidence) -> dict[str, list[Block]]:
    """Return the tools that are sent in more than one form, by name."""
    forms = defaultdict(list)
    lists = dict.fromkeys(map(_tools, evidence.layouts))
    for tool in dict.fromkeys(tool for tools in lists for tool in tools):
        forms[tool_name(tool)].append(tool)
    return {name: tools for name, tools in forms.items() if len(tools) > 1}


def _fields(tool: Block) -> list[tuple[str, Any]]:
    """List a tool's keys and values, at any depth."""
    found: list[tuple[str, Any]] = []
    json.loads(tool.text, object_pairs_hook=found.extend)
    return found


def _rewritten(store: BlockStore, tool: Block, change: Callable[[str, Any], Any]) -> Block:
    """Return a tool with the value of each key, at any depth, put through a function."""
    value = json.loads(tool.text, object_hook=lambda one: {k: change(k, v) for k, v in one.items()})
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return store.block(tool.level, tool.role, tool.kind, text, tool.tokens - estimate(tool.text))


def _as_set(key: str, value: Any) -> tuple[str, frozenset[str]] | None:
    return (key, frozenset(map(str, value))) if key in _SETS and isinstance(value, list) else None


def sort_choices(evidence: Evidence) -> list[Fix]:
    """Propose sorting a list in a schema whose order changes, as one made from a set does."""
    orders = {
        (name, members, str(value))
        for name, tools in _versions(evidence).items()
        for tool in tools
        for key, value in _fields(tool)
        if (members := _as_set(key, value))
    }
    counts = Counter((name, members) for name, members, _ in orders)
    shuffled = {members for (_, members), count in counts.items() if count > 1}
    if not shuffled:
        return []

    def in_order(key: str, value: Any) -> Any:
        return sorted(value, key=str) if _as_set(key, value) in shuffled else value

    rewrite = partial(_rewritten, evidence.store, change=in_order)
    fix = Fix(
        action=f"Sort each {' and '.join(sorted({key for key, _ in shuffled}))} list in the tools",
        detail="Its order changes between requests, as that of a set does between processes.",
        mends=(Cause.TOOLS_CHANGED,),
        edit=_edit_tools(lambda tools: tuple(map(rewrite, tools))),
        show=spelling.respelt_block,
        alters_content=True,
    )
    return [fix]


def _sentences(tool: Block) -> Iterator[str]:
    for key, value in _fields(tool):
        if key == "description" and isinstance(value, str):
            yield from _SENTENCE_START.split(value)


def move_stamps(evidence: Evidence) -> list[Fix]:
    """Propose moving a sentence that holds a time or an id out of a tool's description."""
    fixed: dict[str, set[str]] = {}
    causes = set()
    for name, tools in _versions(evidence).items():
        texts = [[*_sentences(tool)] for tool in tools]
        shared = set(texts[0]).intersection(*texts)
        old, new = ("".join(x for x in texts[at] if x not in shared) for at in (0, -1))
        if cause := stamp_between(old, new):
            fixed[name] = shared
            causes.add(cause)
    if not fixed:
        return []
    store = evidence.store

    @lru_cache(maxsize=_REMEMBERED)
    def divide(tool: Block) -> tuple[Block, str]:
        shared = fixed.get(tool_name(tool))

        def without(key: str, value: Any) -> Any:
            if shared is None or key != "description" or not isinstance(value, str):
                return value
            return "".join(filter(shared.__contains__, _SENTENCE_START.split(value)))

        moved = "" if shared is None else "".join(x for x in _sentences(tool) if x not in shared)
        return _rewritten(store, tool, without), moved.strip()

    def move(layout: Layout) -> Layout:
        parts = [*map(divide, _tools(layout))]
        text = "\n".join(dict.fromkeys(moved for _, moved in parts if moved))
        added = (store.block(MESSAGES, "user", "text", text),) if text else ()
        blocks = (*(tool for tool, _ in parts), *layout.blocks[len(parts) :])
        return layout._replace(blocks=blocks, trailing=(*added, *layout.trailing))

    def show(before: Layout, after: Layout) -> list[EditLine]:
        added = (spelling.at_the_end(before, one) for one in move(before).trailing[:1])
        return [*spelling.respelt_block(before, after), *next(added, ())]

    fix = Fix(
        action=f"Move {named(causes)} out of the tools",
        detail=f"Take it out of the description. Add it {KEPT_AS_SENT}",
        mends=(Cause.TIMESTAMP, Cause.RANDOM_ID),
        edit=lambda layouts: keep_trailing(evidence.previous_turn, map(move, layouts)),
        show=show,
        alters_content=True,
        in_sequence=True,
    )
    return [fix]


def steady_list(evidence: Evidence) -> list[Fix]:
    """Propose sorting the tools and, where they change or come and go, always sending the same."""
    lists = dict.fromkeys(map(_tools, evidence.layouts))
    sets = set(map(frozenset, lists))
    name = lru_cache(maxsize=None)(tool_name)
    fixes = []
    if len(sets) < len(lists):
        fixes.append(
            Fix(
                action="Sort the tools",
                detail="Sort the tools by name before every request.",
                mends=(Cause.TOOLS_REORDERED,),
                edit=_edit_tools(lambda tools: tuple(sorted(tools, key=name))),
                show=spelling.tool_list,
                alters_content=True,
            )
        )
    in_a_conversation = any(set(_tools(old)) != set(_tools(new)) for old, new in evidence.turns())
    if len(sets) > 1 and (in_a_conversation or Cause.TOOLS_CHANGED in evidence.causes):
        first: dict[str, Block] = {}
        for tools in sorted(lists, key=len, reverse=True):
            first |= {name(tool): tool for tool in tools if name(tool) not in first}

        def every_tool(tools: Blocks) -> Blocks:
            return (*first.values(), *sorted((x for x in tools if name(x) not in first), key=name))

        same_names = len({tuple(map(name, tools)) for tools in lists}) == 1
        rule = "" if same_names else "Send every tool in every request, in one order. "
        fixes.append(
            Fix(
                action="Keep each tool’s definition fixed"
                if same_names
                else "Send the same tools every time",
                detail=f"{rule}Build each definition once. Give what varies, such as a list of "
                "choices, in the newest message.",
                mends=(Cause.TOOLS_CHANGED, Cause.TIMESTAMP, Cause.RANDOM_ID, Cause.WHITESPACE),
                edit=_edit_tools(every_tool),
                show=spelling.tool_list,
                alters_content=True,
            )
        )
    return fixes
