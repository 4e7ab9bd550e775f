"""The report that a reader posts in public."""

import json

import pytest

from cutline import check, spell
from cutline.diagnose.report.copied import markdown
from cutline.diagnose.report.public import public_path
from tests.engine.diagnose.drafts import APIS, Draft, chat, tool, usage
from tests.engine.diagnose.report.logs import many, pipeline

ARN = "arn:aws:bedrock:us-east-1:123456789012:inference-profile/us.anthropic.claude-sonnet-4-6"


@pytest.mark.parametrize("api", APIS)
def test_no_schema_key_label_file_name_or_text_is_copied(api, tmp_path):
    def record(n):
        mine = tool("mine") | {"schema": {"$defs": {"canary_key": {"title": f"canary {n}"}}}}
        return {
            "request": api(Draft(chat(n), tools=(mine,))),
            "pipeline": "canary",
            "time": "canary",
        }

    log = tmp_path / "canary.jsonl"
    log.write_text("\n".join(map(json.dumps, [record(1), record(2), *pipeline("canary 2")])))
    report = check(log)
    assert any("canary_key" in finding.path for finding in report.findings)
    assert "canary" not in markdown(report).lower()
    assert "> Some of the log could not be used." in markdown(report)


def test_a_model_is_named_only_as_the_price_list_names_it():
    timed = [usage(write=9000) | {"model": ARN, "timestamp": 1_800_000_000 + n} for n in range(3)]
    text = markdown(check(pipeline("a", model=ARN) + pipeline("b", model="ft:canary") + timed))
    assert "claude-sonnet-4-6" in text
    assert not any(word in text for word in ("123456789012", "canary"))


def test_the_verdicts_warning_is_kept():
    text = markdown(check([record | {"status": 500} for record in pipeline("a")]))
    assert "**Cannot tell: no call succeeded.**\n\n> Supply a log of calls" in text


def test_what_is_not_listed_is_counted():
    text = markdown(check(many(15)))
    assert "| 3 more | 6 |" in text
    assert text.count("### A timestamp") == 3
    assert "And 12 more causes, costing $" in text


def test_a_step_that_many_pipelines_need_comes_once_with_all_that_it_saves():
    report = check(many(15))
    saved = spell.dollars(report.plan.paid_usd - report.plan.cost_usd)
    assert len(report.plan.steps) == 15
    assert f"1. **Move the time to the end** (several pipelines; saves {saved})" in markdown(report)
    assert "\n2. " not in markdown(report)


@pytest.mark.parametrize(
    ("path", "public"),
    [
        ("messages[1].content[0].text", "messages[1].content[0].text"),
        ("input[2].content", "input[2].content"),
        ("messages[1].content[0].input.name", "messages[1].content[0].input"),
        ("tools[0].function.parameters.type", "tools[0].function.parameters"),
        ("tools[0].acme_customer.name", "tools[0]"),
    ],
)
def test_a_path_ends_where_the_readers_own_keys_begin(path, public):
    assert public_path(path) == public
