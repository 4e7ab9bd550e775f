"""Finds the first difference between two requests, in rendered order, and names it."""

from collections.abc import Iterator
from typing import Any

from cutline.diagnose import thresholds
from cutline.diagnose.json_paths import Steps, dig
from cutline.diagnose.misses.spans import dump, name_difference, sides
from cutline.diagnose.model.blocks import MESSAGES, TOOLS, Block, Blocks, newest_turn, total
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.model.miss import Difference, Side
from cutline.diagnose.model.request import Request
from cutline.diagnose.threads.overlap import common_start, mostly_moved, sorted_words, text_share

_IDS = frozenset({"id", "call_id", "tool_call_id", "tool_use_id", "toolUseId"})
_ABSENT: Any = object()


def first_difference(old: Request, new: Request, position: int) -> Difference:
    """Describe the difference at a block position, up to which both requests agree."""
    olds, news = old.blocks, new.blocks
    before, after = olds[position], news[position]
    level = before.level if before.level < after.level else after.level
    if level is not TOOLS and _in_another_order(olds, news, position):
        shown = _headlines(before, after)
        return Difference(Cause.CONTENT_REORDERED, new.path(position), None, *shown)
    if level is MESSAGES and (dropped := _dropped_messages(old, new, position)):
        return dropped
    if level is TOOLS and _tools(olds) == _tools(news):
        return _whole_block(Cause.TOOLS_REORDERED, old, new, position)
    if before.role == after.role and before.kind == after.kind:
        named, inner, offset, (was, now) = compare_blocks(before, after)
        if named or _edited_in_place(olds, news, position):
            cause, path = named or _unnamed(olds, news, position), new.path(position, inner)
            return Difference(cause, path, offset, *sides(was, now, offset))
    return _whole_block(_unnamed(olds, news, position), old, new, position)


def _unnamed(olds: Blocks, news: Blocks, position: int) -> Cause:
    """Name a difference of no known kind by the part of the prompt that it is in."""
    before, after = olds[position], news[position]
    if TOOLS in (before.level, after.level):
        return Cause.TOOLS_CHANGED
    if before.role in ("user", "assistant") and before not in news[position:]:
        return Cause.HISTORY_REWRITTEN  # A summary that replaces history may come in any role.
    instructions = {before.role, after.role} & {"system", "developer"}
    return Cause.CONTENT_EDITED if instructions else Cause.HISTORY_REWRITTEN


def _is_gone(olds: Blocks, news: Blocks, position: int) -> bool:
    """Tell whether a block of `olds` was taken out. With the two swapped: put in."""
    return olds[position].level < news[position].level or news[position] in olds[position + 1 :]


def _edited_in_place(olds: Blocks, news: Blocks, position: int) -> bool:
    before, after = olds[position], news[position]
    if _is_gone(olds, news, position) or _is_gone(news, olds, position):
        return False
    return before.level is not TOOLS or tool_name(before) == tool_name(after)


def _whole_block(cause: Cause, old: Request, new: Request, position: int) -> Difference:
    """Describe a block that came, went or moved."""
    olds, news = old.blocks, new.blocks
    removed, inserted = _is_gone(olds, news, position), _is_gone(news, olds, position)
    (old_item, old_offset), (new_item, new_offset) = old.locate(position), new.locate(position)
    shrank = len(old.items[old_item].blocks) > len(new.items[new_item].blocks)
    gone = old_offset > new_offset or (removed and (shrank or not inserted))
    side, index = (old, old_item) if gone else (new, new_item)
    path = side.path(position, () if len(side.items[index].blocks) > 1 else None)
    return Difference(cause, path, None, *_headlines(olds[position], news[position]))


def _in_another_order(olds: Blocks, news: Blocks, position: int) -> bool:
    """Tell whether it is mostly the order that differs, from a position up to the question."""
    if news[position] not in olds and olds[position] not in news:
        return False
    end = newest_turn(olds)
    if position >= end == newest_turn(news):
        return mostly_moved(olds[position:], news[position:])
    return end == newest_turn(news) and mostly_moved(olds[position:end], news[position:end])


