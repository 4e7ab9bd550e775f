"""Which model, host and rules a call gets."""

import pytest

from cutline.diagnose.apis.reading import ApiReader
from tests.engine.diagnose.apis.exchanges import answer, ask, exchange, read

MARKED = [{"type": "text", "text": "Hello", "cache_control": {"type": "ephemeral"}}]
LOCAL = "http://127.0.0.1:8080/v1/chat/completions"


@pytest.mark.parametrize(
    ("asked", "answered", "name"),
    [
        ("gpt-4o", "gpt-4o-mini-2024-07-18", "gpt-4o-mini-2024-07-18"),
        ("support-prod", "gpt-5.4", "gpt-5.4"),
        ("gpt-4o", "gpt-4o-2024-08-06", "gpt-4o"),
        ("claude-sonnet-4-6", "team-default", "claude-sonnet-4-6"),
    ],
)
def test_the_responses_model_beats_an_alias(catalog, asked, answered, name):
    assert answer(catalog, ask(asked), model=answered).model.name == name


def test_an_alias_keeps_its_meaning_in_a_call_with_no_response(catalog):
    reader = ApiReader(catalog)
    read(reader, ask("support-prod"))
    read(reader, ask("support-prod"), model="gpt-5.4")
    assert read(reader, ask("support-prod")).model.name == "gpt-5.4"


def test_a_response_logged_later_brings_its_models_rules_to_the_request(catalog):
    reader = ApiReader(catalog)
    early = read(reader, ask("support-prod", MARKED, tool_choice={"type": "any"})).request
    late = reader.answer(exchange({"model": "support-prod"}, model="claude-sonnet-4-6"), early)

    assert (early.breakpoints, early.settings) == ((), ())
    assert late.request.breakpoints == ((1, 300, False),)
    assert [setting.field for setting in late.request.settings] == ["tool_choice"]


@pytest.mark.parametrize(
    ("body", "clues", "rules"),
    [
        (ask("claude-sonnet-4-6"), {"url": LOCAL}, "anthropic"),
        (ask("claude-sonnet-4-6"), {"provider": "aws.bedrock"}, "bedrock"),
        (ask("us.anthropic.claude-sonnet-4-6"), {}, "bedrock"),
        ({"anthropic_version": "bedrock-2023-05-31", "messages": []}, {}, "anthropic"),
        ({"modelId": "arn:aws:bedrock:x:1:inference-profile/a", "messages": []}, {}, "bedrock"),
        ({"contents": "Hello"}, {}, "gemini"),
        (ask("MiniMax-M2.7", system="Rules"), {}, "minimax"),
        (ask("grok-4.7"), {}, "xai"),
        (ask("mistral-large-latest"), {}, "mistral"),
        (ask("openai/gpt-oss-20b"), {"url": "https://api.groq.com/openai/v1"}, "groq"),
        (ask("accounts/fireworks/models/deepseek-v4-pro"), {}, "fireworks"),
        (ask("qwen3.6-plus"), {}, "qwen"),
        (ask("qwen3.6-plus", MARKED), {}, "qwen-explicit"),
        (ask("small"), {"url": LOCAL, "system_fingerprint": "b6100-3c585b3"}, "llama-cpp"),
        (ask("deepseek-v4-pro"), {"provider": "hosted_vllm"}, "vllm"),
        (ask("openai/gpt-oss-20b"), {"url": LOCAL}, "unknown"),
    ],
)
def test_rules_follow_the_model_and_its_host(catalog, body, clues, rules):
    assert answer(catalog, body, **clues).model.rules.name == rules


@pytest.mark.parametrize("fields", [{}, {"system": "Rules"}, {"prompt_cache_options": {}}])
def test_an_unknown_model_borrows_no_minimum_markers_or_price(catalog, fields):
    call = answer(catalog, ask("in-house", MARKED, **fields))
    model, request = call.model, call.request
    assert (model.known, model.rules.minimum, model.price) == (False, 0, None)
    assert request.breakpoints == ()


@pytest.mark.parametrize(("provider", "minimum"), [("gemini", 4096), ("gcp.vertex_ai", 6144)])
def test_a_host_can_have_its_own_minimum(catalog, provider, minimum):
    call = answer(catalog, model="gemini-3.8-flash", provider=provider)
    assert call.model.rules.minimum == minimum


def test_the_host_is_the_one_that_a_router_names(catalog):
    one = exchange(url="https://openrouter.ai/api/v1/chat/completions", model="gpt-5.4")
    assert ApiReader(catalog).answer(one, None).host == "openrouter.ai"
    one.reply["provider"] = "Azure"
    assert ApiReader(catalog).answer(one, None).host == "Azure"


@pytest.mark.parametrize(
    ("url", "removed"),
    [("", True), ("https://api.anthropic.com/v1/messages", True), ("https://example.org/", False)],
)
def test_claude_codes_first_block_is_left_out_only_on_anthropics_own_api(catalog, url, removed):
    body = ask("claude-sonnet-4-6", system=[{"text": "x-anthropic-billing-header: 1"}])
    assert len(answer(catalog, body, url=url).request.blocks) == 2 - removed
