"""Follows a plan's steps by hand, on the bodies, and bills the result with the naive cache."""

import copy
import json
import re
from functools import partial

import pytest

from cutline import check
from tests.engine.diagnose.drafts import CLAUDE, MARK, START_S, TOOLS, Draft, anthropic, user
from tests.engine.diagnose.traffic import naive
from tests.engine.diagnose.traffic.generator import make_shape, text

SHAPE = make_shape(0)
RULES = text(SHAPE, "rules", 3000)


def block(words, **marker):
    return {"type": "text", "text": words, **marker}


def body(system, *said, marks=("system", "last")):
    """Return a request whose messages take turns, starting with the user."""
    roles = ("user", "assistant")
    messages = [{"role": roles[n % 2], "content": [block(one)]} for n, one in enumerate(said)]
    if "last" in marks:
        messages[-1]["content"][-1] |= MARK
    system = [block(system, **(MARK if "system" in marks else {}))]
    return {"model": CLAUDE, "system": system, "messages": messages}


def talk(person, turn, tokens=400):
    return [text(SHAPE, f"{person} {n}", tokens) for n in range(2 * turn + 1)]


def timed(bodies, gap_s=20):
    return [{"timestamp": START_S + n * gap_s, "request": one} for n, one in enumerate(bodies)]


def blocks(request):
    return [*request["system"], *(b for message in request["messages"] for b in message["content"])]


def take_first_line(request):
    line, request["system"][0]["text"] = request["system"][0]["text"].split("\n", 1)
    return block(line)


def move_to_the_end(records, step, take=take_first_line):
    added = {}
    for request in (record["request"] for record in records):
        added[request["messages"][-1]["content"][0]["text"]] = take(request)
        for content in (message["content"] for message in request["messages"]):
            if content[0]["text"] in added:
                content.append(dict(added[content[0]["text"]]))


def take_last_sentence_of_a_tool(request):
    tool = request["tools"][0]
    tool["description"], sentence = tool["description"].split(" It is")
    return block(f"It is{sentence}")


def take_name(request):
    (name,) = set(re.findall(r"helping (\w+)", request["system"][0]["text"]))
    request["system"][0]["text"] = request["system"][0]["text"].replace(name, "NAME")
    return block(f"NAME is {name}.")


def move_name(records, step):
    assert "at the end of the newest message" in step.detail
    for request in (record["request"] for record in records):
        request["messages"][-1]["content"].append(take_name(request))


def paths(step):
    """Return the keys and indexes of each place that a step's edit names."""
    found = re.findall(r"// ((?:system|messages)\[[\w.\[\]]+)", "\n".join(map(str, step.edit)))
    return [[int(x) if x.isdigit() else x for x in re.findall(r"\w+", path)] for path in found]


def dig(value, path):
    return dig(value[path[0]], path[1:]) if path else value


def put_stable_first(records, step):
    """Take the first line from where the edit shows it leaving, to where it shows it arriving."""
    source, (*destination, index) = paths(step)
    for request in (record["request"] for record in records):
        left = dig(request, source)
        line, left["text"] = left["text"].split("\n", 1)
        dig(request, destination).insert(index, block(line))


def split_off_last_line(records, step):
    ((*content, index),) = paths(step)
    for parts in (dig(record["request"], content) for record in records):
        parts[index]["text"], line = parts[index]["text"].rsplit("\n", 1)
        parts.insert(index + 1, block(line))


def put_document_first(records, step):
    for request in (record["request"] for record in records):
        content = request["messages"][0]["content"]
        content[0] |= MARK
        content.insert(1, block(request["system"].pop()["text"]))


def split_turns(records, step):
    sent = []
    for content in (record["request"]["messages"][-1]["content"] for record in records):
        history, *closing = content[0]["text"].split("\nAnswer")
        assert bool(closing) == ("closing line" in step.detail)
        sent.append(history[len("".join(sent)) :])
        content[:] = [*map(block, sent[:-1]), content[0] | block(sent[-1])]
        content += [block(f"\nAnswer{line}") for line in closing]


def sort_enums(records, step):
    for record in records:
        record["request"]["tools"][0]["input_schema"]["enum"].sort()


