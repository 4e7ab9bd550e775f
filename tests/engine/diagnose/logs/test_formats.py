"""Every format gives the same calls, and what is no log of calls is refused by name."""

import base64
import csv
import gzip
import io
import json
import random
import subprocess
import sys
import zlib

import brotli
import pytest
import yaml

from cutline import check
from cutline.diagnose import Source
from cutline.diagnose.logs import limits
from cutline.diagnose.logs.formats import FORMATS
from cutline.diagnose.logs.reading import read_log
from cutline.errors import InputError
from tests.engine.diagnose.logs import samples as s
from tests.engine.diagnose.logs.samples import TURNS, lines

API = "API requests and responses"


def each(make):
    return [make(turn) for turn in TURNS]


def entry(turn):
    return s.har_entry(s.body(turn), {"text": s.stream(s.events(turn))}, turn)


WITH_PROMPTS = {
    "hook": (API, each(s.hooked)),
    "unknown keys": (API, [{"req": s.body(n), "res": s.reply(n)} for n in TURNS]),
    "usage deep inside": (
        API,
        [{"request": s.body(n), "response": {"a": {"b": json.dumps(s.reply(n))}}} for n in TURNS],
    ),
    "log shipper": (API, [{"log": json.dumps(s.record(n)), "stream": "stdout"} for n in TURNS]),
    "HAR": ("HAR", [{"log": {"version": "1.2", "entries": each(entry), "comment": ""}}]),
    "VCR": ("VCR cassette", [{"version": 1, "interactions": each(s.interaction)}]),
    "Bedrock": ("Bedrock invocation log", each(s.invocation)),
    "CloudWatch": (
        "Bedrock invocation log",
        [{"events": [{"timestamp": 1, "message": json.dumps(one)} for one in each(s.invocation)]}],
    ),
    "LiteLLM payloads": ("LiteLLM log", each(s.payload)),
    "LiteLLM spend": ("LiteLLM log", each(s.spend_row)),
    "Langfuse trace": ("Langfuse export", [{"trace": {}, "observations": each(s.generation)}]),
    "Langfuse list": ("Langfuse export", [{"data": each(s.generation), "meta": {"page": 1}}]),
    **{
        f"{convention.__name__} {wrap.__name__}": (
            "OpenTelemetry trace",
            [wrap(convention(turn), turn) for turn in TURNS],
        )
        for convention in (s.genai, s.openllmetry, s.openinference)
        for wrap in (s.otlp, s.console_span)
    },
    "Vercel 5": ("Vercel AI SDK steps", [s.step(turn, 5) for turn in TURNS]),
    "Vercel 6": ("Vercel AI SDK steps", [{"steps": each(s.step), "usage": s.step(2)["usage"]}]),
}
USAGE_ALONE = {
    "events": (API, [event for turn in TURNS for event in s.events(turn)]),
    "flat counts": (API, [{"model": s.MODEL} | s.reply(n)["usage"] for n in TURNS]),
    "Bedrock": ("Bedrock invocation log", [s.invocation(n, bodies=False) for n in TURNS]),
    "Claude Code": ("Claude Code transcript", [one for n in TURNS for one in s.transcript(n)]),
    "Codex": ("Codex rollout", s.rollout()),
    "newer Codex": ("Codex rollout", s.rollout(with_records=True)),
    "LangChain": ("LangChain messages", each(s.ai_message)),
    "LangGraph": ("LangChain messages", [{"messages": each(s.ai_message)}]),
}


def assert_read_right(report, name, cause):
    totals = report.totals
    assert (totals.requests, totals.estimated) == (3, False)
    assert totals.usage[:5] == (sum(s.READ), sum(s.WRITE), 0, 3 * s.PLAIN, 3 * s.OUTPUT)
    assert [(one.request, one.cause) for one in report.findings] == [(3, cause)]
    assert report.to_json()["formats"] == [name]
    assert not report.problems
    assert s.MODEL in report.rows[0].model


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("form", WITH_PROMPTS)
def test_a_format_with_prompts_shows_the_clock(form, indent):
    name, values = WITH_PROMPTS[form]
    text = "\n".join(json.dumps(value, indent=indent) for value in values)
    assert_read_right(check(text.encode()), name, "timestamp")


