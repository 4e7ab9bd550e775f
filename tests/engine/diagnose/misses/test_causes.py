"""Each cause, planted in each API that can suffer it."""

import json

import pytest

from cutline import check
from tests.engine.diagnose.drafts import (
    APIS,
    MARK,
    SYSTEM,
    TOOLS,
    WITH_BREAKPOINTS,
    Draft,
    anthropic,
    assistant,
    bedrock,
    calls,
    chat,
    first_miss,
    gateway,
    gemini,
    log,
    loop,
    openai_chat,
    prose,
    responses,
    results,
    tool,
    usage,
    user,
)

every_api = pytest.mark.parametrize("api", APIS)
marking_apis = pytest.mark.parametrize("api", WITH_BREAKPOINTS)

SYSTEM_PATH = {
    anthropic: "system[0].text",
    bedrock: "system[0].text",
    gateway: "messages[0].content[0].text",
    openai_chat: "messages[0].content[0].text",
    responses: "input[0].content[0].text",
    gemini: "systemInstruction.parts[0].text",
}
TOOL_PATH = {bedrock: "toolConfig.tools[{}]", gemini: "tools[0].functionDeclarations[{}]"}


def message_path(api, index):
    name = {responses: "input", gemini: "contents"}.get(api, "messages")
    return f"{name}[{index + (api in (gateway, openai_chat, responses))}]"


def assert_miss(records, request, cause, inside=None):
    found = first_miss(records)
    assert found[:2] == (request, cause)
    assert found[2].startswith(inside) if inside else found[2] is None


def value_at(body, path):
    for step in path.replace("]", "").replace("[", ".").split("."):
        body = body[int(step) if step.isdigit() else step]
    return body


@every_api
@pytest.mark.parametrize("at_start", [True, False])
@pytest.mark.parametrize(
    ("cause", "old", "new"),
    [
        ("timestamp", "Now: 2027-01-02T09:00:04Z", "Now: 2027-01-02T09:00:51Z"),
        (
            "random-id",
            "Trace 9f1c2e64-77aa-4b1e-9c3d-0a1b2c3d4e5f",
            "Trace 1b7d90aa-03ce-4f6b-8a11-5e6f7a8b9c0d",
        ),
        ("whitespace", "Be brief.\n", "Be brief. \r\n"),
        (
            "key-order",
            'Profile: {"plan": "pro", "seats": 4}',
            'Profile: {"seats": 4, "plan": "pro"}',
        ),
        ("content-edited", "The user is Member One.", "The user is Member Two."),
    ],
)
def test_a_change_in_the_system_text_is_located_to_the_character(api, at_start, cause, old, new):
    texts = [f"{one}\n{SYSTEM}" if at_start else f"{SYSTEM}\n{one}" for one in (old, new)]
    records = log(api, [Draft(chat(turn), (text,)) for turn, text in enumerate(texts, 1)])

    (finding,) = check(records).findings

    assert (finding.request, finding.cause, finding.path) == (2, cause, SYSTEM_PATH[api])
    before, after = (value_at(record["request"], finding.path) for record in records)
    assert before[: finding.offset] == after[: finding.offset]
    assert before[finding.offset] != after[finding.offset]


