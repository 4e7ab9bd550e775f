"""What conversations share is found wherever it sits, and only if they share it by design."""

import json
import random

import pytest

from cutline import check
from tests.engine.diagnose.drafts import (
    TOOLS,
    Draft,
    anthropic,
    assistant,
    chat,
    log,
    openai_chat,
    prose,
    tool,
    user,
)

POLICY = prose("policy", 2000)
LIBRARY = [prose(f"passage {n}", 1200) for n in range(30)]
both_caches = pytest.mark.parametrize("api", [anthropic, openai_chat])


def ask(question, *system, tools=(), **extra):
    return Draft([user(question)], system, tools, ("system",), extra)


def clock(n):
    return f"It is 09:{n:02}:00."


def report(api, drafts):
    return check(log(api, drafts, times=range(0, 20 * len(drafts), 20)))


def found(api, drafts):
    return [(one.request, one.cause) for one in report(api, drafts).findings]


def each_after_the_first(cause, count):
    return [(number, cause) for number in range(2, count + 1)]


def shuffled(seed, items):
    return random.Random(seed).sample(items, len(items))


RULES = [prose(n, 12).replace("\n", " ") + letter for n, letter in enumerate("abcdefghij" * 20)]
LAYOUTS = {
    "a clock above a longer document": (
        "timestamp",
        lambda n: ask(prose(n, 30_000), f"{clock(n)}\n{POLICY}"),
    ),
    "a clock in one long line": (
        "timestamp",
        lambda n: ask(prose(n, 3000), f"{clock(n)} {POLICY}".replace("\n", " ")),
    ),
    "a clock above filler": ("timestamp", lambda n: ask(prose(n, 3000), clock(n) + " rule" * 2000)),
    "a clock above one line repeated": (
        "timestamp",
        lambda n: ask(prose(n, 3000), clock(n) + "\nBe brief and kind." * 500),
    ),
    "a clock above Chinese": (
        "timestamp",
        lambda n: ask(
            prose(n, 3000), clock(n) + "".join(f"第{x}条规则请先查询订单。" for x in range(300))
        ),
    ),
    "a time on every line": (
        "timestamp",
        lambda n: ask(prose(n, 3000), "\n".join(f"{clock(n)} {prose(x, 30)}" for x in range(70))),
    ),
    "an id on every line": (
        "random-id",
        lambda n: ask(prose(n, 3000), "\n".join(f"[run_48a1b{n}c7] {rule}" for rule in RULES)),
    ),
    "a set of rules in any order": (
        "content-reordered",
        lambda n: ask(prose(n, 3000), "\n".join(shuffled(n, RULES))),
    ),
    "keys in any order": (
        "key-order",
        lambda n: ask(prose(n, 3000), json.dumps(dict.fromkeys(shuffled(n, RULES), 1))),
    ),
    "context before the policy": (
        "content-edited",
        lambda n: ask("Go.", f"{prose(n, 6000)}\n{POLICY}"),
    ),
    "context on both sides of the policy": (
        "content-edited",
        lambda n: ask("Go.", f"{prose(n, 3000)} {POLICY} {prose(n + 50, 3000)}"),
    ),
    "context before the policy in the question": (
        "content-edited",
        lambda n: ask(f"{prose(n, 6000)}\n\n{POLICY}\n\nQuestion {n}", "Be brief."),
    ),
    "a clock above the policy in the question": (
        "timestamp",
        lambda n: ask(f"{clock(n)}\n{POLICY}\n\n{prose(n, 6000)}", "Be brief."),
    ),
}


@both_caches
@pytest.mark.parametrize("count", [2, 3, 5])
@pytest.mark.parametrize("name", LAYOUTS)
def test_stable_text_is_found_however_little_of_the_request_it_is(api, count, name):
    cause, draft = LAYOUTS[name]
    assert found(api, [draft(n) for n in range(count)]) == each_after_the_first(cause, count)


@both_caches
def test_the_loss_is_the_stable_text_and_not_the_document(api):
    (finding,) = report(
        api, [ask(prose(n, 9000), f"{clock(n)}\n{POLICY}") for n in (1, 2)]
    ).findings
    assert finding.lost_tokens == pytest.approx(2000, abs=130)


