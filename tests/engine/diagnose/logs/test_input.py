"""Every form in which a log arrives gives the same finding, or a message that names the fault."""

import base64
import io
import json
import pprint
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline import check
from cutline.diagnose import Source, diagnose
from cutline.diagnose.json_paths import DEPTH
from cutline.diagnose.logs import limits
from cutline.diagnose.logs.times import seconds
from cutline.diagnose.report.copied import markdown
from cutline.errors import InputError
from tests.engine.diagnose.drafts import (
    APIS,
    SYSTEM,
    Draft,
    anthropic,
    bedrock,
    chat,
    gemini,
    loop,
    usage,
)

DRAFTS = [Draft(chat(n), (f'It\'s "café" ☕ $5 \\ at 09:0{n}.\n{SYSTEM}',)) for n in (1, 2)]
BODIES = [anthropic(draft) | {"stream": True, "top_k": None} for draft in DRAFTS]
LINES = [json.dumps(body, ensure_ascii=False) for body in BODIES]
SECRET = "sk-secret-key"
CURL = f"curl https://api.anthropic.com/v1/messages \\\n  -H 'x-api-key: {SECRET}' \\\n  "


def har(bodies, url="https://api.anthropic.com/v1/messages", content=None):
    entries = [
        {
            "startedDateTime": f"2027-01-02T09:00:{number}0.000+01:00",
            "request": {
                "url": f"{url}?key={SECRET}",
                "headers": [{"name": "x-api-key", "value": SECRET}],
                "postData": {"text": json.dumps(body)},
            },
            "response": {"status": 200, "content": content or {}},
        }
        for number, body in enumerate(bodies)
    ]
    page = {"startedDateTime": "2027-01-02T08:00:00Z", "request": {"url": "https://example.com/"}}
    return json.dumps({"log": {"pages": [], "entries": [page, *entries]}}, indent=2)


def ansi_c(text):
    return "$'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def double_quoted(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("$", "\\$") + '"'


FORMS = {
    "lines": "\n".join(LINES),
    "blank lines and CRLF": "\r\n\r\n".join(["", *LINES, ""]),
    "run together": "".join(LINES),
    "array": json.dumps(BODIES),
    "pretty array": json.dumps(BODIES, indent=2),
    "pretty values": "\n".join(json.dumps(body, indent="\t") for body in BODIES),
    "wrapped list": json.dumps({"requests": BODIES}),
    "bodies as strings": "\n".join(json.dumps({"request": {"body": line}}) for line in LINES),
    "logger prefix": "\n".join(f"[09:00:00] DEBUG sending {line}" for line in LINES),
    "fenced": "\n".join(f"```json\n{line}\n```" for line in LINES),
    "printed dicts": "\n".join(map(repr, BODIES)),
    "pretty dicts": "\n".join(pprint.pformat(body, sort_dicts=False) for body in BODIES),
    "SDK debug log": "\n".join(
        f"Request options: { ({'url': '/v1/messages', 'json_data': b}) }" for b in BODIES
    ),
    "curl": "\n".join(f"{CURL}-d {shlex.quote(line)}" for line in LINES),
    "curl && curl": " && ".join(f"{CURL}-d {shlex.quote(line)}" for line in LINES),
    "curl; curl": ";\n".join(f"{CURL}-d {shlex.quote(line)}" for line in LINES),
    "dicts in wrappers": "\n".join(f"{{'request': OrderedDict({body})}}" for body in BODIES),
    "curl from a browser": "\n".join(f"{CURL}--data-raw {ansi_c(line)}" for line in LINES),
    "curl in double quotes": "\n".join(f"{CURL}--data={double_quoted(line)}" for line in LINES),
    "curl with a here-document": "\n".join(
        f"{CURL}-d @- <<'EOF'\n{json.dumps(b, indent=1)}\nEOF" for b in BODIES
    ),
    "HAR": har(BODIES),
}


def assert_the_clock_is_found(report):
    found = [(one.request, one.cause, one.path, one.offset) for one in report.findings]
    assert found == [(2, "timestamp", "system[0].text", DRAFTS[0].system[0].index("1."))]
    assert SECRET not in json.dumps(report.to_json())


@pytest.mark.parametrize("form", FORMS)
def test_each_form(form):
    report = check(FORMS[form].encode())
    assert_the_clock_is_found(report)
    assert report.problems == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_each_encoding(encoding):
    assert_the_clock_is_found(check(FORMS["lines"].encode(encoding)))


@pytest.mark.parametrize("count", ["n/a", None, 1.5])
def test_a_bad_count_is_reported_and_the_request_kept(count):
    report = check([{"request": body, "response": usage(write=9, plain=count)} for body in BODIES])
    assert_the_clock_is_found(report)
    assert [problem.line for problem in report.problems] == [1, 2]


def test_several_files():
    assert_the_clock_is_found(check(*(line.encode() for line in LINES)))


def test_values_that_straddle_every_read(monkeypatch):
    monkeypatch.setattr("cutline.diagnose.logs.values._CHUNK", 7)
    monkeypatch.setattr("cutline.diagnose.logs.values._LONGEST_LINE", 200)
    for form in ("lines", "pretty array", "pretty dicts", "curl", "curl with a here-document"):
        assert_the_clock_is_found(check(FORMS[form].encode()))


