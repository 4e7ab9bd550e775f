"""The examples that providers work through in their own documentation.

Anthropic: https://platform.claude.com/docs/en/build-with-claude/prompt-caching, with its pricing
and extended-thinking pages. OpenAI: https://developers.openai.com/api/docs/guides/prompt-caching.
DeepSeek: https://api-docs.deepseek.com/guides/kv_cache. vLLM: `docs/design/prefix_caching.md` in
https://github.com/vllm-project/vllm.
"""

from dataclasses import replace
from decimal import Decimal

import pytest

from cutline.billing import Price, Usage, bill, cost_of_uses, worth_padding_above
from cutline.cache import Cache, Gap
from cutline.prompt import Prompt
from tests.engine.prompts import HALF_DAY, HALF_HOUR, HOUR, blocks, request

WRITE, READ = Decimal("1.25"), Decimal("0.1")
MILLIONTH = Decimal("0.000001")
OPENAI_EXAMPLE_PRICE = Price(
    input=MILLIONTH,
    read=READ * MILLIONTH,
    write=WRITE * MILLIONTH,
    write_long=Decimal("2.5") * MILLIONTH,
)


@pytest.fixture
def anthropic(catalog):
    return catalog.rules["anthropic"]


@pytest.fixture
def openai(catalog):
    return catalog.rules["openai"]


@pytest.mark.parametrize(
    ("length", "marks", "blocks_read"), [(35, [35], 0), (35, [15, 35], 15), (34, [34], 15)]
)
def test_anthropic_looks_back_twenty_blocks(anthropic, length, marks, blocks_read):
    cache = Cache()
    cache.send(request(blocks(10), [10]), anthropic, now_s=0)

    second = cache.send(request(blocks(15), [15]), anthropic, now_s=10)
    third = cache.send(request(blocks(length), marks), anthropic, now_s=20)

    assert second.usage == Usage(read=10_000, write_short=5_000)
    assert (third.matched, third.usage.read) == (15_000, blocks_read * 1000)
    assert third.gap is (None if blocks_read else Gap.LOOKBACK_EXCEEDED)


@pytest.mark.parametrize(
    ("mark", "later"), [(6, Usage(write_short=6000)), (5, Usage(read=5000, uncached=1000))]
)
def test_anthropic_never_reads_a_breakpoint_on_a_changing_block(anthropic, mark, later):
    cache = Cache()

    usages = [
        cache.send(request([*blocks(5), f"time {n}"], [mark]), anthropic, now_s=n).usage
        for n in range(3)
    ]

    assert usages == [Usage(write_short=mark * 1000, uncached=6000 - mark * 1000), later, later]


def test_anthropic_counts_cached_tokens_apart_from_input_tokens(anthropic):
    cache, sizes = Cache(), [100_000, 50]
    cache.send(request(["book", "one"], [1], sizes), anthropic, now_s=0)

    usage = cache.send(request(["book", "two"], [1], sizes), anthropic, now_s=1).usage

    assert (usage.read, usage.write, usage.uncached, usage.input) == (100_000, 0, 50, 100_050)


def test_anthropic_bills_mixed_lifetimes_in_three_parts(catalog):
    rules, price = catalog.model("claude-opus-5-5")
    cache = Cache()
    cache.send(request("a", [(1, HOUR)], [1800]), rules, now_s=0)

    mixed = request("abcd", [(2, HOUR), 3], [1800, 100, 148, 2048])
    usage = cache.send(mixed, rules, now_s=1).usage

    assert usage == Usage(read=1800, write_long=100, write_short=148, uncached=2048)
    assert usage.input == 4096
    # 1,800 × 0.20 + 100 × 8 + 148 × 5 + 2,048 × 4 millionths of a dollar.
    assert bill(usage, price).total == Decimal("0.010092")


@pytest.mark.parametrize(("after_response_s", "read"), [(59, 2000), (61, 0)])
def test_anthropic_counts_a_lifetime_from_the_start_of_the_request(
    anthropic, after_response_s, read
):
    cache, prompt = Cache(), request("ab", [2])
    cache.send(prompt, anthropic, now_s=0, latency_s=2)

    assert cache.send(prompt, anthropic, now_s=4 * 60 + after_response_s).usage.read == read