@pytest.mark.parametrize(
    ("cause", "old", "new"),
    [
        ("timestamp", "Today is Monday, March 1, 2027.", "Today is Tuesday, March 2, 2027."),
        ("timestamp", "It is 9:59 AM.", "It is 10:00 AM."),
        ("timestamp", "Date: 31 December 2026", "Date: 1 January 2027"),
        ("timestamp", "Date: 12/31/2026", "Date: 01/01/2027"),
        ("timestamp", "now=1798794000.25", "now=1798794031.5"),
        ("timestamp", "Built 20270102T090000Z", "Built 20270102T090412Z"),
        ("timestamp", "Sat Jan  2 09:00:00 2027", "Sat Jan  2 09:01:10 2027"),
        ("timestamp", "2027-01-02 09:00:00.123456+00:00", "2027-01-02 09:00:00.923001+00:00"),
        ("random-id", "HEAD is 3fa9c1e", "HEAD is b04d7e2"),
        ("random-id", "HEAD is 3fa9c1e77", "HEAD is b04d7e2f0"),
        ("random-id", "Work in /tmp/tmpk2_x9qzw/", "Work in /tmp/tmpa81mm0rt/"),
        ("random-id", "Work in /tmp/run-8c1f02ab/out", "Work in /tmp/run-e7710d3c/out"),
        ("random-id", "Work in /srv/session-4f9a2c", "Work in /srv/session-be0417"),
        ("random-id", "Request ID: 48213", "Request ID: 48377"),
        ("random-id", "<Tool at 0x7f3a2c1d9e50>", "<Tool at 0x7f99b0e4a110>"),
        ("random-id", "job 01JGZ3K8W5T9QX2M4N6P8R0S1V", "job 01JGZ3M1B7C3DE5F7G9H1J3K5M"),
        ("whitespace", "a b", "a\u00a0b"),
        ("whitespace", "ab", "a\u200bb"),
        ("whitespace", '{"a": 1, "b": [2]}', '{\n  "a": 1,\n  "b": [\n    2\n  ]\n}'),
        ("content-edited", "- 2026-11-02: likes tea", "- 2026-12-09: has a dog"),
        ("content-edited", "Credits left: 1200", "Credits left: 1185"),
        ("content-edited", "The user is May.", "The user is June."),
        ("content-reordered", "One holds.\nTwo holds.", "Two holds.\nOne holds."),
    ],
)
def test_the_kind_of_span_names_the_cause(cause, old, new):
    drafts = [Draft(chat(turn), (f"{SYSTEM}\n{one}",)) for turn, one in enumerate((old, new), 1)]
    assert first_miss(log(anthropic, drafts)) == (2, cause, "system[0].text")


@every_api
@pytest.mark.parametrize(
    ("cause", "spans"), [("timestamp", ("09:00:04", "09:00:51")), ("content-edited", ("Ann", "Bo"))]
)
def test_a_change_ahead_of_shared_text_is_found_between_unrelated_questions(api, cause, spans):
    drafts = [Draft([user(prose(span, 20))], (f"For {span}.\n{SYSTEM}",)) for span in spans]
    assert_miss(log(api, drafts), 2, cause, SYSTEM_PATH[api])


@every_api
@pytest.mark.parametrize(
    ("cause", "tools", "index"),
    [
        ("tools-reordered", (TOOLS[0], TOOLS[2], TOOLS[1], TOOLS[3]), 1),
        ("tools-changed", (*TOOLS, tool("weigh")), 4),
        ("tools-changed", TOOLS[:3], 3),
        ("tools-changed", (TOOLS[0], *TOOLS[2:]), 1),
        ("tools-changed", (TOOLS[0], tool("weigh"), *TOOLS[1:]), 1),
        ("tools-changed", (*TOOLS[:2], tool("move", "Moves things."), TOOLS[3]), 2),
        ("key-order", tuple(json.loads(json.dumps(TOOLS, sort_keys=True))), 0),
    ],
)
def test_a_change_to_the_tools(api, cause, tools, index):
    drafts = [
        Draft(chat(1)),
        Draft(chat(2)),
        Draft(chat(3), tools=tools),
        Draft(chat(4), tools=tools),
    ]
    records = log(api, drafts)
    assert_miss(records, 3, cause, TOOL_PATH.get(api, "tools[{}]").format(index))
    assert len(check(records).findings) == 1


@every_api
def test_a_date_in_a_tool_description_is_a_timestamp(api):
    drafts = [
        Draft(chat(day), tools=(tool("find", f"Today is 2027-01-0{day}."), *TOOLS[1:]))
        for day in (1, 2)
    ]
    request, cause, path = first_miss(log(api, drafts))
    assert (request, cause, path.rsplit(".")[-1]) == (2, "timestamp", "description")


def edited(messages, index, *new):
    return [*messages[:index], *new, *messages[index + 1 :]]


@every_api
@pytest.mark.parametrize(
    ("cause", "build", "last", "index"),
    [
        ("history-trimmed", chat, chat(4)[2:], 0),
        ("history-trimmed", chat, chat(4)[4:], 0),
        ("history-trimmed", loop, [loop(4)[0], *loop(4)[3:]], 1),
        ("history-rewritten", chat, [user("They spoke of maps."), *chat(4)[3:]], 0),
        ("history-rewritten", chat, [user(f"Summary of the conversation: {prose(1, 300)}")], 0),
        ("history-rewritten", chat, edited(chat(4), 1, assistant("Shortened.")), 1),
        ("history-rewritten", chat, [*chat(4)[:2], *chat(4)[4:]], 2),
        (
            "history-rewritten",
            loop,
            edited(loop(4), 2, results("call_7f3a9c1", text="[pruned]")),
            2,
        ),
        (
            "history-rewritten",
            loop,
            edited(loop(4), 4, results("call_7f3a9c2", text="[pruned]")),
            4,
        ),
        ("whitespace", chat, edited(chat(4), 1, assistant(chat(4)[1][1][0] + "\n")), 1),
        (
            "key-order",
            loop,
            edited(loop(4), 1, calls("call_7f3a9c1", arguments={"limit": 5, "room": "east"})),
            1,
        ),
        ("random-id", loop, edited(loop(4), 1, calls("call_0")), 1),
    ],
)
def test_a_change_to_the_history(api, cause, build, last, index):
    drafts = [*(Draft(build(turn)) for turn in (1, 2, 3)), Draft(last)]
    assert_miss(log(api, drafts), 4, cause, message_path(api, index))