@pytest.mark.parametrize(
    "broken",
    [
        LINES[0][:500],
        '{"messages": [',
        "Traceback",
        '{"a": 1,,}',
        '{"usage": {"input_tokens": -4}}',
    ],
)
def test_a_broken_line_is_reported_by_number_and_the_rest_is_read(broken):
    report = check(f"{LINES[0]}\n\n{broken}\n{LINES[1]}\n".encode())
    assert_the_clock_is_found(report)
    assert [problem.line for problem in report.problems] == [3]
    assert report.findings[0].line == 4


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"hello",
        b"{}",
        b"[1, 2]",
        b'{"a": {"b": []}}',
        b"\x89PNG\r\n\0\0",
        b"curl https://example.com",
    ],
)
def test_nothing_recognisable_is_an_error(data):
    with pytest.raises(InputError, match="no request body and no usage"):
        check(data)


@pytest.mark.parametrize("depth", [DEPTH + 1, 100_000])
def test_deep_nesting_is_refused(depth):
    call = '{"type": "tool_use", "input": ' + "[" * depth + "]" * depth + "}"
    with pytest.raises(InputError, match=":1: JSON nested more than 200"):
        check(
            f'{{"model": "m", "messages": [{{"role": "assistant", "content": [{call}]}}]}}'.encode()
        )


def test_an_endless_value_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "VALUE_CHARACTERS", 100_000)
    with pytest.raises(InputError, match="Save the log as JSON Lines"):
        check(b'{"messages": [\n' + b'"more",\n' * 100_000)


@pytest.mark.parametrize(
    "spelling",
    [
        "2027-01-13T21:00:30Z",
        "2027-01-13 21:00:30",
        "2027-01-13 21:00:30,000",
        "2027-01-13T22:00:30.0000000+01:00",
        "2027-01-13 21:00:30 UTC",
        "Wed, 13 Jan 2027 21:00:30 GMT",
        "1/13/2027 9:00:30 PM",
        "13.01.2027 21:00:30",
        "2027/01/13 16:00:30 -0500",
        "13/Jan/2027:21:00:30 +0000",
        "/Date(1799874030000)/",
        "20270113210030",
        20270113210030,
        1799874030,
        "1799874030.0",
        1799874030000,
        1799874030 * 10**9,
    ],
)
def test_each_spelling_of_a_time(spelling):
    days_since_1970 = 57 * 365 + 14 + 12
    assert seconds(spelling) == days_since_1970 * 86_400 + 21 * 3600 + 30


def test_an_ambiguous_date_is_named_and_not_guessed():
    report = check([{"timestamp": "01/02/2027 09:00", "request": body} for body in BODIES])
    assert_the_clock_is_found(report)
    assert '"01/02/2027 09:00" is unclear' in report.problems[0].reason


@pytest.mark.parametrize(
    ("api", "url", "model"),
    [
        (
            gemini,
            "https://example.com/v1beta/models/gemini-2.5-flash:generateContent",
            "gemini-2.5-flash",
        ),
        (
            bedrock,
            "https://example.com/model/us.amazon.nova-pro-v1%3A0/converse",
            "us.amazon.nova-pro-v1:0",
        ),
    ],
)
def test_the_model_comes_from_the_url_where_the_body_has_none(api, url, model):
    body = {name: value for name, value in api(DRAFTS[0]).items() if "model" not in name}
    assert check(har([body], url).encode()).rows[0].model == model


def test_seconds_from_the_start_of_a_log_stay_as_they_are():
    assert [*map(seconds, (0, 1e-05, 12.5))] == [0, 1e-05, 12.5]


def test_a_streamed_response_in_a_har_file():
    start = {"type": "message_start", "message": usage(read=7000, write=20)}
    delta = {"type": "message_delta", "usage": {"output_tokens": 99, "input_tokens": None}}
    stream = "".join(f"event: x\r\ndata: {json.dumps(event)}\r\n\r\n" for event in (start, delta))
    content = {"text": base64.b64encode(stream.encode()).decode(), "encoding": "base64"}
    assert check(har(BODIES[:1], content=content).encode()).totals.usage[:5] == (7000, 20, 0, 3, 99)


def test_the_copied_report_has_no_prompt_text():
    text = markdown(check(BODIES))
    assert "system[0].text" in text
    assert not any(word in text for word in ("café", "09:0", "curator"))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["type", "text", "role", "ttl", "id"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def places(value):
    for key in (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    ):
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("api", APIS)
@given(data=st.data())
def test_any_value_in_any_place_still_gives_a_report(catalog, api, data):
    records = [
        {"timestamp": n, "request": api(Draft(loop(n))), "response": usage(write=8000)}
        for n in (1, 2, 3)
    ]
    records = json.loads(json.dumps(records))
    spots = list(places(records[1]))
    for _ in range(2):
        holder, key = spots[data.draw(st.integers(0, len(spots) - 1))]
        holder[key] = data.draw(JUNK)
    report = diagnose([Source("log", io.BytesIO(json.dumps(records).encode()))], catalog)
    assert report.totals.requests >= 2
    assert all(finding.lost_tokens >= 0 for finding in report.findings)