def drawn(seed, count, library=LIBRARY):
    return "\n\n".join([*random.Random(seed).sample(library, count), f"Question {seed}"])


@both_caches
@pytest.mark.parametrize("system", [POLICY, "Be brief."])
@pytest.mark.parametrize(("size", "count", "requests"), [(30, 3, 6), (30, 5, 40), (5, 3, 20)])
def test_passages_in_changing_combinations_are_no_miss(api, system, size, count, requests):
    assert not found(api, [ask(drawn(n, count, LIBRARY[:size]), system) for n in range(requests)])


@both_caches
def test_a_policy_behind_passages_from_a_library_is_a_miss_of_its_own_size(api):
    drafts = [ask("Go.", f"{drawn(n, 3)}\n\n{POLICY}") for n in range(12)]
    findings = report(api, drafts).findings
    assert [one.cause for one in findings] == ["content-edited"] * 11
    assert max(one.lost_tokens for one in findings) == pytest.approx(2000, abs=130)


@both_caches
@pytest.mark.parametrize("indent", [None, 2])
def test_records_of_one_layout_are_new_text(api, indent):
    def records(seed):
        pick = random.Random(seed)
        rows = [
            {
                "id": pick.getrandbits(40),
                "status": pick.choice(("open", "closed")),
                "address": {"city": pick.choice(("Oslo", "Lima")), "country_of_residence": None},
                "permissions": ["read:orders", "write:orders", "read:invoices"],
            }
            for _ in range(200)
        ]
        return json.dumps(rows, indent=indent)

    assert not found(api, [ask(records(n), POLICY) for n in range(6)])


@both_caches
def test_each_customers_prompt_is_stable_under_tools_that_all_share(api):
    drafts = [
        ask(prose(n, 3000), f"{clock(n)}\n{prose(n % 5, 2000)}", tools=TOOLS) for n in range(10)
    ]
    assert {(n, "timestamp") for n in range(6, 11)} <= set(found(api, drafts))


@both_caches
def test_a_question_ahead_of_each_of_several_documents(api):
    drafts = [ask(f"Question {n}\n{LIBRARY[n % 4] * 2}", POLICY) for n in range(8)]
    assert found(api, drafts) == [(n, "content-edited") for n in range(5, 9)]


def test_two_conversations_that_open_on_one_passage_are_no_miss():
    firsts = [user(f"{LIBRARY[0]}\n\n{LIBRARY[n]}\n\nWho?") for n in (1, 2)]
    later = [[first, assistant("A porter."), user("Why?")] for first in firsts]
    assert not found(anthropic, [Draft(one) for one in ([firsts[0]], [firsts[1]], *later)])


@both_caches
@pytest.mark.parametrize("name", LAYOUTS)
def test_an_unrelated_pipeline_does_not_erase_the_finding_of_two_requests(api, name):
    cause, draft = LAYOUTS[name]
    others = [ask(f"Q{n}", prose("other", 2000)) for n in range(4)]
    assert found(api, [draft(0), *others, draft(1)]) == [(6, cause)]


def test_a_passage_that_four_questions_drew_into_different_places_is_no_miss():
    pairs = [(LIBRARY[0], LIBRARY[n])[:: (-1) ** n] for n in range(1, 5)]
    assert not found(anthropic, [ask("\n\n".join(pair), POLICY) for pair in pairs])


def test_a_policy_between_context_and_questions_of_any_length_is_stable():
    sizes = 10, 900, 20, 3000
    drafts = [ask(f"{prose(n, 900)}\n{POLICY}\n{prose(-n, n)}", "Be brief.") for n in sizes]
    assert found(anthropic, drafts) == each_after_the_first("content-edited", 4)


def test_one_document_that_comes_twice_in_many_needs_no_breakpoint():
    assert not found(anthropic, [ask(f"{LIBRARY[n % 9]}\nQuestion {n}", POLICY) for n in range(10)])


@both_caches
def test_two_stages_that_read_one_document_are_two_pipelines(api):
    stages = POLICY, prose("second stage", 2000)
    checked = report(api, [ask(LIBRARY[n], stage) for n in range(4) for stage in stages])
    assert not checked.findings
    assert [one["requests"] for one in checked.to_json()["pipelines"]] == [4, 4]