@pytest.mark.parametrize("form", USAGE_ALONE)
def test_a_format_with_usage_alone_shows_the_fall(form):
    name, values = USAGE_ALONE[form]
    assert_read_right(check(values), name, "unexplained")


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("title", ["", "Spend in January\n\n"])
def test_rows_of_csv(delimiter, title):
    text, rows = io.StringIO(), each(s.spend_row)
    writer = csv.DictWriter(text, rows[0], delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    report = check((title + text.getvalue()).encode("utf-8-sig"))
    assert_read_right(report, "LiteLLM log", "timestamp")
    assert report.findings[0].line == 4 + title.count("\n")


@pytest.mark.parametrize(
    "rows",
    [
        'Time,Input Tokens,Cache Read Tokens\n2027-01-02 09:00,"3,000",2000.0\nTotal,3000,2000',
        "time;input_tokens;cache_read_tokens\n02.01.2027 09:00;3.000;2 000",
        "time\tprompt_tokens\tcached_tokens\n46389.375\t5E+03\t2000",
        "time,model,prompt_tokens,cached_tokens\n2027-01-02 09:00,m,5000,2000\n,Total:,5000,2000",
    ],
)
def test_counts_and_times_as_a_spreadsheet_writes_them(rows):
    (row,) = check(rows.encode()).rows
    assert (row.time_s, row.usage.read, row.usage.uncached) == (s.START_S, 2000, 3000)


@pytest.mark.parametrize(("mark", "cost"), [(";", "1.234"), ("\t", "1,234"), (",", "$1.234")])
def test_a_cost_in_a_spreadsheet_has_no_thousands(mark, cost):
    rows = f"model|prompt_tokens|cost\ngpt-4.1|3000|{cost}".replace("|", mark)
    assert check(rows.encode()).to_json()["totals"]["cost_usd"] == 1.234


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("1798880400,3.000,20", '"3.000" is unclear'),
        ("1.79888E+12,3000,20", '"1.79888E+12" is unclear'),
        ('1798880400,3000,"20\n1798880401,3000,20', "not valid CSV"),
    ],
)
def test_an_unclear_row_is_listed_and_not_guessed(row, reason):
    rows = f"time,prompt_tokens,completion_tokens\n1798880000,9,9\n{row}"
    assert any(one.line == 3 and reason in one.reason for one in check(rows.encode()).problems)


@pytest.mark.parametrize(
    "usage",
    [
        {"input_tokens": 3000, "cache_read_input_tokens": 2000, "cache_creation": {}},
        {"inputTokens": 3000, "cacheReadInputTokens": 2000, "totalTokens": 5000},
        {"input": 3000, "output": 0, "cacheRead": 2000},
        {"input": 3000, "output": 0, "cache": {"read": 2000}, "total": 5000},
        {"input_tokens": 5000, "cached_input_tokens": 2000},
        {"input_tokens": 5000, "input_token_details": {"cache_read": 2000}},
        {"inputTokens": 5000, "inputTokenDetails": {"cacheReadTokens": 2000}},
        {"tokens": {"input_tokens": 5000}, "cached_tokens": 2000, "billed_units": {}},
        {"promptTokens": 5000, "cacheReadTokens": 2000},
    ],
)
def test_whether_input_takes_in_the_cached_tokens(usage):
    counted = check({"usage": usage}).totals.usage
    assert (counted.read, counted.uncached) == (2000, 3000)


def test_a_yaml_cassette_with_a_compressed_body(catalog):
    recorded = each(s.interaction)
    held = recorded[0]["response"]["body"]
    held["string"] = gzip.compress(held["string"].encode())
    text = yaml.safe_dump({"interactions": recorded, "version": 1}).encode()
    assert_read_right(check(text), "VCR cassette", "timestamp")
    with pytest.raises(InputError, match="this is a YAML cassette; run"):
        read_log([Source("in the page", io.BytesIO(text))], catalog)


