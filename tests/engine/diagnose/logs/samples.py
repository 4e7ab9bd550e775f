"""One short conversation, as each log format holds it.

A clock above the system text changes at the third of three calls. The first writes 2,000 tokens,
the second reads those and writes 100, and the third writes all 2,200.
"""

import json
from datetime import UTC, datetime

MODEL = "claude-sonnet-4-6"
START_S = 1_798_880_400
TURNS = range(3)
READ, WRITE, PLAIN, OUTPUT = (0, 2000, 0), (2000, 100, 2200), 3, 20
RULES = "".join(f"Rule {n}: check the order first, and cite clause {7 * n}.\n" for n in range(150))
URL = "https://api.anthropic.com/v1/messages"


def lines(values):
    return "".join(f"{json.dumps(value)}\n" for value in values).encode()


def zstd(data):
    """Return one Zstandard frame that holds one raw block (RFC 8878, section 3.1.1)."""
    header = b"\x28\xb5\x2f\xfd\xa0" + len(data).to_bytes(4, "little")
    return header + (len(data) << 3 | 1).to_bytes(3, "little") + data


def iso(turn, later_s=0):
    return datetime.fromtimestamp(START_S + 30 * turn + later_s, UTC).isoformat()


def system(turn):
    return f"It is 2027-01-02 09:0{turn // 2}:00.\n{RULES}"


def messages(turn):
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "content": f"Message {n}."} for n in range(2 * turn + 1)]


def body(turn):
    marker = {"cache_control": {"type": "ephemeral"}}
    return {
        "model": MODEL,
        "max_tokens": 9,
        "system": system(turn),
        "messages": messages(turn),
    } | marker


def chat(turn):
    return [{"role": "system", "content": system(turn)}, *messages(turn)]


def total(turn):
    return READ[turn] + WRITE[turn] + PLAIN


def reply(turn):
    usage = {
        "input_tokens": PLAIN,
        "cache_read_input_tokens": READ[turn],
        "cache_creation_input_tokens": WRITE[turn],
        "output_tokens": OUTPUT,
    }
    return {"id": f"msg_{turn}", "type": "message", "model": MODEL, "usage": usage}


def events(turn):
    begun = reply(turn) | {"usage": reply(turn)["usage"] | {"output_tokens": 1}}
    return [
        {"type": "message_start", "message": begun},
        {"type": "content_block_delta", "delta": {"text": 'The "error": {"usage": {}}'}},
        {"type": "message_delta", "usage": {"output_tokens": OUTPUT, "input_tokens": None}},
        {"type": "message_stop"},
    ]


def stream(values):
    return "".join(f"event: {one['type']}\r\ndata: {json.dumps(one)}\r\n\r\n" for one in values)


def record(turn):
    return {"timestamp": iso(turn), "request": body(turn), "response": reply(turn)}


def hooked(turn):
    """As the hook in the first release's docs wrote it."""
    sent = {"timestamp": START_S + 30.5 * turn, "url": URL, "request": json.dumps(body(turn))}
    return sent | {"status": 200, "response": stream(events(turn))}


def har_entry(request, content, turn=0, headers=(), url=URL):
    return {
        "startedDateTime": iso(turn),
        "request": {"method": "POST", "url": url, "postData": {"text": json.dumps(request)}},
        "response": {"status": 200, "headers": list(headers), "content": content},
    }


def interaction(turn):
    return {
        "request": {"method": "POST", "uri": URL, "body": json.dumps(body(turn))},
        "response": {"status": {"code": 200}, "body": {"string": json.dumps(reply(turn))}},
    }


def invocation(turn, *, bodies=True):
    sent = {
        "inputTokenCount": PLAIN,
        "cacheReadInputTokenCount": READ[turn],
        "cacheWriteInputTokenCount": WRITE[turn],
    }
    request = {name: value for name, value in body(turn).items() if name != "model"}
    return {
        "schemaType": "ModelInvocationLog",
        "timestamp": iso(turn),
        "requestId": f"r{turn}",
        "modelId": f"us.anthropic.{MODEL}",
        "input": sent | ({"inputBodyJson": request} if bodies else {}),
        "output": {"outputTokenCount": OUTPUT}
        | ({"outputBodyJson": events(turn)} if bodies else {}),
    }


def _litellm(turn):
    details = {"cached_tokens": READ[turn], "cache_creation_tokens": WRITE[turn]}
    usage = {"prompt_tokens": total(turn), "completion_tokens": OUTPUT}
    return {
        "call_type": "acompletion",
        "startTime": iso(turn),
        "model": f"anthropic/{MODEL}",
        "custom_llm_provider": "anthropic",
        "metadata": {"usage_object": usage | {"prompt_tokens_details": details}},
        "response": {"model": "support-alias"},
    }


def payload(turn):
    return _litellm(turn) | {"id": f"c{turn}", "messages": chat(turn), "model_parameters": {}}


def spend_row(turn):
    request = {"model": "support-alias", "messages": chat(turn)}
    row = _litellm(turn) | {"request_id": f"c{turn}", "session_id": f"made-up-{turn}"}
    row |= {"proxy_server_request": request, "messages": {}, "prompt_tokens": total(turn)}
    return {name: json.dumps(one) if isinstance(one, dict) else one for name, one in row.items()}


