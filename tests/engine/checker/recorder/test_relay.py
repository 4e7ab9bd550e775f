"""What crosses the relay, and what is kept of it."""

import gzip
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection, IncompleteRead
from queue import Queue
from threading import Barrier, Event, Thread
from types import SimpleNamespace
from urllib.parse import urlsplit

import brotli
import pytest
from websockets.sync.client import connect
from websockets.sync.server import serve

from cutline.checker.recorder.log_file import LogFile
from cutline.checker.recorder.relay import relays
from cutline.checker.recorder.upstreams import Upstream
from tests.engine.diagnose.logs.samples import zstd
from tests.stand_in import serving

WAIT_S = 20
BODY = '{"model": "m",  "messages": [{"role": "user", "content": "é"}]}'.encode()


@pytest.fixture
def relay_to(tmp_path):
    with ExitStack() as stack:
        log = stack.enter_context(closing(LogFile(tmp_path / "log.jsonl")))

        def start(url, proxy=None):
            kept = Queue()
            urls = stack.enter_context(relays([Upstream("URL", urlsplit(url), proxy)], kept.put))
            address = urlsplit(urls["URL"])

            def send(path="/v1/messages", body=BODY, headers=None, method="POST"):
                client = HTTPConnection(address.hostname, address.port, timeout=WAIT_S)
                stack.callback(client.close)
                client.request(method, path, body, headers or {})
                return client

            def record():
                return json.loads(log.line(kept.get(timeout=WAIT_S)))

            return SimpleNamespace(url=urls["URL"], send=send, record=record, kept=kept)

        yield start


@pytest.fixture
def provider():
    with serving() as server:
        yield server


@pytest.fixture
def relay(relay_to, provider):
    return relay_to(provider.url)


@pytest.mark.parametrize(
    ("name", "compress"), [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstd)]
)
def test_bytes_and_headers_pass_unchanged_and_the_log_has_the_text(provider, relay, name, compress):
    asked, answered = compress(BODY), compress(b'{"usage": {}}')
    provider.answer = lambda one: one.reply(answered, Content_Encoding=name, Set_Cookie="a=b")
    headers = {"Content-Encoding": name, "Accept-Encoding": name, "X-Mine": "kept"}
    for _ in range(2):  # The first answer's cookie must not join the second request.
        response = relay.send("/a%2Fb/../v1/messages?q=%20+", asked, headers).getresponse()
        assert (response.read(), response.headers["Set-Cookie"]) == (answered, "a=b")

    path, seen, body = provider.seen[1]
    assert (path, body) == ("/a%2Fb/../v1/messages?q=%20+", asked)
    assert dict(seen) == {"Host": provider.url[7:], "Content-Length": str(len(asked)), **headers}
    record = relay.record()
    assert list(record)[:5] == ["timestamp", "url", "request", "status", "response"]
    assert (record["request"], record["response"]) == (BODY.decode(), '{"usage": {}}')


def test_fifty_streams_at_once_each_get_their_first_event_before_any_ends(provider, relay):
    all_begun = Barrier(100, timeout=WAIT_S)

    def events(body):
        yield b"first\n"
        all_begun.wait()
        yield body

    def call(number):
        response = relay.send(body=b"%d" % number).getresponse()
        assert response.readline() == b"first\n"
        all_begun.wait()
        return int(response.read())

    provider.answer = lambda one: one.stream(events(one.body))
    with ThreadPoolExecutor(50) as pool:
        assert list(pool.map(call, range(50))) == list(range(50))
    kept = {(one["request"], one["response"]) for one in (relay.record() for _ in range(50))}
    assert kept == {(f"{n}", f"first\n{n}") for n in range(50)}


def test_hanging_up_reaches_the_upstream_and_keeps_what_had_arrived(provider, relay):
    noticed = Event()

    def events(handler):
        yield b"first\n"
        if not handler.rfile.read(1):
            noticed.set()

    provider.answer = lambda one: one.stream(events(one))
    client = relay.send()
    client.getresponse().readline()
    client.sock.shutdown(socket.SHUT_RDWR)
    assert relay.record()["response"] == "first\n"
    assert noticed.wait(WAIT_S)