@pytest.mark.parametrize(
    ("item", "message"),
    [
        ("&a [x]\n- [*a, *a]", "uses YAML aliases"),
        ("[" * 300 + "]" * 300, "nested more than 200"),
        ("a: b: c", "2: not valid YAML at column 7"),
        ("!!python/object/apply:sys.exit [3]", "no request or usage"),
    ],
    ids=range(4),
)
def test_odd_yaml_is_refused(item, message):
    with pytest.raises(InputError, match=message):
        check(f"interactions:\n- {item}\n".encode())


def packed(turn, data, encoding, url=s.URL):
    content = {"text": base64.b64encode(data).decode(), "encoding": "base64"}
    headers = [{"name": "Content-Encoding", "value": encoding}]
    return s.har_entry(s.body(turn), content, turn, headers, url)


def aws_stream(values):
    frames = b""
    for value in values:
        data = json.dumps({"bytes": base64.b64encode(json.dumps(value).encode()).decode()}).encode()
        frames += (len(data) + 16).to_bytes(4) + bytes(8) + data + bytes(4)
    return frames


@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        ("gzip", gzip.compress),
        ("gzip", lambda data: b"".join(map(gzip.compress, data.splitlines(keepends=True)))),
        ("gzip", lambda data: b": KEEP ALIVE\n\n" + data),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ("br", brotli.compress),
        ("br", bytes),
        ("zstd", s.zstd),
        ("zstd", lambda data: b"".join(map(s.zstd, data.splitlines(keepends=True)))),
        ("zstd", lambda data: s.zstd(data) + s.zstd(b"cut off")[:-3]),
        ("gzip, br", lambda data: brotli.compress(gzip.compress(data))),
    ],
)
def test_compressed_streams_in_a_har_file(encoding, pack):
    entries = [packed(n, pack(s.stream(s.events(n)).encode()), encoding) for n in TURNS]
    assert_read_right(check({"log": {"entries": entries}}), "HAR", "timestamp")


def test_bedrocks_binary_streams_in_a_har_file():
    entries = [packed(turn, aws_stream(s.events(turn)), "") for turn in TURNS]
    assert_read_right(check({"log": {"entries": entries}}), "HAR", "timestamp")


