"""Joins records into calls, each counted once however many records describe it."""

from dataclasses import replace

from cutline.diagnose import thresholds
from cutline.diagnose.apis.api import RESPONSE_IDS
from cutline.diagnose.apis.reading import ApiReader, Exchange
from cutline.diagnose.apis.usage import read_usage
from cutline.diagnose.json_paths import Json, name_in
from cutline.diagnose.logs import times
from cutline.diagnose.logs.bodies import later_counts
from cutline.diagnose.logs.pairing import Waiting
from cutline.diagnose.logs.problems import Problems
from cutline.diagnose.logs.record import Format, Record
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.request import Request

_PARTIAL = "the trace holds only a part of this prompt, so only its usage is read"
_UNKNOWN_USAGE = "its usage has names that Cutline does not know, and is left out"
_BY_ORDER = "several requests await this response, so it went to the oldest; log a request_id"
_OF_THE_REQUEST = (
    *("number", "source", "line", "request", "markers_unknown"),
    *("time_s", "latency_s", "label", "session"),
)
"""The fields that a call keeps when a later record brings better usage."""
_MOST_TWINS = 64
"""How many calls at one time, in earlier files, a record with no id is compared with."""


class Merger:
    """The calls so far, in the order in which they were logged."""

    def __init__(self, apis: ApiReader, problems: Problems) -> None:
        self.calls: list[Call] = []
        self.formats: list[Format] = []
        """What each call was first read by."""
        self.by_key: dict[str, int] = {}
        self.duplicates = 0
        self._apis, self._problems = apis, problems
        self._by_response: dict[str, int] = {}
        self._by_pair: dict[str, int] = {}
        self._waiting = Waiting(self.calls)
        self._sent_to: dict[int, tuple[str, str]] = {}
        self._in_other_files: dict[float, list[int]] = {}
        self._indexed = 0
        self._stream: tuple[int, Json] | None = None
        """The call of the latest response, and that response, which a later event may update."""

    def start_file(self) -> None:
        """Note the calls so far by their times, in case the next file repeats them."""
        for index in range(self._indexed, len(self.calls)):
            if time_s := self.calls[index].time_s:
                self._in_other_files.setdefault(time_s, []).append(index)
        self._indexed = len(self.calls)
        self._stream = None

    def add(self, record: Record, reader: Format, source: str, line: int) -> None:
        """Start a call, or add to the one that the record repeats or completes."""
        if record.continues and self._stream:
            index, begun = self._stream
            usage = later_counts(begun["usage"], record.reply.get("usage", {}))
            record.reply = begun | record.reply | {"usage": usage}
            self._answer(index, record, source, line)
            return
        call = self._read(record, None, source, line)
        if not (call.request or call.usage or call.failed):
            return
        if record.reply or record.key or record.pair_id or record.failed:
            response_id = record.reply.get("id")
            if type(response_id) is not str:
                response_id = name_in(record.reply, RESPONSE_IDS)
            known = self._known(record, response_id, call, reader)
            index = len(self.calls) if known is None else known
            self._remember(index, record, response_id)
        else:
            known = self._copied(call) if call.time_s in self._in_other_files else None
            if known is None and not record.traced:
                self._waiting.add(len(self.calls))
        if known is not None:
            self._join(known, record, call)
            return
        if (record.url or record.provider) and not record.reply:
            self._sent_to[len(self.calls)] = record.url, record.provider
        self.calls.append(call)
        self.formats.append(reader)

    def _read(self, record: Record, request: Request | None, source: str, line: int) -> Call:
        """Make a call of one record alone."""
        time_s = record.time
        if time_s is not None:
            try:
                time_s = times.seconds(time_s)
            except ValueError:
                reason = f'the time "{str(time_s)[:40]}" is unclear; write it as ISO 8601'
                self._problems.add(source, line, reason)
                time_s = None
        body, reply = record.body, record.reply
        if record.failed:
            reply = {name: field for name, field in reply.items() if name != "usage"}
        number, latency_s = len(self.calls) + 1, record.latency_s
        own = number, source, line, time_s, latency_s, record.label, record.session, record.failed
        exchange = Exchange(body, reply, record.url, record.model, record.provider, time_s, own)
        if body is not None:
            request = self._apis.request(exchange)
        call = self._apis.answer(exchange, request)
        if record.caveat or (reply and not call.usage):
            self._list_what_is_left_out(record, call)
        return self._as_traced(call, request) if record.traced and request else call

    def _as_traced(self, call: Call, request: Request) -> Call:
        """Allow for what a tracer leaves out of a prompt: its markers, or whole parts."""
        most = thresholds.PARTIAL_TRACE_FACTOR * request.tokens + thresholds.PARTIAL_TRACE_TOKENS
        if call.usage and (call.prompts or (call.usage,))[0].input > most:
            self._problems.add_alike(call.source, call.line, _PARTIAL)
            call = replace(call, request=None)
        return call if request.marked else replace(call, markers_unknown=True)

    def _list_what_is_left_out(self, record: Record, call: Call) -> None:
        source, line = call.source, call.line
        lost, usage = call.request is None, record.reply.get("usage")
        if record.caveat:
            self._problems.add_alike(source, line, record.caveat)
        if call.problem:
            self._problems.add(source, line, call.problem, unreadable=lost)
        elif usage and not (call.usage or record.failed or read_usage(usage)):
            self._problems.add_alike(source, line, _UNKNOWN_USAGE, unreadable=lost)

    def _known(self, record: Record, response_id: str, call: Call, reader: Format) -> int | None:
        """Return the call that a record repeats or completes."""
        if record.key in self.by_key:
            return self.by_key[record.key]
        index = self._by_response.get(response_id, self.by_key.get(response_id))
        if index is not None:
            other_format = type(self.formats[index]) is not type(reader)
            if _same_call(self.calls[index], call, response_id, other_format=other_format):
                return index
        if record.key:
            return None
        index = self._by_pair.get(record.pair_id)
        if index is not None and _are_halves(self.calls[index], call):
            return index
        index = self._copied(call) if call.time_s in self._in_other_files else None
        if index is None and record.body is None and reader.logs_halves:
            index, guessed = self._waiting.take(call)
            if guessed:
                self._problems.add_alike(call.source, call.line, _BY_ORDER)
        return index

    def _copied(self, call: Call) -> int | None:
        """Return the call of an earlier file that this one repeats, with no id to say so."""
        alike = self._in_other_files[call.time_s or 0]
        for place, index in enumerate(alike[:_MOST_TWINS]):
            if _is_copy(self.calls[index], call):
                alike.append(alike.pop(place))
                return index
        return None

    def _join(self, index: int, record: Record, later: Call) -> None:
        call = self.calls[index]
        if call.request and not (later.request or call.usage or call.failed):
            self._answer(index, record, later.source, later.line)
            return
        self.duplicates += bool(call.usage and later.usage) or bool(call.request and later.request)
        if later.request and not call.request:
            call = replace(call, request=later.request, markers_unknown=later.markers_unknown)
        self.calls[index] = _filled(call, later)

    def _answer(self, index: int, record: Record, source: str, line: int) -> None:
        """Give a call the response that was logged after its request, or a later event of it."""
        call = self.calls[index]
        url, provider = self._sent_to.get(index, ("", ""))
        record.url, record.provider = record.url or url, record.provider or provider
        record.model, record.time, record.caveat = call.model.name, call.time_s or record.time, ""
        later = self._read(record, call.request, source, line)
        call = replace(call, request=later.request, failed=later.failed, usage=None, cost_usd=None)
        self.calls[index] = _filled(call, later)

    def _remember(self, index: int, record: Record, response_id: str) -> None:
        if record.key:
            self.by_key[record.key] = index
        if record.pair_id:
            self._by_pair[record.pair_id] = index
        if response_id and response_id != record.key:
            self._by_response[response_id] = index
        self._stream = (index, record.reply) if "usage" in record.reply else None


