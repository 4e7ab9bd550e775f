"""Finds the request and the response in what a logger wrapped around them."""

import re
from functools import lru_cache
from typing import Any

from cutline.diagnose.apis import APIS
from cutline.diagnose.json_paths import Json, first, looks_like_json, name_in, object_at, opened
from cutline.diagnose.logs.counts import in_providers_names
from cutline.diagnose.logs.record import Record, UnreadableError

MESSAGES_KEYS = tuple(dict.fromkeys(api.messages[0] for api in APIS))
BODY_KEYS = ("request", "body", "request_body", "json_data", "params", "kwargs", "payload", "input")
REPLY_KEYS = (
    *("response", "response_body", "result", "output", "message", "body", "metadata"),
    *("response_metadata", "interaction", "ws_events", "sse_events", "events", "chunks", "x_groq"),
)
USAGE_KEYS = ("usage", "usageMetadata", "usage_metadata", "usage_object", "token_usage", "tokens")
REPLY_TIME_KEYS = ("created_at", "created", "createTime", "timestamp")
STATUS_KEYS = ("status_code", "status", "statusCode")
CUT_REQUEST = "the request is cut off or is not valid JSON"
_TELLING_KEYS = tuple(key for key in MESSAGES_KEYS if key not in ("messages", "input"))
"""Such as Gemini's `contents`, which unlike those two is seldom a key of anything but a request."""
_INNER_BODY_KEYS = (*BODY_KEYS, "json", "data", "content")
_MODEL_KEYS = ("model", "modelId", "modelVersion", "model_name")
_ERROR_EVENTS = ("error", "response.failed")
_TELLING_EVENT = re.compile(r'"(?:usage\w*": ?\{|error": ?[{"]|type": ?"error")')
_INPUT_COUNT = re.compile(r"(?:input|prompt)(?:_tokens|Tokens|_token_count|TokenCount)")
_USAGE_AS_TEXT = "the response was logged as text and not as JSON, so its usage is left out"
_URL = re.compile(r"(?:(\w+://)(?:[^/?#]*@)?)?([^?#]*)")
_NOT_A_CALL = re.compile(r"count[_-]?tokens|/input_tokens|/embeddings|/moderations", re.IGNORECASE)


def is_body(value: Json) -> bool:
    """Tell whether an object is the request of one of the APIs."""
    if type(value.get("messages")) is list:
        return True
    for key in _TELLING_KEYS:
        if isinstance(value.get(key), (list, str)):
            return True
    return isinstance(value.get("input"), list | str) and (
        "model" in value or "instructions" in value
    )


def body_in(value: Any, depth: int = 2) -> Json | None:
    """Return the request that a value is, or holds as an object or a string.

    Raises:
        UnreadableError: It is in a string that does not parse.
    """
    if type(value) is not dict:
        value = opened(value)
        if looks_like_json(value) and re.search(r"""["'](messages|contents|model)["']""", value):
            raise UnreadableError(CUT_REQUEST)
        if not isinstance(value, dict):
            return None
    if is_body(value):
        # An SDK merges these into what it sends.
        return value | object_at(value, "extra_body") if "extra_body" in value else value
    for name in _INNER_BODY_KEYS if depth else ():
        if name in value and (body := body_in(value[name], depth - 1)):
            return body
    return None


def add_body(record: Record, value: Any) -> None:
    """Give a record its request. If that is cut off, its usage can still stand alone."""
    try:
        record.body = body_in(value)
    except UnreadableError:
        if "usage" not in record.reply:
            raise
        record.caveat = f"{CUT_REQUEST}, so only its usage is read"


def add_reply(record: Record, reply: Any, depth: int = 4) -> None:
    """Gather usage and identity from a response, its events, or whatever wraps them."""
    if isinstance(reply, str):
        reply = _parsed(record, reply)
    if isinstance(reply, list):
        for event in reply if depth else ():
            add_reply(record, event, depth - 1)
    elif isinstance(reply, dict):
        add_fields(record, reply)
        for name in REPLY_KEYS if depth else ():
            if name in reply and not (name == "output" and "usage" in reply):
                add_reply(record, reply[name], depth - 1)


def search_for_usage(record: Record, values: list[Any], depth: int = 5) -> None:
    """Look for usage under any key, so that no estimate silently takes its place."""
    for value in values:
        if isinstance(value, dict) and is_body(value):
            continue
        add_reply(record, value, 1)
        if "usage" in record.reply:
            return
        inner = opened(value)
        if isinstance(inner, str) and re.search(rf"{_INPUT_COUNT.pattern}\W{{1,3}}\d", inner):
            record.caveat = record.caveat or _USAGE_AS_TEXT
        elif depth and isinstance(inner, dict | list):
            members = inner if isinstance(inner, list) else list(inner.values())
            search_for_usage(record, members, depth - 1)
            if isinstance(inner, dict) and any(map(_INPUT_COUNT.fullmatch, inner)):
                record.reply.setdefault("usage", in_providers_names(inner))


def add_fields(record: Record, fields: Json) -> None:
    """Take in one response object or event, without looking inside its other members."""
    reply = record.reply
    usage = first(fields, USAGE_KEYS)
    if isinstance(usage, dict) and usage:
        before = reply.get("usage")
        if before and "object" in fields and reply.get("id") not in (None, fields.get("id")):
            raise UnreadableError("this record holds several calls; log each on a line of its own")
        reply.update(fields)
        # A stream's later counts are running totals, so they replace the earlier ones.
        reply["usage"] = later_counts(before or {}, in_providers_names(usage))
    elif "usage" not in reply and fields.get("type") in (None, "message"):
        for name in ("id", *REPLY_TIME_KEYS):
            if name in fields:
                reply[name] = fields[name]
    if "model" not in reply and (model := name_in(fields, _MODEL_KEYS)):
        reply["model"] = model
    status = first(fields, STATUS_KEYS)
    record.failed |= (
        fields.get("type") in _ERROR_EVENTS
        or is_error_status(status)
        or (bool(fields.get("error")) and ("choices" in fields or not usage))
    )


def later_counts(earlier: Json, later: Json) -> Json:
    """Bring a stream's usage up to date."""
    return earlier | {name: count for name, count in later.items() if count is not None}


def is_error_status(status: Any) -> bool:
    """Tell whether an HTTP status, or a word in its place, says that no model answered."""
    if isinstance(status, int):
        return status >= 300
    return isinstance(status, str) and (
        status in ("failed", "failure", "error") or (len(status) == 3 and "300" <= status < "600")
    )


def _parsed(record: Record, text: str) -> Any:
    """Open a response that is stored as a string: JSON, or the events of a stream that matter."""
    if looks_like_json(text):
        parsed = opened(text)
        if parsed is text and re.search(r'"(usage\w*|choices|candidates|role)":', text):
            record.caveat = "the response is cut off or is not valid JSON, so it has no usage"
        return parsed
    events, end = [], 0
    while found := _TELLING_EVENT.search(text, end):
        start = text.rfind("\n", 0, found.start()) + 1
        end = text.find("\n", found.end()) + 1 or len(text)
        if text.startswith("data:", start):
            events.append(opened(text[start + 5 : end]))
    return [event for event in events if isinstance(event, dict)]


@lru_cache(maxsize=256)
def call_url(url: str) -> str | None:
    """Return a URL without its query and credentials, or None if no model answers prompts there."""
    found = _URL.match(url)
    plain = f"{found[1] or ''}{found[2]}" if found else ""
    return None if _NOT_A_CALL.search(plain) else plain