@pytest.mark.parametrize(
    ("encoding", "pack"), [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", s.zstd)]
)
def test_a_body_that_unpacks_past_the_limit_is_listed(monkeypatch, encoding, pack):
    monkeypatch.setattr(limits, "BODY_BYTES", 1000)
    (problem,) = check(packed(0, pack(bytes(100_000)), encoding)).problems
    assert "it unpacks to more than" in problem.reason


def test_a_response_that_is_fetched_later_completes_its_call():
    request = {"model": "gpt-4.1", "input": "Hello", "background": True}
    queued = {"id": "resp_06a562f31ab7703c9d8e4", "object": "response", "usage": None}
    url = "https://api.openai.com/v1/responses"
    begun = s.har_entry(request, {"text": json.dumps(queued)}, url=url)
    done = queued | {"usage": {"input_tokens": 9, "input_tokens_details": {"cached_tokens": 0}}}
    fetched = s.har_entry(None, {"text": json.dumps(done)}, 1)
    fetched["request"] = {"method": "GET", "url": f"{url}/{queued['id']}"}
    totals = check([begun, fetched, fetched]).totals
    assert (totals.requests, totals.usage.input, totals.estimated) == (1, 9, False)


def test_a_redirect_in_a_har_file_is_not_billed():
    moved = s.har_entry(s.body(0), {})
    moved["response"]["status"] = 307
    assert check({"log": {"entries": [moved]}}).doubts == ("no-success",)


def test_a_call_with_a_redacted_body_and_no_usage_is_listed():
    redacted = s.har_entry({}, {})
    redacted["request"]["postData"]["text"] = "REDACTED"
    assert check({"log": {"entries": [redacted, *each(entry)]}}).unreadable == 1


def test_other_traffic_in_a_har_file_is_no_call():
    counting = s.har_entry(s.body(0), {}, url=f"{s.URL}/count_tokens")
    form = s.har_entry({"name": "Ada"}, {"text": "{}"}, url="https://example.com/login")
    report = check({"log": {"entries": [counting, form, *each(entry)]}})
    assert_read_right(report, "HAR", "timestamp")


@pytest.mark.parametrize("outer_first", [True, False])
def test_a_call_that_a_framework_and_its_sdk_both_trace_counts_once(outer_first):
    spans = []
    for turn in TURNS:
        nest = [
            s.console_span(s.genai(turn), turn, "sdk", "http"),
            s.console_span({}, turn, "http", "chain"),
            s.console_span(s.openinference(turn), turn, "chain", "agent"),
            s.console_span(
                s.genai(turn) | {"gen_ai.operation.name": "invoke_agent"}, turn, "agent"
            ),
        ]
        spans += nest[::-1] if outer_first else nest
    assert_read_right(check(spans), "OpenTelemetry trace", "timestamp")


@pytest.mark.parametrize("outer_has_usage", [True, False])
def test_a_call_counts_once_though_its_innermost_span_has_no_usage(outer_has_usage):
    inner = {name: one for name, one in s.genai(0).items() if "usage" not in name}
    outer = s.genai(0) if outer_has_usage else inner
    spans = [s.console_span(inner, 0, "sdk", "chain"), s.console_span(outer, 0, "chain")]
    totals = check(spans).totals
    assert (totals.requests, totals.estimated) == (1, not outer_has_usage)


@pytest.mark.parametrize("answer", [{"usage": None}, {"usage": "Twice a day"}, {"usage": {"a": 1}}])
def test_an_answer_with_a_usage_of_its_own_is_not_the_calls_usage(answer):
    generations = [s.generation(n) | {"output": answer} for n in TURNS]
    assert_read_right(check(generations), "Langfuse export", "timestamp")
    kept = {"output.value": json.dumps(answer)}
    spans = [s.console_span(s.openinference(n) | kept, n) for n in TURNS]
    assert_read_right(check(spans), "OpenTelemetry trace", "timestamp")


def test_a_traced_embedding_is_no_call():
    embedding = s.generation(0) | {"id": "e", "model": "text-embedding-3-small", "input": "Hi"}
    assert_read_right(check([embedding, *each(s.generation)]), "Langfuse export", "timestamp")


@pytest.mark.parametrize(
    "values",
    [
        [s.generation(0), s.generation(1) | {"input": "Hi", "usageDetails": {}}],
        [s.ai_message(0), s.ai_message(1) | {"usage_metadata": None}],
    ],
)
def test_a_call_with_neither_prompt_nor_usage_is_not_passed_over(values):
    assert check(values).to_json()["verdict"] == "unknown"


def test_langchains_own_counts_are_used_where_only_they_have_the_cache():
    messages = each(s.ai_message)
    for turn, message in enumerate(messages):
        message["response_metadata"]["token_usage"] = {"prompt_tokens": s.total(turn)}
    assert_read_right(check(messages), "LangChain messages", "unexplained")


def test_a_trace_that_drops_markers_is_not_blamed_for_it():
    spans = [s.console_span(s.genai(turn), turn) for turn in (0, 1)]
    assert not check(spans).findings


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (s.otlp(s.genai(0) | {"gen_ai.system_instructions": ""}, 0), "only a part of this prompt"),
        (s.otlp(s.genai(0) | {"gen_ai.input.messages": '[{"role'}, 0), "cut this prompt short"),
        (s.generation(0) | {"input": '[{"role'}, "cut this prompt short"),
        (s.invocation(0) | {"input": {"inputBodyS3Path": "s3://b/k"}}, "delivered to S3"),
        (s.payload(0) | {"messages": [{"content": "a (litellm_truncated"}]}, "LiteLLM shortened"),
    ],
)
def test_a_prompt_that_is_not_whole_leaves_its_usage(catalog, value, reason):
    log = read_log([Source("log", io.BytesIO(lines([value])))], catalog)
    assert [(call.request, call.usage.input) for call in log.calls] == [(None, s.total(0))]
    assert reason in log.problems[0].reason