def _same_prompt(one: Call, other: Call) -> bool:
    return not (one.request and other.request) or one.request.blocks == other.request.blocks


def _same_call(earlier: Call, later: Call, response_id: str, *, other_format: bool) -> bool:
    """Tell whether two records with one response id agree. Redacted ids are all alike."""
    before, after = earlier.usage, later.usage
    if before and after and before.input != after.input:
        return False
    if other_format:
        return bool(before and after)
    if not _same_prompt(earlier, later):
        return False
    if before and after and later.request and before.read != after.read:
        return False
    if earlier.time_s is None or later.time_s is None or abs(later.time_s - earlier.time_s) < 1:
        return True
    looks_random = len(set(response_id)) > 12 and any(map(str.isdigit, response_id))
    # Each chunk of some streams has the usage so far.
    return looks_random or bool(before and after and after.output > before.output)


def _are_halves(one: Call, other: Call) -> bool:
    return not (one.request and other.request) and not (
        (one.usage or one.failed) and (other.usage or other.failed)
    )


def _is_copy(earlier: Call, later: Call) -> bool:
    """Tell whether a record with no id is in two files. A whole second may hold twins."""
    return (
        (earlier.line == later.line or (later.time_s or 0) % 1 > 0)
        and (earlier.model.name, earlier.usage) == (later.model.name, later.usage)
        and (earlier.label, earlier.session) == (later.label, later.session)
        and _same_prompt(earlier, later)
    )


def _filled(call: Call, later: Call) -> Call:
    """Fill in what a call's earlier records left out, and take the most complete usage."""
    if later.usage and (call.usage is None or later.usage.output > call.usage.output):
        call = replace(
            later, **{name: getattr(call, name) for name in _OF_THE_REQUEST}, failed=False
        )
    return replace(
        call,
        time_s=call.time_s or later.time_s,
        latency_s=call.latency_s or later.latency_s,
        label=call.label or later.label,
        session=call.session or later.session,
    )