def compare_blocks(
    old: Block, new: Block
) -> tuple[Cause | None, Steps, int | None, tuple[str, str]]:
    """Return the kind of the first difference if it has a name, its place, and both sides."""
    if old.kind == new.kind == "text":
        before, after = old.text, new.text
        offset = common_start(before, after)
        return name_difference(before, after, offset), ("text",), offset, (before, after)
    found = _leaves(old.value, new.value, ())
    inner, before, after = next(found, ((), old.text, new.text))
    strings = isinstance(before, str) and isinstance(after, str)
    texts = (before, after) if strings else (_shown(before), _shown(after))
    offset = common_start(*texts)
    named = None
    if isinstance(before, dict) and before == after:
        named = Cause.KEY_ORDER
    elif inner and inner[-1] in _IDS and len(inner) <= 2:
        # Another call has another id too. The same call has nothing else that differs.
        same_call = all(isinstance(one, dict) and one == other for _, one, other in found)
        named = Cause.RANDOM_ID if same_call else None
    elif _ABSENT not in (before, after) and not _is_file(old, inner, texts[0]):
        named = name_difference(*texts, offset)
    if named and old.kind == "tool" and tool_name(old) != tool_name(new):
        named = named if text_share(old.text, new.text) >= thresholds.ALIKE else None
    return named, inner, offset if strings else None, texts


def _is_file(block: Block, inner: Steps, text: str) -> bool:
    """Tell encoded data, any part of which looks like an id, from an attachment's address."""
    return block.kind == "media" and (inner[-1:] in (("data",), ("bytes",)) or text[:5] == "data:")


def _leaves(old: Any, new: Any, steps: Steps) -> Iterator[tuple[Steps, Any, Any]]:
    """Yield the innermost values that differ, in order."""
    if isinstance(old, dict) and isinstance(new, dict):
        if [name for name in old if name in new] != [name for name in new if name in old]:
            yield steps, old, new
            return
        for name in {**new, **old}:
            yield from _leaves(old.get(name, _ABSENT), new.get(name, _ABSENT), (*steps, name))
    elif isinstance(old, list) and isinstance(new, list):
        for index in range(max(len(old), len(new))):
            one, other = (side[index] if index < len(side) else _ABSENT for side in (old, new))
            yield from _leaves(one, other, (*steps, index))
    elif old != new or type(old) is not type(new):
        yield steps, old, new


def _shown(value: Any) -> str:
    return "" if value is _ABSENT else dump(value)


def _dropped_messages(old: Request, new: Request, position: int) -> Difference | None:
    """Recognise whole messages leaving the history, where the rest has moved up."""
    (old_index, _), (new_index, _) = old.locate(position), new.locate(position)
    olds = [item.blocks for item in old.items[old_index:]]
    news = [item.blocks for item in new.items[new_index:]]
    for skipped in (index for index, blocks in enumerate(olds) if index and blocks == news[0]):
        # The earlier request's last message may have had something for that turn alone.
        kept = olds[skipped:-1]
        if kept == news[: len(kept)]:
            break
    else:
        return None
    earlier = (block for item in old.items[:old_index] for block in item.blocks)
    from_middle = any(block.role == "assistant" for block in earlier)
    # Neither the model's reasoning nor a hint that led the first question is a turn of history.
    turns = any(blocks and blocks[-1].kind != "thinking" for blocks in olds[:skipped]) and any(
        block.role == "assistant" for block in old.blocks
    )
    cause = Cause.HISTORY_TRIMMED if turns and not from_middle else Cause.HISTORY_REWRITTEN
    if olds[0][0].role in ("system", "developer"):
        cause = Cause.CONTENT_EDITED
    return Difference(cause, new.path(position), None, *_headlines(olds[0][-1], news[0][-1]))


def _tools(blocks: Blocks) -> set[Block]:
    return {block for block in blocks if block.level is TOOLS}


def tools_differ_in_order(olds: Blocks, news: Blocks) -> bool:
    """Tell whether some tools are defined differently, but only in order, as of an enum."""
    old, new = _tools(olds), _tools(news)
    gone, come = [*old - new], [*new - old]
    if not gone or total(gone) != total(come):
        return False
    return {sorted_words(tool.text) for tool in gone} == {sorted_words(tool.text) for tool in come}


def tool_name(tool: Block) -> str:
    """Return a tool's name in any API."""
    value = tool.value
    homes = (("name",), ("function", "name"), ("toolSpec", "name"), ("custom", "name"), ("type",))
    return str(next(filter(None, (dig(value, *steps) for steps in homes)), ""))


def _headlines(old: Block, new: Block) -> tuple[Side, Side]:
    return Side("", _headline(old), ""), Side("", _headline(new), "")


def _headline(block: Block) -> str:
    if block.kind == "tool" and (name := tool_name(block)):
        return f"tool {name}"
    text = block.pieces[0]
    return f"{block.role}: {text[:96]}{'…' * (len(text) > 96)}"
