"""Turns one tool, system block or message of any API into blocks and markers.

The APIs differ in names far more than in structure, so one reader serves them all. It drops
what a provider does not render: markers, nulls, stated defaults and the key order of the API's own
objects. It keeps the key order of the user's JSON, which is rendered as it was sent.
"""

import json
from binascii import crc32
from functools import lru_cache
from typing import Any

from cutline.diagnose import thresholds
from cutline.diagnose.apis import APIS
from cutline.diagnose.json_paths import DEPTH, Json, Steps, dig, nests_too_deep
from cutline.diagnose.model.blocks import Block, BlockStore, Level
from cutline.diagnose.model.request import Item, Marker, Place

MARKERS = tuple(dict.fromkeys(marker for api in APIS for marker in api.markers))
_USERS_JSON = frozenset(
    "input input_schema inputSchema input_examples parameters parametersJsonSchema "  # noqa: SIM905
    "parameters_json_schema args arguments response json schema".split()
)
_UNRENDERED = frozenset({*MARKERS, "status", "annotations", "logprobs", "index", "caller"})
_ATTACHED = frozenset({"data", "bytes", "url", "image_url", "file_data"})
_LEADING = ("type", "id", "call_id", "tool_call_id", "tool_use_id", "toolUseId", "name")
_RANK = {name: f"\0{index}" for index, name in enumerate((*_LEADING, "description"))}
_TEXT_TYPES = ("text", "input_text", "output_text")
_DECLARATIONS = ("functionDeclarations", "function_declarations")
_STEP_ROLES = {"user_input": "user", "model_output": "assistant", "system_input": "system"}
"""The steps of Gemini's Interactions API that are messages."""
_KINDS = {
    "result": ("result", "_output", "functionresponse", "function_response"),
    "call": ("tool_use", "tooluse", "call"),
    "thinking": ("thinking", "reasoning", "thought"),
    "media": ("image", "inline"),
}
_PLAIN_ROLES = ("user", "assistant", "system", "developer")
_BARE_TEXT, _ONE_TEXT = (Place(("content", 0), True),), (Place(("content", 0), False),)
_STRING, _BLOCK = (Place((), True),), (Place((), False),)
_marker = lru_cache(maxsize=1024)(Marker)
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


@lru_cache(maxsize=1024)
def _shared(places: tuple[Place, ...]) -> tuple[Place, ...]:
    """Return one copy of the few layouts that nearly all items have."""
    return places


def read_item(value: Any, level: Level, role: str | None, store: BlockStore) -> Item:
    """Read a message, or, where `role` is given, a tool or a lone block."""
    # Most items are one text, and need none of the walk below.
    if role != "tool" and type(value) is str and value:
        return Item((store.block(level, role or "user", "text", value),), _STRING)
    if role == "system" and type(value) is dict and "thought" not in value:
        if type(text := value.get("text")) is str and text:
            return Item((store.block(level, role, "text", text),), _BLOCK, _markers_in(value, 1))
    elif role is None and (item := read_plain_message(value, level, store)):
        return item
    return _ItemReader(store, level).read(value, role)


def read_plain_message(value: Any, level: Level, store: BlockStore) -> Item | None:
    """Read a message if it is one text, and otherwise return None."""
    if type(value) is not dict or len(value) != 2:
        return None
    role, content = value.get("role"), value.get("content")
    if role not in _PLAIN_ROLES or not content:
        return None
    if type(content) is str:
        return Item((store.block(level, role, "text", content),), _BARE_TEXT)
    part = content[0] if type(content) is list and len(content) == 1 else None
    text = part.get("text") if type(part) is dict and "thought" not in part else None
    if type(text) is not str or not text:
        return None
    return Item((store.block(level, role, "text", text),), _ONE_TEXT, _markers_in(part, 1))


def _markers_in(value: Any, after: int) -> tuple[Marker, ...]:
    found: tuple[Marker, ...] = ()
    for name in MARKERS:
        if name in value and isinstance(marker := value[name], dict):
            ttl = marker.get("ttl")
            found += (_marker(after, name, None if ttl is None else str(ttl)),)
    return found


