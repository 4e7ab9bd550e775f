"""Each tuned number has an input a little under it and one a little over, with different answers.

The inputs are written out, and not made from the thresholds, so that moving one fails a test.
"""

import json
import random

import pytest

from cutline.diagnose import thresholds
from cutline.diagnose.misses.spans import name_difference
from cutline.diagnose.model.blocks import Block, Level, most_tokens
from cutline.diagnose.threads.overlap import alike, common_start
from cutline.diagnose.threads.passages import fingerprints, sections
from cutline.diagnose.threads.shared_text import find_sharing
from tests.engine.diagnose.drafts import (
    CLAUDE,
    START_S,
    TOOLS,
    Draft,
    anthropic,
    assistant,
    chat,
    diagnosis_of,
    gemini,
    log,
    openai_chat,
    usage,
    user,
)

SIDES = {}
LETTERS = str.maketrans("0123456789", "ghijklmnop")


def sides(name, under, over):
    """Register a trial, with an input and its answer for each side of a threshold."""

    def register(trial):
        SIDES[name] = trial, under, over
        return trial

    return register


def text(name, tokens):
    """Return lines that are in no other text, of 4 characters a token."""
    pick = random.Random(str(name))
    lines = "".join(f"{pick.getrandbits(64):x} {pick.getrandbits(64):x}\n" for _ in range(tokens))
    return lines[: 4 * tokens - 1].translate(LETTERS) + "."