def test_a_stream_that_the_upstream_cuts_off_does_not_look_whole(provider, relay):
    def events():
        yield b"first\n"
        received.wait(WAIT_S)
        raise ConnectionError

    received, provider.answer = Event(), lambda one: one.stream(events())
    response = relay.send().getresponse()
    response.readline()
    received.set()
    with pytest.raises(IncompleteRead):
        response.read()
    assert relay.record()["response"] == "first\n"


@pytest.mark.parametrize("status", [307, 429, 500])
def test_errors_and_redirects_are_the_programs_to_handle(provider, relay, status):
    provider.answer = lambda one: one.reply(b"no", status, Location=f"{provider.url}/elsewhere")
    response = relay.send().getresponse()
    assert (response.status, response.read(), len(provider.seen)) == (status, b"no", 1)
    assert relay.record()["status"] == status


def test_an_upstream_that_is_down_is_named(relay_to):
    with socket.socket() as bound:  # Bound and not listening, so it refuses.
        bound.bind(("127.0.0.1", 0))
        origin = f"http://127.0.0.1:{bound.getsockname()[1]}"
        relay = relay_to(origin)
        response = relay.send("/v1/messages?key=sk-secret-1").getresponse()
        message = json.load(response)["error"]["message"]
    assert (response.status, origin in message, "secret" in message) == (502, True, False)
    assert relay.record()["status"] == 502


def test_nothing_in_a_request_sends_it_to_another_server(provider, relay):
    with serving() as other:
        host = other.url[7:]
        assert relay.send(f"{other.url}/v1/messages").getresponse().status == 403
        assert relay.send(headers={"Host": "rebound.invalid"}).getresponse().status == 403
        assert relay.send(f"//{host}/v1/messages").getresponse().status == 200
        assert (len(other.seen), len(provider.seen)) == (0, 1)
    assert relay.url.startswith("http://127.0.0.1:")


def test_the_programs_proxy_is_still_used(relay_to, provider):
    with serving() as proxy:
        relay_to(provider.url, proxy.url).send().getresponse()
        assert [seen[0] for seen in proxy.seen] == [f"{provider.url}/v1/messages"]


def test_no_key_is_kept_from_a_header_a_url_a_body_or_an_error(relay_to, provider):
    relay = relay_to(provider.url.replace("//", "//me:secret-1@") + "/secret-2/v1")
    provider.answer = lambda one: one.reply(b"Bad key: sk-secret-3 or sk-secret-4", 401)
    body = b'{"mcp_servers": [{"authorization_token": "sk-secret-5"}], "system": "ollama"}'
    headers = {"Authorization": "Bearer sk-secret-3", "X-Api-Key": "ollama", "X-Other": "secret-6"}
    relay.send("/secret-2/v1/messages?key=sk-secret-4", body, headers).getresponse().read()

    record = relay.record()
    assert "secret" not in json.dumps(record)
    assert record["url"] == f"{provider.url}/v1/messages"
    assert json.loads(record["request"])["system"] == "ollama"
    assert relay.url.startswith("http://me:secret-1@127.0.0.1:")


def test_an_upload_passes_and_is_not_kept(provider, relay):
    provider.answer = lambda one: one.reply(b"{}")
    relay.send("/v1/files", bytes(1 << 20)).getresponse().read()
    kept = relay.kept.get(timeout=WAIT_S)
    assert provider.seen[0][2] == bytes(1 << 20)
    assert (kept.is_call, kept.request.chunks, kept.response.chunks) == (False, [], [])


def test_a_websocket_passes(relay_to):
    def echo(far):
        far.send(far.request.headers["Authorization"] + far.recv())
        far.close(4001, "done")

    with serve(echo, "127.0.0.1", 0) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        relay = relay_to(f"http://127.0.0.1:{server.socket.getsockname()[1]}")
        url = relay.url.replace("http", "ws")
        with connect(url, additional_headers={"Authorization": "a"}, proxy=None) as near:
            near.send("b")
            assert near.recv(WAIT_S) == "ab"
            with pytest.raises(Exception, match="4001"):
                near.recv(WAIT_S)
