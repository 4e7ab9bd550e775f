"""Writes calls as JSON Lines that only their owner can read, with no header and no key."""

import io
import json
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from cutline.checker import libraries
from cutline.checker.recorder.relay import RawMessage, Relayed
from cutline.diagnose.logs.http_bodies import unpacked
from cutline.errors import InputError

_NAMES_A_KEY = re.compile(r"auth|key|token|secret", re.IGNORECASE)
_KEY_IN_BODY = re.compile(r'"(?:[Aa]uthorization(?:_token)?|api_key)"\s*:\s*"([^"\\]+)"')
"""Such as the token for an MCP server, which both Anthropic and OpenAI take in the body."""
_PLACEHOLDER = re.compile(r".{,7}|[A-Za-z]{,16}|\d{,16}")
"""No real key, and a prompt may have the same word for another reason: `ollama`, `EMPTY`."""


class LogFile:
    """A new file. A line that cannot be written is counted, and leaves no part of itself."""

    def __init__(self, path: Path | None) -> None:
        """Create `path`, or else `requests.jsonl`, or `requests-2.jsonl` if that exists."""
        self.saved = self.lost = 0
        self._size = 0
        self._keys: dict[str, int] = {}
        for number in count(1):
            self.path = path or Path(f"requests{f'-{number}' * (number > 1)}.jsonl")
            try:
                self._file = io.FileIO(self.path, "x", opener=_private)
                break
            except FileExistsError:
                if path:
                    raise InputError(f"{path} exists, and a log is never overwritten.") from None

    def line(self, call: Relayed) -> bytes:
        """Return a call's record."""
        request, response = _text(call.request), _text(call.response)
        record = {
            "timestamp": call.started_s,
            "url": call.url,
            "request": request,
            "status": call.status,
            "response": response,
        }
        if call.first_byte_s:
            record["ttft_ms"] = round((call.first_byte_s - call.started_s) * 1000, 3)
        line = json.dumps(record)
        # A prompt may quote a key, and an error often does. A number still shows when one changes.
        for key in _keys(call, request):
            number = self._keys.setdefault(key, len(self._keys) + 1)
            line = line.replace(json.dumps(key)[1:-1], f"[key {number}]")
        return f"{line}\n".encode()

    def append(self, line: bytes) -> None:
        """Write a line at once, so that it outlives this process however that ends."""
        try:
            rest = memoryview(line)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError:
            self.lost += 1
            with suppress(OSError):
                self._file.truncate(self._file.seek(self._size))
            raise
        self.saved += 1
        self._size += len(line)

    def close(self) -> None:
        """Close the file, and remove it if it holds nothing."""
        self._file.close()
        if not self.saved:
            self.path.unlink(missing_ok=True)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _text(message: RawMessage) -> str:
    body, encoding = b"".join(message.chunks), message.headers.get("Content-Encoding", "")
    try:
        return unpacked(body, encoding, libraries.decompress).decode(errors="replace")
    except ValueError:
        return ""


def _keys(call: Relayed, body: str) -> list[str]:
    """List the keys that a request carries."""
    fields = (*call.request.headers.items(), *call.query.items())
    values = [value for name, value in fields if _NAMES_A_KEY.search(name)]
    keys = (value.rpartition(" ")[2] for value in (*values, *_KEY_IN_BODY.findall(body)))
    return [key for key in keys if not _PLACEHOLDER.fullmatch(key)]
