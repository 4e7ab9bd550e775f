"""Shows a fix as a few changed lines of the reader's own request, in the reader's own API."""

import json

from cutline.diagnose.apis import APIS
from cutline.diagnose.display import shown, visible
from cutline.diagnose.json_paths import spell_path
from cutline.diagnose.misses.difference import tool_name
from cutline.diagnose.misses.spans import first_volatile, sides
from cutline.diagnose.model.blocks import SYSTEM, Block
from cutline.diagnose.model.request import Request
from cutline.diagnose.plan.opening import LINE_CHARACTERS
from cutline.diagnose.plan.places import is_string, path_to
from cutline.diagnose.plan.steps import EditLine
from cutline.diagnose.replay.layout import Layout
from cutline.prefixes import common_prefix
from cutline.prompt import Breakpoint

_QUOTED = 56
"""Characters of a text that a line quotes, so that it fits a terminal."""
_LISTED = 3
"""Lines, tools or messages that are listed before the rest are elided."""
_MESSAGES = {api.name: spell_path(api.messages) for api in APIS}


def _request(layout: Layout) -> Request:
    assert layout.call.request  # Only calls with a request are laid out.
    return layout.call.request


def _api(layout: Layout) -> str:
    return _request(layout).api or layout.call.model.rules.api


def _quote(text: str) -> str:
    """Write a text as a JSON string, without its middle if it is long."""
    text = text.strip()
    stamp = first_volatile(text) if _QUOTED < len(text) <= LINE_CHARACTERS else None
    if stamp and stamp > _QUOTED // 3:  # In a line, that is what a reader will look for.
        text = f"…{text[stamp - _QUOTED // 3 + 1 :]}"
    if len(text) > _QUOTED:
        text = f"{text[: _QUOTED * 2 // 3]}…{text[-_QUOTED // 3 :]}"
    return visible(json.dumps(text, ensure_ascii=False))


def _json(layout: Layout, block: Block) -> str:
    """Write a block as the API takes it, shortened."""
    if block.kind != "text":
        return visible(block.text[:_QUOTED]) + ("…}" if len(block.text) > _QUOTED else "")
    kind = "input_text" if _api(layout) == "openai-responses" else "text"
    typed = "" if _api(layout) in ("gemini", "bedrock-converse") else f'"type": "{kind}", '
    return f'{{{typed}"text": {_quote(block.text)}}}'


def place(layout: Layout, index: int) -> str:
    """Name a block by its path."""
    return visible(spell_path(path_to(layout, index))) or "the moved text"


def _place(layout: Layout, index: int, *, as_block: bool = False) -> EditLine:
    """Head some lines with their block's path. `as_block`: a plain string will not do there."""
    path, note = path_to(layout, index), ""
    if as_block and path[:1] == ("instructions",):
        return EditLine(" ", "// instructions, as a developer message so that it can be marked")
    if as_block and is_string(path):
        note = ", as a list of blocks"
    return EditLine(" ", f"// {place(layout, index)}{note}")