def test_anthropic_writes_messages_again_when_the_thinking_budget_changes(anthropic):
    """The budget is part of what a message is keyed on."""
    cache = Cache()

    usages = [
        cache.send(request([("text", budget), n], [1], [1370, rest]), anthropic, now_s=n).usage
        for n, (budget, rest) in enumerate([(4000, 17), (4000, 303), (8000, 747)])
    ]

    assert [(usage.write, usage.read, usage.uncached) for usage in usages] == [
        (1370, 0, 17),
        (0, 1370, 303),
        (1370, 0, 747),
    ]


@pytest.mark.parametrize(("read", "dollars"), [(0, "0.625"), (40_000, "0.445")])
def test_anthropic_prices_a_session_with_and_without_reads(catalog, read, dollars):
    usage = Usage(read=read, uncached=50_000 - read, output=15_000)

    assert bill(usage, catalog.price_for("claude-opus-5")).total == Decimal(dollars)


@pytest.mark.parametrize(("uses", "multiple"), [(2, "1.35"), (10, "2.15")])
def test_openai_prices_one_write_and_the_reads_after_it(openai, uses, multiple):
    cache, prompt = Cache(), request("a", [(1, HALF_HOUR)], [1_000_000])

    usages = [cache.send(prompt, openai, now_s=n).usage for n in range(uses)]

    assert sum(bill(usage, OPENAI_EXAMPLE_PRICE).total for usage in usages) == Decimal(multiple)
    assert cost_of_uses(uses, WRITE, READ) == Decimal(multiple)


@pytest.mark.parametrize(
    ("live_s", "marks", "expected"),
    [
        (None, [(1, HALF_DAY), (2, HALF_HOUR)], Usage(write_short=3000, write_long=2000)),
        (None, [(1, HALF_HOUR), (2, HALF_DAY)], Usage(write_long=5000)),
        (HALF_HOUR, [(1, HALF_HOUR), (2, HALF_DAY)], Usage(write_long=5000)),
        (HALF_DAY, [(1, HALF_DAY), (2, HALF_HOUR)], Usage(read=2000, write_short=3000)),
    ],
    ids=["long then short", "short then long", "short entry raised", "long entry extended"],
)
def test_openai_bills_each_token_at_the_longest_lifetime_over_it(openai, live_s, marks, expected):
    cache = Cache()
    if live_s:
        cache.send(request("a", [(1, live_s)], [2000]), openai, now_s=0)

    assert cache.send(request("ab", marks, [2000, 3000]), openai, now_s=1).usage == expected


def test_openai_prices_reads_both_writes_and_plain_input_together(openai):
    cache = Cache()
    cache.send(request("a", [(1, HALF_DAY)], [4000]), openai, now_s=0)

    marks = [(1, HALF_DAY), (2, HALF_DAY), (3, HALF_HOUR)]
    usage = cache.send(request("abcd", marks, [4000, 4000, 3000, 1000]), openai, now_s=1).usage

    assert usage == Usage(read=4000, write_short=3000, write_long=4000, uncached=1000)
    assert bill(usage, OPENAI_EXAMPLE_PRICE).total == Decimal("0.01515")


@pytest.mark.parametrize(
    ("tokens", "uses", "pays"),
    [(221, 10, True), (220, 10, False), (103, 1963, True), (103, 1962, False), (102, 10**9, False)],
)
def test_openai_says_when_padding_up_to_the_minimum_pays(tokens, uses, pays):
    assert (tokens > worth_padding_above(1024, uses, WRITE, READ)) is pays


@pytest.mark.parametrize(
    ("prompts", "reads"), [(["AB", "ABC"], [0, 2000]), (["AB", "AC", "AD"], [0, 0, 1000])]
)
def test_deepseek_reads_only_whole_stored_units(catalog, prompts, reads):
    cache, rules = Cache(), catalog.rules["deepseek"]

    outcomes = [cache.send(request(keys), rules, now_s=n) for n, keys in enumerate(prompts)]

    assert [outcome.usage.read for outcome in outcomes] == reads


@pytest.mark.parametrize(("length", "shared", "read"), [(14, 10, 8), (29, 12, 12)])
def test_vllm_reads_whole_blocks(catalog, length, shared, read):
    cache, rules = Cache(), replace(catalog.rules["vllm"], step=4, minimum=4)
    cache.send(Prompt.of_tokens(tuple(range(15))), rules, now_s=0)

    tokens = (*range(shared), *range(100, 100 + length - shared))
    usage = cache.send(Prompt.of_tokens(tokens), rules, now_s=1).usage

    assert usage == Usage(read=read, uncached=length - read)