def place_markers(records, step):
    for request in (record["request"] for record in records):
        for one in blocks(request):
            one.pop("cache_control", None)
        if "the last system block" in step.detail:
            request["system"][-1] |= MARK
        if "the last block" in step.detail:
            request["messages"][-1]["content"][-1] |= MARK
        for message, index in re.findall(r"messages\[(\d+)]\.content\[(\d+)]", step.detail):
            request["messages"][int(message)]["content"][int(index)] |= MARK


def lengthen(records, step):
    for one in (one for record in records for one in blocks(record["request"])):
        if "cache_control" in one:
            one["cache_control"] = {"type": "ephemeral", "ttl": "1h"}


def sort_tools(records, step):
    for record in records:
        record["request"]["tools"].sort(key=lambda tool: tool["name"])


def send_one_ahead(records, step):
    for record in records[1:]:
        record["timestamp"] += 1


def trim_in_batches(records, step):
    growth = int(step.detail.split(" times")[0].split()[-1])
    history = []

    def size(messages):
        return sum(len(message["content"][0]["text"]) for message in messages)

    for request in (record["request"] for record in records):
        grown = history + request["messages"][-2:]
        fits = history and size(grown) <= growth * size(request["messages"])
        request["messages"] = grown if fits else request["messages"]
        history = copy.deepcopy(request["messages"])
        history[-1]["content"][-1].pop("cache_control")


def put_repeated_first(records, step):
    for record in records:
        record["request"]["messages"][-1]["content"].reverse()


BY_HAND = {
    "Put the repeated content ahead of what changes": put_repeated_first,
    "Sort the tools": sort_tools,
    "Move the time to the end": move_to_the_end,
    "Put the stable text first": put_stable_first,
    "Trim the history in batches": trim_in_batches,
    "Split the block where the repeated text ends": split_off_last_line,
    "Take the name out of the instructions": move_name,
    "Put the document ahead of the task": put_document_first,
    "Send each turn as a block of its own": split_turns,
    "Sort each enum list in the tools": sort_enums,
    "Move the time out of the tools": partial(move_to_the_end, take=take_last_sentence_of_a_tool),
    "Add a breakpoint": place_markers,
    "Add breakpoints": place_markers,
    "Move the breakpoint": place_markers,
    "Remove the breakpoint that does not pay": place_markers,
    "Stop caching these requests": place_markers,
    "Ask for a lifetime of 1 hour": lengthen,
    "Send one request ahead of each burst": send_one_ahead,
}
TURNS = [(person, turn) for person in "abc" for turn in range(4)]
QUESTIONS = [text(SHAPE, f"question {n}", 30) for n in range(8)]
DOCUMENTS = [text(SHAPE, f"document {n}", 3000) for n in range(6)]
PASSAGES = [" ".join(text(SHAPE, f"passage {n}", 300).split()) for n in range(8)]
NAMES = ("Ada", "Bram", "Cleo", "Dov", "Edda")
CHOICES = ["go", "rust", "java"]


def asked_first(question, document):
    request = body("Answer from the document.", document, marks=("last",))
    request["messages"][0]["content"].insert(0, block(question))
    return request


def after_examples(system, question):
    """Return a request with three examples, and markers on the system text and the last of them."""
    request = body(system, *talk("examples", 3, 200)[:-1], question, marks=("system",))
    request["messages"][-2]["content"][0] |= MARK
    return request


def with_a_tool(request, description="Finds a file.", choices=CHOICES):
    tool = {"name": "find", "description": description, "input_schema": {"enum": choices}}
    return json.loads(json.dumps(request | {"tools": [tool]}))