@every_api
def test_a_message_stamped_again_on_replay_is_a_timestamp(api):
    drafts = [
        Draft(edited(chat(turn), 0, user(f"[09:0{turn}:00] {prose(0, 1200)}"))) for turn in (1, 2)
    ]
    assert_miss(log(api, drafts), 2, "timestamp", message_path(api, 0))


@marking_apis
def test_whitespace_stripped_from_the_last_question_on_replay(api):
    drafts = [Draft([user(prose("q0", 1200) + "\n")]), Draft(chat(2))]
    assert_miss(log(api, drafts), 2, "whitespace", message_path(api, 0))


@marking_apis
def test_a_marked_reminder_that_is_gone_on_replay(api):
    drafts = [Draft([*chat(turn)[:-1], user(*chat(turn)[-1][1], "Be brief.")]) for turn in (1, 2)]
    assert_miss(log(api, drafts), 2, "history-rewritten", message_path(api, 0) + ".content[1]")
    assert "breakpoint" in check(log(api, drafts)).groups[0].proof.action


@marking_apis
def test_a_marked_closing_message_that_changes_each_turn(api):
    drafts = [Draft([*chat(turn), user(f"Step {turn}.")]) for turn in (1, 2)]
    assert_miss(log(api, drafts), 2, "breakpoint-on-volatile", message_path(api, 1))


@every_api
@pytest.mark.parametrize("own_message", [True, False])
def test_a_hint_that_leads_the_question_and_is_gone_on_replay(api, own_message):
    def hinted(turn):
        *earlier, (_, texts) = chat(turn)
        newest = [user("Be brief."), user(*texts)] if own_message else [user("Be brief.", *texts)]
        return Draft(earlier + newest)

    assert_miss(log(api, [hinted(1), hinted(2)]), 2, "history-rewritten", message_path(api, 0))


def test_reasoning_dropped_from_an_earlier_turn():
    first, second = responses(Draft(loop(2))), responses(Draft(loop(3)))
    first["input"].insert(2, {"type": "reasoning", "id": "rs_1", "encrypted_content": "x" * 900})
    assert first_miss([first, second]) == (2, "history-rewritten", "input[2]")


@marking_apis
@pytest.mark.parametrize("join", [lambda *texts: texts, lambda *texts: ["\n".join(texts)]])
def test_a_breakpoint_on_the_changing_question(api, join):
    document = prose("document", 5000)
    drafts = [
        Draft([user(*join(document, question))], ("Be brief.",), (), ("last",))
        for question in ("Who?", "When?", "Why?")
    ]
    report = check(log(api, drafts))
    assert [(one.request, one.cause) for one in report.findings] == [
        (n, "breakpoint-on-volatile") for n in (2, 3)
    ]
    assert report.groups[0].every_turn
    assert report.groups[0].proof.after.hit_rate == pytest.approx(2 / 3, abs=0.01)


@every_api
def test_a_question_ahead_of_the_document(api):
    drafts = [Draft([user(question, prose("document", 5000))]) for question in ("Who?", "When?")]
    assert_miss(log(api, drafts), 2, "content-edited", message_path(api, 0))


@marking_apis
@pytest.mark.parametrize("marks", [(), ("system",)])
def test_history_with_no_breakpoint(api, marks):
    assert_miss(
        log(api, [Draft(loop(turn), marks=marks) for turn in (1, 2, 3)]), 2, "no-breakpoint"
    )


@every_api
@pytest.mark.parametrize("same_conversation", [True, False])
def test_a_prefix_under_the_minimum(api, same_conversation):
    follow_up = [user("Who?"), assistant("A porter.")] * same_conversation
    drafts = [
        Draft(messages, (prose(0, 700),), ())
        for messages in ([user("Who?")], [*follow_up, user("Why?")])
    ]
    assert_miss(log(api, drafts), 2, "below-minimum")