def block(content, level=Level.MESSAGES):
    return Block(level, "user", "text", (content,), len(content) // 4)


def ask(question, *system, tools=(), **extra):
    return Draft([user(question)], system, tools, ("system",), extra)


def timed(api, drafts, replies=None, gap_s=20):
    return log(api, drafts, [n * gap_s for n in range(len(drafts))], replies)


def cause(records, request=None):
    """Return the cause of a log's first miss, or of the miss at one request."""
    losses = diagnosis_of(records).losses.items()
    return next((x.miss.cause for call, x in losses if request in (None, call.number)), None)


def counted(total, read):
    return {"usage": {"prompt_tokens": total, "prompt_tokens_details": {"cached_tokens": read}}}


def kind(old, new):
    return name_difference(old, new, common_start(old, new))


TWO_TURNS = [Draft(chat(1)), Draft(chat(2))]
POLICY = text("policy", 2000)


@sides("NOISE_TOKENS", (24, None), (45, "history-rewritten"))
def tokens_after_an_edit_of_the_history(tokens):
    first, second = user(text("a", 500)), user(text("b", tokens))
    edited = [first, assistant("No."), second, assistant("So."), user("Go on.")]
    turns = [first], [first, assistant("Yes."), second], edited
    return cause(timed(anthropic, [Draft(messages) for messages in turns]))


@sides("SMALL_TOKENS", (100, False), (180, True))
def a_prefix_gets_advice(tokens):
    drafts = [ask(question * 99, text("rules", tokens)) for question in "abcd"]
    return bool(diagnosis_of(timed(anthropic, drafts)).advice)


@sides("WORTH_CACHING_TOKENS", (190, None), (350, "timestamp"))
def tokens_after_a_clock(tokens):
    drafts = [ask(f"Q{n}", f"{POLICY}\nAt 09:0{n}\n{text('end', tokens)}") for n in range(4)]
    return cause(timed(openai_chat, drafts))


@sides("LONGEST_REMINDER_TOKENS", (750, None), (1500, "content-edited"))
def fixed_tokens_after_each_question_where_the_minimum_is_2048(tokens):
    drafts = [ask(f"{text(n, 50)}\n{text('after', tokens)}", text("a", 5000)) for n in range(8)]
    return cause(timed(gemini, drafts))


@sides("FAR_UNDER_MINIMUM", (1000, None), (1900, "below-minimum"))
def tokens_under_a_minimum_of_4096(tokens):
    drafts = [ask(q, text("rules", tokens), model="claude-haiku-4-5") for q in "abcd"]
    return cause(timed(anthropic, drafts))


@sides("MOST", (0.35, None), (0.65, "expired"))
def share_of_a_predicted_miss_that_happened(share):
    read = round(8000 * (1 - share))
    return cause(timed(anthropic, TWO_TURNS, [usage(0, 8000), usage(read, 9500 - read)], 900))


@sides("PASTED_REQUESTS", (3, "timestamp"), (4, None))
def short_requests_with_a_clock(count):
    return cause(timed(anthropic, [ask("Hello", f"At 09:0{n}. Be brief.") for n in range(count)]))


@sides("TINY_TOKENS", (75, False), (140, True))
def requests_are_compared(tokens):
    return bool(
        diagnosis_of(timed(anthropic, [ask(q, text("rules", tokens)) for q in "abcd"])).links
    )


def predicted_read(api, system):
    *_, last = diagnosis_of(timed(api, [ask(q, system) for q in "ab"])).predicted.values()
    return last.read > 0


@sides("ESTIMATE_ERROR", (880, False), (980, True))
def a_prefix_with_no_usage_may_reach_1024(tokens):
    return predicted_read(anthropic, "ordinary " * (4 * tokens // 9))


@sides("DENSEST", (400, False), (700, True))
def a_prefix_of_digits_and_commas_may_reach_1024(tokens):
    return predicted_read(anthropic, "7," * 2 * tokens)


@sides("OTHER_SCRIPTS_ERROR", (600, False), (760, True))
def russian_may_reach_1024(tokens):
    return most_tokens((block("д" * 4 * tokens),), tokens) >= 1024


@sides("TOOL_PREAMBLE_TOKENS", (500, False), (700, True))
def tools_may_reach_1024(tokens):
    return most_tokens((block("ordinary " * tokens, Level.TOOLS),), tokens) >= 1024


def only_call(*records):
    (call,) = diagnosis_of(records).log.calls
    return call


@sides("STUB_FACTOR", (3.5, True), (7, False))
def usage_this_many_times_too_small_is_believed(factor):
    (record,) = timed(anthropic, [ask("Go.", POLICY)], [usage(0, round(2000 / factor))])
    return only_call(record).usage is not None


def keeps_its_prompt(tokens, counted):
    span = {"type": "GENERATION", "traceId": "t", "startTime": START_S, "model": CLAUDE}
    prompt = [{"role": "user", "content": text("traced", tokens)}]
    return bool(only_call(span | {"input": prompt, "usageDetails": {"input": counted}}).request)


@sides("PARTIAL_TRACE_FACTOR", (25_000, True), (40_000, False))
def tokens_counted_for_a_trace_of_10_000(counted):
    return keeps_its_prompt(10_000, counted)


@sides("PARTIAL_TRACE_TOKENS", (800, True), (1400, False))
def tokens_counted_for_a_trace_of_10(counted):
    return keeps_its_prompt(10, counted)


def with_image(characters):
    image = {"type": "image", "source": {"type": "base64", "data": "A" * characters}}
    return only_call({"model": CLAUDE, "messages": [{"role": "user", "content": [image]}]}).request


@sides("MEDIA_TOKENS", (900, True), (1700, False))
def an_image_counts_for_more_than(tokens):
    return with_image(50_000).tokens > tokens


@sides("ATTACHMENT_CHARACTERS", (700, True), (1500, False))
def data_is_kept_as_text(characters):
    return "A" * characters in with_image(characters).blocks[0].text


def is_paired(after_s):
    reply = {"timestamp": START_S + after_s, "response": usage(0, 2000) | {"model": CLAUDE}}
    return len(diagnosis_of([*timed(anthropic, [ask("Go.", POLICY)]), reply]).log.calls) == 1


sides("LONGEST_CALL_S", (2500, True), (5000, False))(is_paired)
sides("CLOCK_SKEW_S", (-45, True), (-90, False))(is_paired)


@sides("LONGEST_WAIT_S", (450, True), (900, False))
def a_reply_takes_the_time_of_its_question(wait_s):
    reply = {"id": "msg_1", "role": "assistant", "model": CLAUDE, **usage(0, 2000)}
    lines = ("user", 0, {"role": "user", "content": "Go."}), ("assistant", wait_s, reply)
    records = [
        {"type": kind, "sessionId": "s", "timestamp": START_S + at_s, "message": message}
        for kind, at_s, message in lines
    ]
    return only_call(*records).time_s == START_S


@sides("ASSUMED_LATENCY_S", (0.7, "concurrent"), (1.5, None))
def pause_between_two_requests_with_no_usage(gap_s):
    return cause(timed(anthropic, [ask(q, POLICY) for q in "ab"], gap_s=gap_s))


@sides("SHORTFALL_EXACT", (0.015, None), (0.03, "unexplained"))
def shortfall_from_what_was_stored(share):
    read = round(40_000 * (1 - share))
    drafts = [draft.but(system=(text("rules", 38_000),)) for draft in TWO_TURNS]
    return cause(timed(anthropic, drafts, [usage(0, 40_000), usage(read, 41_500 - read)]))


@sides("SHORTFALL_IN_SESSION", (0.07, None), (0.15, "unexplained"))
def shortfall_in_a_transcript(share):
    read = round(40_000 * (1 - share))
    messages = [
        {"id": f"msg_{n}", "role": "assistant", "model": CLAUDE, **reply}
        for n, reply in enumerate((usage(0, 40_000), usage(read, 41_000 - read)))
    ]
    return cause([{"type": "assistant", "sessionId": "s", "message": one} for one in messages])


@sides("SHORTFALL_ESTIMATED", (0.22, None), (0.45, "unexplained"))
def shortfall_from_an_estimate(share):
    read = round(6000 * (1 - share))
    drafts = [ask(text(name, 1000), text("rules", 6000)) for name in "ab"]
    return cause(timed(anthropic, drafts, [usage(0, 6500, 500), usage(read, 0, 7000 - read)]))


@sides("SHORTFALL_UNPROMISED", (0.35, None), (0.7, "unexplained"))
def shortfall_of_an_implicit_cache(share):
    replies = [
        {"usageMetadata": {"promptTokenCount": total, "cachedContentTokenCount": read}}
        for total, read in ((8100, 0), (9550, round(8100 * (1 - share))))
    ]
    return cause(timed(gemini, TWO_TURNS, replies))


@sides("UNPROMISED_LIFETIME_S", (220, "unexplained"), (450, "expired"))
def pause_before_a_miss_of_an_implicit_cache(gap_s):
    return cause(timed(openai_chat, TWO_TURNS, [counted(8100, 0), counted(9550, 0)], gap_s))


@sides("SLOW_START_S", (7, "concurrent"), (15, "unexplained"))
def pause_between_two_cold_calls(gap_s):
    return cause(timed(anthropic, [ask(q, POLICY) for q in "ab"], [usage(0, 2000)] * 2, gap_s))


@sides("LIKE_SIZE", (1.3, "unexplained"), (2, None))
def growth_of_a_prompt_that_stops_reading(growth):
    replies = counted(5000, 4096), counted(round(5000 * growth), 0)
    return cause([reply | {"model": "gpt-4.1"} for reply in replies])


@sides("UNREADABLE_SHARE", (3, "healthy"), (6, "unknown"))
def lines_cut_off_in_twenty(count):
    lines = [json.dumps(one) for one in timed(anthropic, [ask(f"Q{n}", POLICY) for n in range(20)])]
    cut = [line[:999] for line in lines[:count]]
    return diagnosis_of("\n".join(lines[count:] + cut).encode()).verdict


@sides("NEVER_READ_SHARE", (0.035, "unknown"), (0.07, "healthy"))
def share_that_usage_shows_as_read(share):
    reply = counted(40_000, round(40_000 * share)) | {"model": "gpt-4.1"}
    return diagnosis_of([reply | {"created": START_S + n} for n in range(3)]).verdict


@sides("CANDIDATES", (3, "timestamp"), (4, None))
def unrelated_bodies_between_two_short_ones(count):
    first, last = (ask("Hello", f"At 09:0{n}. Be brief.") for n in (1, 2))
    others = [ask(letter, letter * 20) for letter in "vxyz"[:count]]
    return cause(log(anthropic, [first, *others, last]))


@sides("HISTORY_EVIDENCE", (900, None), (2200, "history-rewritten"))
def tokens_in_common_beside_4000_that_differ(tokens):
    reply = assistant(text("reply", tokens))
    old = [user(text("a", 2000)), reply, user(text("b", 2000))]
    new = [user(text("c", 2000)), reply, user(text("d", 2000)), assistant("So."), user("Go on.")]
    return cause(timed(anthropic, [Draft(old), Draft(new)]))


@sides("ALIKE", (50, False), (85, True))
def percent_of_two_texts_that_is_the_same(percent):
    return alike(*(block(("a" * percent).ljust(100, end)) for end in "xy"))


def after_a_conversation(opening):
    return cause(timed(anthropic, [*(Draft(chat(n)) for n in (1, 2, 3)), Draft([user(opening)])]))


@sides("SHORTEST_SUMMARY_TOKENS", (35, None), (75, "history-rewritten"))
def length_of_a_message_that_looks_back(tokens):
    return after_a_conversation(f"We discussed {text('maps', tokens - 3)}")


@sides("SUMMARY_OPENING_CHARACTERS", (220, "history-rewritten"), (450, None))
def characters_before_a_message_calls_itself_a_summary(characters):
    return after_a_conversation(f"{'x' * characters}. This is a summary of the conversation.")


@sides("LONGEST_PASSAGE_CHARACTERS", (300, 1), (550, 3))
def sections_of_three_paragraphs(characters):
    return len(sections("\n\n".join(["x" * characters] * 3)))


@sides("SHORTEST_PASSAGE_CHARACTERS", (24, False), (45, True))
def each_clause_of_a_long_line_is_a_passage(characters):
    return len(fingerprints(",".join(f"{n:x<{characters}}" for n in range(40)))) == 39


@sides("TIMES_THROUGHOUT", (3, False), (4, True))
def lines_match_whatever_their_times(count):
    old, new = ("\n".join(f"09:0{now} {x}" for x in "abcd"[:count]) for now in (1, 2))
    return fingerprints(old) == fingerprints(new)


@sides("SHORTEST_SHARED_TOKENS", (35, False), (70, True))
def a_shared_message_counts(tokens):
    shared = block(text("shared", tokens))
    return bool(find_sharing([(block(question), shared) for question in "ab"]).held[0])


@sides("RIVAL_SHARE", (340, "timestamp"), (700, None))
def tokens_that_come_with_and_without_a_policy_of_2000(tokens):
    systems = [
        (f"At 09:0{n}.", *[POLICY] * (n < 6), *[text("rival", tokens)] * (n > 2)) for n in range(9)
    ]
    return cause(timed(anthropic, [ask(f"Q{n}", *one) for n, one in enumerate(systems)]), 2)


@sides("WELL_ATTESTED", (3, None), (4, "content-edited"))
def questions_with_one_passage_in_the_middle(count):
    drafts = [ask(f"{text(n, 500)}\n{POLICY}\n{text(-n - 1, 500)}", "Go.") for n in range(count)]
    return cause(timed(anthropic, [*drafts, ask("Hello", "Unrelated.")]))


@sides("BULK", (1100, None), (220, "content-edited"))
def tokens_that_vary_above_one_customers_2000(tokens):
    others = [ask("Go.", text(f"other {n}", 20), tools=TOOLS[:1]) for n in range(6)]
    drafts = [ask("Go.", f"{text(n, tokens)}\n{POLICY}", tools=TOOLS[:1]) for n in (1, 2)]
    return cause(timed(openai_chat, others + drafts))


@sides("DOCUMENT_SHARE", (2400, None), (1000, "content-edited"))
def tokens_that_vary_above_documents_of_3000_that_each_come_twice(tokens):
    drafts = [ask(f"{text(n, tokens)}\n{text(f'file {n // 2}', 3000)}", POLICY) for n in range(8)]
    return cause(timed(openai_chat, drafts))


@sides("FEW_VERSIONS", (4, None), (5, "content-edited"))
def versions_of_a_prompt_in_twenty_requests(count):
    drafts = [ask(f"Q{n}", f"You are {'vwxyz'[n % count]}.\n{POLICY}") for n in range(20)]
    return cause(timed(anthropic, drafts))


@sides("REMEMBERED_PASSAGES", (150_000, True), (250_000, False))
def a_second_sighting_is_noticed_after_other_lines(lines):
    messages = f"A\n{POLICY}", "\n".join(map(str, range(lines))), f"B\n{POLICY}"
    return bool(find_sharing([(block(message),) for message in messages]).held[0])


@sides("VOLATILE_REACH_CHARACTERS", (35, "random-id"), (80, None))
def letters_of_an_id_before_it_differs(count):
    return kind(*(f"Request id: {'z' * count}{end}" for end in "xy"))


@sides("SAME_WORDS_CHARACTERS", (14, None), (28, "timestamp"))
def characters_that_agree_after_a_date(count):
    return kind(*(f"2027-01-0{day} {'z' * count}{end}" for day, end in ("1x", "2y")))


@sides("ENCLOSING_OBJECTS", (30, "key-order"), (60, "content-reordered"))
def objects_before_two_swapped_keys(count):
    return kind(
        *(json.dumps({"rows": [{}] * count, **dict.fromkeys(keys)}) for keys in ("xy", "yx"))
    )


@pytest.mark.parametrize("name", [name for name in vars(thresholds) if name.isupper()])
def test_a_threshold_decides_between_its_two_sides(name):
    trial, *both = SIDES[name]
    assert [trial(given) for given, _ in both] == [answer for _, answer in both]
