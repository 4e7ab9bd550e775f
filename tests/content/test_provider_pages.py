"""Runs the code on each provider's page through its real SDK, against a stand-in on loopback."""

import os
import re
import socket

import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

from cutline import check
from tests import stand_in
from tests.content.caching_stand_in import CachingProvider, tokens
from tests.docs import ROOT, examples
from tests.sdk_types import fits

PAGES = ("anthropic", "openai", "gemini", "bedrock", "deepseek", "self-hosted")
SHAPES = {
    "anthropic": MessageCreateParamsNonStreaming,
    "openai": ResponseCreateParamsNonStreaming,
    "deepseek": CompletionCreateParamsNonStreaming,
    "self-hosted": CompletionCreateParamsNonStreaming,
}
"""The other two SDKs refuse a field that they do not know."""
HANDBOOK = "The shop opens at nine and shuts at five. " * 600


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Run a page's code from top to bottom. Return its names and the stand-in's log."""
    provider, connect = CachingProvider(), socket.socket.connect
    monkeypatch.setattr(stand_in.Handler, "do_DELETE", stand_in.Handler.do_POST, raising=False)
    monkeypatch.setattr("time.sleep", lambda _: None)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "handbook.txt").write_text(HANDBOOK)
    with stand_in.serving(provider) as server:

        def only_the_stand_in(sock, address):
            assert address == server.server_address
            connect(sock, address)

        def run_page(page, edit=lambda code: code):
            code, names = "\n".join(examples(f"content/pages/providers/{page}.md", "python")), {}
            exec(re.sub(r'base_url="[^"]+"', f'base_url="{server.url}"', edit(code)), names)
            return names, provider.log

        monkeypatch.setattr(socket.socket, "connect", only_the_stand_in)
        keys = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "DEEPSEEK_API_KEY")
        environment = server.environment | dict.fromkeys(keys, "unused")
        environment |= dict.fromkeys(("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"), os.devnull)
        environment |= {"AWS_ENDPOINT_URL": server.url, "AWS_DEFAULT_REGION": "us-east-1"}
        for name, value in (environment | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr("boto3.DEFAULT_SESSION", None)
        yield run_page


def more_traffic(names):
    """Hold two more conversations, each longer than a request may have breakpoints."""
    for customer in ("Ann", "Bob"):
        history = []
        for turn in range(6):
            names["ask"](HANDBOOK, history, f"{customer} here. What about item {turn}?")


@pytest.mark.parametrize("page", PAGES)
def test_the_confirmation_prints_a_miss_and_then_reads(run, capsys, page):
    run(page)

    printed = re.findall(r"read (\d+) of (\d+)", capsys.readouterr().out)
    (cold, total), *later = [(int(read), int(total)) for read, total in printed]
    assert (cold, total) == (0, tokens([HANDBOOK, "When do you open?"]))
    assert later
    assert all(total > read > tokens([HANDBOOK]) - 16 for read, total in later)


@pytest.mark.parametrize("page", PAGES)
def test_the_requests_fit_the_sdk_and_the_checker_finds_them_healthy(run, page):
    names, log = run(page)
    more_traffic(names)

    assert page not in SHAPES or all(fits(call["request"], SHAPES[page]) for call in log)
    # A request that names a Gemini cache can be judged only with its usage.
    whole = [call for call in log if "cachedContent" not in call["request"]]
    for evidence in (log, [{"url": call["url"], "request": call["request"]} for call in whole]):
        report = check(evidence).to_json()
        assert (report["verdict"], report["findings"]) == ("healthy", [])
        assert report["totals"]["hit_rate"] > 0.8


@pytest.mark.parametrize(
    ("page", "marker"),
    [
        ("anthropic", '"cache_control": MARKER,'),
        ("openai", '"prompt_cache_breakpoint": MARKER,'),
        ("bedrock", ", POINT"),
    ],
)
def test_without_its_first_marker_the_same_code_misses(run, page, marker):
    names, log = run(page, lambda code: code.replace(marker, "", 1))
    more_traffic(names)

    assert check(log).to_json()["verdict"] == "misses"


@pytest.mark.parametrize("page", PAGES)
def test_no_line_of_code_has_to_wrap_on_a_common_phone(page):
    blocks = [
        b for kind in ("python", "sh") for b in examples(f"content/pages/providers/{page}.md", kind)
    ]

    assert [line for block in blocks for line in block.splitlines() if len(line) > 49] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_page_has_the_same_sections_in_the_same_order(page):
    text = (ROOT / f"content/pages/providers/{page}.md").read_text(encoding="utf-8")

    anchors = re.findall(r"^## .*\{#(\S+)\}", text, re.MULTILINE)

    assert anchors == ["switch-on", "confirm", "rules", "breaks", "assumptions"]