def _ttl(lifetime_s: int) -> str:
    hours, minutes = divmod(lifetime_s // 60, 60)
    return f'"ttl": "{lifetime_s // 60}m"' if minutes else f'"ttl": "{hours}h"'


def marker(api: str, lifetime_s: int | None, *, implicit: bool = False) -> str:
    """Write a marker. `implicit`: the provider also places one of its own, as OpenAI does."""
    ttl = f", {_ttl(lifetime_s)}" if lifetime_s else ""
    if implicit:
        return f'"prompt_cache_breakpoint": {{"mode": "explicit"{ttl}}}'
    if api == "bedrock-converse":
        return f'{{"cachePoint": {{"type": "default"{ttl}}}}}'
    return f'"cache_control": {{"type": "ephemeral"{ttl}}}'


def _marker(layout: Layout, point: Breakpoint) -> str:
    rules = layout.call.model.rules
    lifetime_s = None if point.lifetime_s == rules.lifetimes_s[0] else point.lifetime_s
    return marker(_api(layout), lifetime_s, implicit=rules.implicit_breakpoint)


def _options(layout: Layout) -> str:
    implicit = next((point for point in layout.breakpoints if point.implicit), None)
    if implicit is None:
        return '{"mode": "explicit"}'
    return f'{{"mode": "implicit", {_ttl(implicit.lifetime_s)}}}'


def _has_top_level_marker(layout: Layout) -> bool:
    request = _request(layout)
    return sum(not point.implicit for point in request.breakpoints) > len(request.markers)


def field(name: str, old: str | None, new: str | None) -> list[EditLine]:
    """Show a change to a field of the request, whose values are given as JSON."""
    lines = [EditLine("-", f'"{name}": {old}')] if old else []
    return lines + ([EditLine("+", f'"{name}": {new}')] if new else [])


def markers(before: Layout, after: Layout) -> list[EditLine]:
    """Show the markers that come, go or change their lifetime."""
    old, new = (
        {point.position: _marker(side, point) for point in side.breakpoints if not point.implicit}
        for side in (before, after)
    )
    lines = []
    if before.call.model.rules.implicit_breakpoint and _options(before) != _options(after):
        lines += field("prompt_cache_options", _options(before), _options(after))
    if old and _has_top_level_marker(before) and old[max(old)] != new.get(max(old)):
        lines += [EditLine(" ", "// At the top level"), EditLine("-", old.pop(max(old)))]
    for position in sorted(old | new):
        if old.get(position) == new.get(position):
            continue
        lines += _marked(after, position - 1, old.get(position), new.get(position))
    return lines


def _marked(layout: Layout, index: int, old: str | None, new: str | None) -> list[EditLine]:
    """Show a block losing one marker and gaining another."""
    text, inside = _json(layout, layout.blocks[index]), _api(layout) != "bedrock-converse"
    lines = [
        _place(layout, index, as_block=not old),
        EditLine(" ", f"{text[:-1] if inside else text},"),
    ]
    if old:
        lines.append(EditLine("-", " " * inside + old))
    if new:
        lines.append(EditLine("+", " " * inside + new))
    return lines + [EditLine(" ", "}")] * inside


def followed_by(layout: Layout, index: int) -> list[EditLine]:
    """Show a block with any marker that it gains, and the new block after it."""
    points = (x for x in layout.breakpoints if x.position == index + 1 and not x.implicit)
    point = next(points, None)
    marked = _marked(layout, index, None, _marker(layout, point)) if point else []
    return marked + new_block(layout, layout.blocks[index + 1])


def leaving(layout: Layout, index: int, stays: Block | None, moves: Block) -> list[EditLine]:
    """Show a block losing some lines."""
    source = layout.blocks[index]
    moved = [line for line in moves.text.splitlines() if line.strip()]
    gone = [EditLine("-", _quote(line)) for line in moved[:_LISTED]]
    gone += [EditLine("-", "…")] * (len(moved) > _LISTED)
    kept = [EditLine(" ", _quote(stays.text))] if stays else []
    on_top = source.text.find(moved[0]) < len(source.text) / 2 if moved else True
    return [_place(layout, index), *(gone + kept if on_top else kept + gone)]


def new_block(layout: Layout, moves: Block) -> list[EditLine]:
    """Show the block in which some moved text has arrived."""
    index = [block.pieces for block in layout.blocks].index(moves.pieces)
    heading = f"// {place(layout, index)}, a new block"
    return [EditLine(" ", heading), EditLine("+", _json(layout, moves))]


def at_the_end(layout: Layout, text: Block, *, kept: bool = True) -> list[EditLine]:
    """Show a text following the newest message. Unless it is `kept`, later turns leave it out."""
    messages = _MESSAGES.get(_api(layout), "messages")
    if _api(layout) in ("openai-chat", "openai-responses"):
        # OpenAI's implicit breakpoint passes over a developer message, and stays ahead of it.
        passed_over = not kept and layout.call.model.rules.implicit_breakpoint
        role = "developer" if passed_over else "user"
        added = f'{{"role": "{role}", "content": {_quote(text.text)}}}'
        return [EditLine(" ", f"// At the end of {messages}"), EditLine("+", added)]
    lines = [EditLine(" ", f"// At the end of {messages}[-1]"), EditLine("+", _json(layout, text))]
    if _has_top_level_marker(layout):
        lines.append(EditLine(" ", "// Move the top-level cache_control to the block before it"))
    return lines


def respelt_block(before: Layout, after: Layout) -> list[EditLine]:
    """Show the first difference in the first block that changes."""
    position = common_prefix(before.blocks, after.blocks)
    if position >= min(len(before.blocks), len(after.blocks)):
        return []
    block = before.blocks[position]
    old, new = ("".join(shown(side)) for side in sides(block.text, after.blocks[position].text))
    return [_place(before, position), EditLine("-", old), EditLine("+", new)]


def split_block(before: Layout, after: Layout) -> list[EditLine]:
    """Show the first block that changes, and the blocks that it becomes."""
    start = common_prefix(before.blocks, after.blocks)
    end = start + 1 + len(after.blocks) - len(before.blocks)
    whole = before.blocks[start]
    parts = [EditLine("+", _json(after, block)) for block in after.blocks[start:end][:_LISTED]]
    return [_place(before, start, as_block=True), EditLine("-", _json(before, whole)), *parts]


def tool_list(before: Layout, after: Layout) -> list[EditLine]:
    """Show the names of the tools from the first that differs."""
    old, new = (
        [tool_name(tool) for tool in side.blocks[: side.start_of(SYSTEM)]]
        for side in (before, after)
    )
    if old == new:
        return respelt_block(before, after)
    start = common_prefix(old, new)

    def listed(names: list[str]) -> str:
        end = start + _LISTED + 1
        some = ["…"] * (start > 0) + names[start:end] + ["…"] * (len(names) > end)
        return visible(f"[{', '.join(name[:_QUOTED] for name in some)}]")

    return field("tools", listed(old), listed(new))


def kept_history(before: Layout, after: Layout) -> list[EditLine]:
    """Show the blocks that stay in the history, or the first that keeps its old wording."""
    extra = len(after.blocks) - len(before.blocks)
    if extra <= 0:
        return respelt_block(before, after)
    start = common_prefix(before.blocks, after.blocks)
    kept = [EditLine("+", _json(after, block)) for block in after.blocks[start : start + extra]]
    following = min(start, len(before.blocks) - 1)
    return [
        _place(before, following),
        *kept[:_LISTED],
        *[EditLine("+", "…")] * (extra > _LISTED),
        EditLine(" ", _json(before, before.blocks[following])),
    ]


def settings(before: Layout, after: Layout) -> list[EditLine]:
    """Show the settings that change."""
    old, new = (
        {one.field: visible(one.value[:_QUOTED]) for one in side.settings}
        for side in (before, after)
    )
    changed = (name for name in old | new if old.get(name) != new.get(name))
    return [line for name in changed for line in field(name, old.get(name), new.get(name))]


def cache_key(before: Layout, after: Layout) -> list[EditLine]:
    """Show the key that changes."""
    old, new = (_quote(side.cache_key) if side.cache_key else None for side in (before, after))
    return field(
        _request(before).cache_key_field or before.call.model.rules.routing_keys[0], old, new
    )
