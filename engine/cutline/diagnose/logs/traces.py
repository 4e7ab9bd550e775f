"""What tracers have in common: spans inside spans, and their own accounts of a prompt."""

from collections.abc import Iterator
from typing import Any

from cutline.diagnose.json_paths import (
    DEPTH,
    Json,
    dig,
    first,
    list_at,
    looks_like_json,
    object_at,
    opened,
)
from cutline.diagnose.logs.bodies import is_body
from cutline.diagnose.logs.record import Format, Record, Surroundings, UnreadableError

_SETTINGS = (
    *("tool_choice", "thinking", "reasoning", "reasoning_effort", "response_format", "text"),
    *("output_config", "cache_control", "service_tier", "previous_response_id", "instructions"),
    *("prompt_cache_key", "prompt_cache_retention", "prompt_cache_options", "tools", "system"),
)
_ROLES = {"human": "user", "ai": "assistant"}
_CUT = "the tracer cut this prompt short, so only its usage is read"


class Trace(Format):
    """A format of spans, in which a framework's span and its SDK's may report the same call."""

    def __init__(self, around: Surroundings) -> None:
        super().__init__(around)
        self._parents: dict[str, str] = {}
        self._with_usage: set[str] = set()
        self._without_usage: set[str] = set()

    def span(self, key: str, parent: str, record: Record | None, prompt: Any) -> Record | None:
        """Note where a span is in its trace, and return its record if that is a call.

        `prompt` is the span's own account of what was sent.
        """
        if key != parent:
            self._parents[key] = parent
        if record is None or "embed" in record.model:
            return None
        has_usage = "usage" in record.reply
        if not (has_usage or record.body or record.failed):
            raise UnreadableError("this model's span has neither its prompt nor token counts")
        if has_usage or not record.failed:
            (self._with_usage if has_usage else self._without_usage).add(key)
        if record.body is None and looks_like_json(opened(prompt)):
            record.caveat = _CUT
        record.key, record.traced = key, True
        return record

    def totals(self) -> set[str]:
        """Return the spans that repeat a call. The innermost with usage counts, if one has any."""
        repeats = {outer for key in self._with_usage for outer in self._around(key)}
        counted = self._with_usage - repeats
        for key in self._without_usage:
            around = set(self._around(key))
            repeats |= around if counted.isdisjoint(around) else {key}
        return repeats

    def _around(self, key: str) -> Iterator[str]:
        for _ in range(DEPTH if key else 0):  # Redacted ids can make a loop.
            if not (key := self._parents.get(key, "")):
                return
            yield key


def is_a_response(output: Json) -> bool:
    """Tell a provider's response from a model's answer, which may have a `usage` of its own."""
    return "token" in " ".join(object_at(output, "usage")).lower()


def traced_body(prompt: Any, settings: Json, system: Any = None, tools: Any = None) -> Json | None:
    """Make a request of a traced prompt: a whole body, or a list of messages and what goes with it.

    Returns None for anything else, such as messages that the tracer printed as text.
    """
    prompt = opened(prompt)
    if isinstance(prompt, dict):
        if not is_body(prompt):
            return None
        if "messages" not in prompt:
            return prompt
        settings, prompt = settings | prompt, list_at(prompt, "messages")
    if not (isinstance(prompt, list) and prompt and all(isinstance(one, dict) for one in prompt)):
        return None
    body = {name: opened(settings[name]) for name in _SETTINGS if settings.get(name) is not None}
    if isinstance(system := opened(system), list):
        system = [_part(part) for part in system]
    opening = [{"role": "system", "content": system}] if system else []
    if any(message.get("role") == "system" for message in prompt[:1]):
        opening = []
        body.pop("system", None)
        body.pop("instructions", None)
    # Langfuse's LangChain handler lists the tools as messages.
    listed = [one["content"] for one in prompt if _defines_a_tool(one)]
    body["messages"] = opening + [_message(one) for one in prompt if not _defines_a_tool(one)]
    if tools := opened(tools) or listed:
        body["tools"] = tools
    return body


def _defines_a_tool(message: Json) -> bool:
    content = message.get("content")
    return message.get("role") == "tool" and bool(
        dig(content, "function", "name") or dig(content, "input_schema")
    )


def _message(message: Json) -> Json:
    """Rewrite a message of the GenAI conventions, or of LangChain, as Chat Completions has it."""
    role = first(message, ("role",))
    if "parts" in message:
        return {"role": role, "content": [_part(part) for part in list_at(message, "parts")]}
    if isinstance(role, str) and role in _ROLES:
        message = message | {"role": _ROLES[role]}
    calls = object_at(message, "additional_kwargs").get("tool_calls")
    return {"tool_calls": calls} | message if calls else message


def _part(part: Any) -> Any:
    match dig(part, "type"):
        case "text" if "content" in part:
            return {"type": "text", "text": part["content"]}
        case "tool_call_response":
            result = first(part, ("response", "result"))
            return {"type": "tool_result", "tool_use_id": part.get("id"), "content": result}
    return part


def unflattened(attributes: Json, prefix: str) -> list[Any]:
    """Rebuild the list that a span spells as `prefix.0.role`, `prefix.0.content` and so on."""
    tree: Json = {}
    for name, value in attributes.items():
        if name.startswith(prefix):
            *path, last = name.removeprefix(prefix).split(".")
            node = tree
            for step in path:
                if not isinstance(node.get(step), dict):
                    node[step] = {}
                node = node[step]
            node[last] = value
    rebuilt = _with_lists(tree)
    return rebuilt if isinstance(rebuilt, list) else []


def _with_lists(node: Any) -> Any:
    if not isinstance(node, dict):
        return node
    if all(name.isdecimal() for name in node):
        return [_with_lists(node[name]) for name in sorted(node, key=lambda n: (len(n), n))]
    return {name: _with_lists(value) for name, value in node.items()}
