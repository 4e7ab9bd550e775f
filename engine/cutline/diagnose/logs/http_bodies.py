"""Reads one HTTP exchange as it was on the wire, for the formats that record those."""

import json
import re
import zlib
from binascii import a2b_base64
from collections.abc import Callable
from functools import partial
from typing import Any

from cutline.diagnose.json_paths import Json, dig, name_in, opened
from cutline.diagnose.logs import limits
from cutline.diagnose.logs.bodies import add_body, add_reply, call_url, is_error_status
from cutline.diagnose.logs.record import Record, Surroundings, UnreadableError
from cutline.diagnose.logs.stream import GZIP

_SENDS_NOTHING = ("GET", "HEAD", "OPTIONS", "DELETE")
_CALL_PATH = re.compile(
    r"/(messages|chat/completions|responses|converse(-stream)?|invoke[\w-]*)$|enerateContent$"
)
_NOT_PACKED = re.compile(rb'\s*(\[\s*)?\{\s*"|event:|data:|: \w|\0\0')
_FRAME_PRELUDE = 12
"""An AWS event starts with its length, its headers' length and a checksum, of four bytes each."""


class Message:
    """A request or a response. Of its headers, only those asked for by name are looked at."""

    def __init__(self, content: Any, headers: Any, *, base64: bool = False) -> None:
        self._content, self._headers, self._base64 = content, headers, base64

    def header(self, wanted: str) -> str:
        """Return a header from a list of names and values, or from a mapping."""
        headers = self._headers
        if isinstance(headers, list):
            headers = {str(dig(one, "name")): dig(one, "value") for one in headers}
        for name, value in headers.items() if isinstance(headers, dict) else ():
            if name.lower() == wanted:
                return str(value[0] if isinstance(value, list) and value else value)
        return ""

    def content(self, around: Surroundings) -> Any:
        """Return the content as text, or as the events of a Bedrock stream. Raises `ValueError`."""
        data = self._content
        if self._base64 and isinstance(data, str):
            data = a2b_base64(data)
        if not isinstance(data, bytes):
            return data
        data = unpacked(data, self.header("content-encoding"), around.decompress)
        return _aws_events(data) if data.startswith(b"\0") else data.decode(errors="replace")


def unpacked(data: bytes, header: str, others: Callable[[bytes, str, int], bytes] | None) -> bytes:
    """Undo a `Content-Encoding`, as far as the data goes. Raises `ValueError`.

    `others` undoes those that the standard library cannot.
    """
    for named in reversed(header.lower().split(",")):
        # Some recorders store the decoded body and keep the header, so the bytes have a say.
        encoding = "gzip" if data.startswith(GZIP) else named.strip()
        if encoding in ("", "identity") or not data or _NOT_PACKED.match(data):
            continue
        if encoding in ("gzip", "deflate"):
            bare = encoding == "deflate" and data[0] % 16 != zlib.DEFLATED  # It has no header.
            decoder = partial(zlib.decompressobj, -zlib.MAX_WBITS if bare else zlib.MAX_WBITS | 32)
            try:
                data = every_frame(data, decoder, limits.BODY_BYTES)
            except zlib.error as error:
                raise ValueError(f"its {encoding} data is damaged") from error
        elif others:
            data = others(data, encoding, limits.BODY_BYTES)
        else:
            raise ValueError(f"only the command reads the encoding {encoding[:20]}")
        if len(data) >= limits.BODY_BYTES:
            raise ValueError(f"it unpacks to more than {limits.BODY_BYTES // 10**6} MB")
    return data


def every_frame(data: bytes, new_decoder: Callable[[], Any], most: int) -> bytes:
    """Unpack up to `most` bytes. A server may pack each event of a stream on its own."""
    whole = bytearray()
    while data.strip(b"\0\r\n") and len(whole) < most:
        decoder = new_decoder()
        whole += decoder.decompress(data, most - len(whole))
        data = decoder.unused_data
    return bytes(whole)


def exchange(
    asked: Json, request: Message, response: Message, status: Any, around: Surroundings
) -> Record | None:
    """Return the call in an exchange, or None for other traffic. `asked` has its method and URL."""
    plain = call_url(name_in(asked, ("url", "uri")))
    # A response that runs in the background is fetched later, and only then has its usage.
    fetches = "/responses/resp_" in (plain or "")
    if plain is None or (name_in(asked, ("method",)).upper() in _SENDS_NOTHING and not fetches):
        return None
    expected = _CALL_PATH.search(plain) is not None
    try:
        sent = request.content(around)
    except ValueError as error:
        if not expected:
            return None
        raise UnreadableError(f"the request cannot be read: {error}") from error
    record = Record(None, {}, url=plain, failed=is_error_status(status))
    try:
        add_reply(record, response.content(around))
    except ValueError as error:
        record.caveat = f"the response cannot be read, so it has no usage: {error}"
    add_body(record, sent)
    if record.body is None and not ("usage" in record.reply and (sent or expected or fetches)):
        if expected and not (isinstance(opened(sent), dict) or record.failed):
            raise UnreadableError("this call was saved with neither its request nor its usage")
        return None
    return record


def _aws_events(data: bytes) -> list[Any]:
    events, at = [], 0
    while (size := int.from_bytes(data[at : at + 4])) > _FRAME_PRELUDE:
        start = at + _FRAME_PRELUDE + int.from_bytes(data[at + 4 : at + 8])
        if b"exception" in data[at:start]:
            return [{"type": "error"}]
        event = json.loads(data[start : at + size - 4])
        if isinstance(wrapped := dig(event, "bytes"), str):  # InvokeModel wraps the model's own.
            event = opened(a2b_base64(wrapped).decode(errors="replace"))
        events.append(event)
        at += size
    return events