@both_caches
def test_two_pipelines_with_a_clock_each_have_their_own_finding(api):
    sizes = {"cheap": 1500, "costly": 9000}
    drafts = [ask("Go.", f"{clock(n)}\n{prose(*one)}") for n in range(3) for one in sizes.items()]
    checked = report(api, drafts)
    assert [(one.request, one.compared_with) for one in checked.findings] == [
        (n, n - 2) for n in range(3, 7)
    ]
    assert [group.findings[0].pipeline for group in checked.groups] == ["pipeline 2", "pipeline 1"]


@both_caches
def test_line_endings_do_not_make_another_prompt(api):
    drafts = [ask(prose(n, 5000), POLICY.replace("\n", "\r\n" if n else "\n")) for n in range(4)]
    assert found(api, drafts) == [(2, "whitespace")]


def test_each_agent_that_shares_the_tools_may_start_cold():
    tools = tuple(tool(f"tool {n}") for n in range(8))
    assert not found(anthropic, [ask(f"Q{n}", prose(n % 6, 2000), tools=tools) for n in range(18)])


def test_a_name_in_short_instructions_loses_the_tools_before_them():
    tools = tuple(tool(f"tool {n}") for n in range(8))
    drafts = [
        Draft(chat(turn, name), (f"You help {name}. {prose(0, 50)}",), tools)
        for turn in (1, 2)
        for name in ("Ann", "Bo")
    ]
    assert found(anthropic, drafts) == [(2, "content-edited")]


def test_users_who_each_stay_on_one_model_are_no_miss():
    models = "claude-sonnet-4-6", "claude-opus-4-8", "claude-sonnet-4-5"
    assert not found(anthropic, [ask(f"Q{n}", POLICY, model=models[n % 3]) for n in range(7)])


def test_users_who_each_stay_on_one_cache_key_are_no_miss():
    assert not found(
        openai_chat, [ask(f"Q{n}", POLICY, prompt_cache_key="abc"[n % 3]) for n in range(7)]
    )


def test_two_users_who_open_alike_on_different_models_are_no_miss():
    turns = [user("Hello")], [user("Hello"), assistant("Hello."), user("Who?")]
    drafts = [
        Draft(messages, extra={"model": model})
        for messages in turns
        for model in ("claude-sonnet-4-6", "claude-opus-4-8")
    ]
    assert not found(anthropic, drafts)


@both_caches
def test_a_new_customer_who_mentions_the_past_is_no_compaction(api):
    opening = Draft([user(f"Previously I ordered a map, and so far nothing. {prose(0, 200)}")])
    assert not found(api, [*(Draft(chat(turn)) for turn in (1, 2, 3)), opening])


@both_caches
def test_a_guessed_compaction_is_likely_and_is_found_between_other_conversations(api):
    summary = Draft([user(f"Summary of the conversation so far: {prose(0, 600)}")])
    other = [Draft(chat(turn, "b")) for turn in (1, 2)]
    drafts = [*(Draft(chat(turn)) for turn in (1, 2, 3)), other[0], summary, other[1]]
    (finding,) = report(api, drafts).findings
    assert (finding.request, finding.compared_with) == (5, 3)
    assert (finding.cause, finding.likely) == ("history-rewritten", True)


@pytest.mark.parametrize("as_json", [False, True])
def test_each_users_shuffled_list_is_found_however_many_users_come_between(as_json):
    def notes(person, turn):
        pick = random.Random(person)
        own = [
            {"id": f"a{pick.getrandbits(40):x}", "note": f"{pick.getrandbits(400):o}"}
            for _ in range(60)
        ]
        shuffled = random.Random(f"{person} {turn}").sample(own, 60)
        listed = json.dumps(shuffled) if as_json else "\n".join(x["note"] for x in shuffled)
        return Draft([user(listed)], (prose("policy", 2000),), ())

    drafts = [notes(person, turn) for turn in range(5) for person in range(12)]
    findings = check(log(openai_chat, drafts)).findings
    assert [(x.cause, x.request - x.compared_with) for x in findings] == [
        ("content-reordered", 12)
    ] * 48
