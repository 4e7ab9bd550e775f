"""OpenTelemetry spans, as OTLP JSON or as a console exporter prints them.

The attributes may follow the GenAI conventions, OpenLLMetry, OpenInference or the Vercel AI SDK.
"""

from typing import Any

from cutline.diagnose.json_paths import Json, dig, first, list_at, name_in, object_at, opened
from cutline.diagnose.logs import times
from cutline.diagnose.logs.bodies import is_body
from cutline.diagnose.logs.counts import translated
from cutline.diagnose.logs.record import OTHER, Parts, Reading, Record
from cutline.diagnose.logs.traces import Trace, is_a_response, traced_body, unflattened

_OPERATION = ("openinference.span.kind", "gen_ai.operation.name", "llm.request.type")
_CALLS = ("", "LLM", "chat", "text_completion", "generate_content", "completion", "responses")
_COUNTS = ("gen_ai.usage.", "llm.token_count.", "llm.usage.", "ai.usage.")
_MODEL = ("gen_ai.request.model", "llm.request.model_name", "llm.model_name", "ai.model.id")
_PROVIDER = ("gen_ai.provider.name", "llm.provider", "gen_ai.system", "llm.system")
_MESSAGES = ("gen_ai.input.messages", "ai.prompt.messages")
_REPLY = {
    "id": ("gen_ai.response.id",),
    "model": ("gen_ai.response.model", "llm.response.model_name", "llm.model_name"),
    "service_tier": ("openai.response.service_tier", "gen_ai.openai.response.service_tier"),
}


class Reader(Trace):
    """Reads the spans of calls to a model. Those of agents and tools hold totals, or nothing."""

    name = "OpenTelemetry trace"
    fills_file = True

    def read(self, value: Json) -> Reading:
        """Read a batch of spans, or one span."""
        for name in ("resourceSpans", "scopeSpans", "spans"):
            if name in value:
                return Parts(list_at(value, name))
        key = name_in(value, ("spanId", "span_id", "id"))
        key = key or name_in(object_at(value, "context"), ("span_id",))
        attributes = _attributes(value["attributes"])
        record = _call(value, attributes)
        if not (key or record):
            return OTHER
        parent = name_in(value, ("parentSpanId", "parent_id", "parent_span_id", "parentId"))
        return self.span(key, parent, record, first(attributes, _MESSAGES))


def _attributes(attributes: Any) -> Json:
    if isinstance(attributes, list):
        return {str(dig(one, "key")): _plain(dig(one, "value")) for one in attributes}
    return attributes if isinstance(attributes, dict) else {}


def _plain(value: Any) -> Any:
    """Unwrap OTLP's `{"intValue": "3"}`."""
    if not isinstance(value, dict):
        return value
    if "arrayValue" in value:
        return [_plain(one) for one in list_at(object_at(value, "arrayValue"), "values")]
    if "kvlistValue" in value:
        return _attributes(dig(value, "kvlistValue", "values"))
    return next(iter(value.values()), None)


def _call(span: Json, attributes: Json) -> Record | None:
    if name_in(attributes, _OPERATION) not in _CALLS:
        return None
    model = name_in(attributes, _MODEL)
    reply, body = _reply(attributes), _body(attributes)
    status = first(object_at(span, "status"), ("code", "status_code"))
    failed = status in (2, "STATUS_CODE_ERROR", "ERROR")
    if not ("usage" in reply or body or (model and (failed or first(attributes, _OPERATION)))):
        return None
    start = first(span, ("startTimeUnixNano", "start_time", "startTime", "timestamp"))
    record = Record(body, reply, start, model=model)
    record.failed = failed and not dig(reply, "usage", "completion_tokens")
    record.provider = name_in(attributes, _PROVIDER).lower()
    if host := name_in(attributes, ("server.address",)):
        record.url = f"https://{host}"
    wait_s = attributes.get("gen_ai.response.time_to_first_chunk")
    end = first(span, ("endTimeUnixNano", "end_time", "endTime"))
    record.latency_s = wait_s if isinstance(wait_s, float) else times.between_s(start, end)
    record.label = name_in(attributes, ("gen_ai.agent.name", "ai.telemetry.functionId"))
    record.session = name_in(attributes, ("gen_ai.conversation.id", "session.id"))
    return record


def _reply(attributes: Json) -> Json:
    response = object_at(attributes, "output.value")  # OpenInference keeps the provider's own.
    if is_a_response(response):
        return response
    counts = {
        name.removeprefix(prefix): count
        for prefix in _COUNTS
        for name, count in attributes.items()
        if name.startswith(prefix)
    }
    reply = {name: found for name, homes in _REPLY.items() if (found := first(attributes, homes))}
    return reply | {"usage": usage} if (usage := translated(counts)) else reply


def _body(attributes: Json) -> Json | None:
    sent = object_at(attributes, "input.value")
    if "model" in sent and is_body(sent):
        return sent
    messages = (
        first(attributes, _MESSAGES)
        or [_openinference(one) for one in unflattened(attributes, "llm.input_messages.")]
        or [_openllmetry(one) for one in unflattened(attributes, "gen_ai.prompt.")]
    )
    tools = (
        first(attributes, ("gen_ai.tool.definitions",))
        or [opened(one) for one in list_at(attributes, "ai.prompt.tools")]
        or [object_at(one, "tool", "json_schema") for one in unflattened(attributes, "llm.tools.")]
        or unflattened(attributes, "llm.request.functions.")
    )
    settings = object_at(attributes, "llm.invocation_parameters")
    return traced_body(messages, settings, attributes.get("gen_ai.system_instructions"), tools)


def _openinference(item: Any) -> Json:
    message = object_at(item, "message")
    parts = [object_at(one, "message_content") for one in list_at(message, "contents")]
    calls = [object_at(one, "tool_call") for one in list_at(message, "tool_calls")]
    content = message.get("content") or [part for part in parts if part.get("type") != "tool_use"]
    return message | {"content": content, "contents": None, "tool_calls": calls}


def _openllmetry(message: Any) -> Any:
    """OpenLLMetry writes a list of blocks as JSON in the place of the text."""
    blocks = opened(dig(message, "content"))
    if isinstance(blocks, list) and blocks and all(dig(block, "type") for block in blocks):
        return message | {"content": blocks}
    return message