def test_litellms_own_cache_and_embeddings_are_no_calls():
    others = [s.payload(0) | {"cache_hit": True}, s.payload(0) | {"call_type": "aembedding"}]
    assert_read_right(check([*others, *each(s.payload)]), "LiteLLM log", "timestamp")


def test_a_transcript_dates_a_call_by_the_line_before_its_reply(catalog):
    (call,) = read_log([Source("log", io.BytesIO(lines(s.transcript(0))))], catalog).calls
    assert (call.time_s, call.latency_s, call.label) == (s.START_S, 2, "shop")


def test_a_forked_codex_session_does_not_repeat_its_parents_calls():
    parent, fork = s.rollout("one", (0, 1)), s.rollout("two")
    fork[0]["payload"]["forked_from_id"] = "one"
    assert check(parent, fork).totals.requests == 3


@pytest.mark.parametrize("as_lines", [True, False])
def test_a_gemini_chat_is_a_call_for_each_reply(as_lines):
    tokens = {"input": 900, "cached": 600, "output": 20, "thoughts": 5}
    said = {"type": "gemini", "model": "gemini-2.5-flash", "tokens": tokens}
    replies = [said | {"id": f"m{turn}", "timestamp": s.iso(turn)} for turn in TURNS]
    head = {"sessionId": "s", "projectHash": "p"}
    values = (
        [head, *replies, {"$set": {}}, replies[2]] if as_lines else head | {"messages": replies}
    )
    report = check(values)
    assert (report.totals.usage[:5], len(report.problems)) == ((1800, 0, 0, 900, 75), 0)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        ([{"messages": s.messages(1)[:2]}], "a saved conversation"),
        ([{"run_type": "llm", "inputs": {}, "prompt_tokens": 9}], "a LangSmith run"),
        ([{"resourceMetrics": []}], "OpenTelemetry metrics"),
        ([{"data": [{"results": [{"input_tokens": 9, "num_model_requests": 2}]}]}], "usage report"),
        ([{"type": "result", "session_id": "s", "num_turns": 4}], "a whole run's totals"),
        ([{"type": "turn.completed", "usage": {"input_tokens": 9}}], "Codex's totals"),
        ([{"model": "m", "prompt": "Once upon"}], "not in the shape of an API"),
        (s.rollout(turns=()), "no request or usage in this Codex rollout"),
        (b"PK\x03\x04....", "a zip archive"),
        (b"SQLite format 3\0", "an SQLite database"),
    ],
)
def test_what_is_not_read_is_named(data, name):
    with pytest.raises(InputError, match=name):
        check(data)


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("values", [v for _, v in (*WITH_PROMPTS.values(), *USAGE_ALONE.values())])
def test_any_value_in_any_place_is_read_or_refused(catalog, values):
    rng, text = random.Random(1), json.dumps(values)
    junk = (None, True, -1, 1e400, 10**400, "", "{", "x", [], [[]], [{}], {}, {"type": []})
    log = [s.record(0)]
    for _ in range(40):
        spoilt = json.loads(text)
        holder, key = rng.choice(list(places(spoilt)))
        holder[key] = rng.choice(junk)
        log += spoilt
    assert read_log([Source("log", io.BytesIO(lines(log)))], catalog).calls


def test_no_rare_format_is_imported_for_an_ordinary_log():
    program = f"import sys; from cutline import check; check({s.record(0)!r}); print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", program], check=True, capture_output=True, text=True
    )
    loaded = {name.removeprefix("cutline.diagnose.logs.formats.") for name in run.stdout.split()}
    assert not loaded & {*FORMATS, "yaml", "msgspec", "brotli"}