def test_the_minimum_is_the_models_own():
    def miss(model):
        drafts = [Draft([user(q)], (prose(0, 2500),), (), extra={"model": model}) for q in "ab"]
        return first_miss(log(anthropic, drafts))

    assert miss("claude-haiku-4-5-20251001") == (2, "below-minimum", None)
    assert miss("claude-sonnet-4-6") is None


@every_api
@pytest.mark.parametrize(
    "drafts", [[Draft(chat(turn)) for turn in (1, 2, 3)], [Draft([user(q)]) for q in "abc"]]
)
def test_an_idle_gap_past_the_lifetime(api, drafts):
    assert_miss(log(api, drafts, times=(0, 200, 2400)), 3, "expired")


@every_api
def test_a_cold_parallel_start(api):
    drafts = [Draft([user(question)]) for question in "abcd"]
    report = check(log(api, drafts, times=(0, 0.02, 0.05, 20)))
    assert [(one.request, one.cause) for one in report.findings] == [
        (2, "concurrent"),
        (3, "concurrent"),
    ]


@pytest.mark.parametrize("api", [anthropic, gateway, bedrock])
def test_too_many_blocks_since_the_last_entry(api):
    wide = [*chat(2), assistant("Go on."), user(*(prose(n, 30) for n in range(25)))]
    assert_miss(log(api, [Draft(chat(1)), Draft(chat(2)), Draft(wide)]), 3, "lookback-exceeded")


def test_parallel_calls_count_one_by_one_on_bedrock_alone():
    ids = [f"call_{n}" for n in range(18)]
    drafts = [Draft(loop(2)), Draft([*loop(2), calls(*ids), results(*ids)])]
    assert_miss(log(bedrock, drafts), 2, "lookback-exceeded")
    assert [first_miss(log(api, drafts)) for api in (anthropic, gateway, responses)] == [None] * 3


SCHEMA = {"type": "json_schema", "schema": {"type": "object"}}


@pytest.mark.parametrize(
    ("api", "cause", "field", "extra"),
    [
        (anthropic, "model-changed", "model", {"model": "claude-opus-4-8"}),
        (bedrock, "model-changed", "model", {"modelId": "us.anthropic.claude-opus-4-8"}),
        (gemini, "model-changed", "model", {"model": "gemini-2.5-pro"}),
        (openai_chat, "model-changed", "model", {"model": "gpt-4.1-mini"}),
        (responses, "cache-key-changed", "prompt_cache_key", {"prompt_cache_key": "b"}),
        (openai_chat, "cache-key-changed", "prompt_cache_key", {"prompt_cache_key": "b"}),
        (anthropic, "setting-changed", "tool_choice", {"tool_choice": {"type": "any"}}),
        (anthropic, "setting-changed", "thinking", {"thinking": {"type": "adaptive"}}),
        (anthropic, "setting-changed", "speed", {"speed": "fast"}),
        (
            anthropic,
            "setting-changed",
            "output_config.effort",
            {"output_config": {"effort": "low"}},
        ),
        (gateway, "setting-changed", "tool_choice", {"tool_choice": "required"}),
        (
            bedrock,
            "setting-changed",
            "additionalModelRequestFields.thinking",
            {"additionalModelRequestFields": {"thinking": {"type": "adaptive"}}},
        ),
        (responses, "setting-changed", "text.format", {"text": {"format": SCHEMA}}),
        (responses, "setting-changed", "parallel_tool_calls", {"parallel_tool_calls": False}),
        (
            responses,
            "setting-changed",
            "prompt_cache_options.ttl",
            {"prompt_cache_options": {"ttl": "12h"}},
        ),
        (openai_chat, "setting-changed", "response_format", {"response_format": SCHEMA}),
        (
            gemini,
            "setting-changed",
            "generationConfig.responseSchema",
            {"generationConfig": {"responseSchema": SCHEMA}},
        ),
    ],
)
def test_a_field_outside_the_prompt(api, cause, field, extra):
    drafts = [Draft(chat(turn), extra=extra if turn > 2 else {}) for turn in (1, 2, 3, 4)]
    (finding,) = check(log(api, drafts)).findings
    assert (finding.request, finding.cause, finding.path, finding.field) == (3, cause, None, field)


def test_a_new_cache_key_for_every_question():
    drafts = [Draft([user(key)], extra={"prompt_cache_key": key}) for key in "abc"]
    assert_miss(log(responses, drafts), 2, "cache-key-changed")