def generation(turn):
    counts = {
        "input": PLAIN,
        "input_cached_tokens": READ[turn],
        "input_cache_creation": WRITE[turn],
    }
    return {
        "id": f"g{turn}",
        "traceId": "t",
        "type": "GENERATION",
        "startTime": iso(turn),
        "model": MODEL,
        "input": json.dumps(chat(turn)),
        "usageDetails": counts | {"output": OUTPUT},
    }


def genai(turn):
    parts = [
        {"role": one["role"], "parts": [{"type": "text", "content": one["content"]}]}
        for one in messages(turn)
    ]
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": MODEL,
        "gen_ai.system_instructions": json.dumps([{"type": "text", "content": system(turn)}]),
        "gen_ai.input.messages": json.dumps(parts),
        "gen_ai.usage.input_tokens": total(turn),
        "gen_ai.usage.output_tokens": OUTPUT,
        "gen_ai.usage.cache_read.input_tokens": READ[turn],
        "gen_ai.usage.cache_creation.input_tokens": WRITE[turn],
    }


def _flat(pattern, turn):
    return {
        pattern.format(n, name): text
        for n, message in enumerate(chat(turn))
        for name, text in message.items()
    }


def openllmetry(turn):
    return _flat("gen_ai.prompt.{}.{}", turn) | {
        "llm.request.type": "chat",
        "gen_ai.request.model": MODEL,
        "gen_ai.usage.prompt_tokens": total(turn),
        "gen_ai.usage.completion_tokens": OUTPUT,
        "gen_ai.usage.cache_read_input_tokens": READ[turn],
        "gen_ai.usage.cache_creation_input_tokens": WRITE[turn],
    }


def openinference(turn):
    return _flat("llm.input_messages.{}.message.{}", turn) | {
        "openinference.span.kind": "LLM",
        "llm.model_name": MODEL,
        "llm.token_count.prompt": total(turn),
        "llm.token_count.completion": OUTPUT,
        "llm.token_count.prompt_details.cache_read": READ[turn],
        "llm.token_count.prompt_details.cache_write": WRITE[turn],
    }


def console_span(attributes, turn, span="s", parent=None):
    place = {"context": {"span_id": f"{span}{turn}"}, "parent_id": parent and f"{parent}{turn}"}
    return {"name": "chat", **place, "start_time": iso(turn), "attributes": attributes}


def otlp(attributes, turn):
    listed = [
        {"key": key, "value": {"intValue" if isinstance(one, int) else "stringValue": str(one)}}
        for key, one in attributes.items()
    ]
    start = str((START_S + 30 * turn) * 10**9)
    span = {"spanId": f"s{turn}", "name": "chat", "startTimeUnixNano": start, "attributes": listed}
    return {"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": [span]}]}]}


def transcript(turn):
    common = {"sessionId": "s", "cwd": "/home/dev/shop", "uuid": "u"}
    return [
        common | {"type": "user", "timestamp": iso(turn), "message": {"content": "Go on."}},
        *(
            common | {"type": "assistant", "timestamp": iso(turn, later_s), "message": message}
            for later_s, message in ((2, events(turn)[0]["message"]), (5, reply(turn)))
        ),
        {"type": "file-history-snapshot", "snapshot": {}},
    ]


def rollout(session="one", turns=TURNS, *, with_records=False):
    def line(kind, turn, later_s, **payload):
        return {"timestamp": iso(turn, later_s), "type": kind, "payload": payload}

    def counts(some):
        return {
            "input_tokens": sum(map(total, some)),
            "cached_input_tokens": sum(READ[n] for n in some),
            "cache_write_input_tokens": sum(WRITE[n] for n in some),
            "output_tokens": OUTPUT * len(some),
        }

    found = [line("session_meta", 0, 0, id=session), line("turn_context", 0, 0, model=MODEL)]
    for turn in turns:
        last, so_far = counts([turn]), counts(range(turn + 1))
        found.append(line("response_item", turn, 0, type="message", role="user"))
        found.append(line("response_item", turn, 2, type="message", role="assistant"))
        if with_records:
            found.append(line("token_usage_record", turn, 3, usage=last, thread_token_usage=so_far))
        info = {"last_token_usage": last, "total_token_usage": so_far}
        found += [line("event_msg", turn, 4, type="token_count", info=info)] * 2
    return found


def ai_message(turn):
    details = {"cache_read": READ[turn], "cache_creation": WRITE[turn]}
    usage = {"input_tokens": total(turn), "output_tokens": OUTPUT, "input_token_details": details}
    named = {"response_metadata": {"model_name": MODEL}, "usage_metadata": usage}
    return {"type": "ai", "content": "Yes.", **named}


def step(turn, version=6):
    usage = {"inputTokens": PLAIN, "outputTokens": OUTPUT, "cachedInputTokens": READ[turn]}
    extra = {"anthropic": {"cacheCreationInputTokens": WRITE[turn]}}
    if version == 6:
        details = {
            "noCacheTokens": PLAIN,
            "cacheReadTokens": READ[turn],
            "cacheWriteTokens": WRITE[turn],
        }
        usage, extra = usage | {"inputTokens": total(turn), "inputTokenDetails": details}, {}
    return {
        "finishReason": "stop",
        "usage": usage,
        "providerMetadata": extra,
        "request": {"body": body(turn)},
        "response": {"id": f"msg_{turn}", "modelId": MODEL, "timestamp": iso(turn)},
    }
