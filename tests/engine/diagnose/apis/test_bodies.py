"""Every part of a body is read, in rendered order, whichever API or SDK spelt it."""

import pytest

from cutline.diagnose.apis.reading import ApiReader
from cutline.diagnose.model.blocks import Level
from tests.engine.diagnose.apis.exchanges import answer, ask, read

MARK = {"cache_control": {"type": "ephemeral"}}
TOOL = {"name": "find"}
USER = [{"role": "user", "content": "Why?"}]
PARTS = [{"role": "user", "parts": [{"text": "Why?"}]}]
DECLARED = [{"functionDeclarations": [TOOL]}]


@pytest.mark.parametrize(
    ("api", "body"),
    [
        ("anthropic", {"messages": USER, "system": "Rules", "tools": [TOOL]}),
        (
            "bedrock-converse",
            {"messages": USER, "system": [{"text": "Rules"}], "toolConfig": {"tools": [TOOL]}},
        ),
        (
            "openai-chat",
            {"messages": [{"role": "system", "content": "Rules"}, *USER], "functions": [TOOL]},
        ),
        ("openai-responses", {"input": "Why?", "instructions": "Rules", "tools": [TOOL]}),
        (
            "gemini",
            {
                "contents": PARTS,
                "systemInstruction": {"parts": [{"text": "Rules"}]},
                "tools": DECLARED,
            },
        ),
        (
            "gemini",
            {"contents": "Why?", "config": {"systemInstruction": "Rules", "tools": DECLARED}},
        ),
        (
            "gemini",
            {
                "contents": [{"text": "Why?"}],
                "config": {"system_instruction": ["Rules"], "tools": DECLARED},
            },
        ),
        (
            "gemini",
            {"contents": PARTS[0], "system_instruction": {"text": "Rules"}, "tools": DECLARED},
        ),
        (
            "gemini-interactions",
            {
                "input": [{"type": "user_input", "content": [{"type": "text", "text": "Why?"}]}],
                "system_instruction": "Rules",
                "tools": [TOOL],
            },
        ),
    ],
)
def test_tools_system_text_and_messages_are_all_read(catalog, api, body):
    request = answer(catalog, body).request
    assert request.api == api
    assert [(block.level, block.text) for block in request.blocks] == [
        (Level.TOOLS, '{"name":"find"}'),
        (Level.SYSTEM, "Rules"),
        (Level.MESSAGES, "Why?"),
    ]


@pytest.mark.parametrize(
    ("field", "value", "kind"),
    [
        ("tool_calls", [TOOL], "call"),
        ("function_call", TOOL, "call"),
        ("thinking_blocks", [{"thinking": "Hm"}], "thinking"),
        ("reasoning_content", "Hm", "thinking"),
        ("refusal", "No", "other"),
    ],
)
def test_what_a_message_holds_beside_its_content_is_read(catalog, field, value, kind):
    body = {"messages": [{"role": "assistant", "content": None, field: value}]}
    assert [block.kind for block in answer(catalog, body).request.blocks] == [kind]


@pytest.mark.parametrize("content", ["Why?", [{"type": "text", "text": "Why?"} | MARK]])
def test_a_plain_message_reads_as_one_with_a_field_that_is_not_rendered(catalog, content):
    reader, plain = ApiReader(catalog), {"role": "user", "content": content}
    short, walked = (
        read(reader, {"messages": [one]}).request for one in (plain, plain | {"id": 1})
    )
    assert (short.blocks, short.markers) == (walked.blocks, walked.markers)
    assert short.path(0, ("text",)) == walked.path(0, ("text",))


@pytest.mark.parametrize("name", ["cachedContent", "cached_content"])
def test_a_named_cache_is_seen_in_an_sdks_config(catalog, name):
    assert answer(catalog, {"contents": "Why?", "config": {name: "c/1"}}).request.named_cache


def settings(catalog, body):
    return [setting.field for setting in answer(catalog, body).request.settings]