def test_a_fifth_breakpoint_is_reported_on_a_first_request():
    body = anthropic(Draft(chat(2)))
    body["tools"][-1] |= MARK
    body["messages"][0]["content"][0] |= MARK
    assert first_miss([body]) is None
    assert first_miss([body | MARK]) is None
    body["messages"][1]["content"][0] |= MARK
    assert first_miss([body]) == (1, "too-many-breakpoints", None)


def test_a_long_lifetime_after_a_short_one():
    hour = {"cache_control": {"type": "ephemeral", "ttl": "1h"}}
    assert first_miss([anthropic(Draft(chat(1), marks=("system",), extra=hour))]) == (
        1,
        "ttl-order",
        None,
    )
    assert first_miss([anthropic(Draft(chat(1), marks=("last",), extra=hour))]) == (
        1,
        "ttl-order",
        None,
    )


def attributed(turn):
    header = f"x-anthropic-billing-header: cc_version=2.1; cch={turn}f0a{turn};"
    return Draft(chat(turn), (header, SYSTEM))


def test_the_attribution_block_is_prompt_text_to_every_host_but_anthropic():
    drafts = [attributed(1), attributed(2)]
    assert first_miss(log(anthropic, drafts)) is None
    for api in (bedrock, gateway, openai_chat):
        assert_miss(log(api, drafts), 2, "random-id", SYSTEM_PATH[api])
    proxied = log(anthropic, drafts, replies=[usage(write=8000), usage(write=9500)])
    assert_miss(proxied, 2, "random-id", "system[0].text")


def test_instructions_that_change_along_a_stored_conversation():
    def record(turn):
        chained = {"previous_response_id": f"resp_{turn - 1}"} if turn > 1 else {}
        body = {"model": "gpt-5.6-sol", "instructions": f"{SYSTEM} 09:0{turn}", "input": "Go on."}
        return {"request": body | chained, "response": {"id": f"resp_{turn}"}}

    assert first_miss([record(1), record(2)]) == (2, "timestamp", "instructions")


def test_usage_exposes_a_miss_that_nothing_explains():
    replies = [usage(write=8000), usage(8000, 1500), usage(write=11_000)]
    records = log(anthropic, [Draft(chat(turn)) for turn in (1, 2, 3)], (0, 30, 60), replies)
    (finding,) = check(records).findings
    assert (finding.request, finding.cause, finding.lost_tokens) == (3, "unexplained", 9500)
    assert float(finding.lost_usd) == pytest.approx(9500 * (3.75 - 0.30) / 1e6)
    assert not finding.estimated


def test_appends_that_make_claude_render_its_history_again():
    def miss(model, earlier, newest):
        drafts = [
            Draft(loop(2), extra={"model": model}),
            Draft([*loop(2), *chat(2)[1:]], extra={"model": model}),
        ]
        records = log(anthropic, drafts, replies=[usage(write=9200), usage(6900, 3800)])
        for record in records:
            record["request"]["messages"][1]["content"][:0] = earlier
        records[1]["request"]["messages"][-1]["content"][:0] = newest
        return first_miss(records)[1]

    thinking, image = [{"type": "thinking", "thinking": "Hm."}], [{"type": "image", "source": {}}]
    assert miss("claude-sonnet-4-5", thinking, []) == "history-rewritten"
    assert miss("claude-sonnet-4-6", thinking, []) == "unexplained"
    assert miss("claude-sonnet-4-6", [], image) == "setting-changed"


def test_usage_clears_a_predicted_miss():
    replies = [usage(write=8000), usage(8000, 1500)]
    assert first_miss(log(anthropic, [Draft(chat(1)), Draft(chat(2))], (0, 900), replies)) is None


def test_one_faulty_thread_is_found_among_healthy_ones():
    other = (prose("other system", 5000),)
    drafts = [
        one
        for turn in (1, 2, 3)
        for one in (Draft(chat(turn, "b"), other), Draft(chat(turn), (f"At 09:0{turn}. {SYSTEM}",)))
    ]
    findings = check(log(anthropic, drafts)).findings
    assert [(one.request, one.compared_with) for one in findings] == [(4, 2), (6, 4)]


def test_the_data_of_another_image_is_no_generated_id():
    def record(data):
        body = anthropic(Draft([user(prose("question", 2000))]))
        source = {"type": "base64", "media_type": "image/png", "data": f"iVBOR/{data}/w=="}
        body["messages"][0]["content"].insert(0, {"type": "image", "source": source})
        return body

    assert first_miss([record("x7Kq93LmZp0a"), record("b2Vt58NcQw1e")])[1] == "content-edited"