CASES = {
    "passages ahead of the instructions and examples": (
        timed(after_examples(f"{one}\n{RULES}", QUESTIONS[n]) for n, one in enumerate(PASSAGES)),
        {"Put the stable text first"},
    ),
    "fixed text after the question that follows examples": (
        timed(after_examples(RULES, f"{one}\n{DOCUMENTS[0]}") for one in PASSAGES),
        {"Put the stable text first", "Move the breakpoint"},
    ),
    "a name throughout the instructions, and examples": (
        timed(
            after_examples("\n".join(f"{x} When helping {name}." for x in PASSAGES), QUESTIONS[n])
            for n, name in enumerate(NAMES)
        ),
        {"Take the name out of the instructions"},
    ),
    "a document and a question in one block": (
        timed(
            body(RULES, f"{DOCUMENTS[n // 4]}\n{n}: {one[:40].split()}", marks=("system",))
            for n, one in enumerate(QUESTIONS)
        ),
        {"Split the block where the repeated text ends", "Add a breakpoint"},
    ),
    "three tasks over each document": (
        timed(
            body(text(SHAPE, task, 200), one, marks=("system",))
            for one in DOCUMENTS
            for task in ("classify", "grade", "redact")
        ),
        {"Put the document ahead of the task"},
    ),
    "a history in one text, with no marker": (
        timed(body(RULES, "\n".join(PASSAGES[: n + 1]), marks=("system",)) for n in range(8)),
        {"Send each turn as a block of its own", "Add a breakpoint"},
    ),
    "a history in one text, with a closing line": (
        timed(body(RULES, "\n".join([*PASSAGES[: n + 1], "Answer briefly."])) for n in range(8)),
        {"Send each turn as a block of its own"},
    ),
    "each question ahead of its document": (
        timed(asked_first(QUESTIONS[n % 8] + str(n), DOCUMENTS[n // 4]) for n in range(12)),
        {"Put the repeated content ahead of what changes"},
    ),
    "an enum in changing order": (
        timed(
            with_a_tool(body(RULES, *talk("a", n)), choices=CHOICES[n:] + CHOICES[:n])
            for n in range(3)
        ),
        {"Sort each enum list in the tools"},
    ),
    "a clock in a tool's description": (
        timed(
            with_a_tool(body(RULES, *talk("a", n)), f"Finds a file. It is 09:0{n}.")
            for n in range(4)
        ),
        {"Move the time out of the tools"},
    ),
    "a clock and no marker": (
        timed(
            body(f"It is 09:{n:02}.\n{RULES}", *talk(*turn), marks=())
            for n, turn in enumerate(TURNS)
        ),
        {"Move the time to the end", "Add breakpoints"},
    ),
    "a name on top": (
        timed(body(f"You help {one[:20]}\n{RULES}", one, marks=("system",)) for one in QUESTIONS),
        {"Put the stable text first"},
    ),
    "a marker on the question": (
        timed(body(RULES, one, marks=("last",)) for one in QUESTIONS),
        {"Move the breakpoint"},
    ),
    "documents that are written and never read": (
        timed(body(RULES, one) for one in DOCUMENTS),
        {"Remove the breakpoint that does not pay"},
    ),
    "nothing that is ever read": (
        timed(body("Summarise.", one, marks=("last",)) for one in DOCUMENTS),
        {"Stop caching these requests"},
    ),
    "a clock and ten-minute pauses": (
        timed((body(f"It is 09:{n:02}.\n{RULES}", *talk("a", n)) for n in range(8)), gap_s=600),
        {"Move the time to the end", "Ask for a lifetime of 1 hour"},
    ),
    "a sliding window": (
        timed(body(RULES, *talk("a", turn)[-9:]) for turn in range(30)),
        {"Trim the history in batches"},
    ),
    "shuffled tools in a burst": (
        timed(
            (
                anthropic(
                    Draft([user(one)], (RULES,), TOOLS[n % 4 :] + TOOLS[: n % 4], ("system",))
                )
                for n, one in enumerate(QUESTIONS)
            ),
            gap_s=0.001,
        ),
        {"Sort the tools", "Send one request ahead of each burst"},
    ),
    "more calls than the sample": (
        timed(
            body(f"It is 09:{n // 60:02}:{n % 60:02}.\n{RULES[:6000]}", *talk(n // 3, n % 3, 100))
            for n in range(150)
        ),
        {"Move the time to the end"},
    ),
}


@pytest.mark.parametrize(("records", "actions"), CASES.values(), ids=CASES)
def test_the_steps_really_cost_what_was_promised(records, actions):
    plan = check(naive.answered(records)).plan
    assert {step.action for step in plan.steps} == actions

    edited = copy.deepcopy(records)
    for step in plan.steps:  # As a reader would: in the order given.
        BY_HAND[step.action](edited, step)

    assert float(plan.cost_usd) == pytest.approx(naive.bill(edited), rel=0.02)
    assert float(plan.paid_usd) == pytest.approx(naive.bill(records))
    counts = naive.counts(edited)
    read = sum(one.read for one in counts) / sum(map(sum, counts))
    assert plan.hit_rate == pytest.approx(read, abs=0.01)
    savings = [step.saves_usd for step in plan.steps]
    assert savings == sorted(savings, reverse=True)
    assert sum(savings) == pytest.approx(plan.paid_usd - plan.cost_usd)


def automatic(texts, keys=None):
    """Return a log for a cache that needs no markers, with one message in each request."""
    system = {"role": "system", "content": RULES}
    bodies = (
        {"model": "gpt-4.1", "messages": [system, {"role": "user", "content": one}]}
        | ({"prompt_cache_key": keys[n]} if keys else {})
        for n, one in enumerate(texts)
    )
    return timed(bodies)


def transcript(person, start, end):
    return "".join(f"{text(SHAPE, f'{person} {n}', 500)}\n" for n in range(start, end))


def context(*name):
    return f"Context:\n{text(SHAPE, f'context {name}', 1000)}\n"


HISTORIES = [(context(one, n), f"History:\n{transcript(one, 0, n + 1)}") for one, n in TURNS]
SHUFFLED = [[DOCUMENTS[3 * (n // 4) + (n + k) % 3] for k in range(3)] for n in range(8)]
REWRITTEN = {
    "Put the history ahead of what changes": (
        automatic(new + history for new, history in HISTORIES),
        automatic(history + new for new, history in HISTORIES),
    ),
    "Put the repeated content ahead of what changes": (
        automatic(context(n) + DOCUMENTS[n // 2] for n in range(12)),
        automatic(f"{DOCUMENTS[n // 2]}\n{context(n)}" for n in range(12)),
    ),
    # The window of 4 turns grows to 8, and is then cut back.
    "Trim the history in batches": (
        automatic(transcript("a", n, n + 4) for n in range(20)),
        automatic(transcript("a", n - n % 5, n + 4) for n in range(20)),
    ),
    "Keep the text in one order": (
        automatic("\n".join([*drawn, QUESTIONS[n]]) for n, drawn in enumerate(SHUFFLED)),
        automatic("\n".join([*sorted(drawn), QUESTIONS[n]]) for n, drawn in enumerate(SHUFFLED)),
    ),
    "Send one cache key": (
        automatic(QUESTIONS, keys="aabbccdd"),
        automatic(QUESTIONS, keys="aaaaaaaa"),
    ),
}


@pytest.mark.parametrize("action", REWRITTEN)
def test_a_step_costs_what_the_same_traffic_does_when_written_that_way(action):
    records, rewritten = REWRITTEN[action]
    plan = check(naive.answered(records)).plan
    assert [step.action for step in plan.steps] == [action]
    assert float(plan.cost_usd) == pytest.approx(naive.bill(rewritten), rel=0.03)


@pytest.mark.parametrize("in_system", [False, True])
def test_a_marked_history_under_context_and_above_a_long_question(in_system):
    def request(person, turn, *, fixed):
        history = [transcript(person, n, n + 1) for n in range(turn + 1)]
        new, question = context(person, turn), f"Question: {text(SHAPE, (person, turn), 150)}"
        if fixed:
            content = [*map(block, history[:-1]), block(history[-1], **MARK), block(question + new)]
            return body(RULES, "") | {"messages": [{"role": "user", "content": content}]}
        pasted = f"{new}History:\n{''.join(history)}"
        if in_system:
            return body(f"{RULES}\n\n{pasted}", question, marks=("system",))
        return body(RULES, pasted + question, marks=("system",))

    turns = [(person, turn) for turn in range(8) for person in "ab"]
    sent, fixed = (timed(request(*one, fixed=x) for one in turns) for x in (False, True))
    plan = check(naive.answered(sent)).plan
    assert plan.steps[0].action == "Put the history ahead of what changes"
    # In the system text, the second person also writes the instructions anew with a first turn.
    assert float(plan.cost_usd) == pytest.approx(naive.bill(fixed), rel=0.08 if in_system else 0.02)


def test_sorting_keeps_the_lines_of_a_record_together():
    records = [f"id: {n}\nstatus: open\nnote: {PASSAGES[n]}" for n in range(8)]
    texts = ("\n".join([*records[n:], *records[:n], QUESTIONS[n]]) for n in range(6))
    (step,) = check(naive.answered(automatic(texts))).plan.steps
    assert step.action == "Keep the text in one order"
    assert str(step.edit[-1]).startswith("+ id: 0↵status: open↵note: ")