@pytest.mark.parametrize(
    "fields",
    [
        {"generationConfig": {"responseSchema": TOOL}},
        {"generation_config": {"response_schema": TOOL}},
        {"config": {"responseSchema": TOOL}},
        {"config": {"response_schema": TOOL}},
    ],
)
def test_a_gemini_setting_is_one_setting_however_it_is_spelt(catalog, fields):
    body = {"model": "gemini-4-neon", "contents": "Why?"} | fields
    assert settings(catalog, body) == ["generationConfig.responseSchema"]


@pytest.mark.parametrize(
    ("model", "field", "default", "other"),
    [
        ("claude-sonnet-5-6", "output_config", {"effort": "medium"}, {"effort": "high"}),
        ("claude-opus-5-6", "output_config", {"effort": "medium"}, {"effort": "high"}),
        ("gpt-5.5-pro", "reasoning", {"effort": "high"}, {"effort": "medium"}),
        ("claude-sonnet-5-5", "output_config", {"effort": "high"}, {"effort": "medium"}),
        ("claude-sonnet-5", "thinking", {"type": "adaptive"}, {"type": "disabled"}),
        ("claude-sonnet-4-6", "thinking", {"type": "disabled"}, {"type": "adaptive"}),
        ("gpt-5.4", "reasoning_effort", "none", "medium"),
        ("gpt-5.5", "reasoning", {"effort": "medium"}, {"effort": "none"}),
    ],
)
def test_stating_a_models_own_default_is_no_setting(catalog, model, field, default, other):
    assert settings(catalog, ask(model, **{field: default})) == []
    assert len(settings(catalog, ask(model, **{field: other}))) == 1


@pytest.mark.parametrize(
    ("model", "fields", "key_field"),
    [
        ("gpt-5.4", {"user": "b", "prompt_cache_key": "a"}, "prompt_cache_key"),
        ("gpt-5.4", {"user": "a"}, "user"),
        ("deepseek-flash", {"user": "b", "user_id": "a"}, "user_id"),
        ("hosted_vllm/llama", {"cache_salt": "a"}, "cache_salt"),
        ("sglang/llama", {"extra_key": "a"}, "extra_key"),
        ("claude-sonnet-4-6", {"user": "a", "prompt_cache_key": "a"}, ""),
    ],
)
def test_each_cache_has_its_own_routing_key(catalog, model, fields, key_field):
    request = answer(catalog, ask(model, **fields)).request
    assert (request.cache_key_field, request.cache_key) == (key_field, key_field and "a")


@pytest.mark.parametrize(("extra", "is_attachment"), [(0, False), (1, True)])
def test_only_long_data_is_taken_for_an_attachment(catalog, extra, is_attachment):
    document = {"type": "document", "source": {"data": "A" * (1000 + extra)}}
    tokens = answer(catalog, ask("gpt-5.4", [document])).request.tokens
    assert (1200 < tokens < 1250) if is_attachment else (250 < tokens < 300)


@pytest.mark.parametrize(
    ("earlier", "tokens", "fields", "outline"),
    [
        (999, 255, {}, False),
        (1000, 341, {}, True),  # Under a third of the minimum of 1,024.
        (1000, 342, {}, False),
        (1000, 99, MARK, True),
        (1000, 100, MARK, False),
        (1000, 10, {"tools": [TOOL]}, False),
        (1000, 10, {"model": "in-house"}, False),  # It may have no minimum.
    ],
)
def test_late_in_a_long_log_a_request_too_short_to_miss_is_only_sized(
    catalog, earlier, tokens, fields, outline
):
    reader = ApiReader(catalog)
    for _ in range(earlier):
        read(reader, ask("claude-sonnet-4-6"))
    request = read(reader, ask("claude-sonnet-4-6", "word" * tokens) | fields).request
    assert request.outline is outline
    assert request.blocks[-1].tokens == tokens