class _ItemReader:
    """Reads one item."""

    def __init__(self, store: BlockStore, level: Level) -> None:
        self._store, self._level = store, level
        self._blocks: list[Block] = []
        self._places: list[Place] = []
        self._markers: list[Marker] = []
        self._attachments = 0

    def read(self, value: Any, role: str | None) -> Item:
        if role == "tool":
            self._tool(value)
        elif role or not isinstance(value, dict):
            self._content(value, role or "user", ())
        else:
            self._message(value)
        return Item(tuple(self._blocks), _shared(tuple(self._places)), tuple(self._markers))

    def _tool(self, tool: Any) -> None:
        if dig(tool, "defer_loading") or dig(tool, "function", "defer_loading"):
            return  # It is not rendered until the model searches for it.
        for name in _DECLARATIONS:
            if isinstance(declared := dig(tool, name), list):
                for index, one in enumerate(declared):
                    self._add(one, "", "tool", (name, index))
                return
        if dig(tool, "type") == "custom" and "input_schema" in tool:
            tool = tool | {"type": None}
        self._add(tool, "", "tool", ())

    def _message(self, message: Json) -> None:
        role = message.get("role")
        name = "parts" if "parts" in message else "content"
        if role in ("tool", "function"):
            self._add(message | {"role": None}, "user", "result", ())
            return
        role = role or _STEP_ROLES.get(str(message.get("type")))
        if role is None and isinstance(message.get("text"), str):
            self._content(message, "user", ())  # Gemini's SDKs take parts without a message.
            return
        if role is None and (name not in message or message.get("type", "message") != "message"):
            kind = _kind(message)  # One of the Responses API's items.
            role = "assistant" if kind in ("call", "thinking") else "user"
            self._add(message | {"id": None} if "call_id" in message else message, role, kind, ())
            return
        role = "assistant" if role == "model" else str(role or "user")
        if message.get("reasoning_content"):
            self._add(message["reasoning_content"], role, "thinking", ("reasoning_content",))
        self._add_each(message, "thinking_blocks", role, "thinking")
        content = message.get(name)
        if isinstance(content, list):
            for index, block in enumerate(content):
                self._content(block, role, (name, index))
        elif content:
            self._content(content, role, (name, 0))
        self._add_each(message, "tool_calls", role, "call")
        for field, kind in (("function_call", "call"), ("refusal", "other")):
            if message.get(field):
                self._add(message[field], role, kind, (field,))
        self._note_markers(message, len(self._blocks))

    def _add_each(self, message: Json, field: str, role: str, kind: str) -> None:
        values = message.get(field)
        for index, value in enumerate(values if isinstance(values, list) else ()):
            self._add(value, role, kind, (field, index))

    def _content(self, block: Any, role: str, steps: Steps) -> None:
        text = block.get("text") if isinstance(block, dict) else block
        if not isinstance(text, str) or dig(block, "thought"):
            self._add(block, role, _kind(block), steps)
            return
        if text:
            self._blocks.append(self._store.block(self._level, role, "text", text))
            self._places.append(Place(steps, text is block))
        if text is not block:
            self._note_markers(block, len(self._blocks))

    def _add(self, value: Any, role: str, kind: str, steps: Steps) -> None:
        if isinstance(value, dict) and "cachePoint" in value:
            self._note_markers(value, len(self._blocks))
            return
        self._attachments = 0
        text = _encode(self._rendered(value))
        if text.count("{") + text.count("[") > DEPTH and nests_too_deep(value):
            raise RecursionError
        extra_tokens = max(self._attachments, kind == "media") * thresholds.MEDIA_TOKENS
        self._blocks.append(self._store.block(self._level, role, kind, text, extra_tokens))
        bare = isinstance(dig(value, "content") or dig(value, "output"), str)
        self._places.append(Place(steps, bare))

    def _note_markers(self, value: Json, after: int) -> None:
        self._markers += _markers_in(value, after)

    def _rendered(self, value: Any) -> Any:
        if isinstance(value, list):
            return [self._rendered(item) for item in value]
        if not isinstance(value, dict):
            return value
        self._note_markers(value, len(self._blocks) + 1)
        kept: Json = {}
        for name in sorted(value, key=lambda name: _RANK.get(name, name)):
            field = value[name]
            if name in _USERS_JSON and field is not None:
                kept[name] = field
            elif name in _UNRENDERED or field is None or field is False or field == []:
                continue
            elif not isinstance(field, str):
                kept[name] = self._rendered(field)
            elif name in ("content", "output"):
                kept[name] = [{"text": field}]
            elif (
                name in _ATTACHED
                and len(field) > thresholds.ATTACHMENT_CHARACTERS
                and " " not in field
            ):
                self._attachments += 1
                checksum = crc32(field.encode(errors="replace"))
                kept[name] = f"(attachment of {len(field):,} characters, checksum {checksum:,})"
            elif name != "type" or field not in _TEXT_TYPES:
                kept[name] = field
        return kept


def _kind(block: Any) -> str:
    if not isinstance(block, dict):
        return "other"
    named = block.get("type") or " ".join(name for name in block if block[name])
    return _kind_named(str(named))


@lru_cache(maxsize=256)
def _kind_named(name: str) -> str:
    fitting = (kind for kind, cues in _KINDS.items() if any(cue in name.lower() for cue in cues))
    return next(fitting, "other")
