"""The one cache model behind the simulator, the provider figures and the diagnosis.

A request is answered in three moves, each steered by a row of `Rules`:

1. Match: find the longest prefix that it shares with anything sent before. That is only an
   upper bound on the read.
2. Read: of the entries along that prefix, take the longest that the provider would look for and
   that is alive and ready.
3. Write: leave entries where this provider leaves them, and count the tokens newly stored.
"""

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from enum import StrEnum
from itertools import pairwise, repeat
from math import inf
from typing import NamedTuple

from cutline.billing import Usage
from cutline.prefixes import Path, Strand
from cutline.prompt import Breakpoint, Prompt
from cutline.rules import Rules
from cutline.values import new_tuple


class Gap(StrEnum):
    """Why a request read less than it matched, or why the API would refuse it."""

    TOO_MANY_BREAKPOINTS = "too-many-breakpoints"
    TTL_ORDER = "ttl-order"
    BELOW_MINIMUM = "below-minimum"
    NO_BREAKPOINT = "no-breakpoint"
    EXPIRED = "expired"
    CONCURRENT = "concurrent"
    LOOKBACK_EXCEEDED = "lookback-exceeded"
    LIFETIME_RAISED = "lifetime-raised"
    ROUNDED = "rounded"


class Entry(NamedTuple):
    """A stored prefix."""

    lifetime_s: float
    ready_s: float
    expires_s: float


class Outcome(NamedTuple):
    """What one request matched and what it is billed for."""

    usage: Usage
    matched: int
    """Tokens in the longest prefix shared with any earlier request in the same scope."""
    gap: Gap | None = None
    refused: bool = False
    """The API would answer with an error, so nothing is billed or stored."""
    entry: Entry | None = None
    """The longest entry along the match as the request found it, whether or not it was read."""


class Cache:
    """Every entry that a provider holds. `send` changes it; `copy` first to keep a state."""

    __slots__ = ("_trees",)

    def __init__(self) -> None:
        self._trees: dict[Hashable, Strand[Entry]] = {}

    def copy(self) -> "Cache":
        """Return an independent cache with the same entries."""
        twin = Cache()
        twin._trees = {scope: tree.copy() for scope, tree in self._trees.items()}
        return twin

    def peek(self, prompt: Prompt, rules: Rules, *, now_s: float) -> Outcome:
        """Return what `send` would, and change nothing."""
        if reason := refusal(prompt, rules):
            return Outcome(Usage(), 0, reason, refused=True)
        return _Visit(self._trees.get(prompt.scope) or Strand(), prompt, rules, now_s).outcome()

    def send(self, prompt: Prompt, rules: Rules, *, now_s: float, latency_s: float = 0) -> Outcome:
        """Bill a request that starts at `now_s` and whose response begins `latency_s` later."""
        if reason := refusal(prompt, rules):
            return Outcome(Usage(), 0, reason, refused=True)
        tree = self._trees.get(prompt.scope) or self._trees.setdefault(prompt.scope, Strand())
        visit = _Visit(tree, prompt, rules, now_s)
        outcome = visit.outcome()
        if rules.one_entry:
            self._trees[prompt.scope] = Strand()
            visit = _Visit(self._trees[prompt.scope], prompt, rules, now_s)
        visit.write(now_s if rules.shares_in_flight else now_s + latency_s)
        return outcome


def refusal(prompt: Prompt, rules: Rules) -> Gap | None:
    """Return the reason for which the API would reject these breakpoints, if there is one."""
    if rules.match != "breakpoint":
        return None
    if rules.over_limit == "reject" and len(prompt.breakpoints) > rules.breakpoint_limit:
        return Gap.TOO_MANY_BREAKPOINTS
    for early, late in pairwise(prompt.breakpoints) if rules.long_lifetime_first else ():
        if early.lifetime_s < late.lifetime_s:
            return Gap.TTL_ORDER
    return None


class _Visit:
    """One request's way through the cache."""

    __slots__ = ("hit", "longest", "now_s", "obstacle", "path", "prompt", "rules", "writes")

    def __init__(self, tree: Strand[Entry], prompt: Prompt, rules: Rules, now_s: float) -> None:
        self.prompt, self.rules, self.now_s = prompt, rules, now_s
        self.path = Path(tree, prompt.keys)
        self.writes = self._write_points()
        self.hit: tuple[int, Entry] | None = None
        self.obstacle: Gap | None = None
        """What kept the longest entry from being read."""
        self.longest: Entry | None = None
        self._look_up()

    def _write_points(self) -> list[tuple[int, float]]:
        """List the position and lifetime of each entry that this request asks for."""
        prompt, rules = self.prompt, self.rules
        points: Sequence[tuple[int, float, bool]] = prompt.breakpoints
        if rules.match != "breakpoint":
            lifetime_s = prompt.lifetime_s or next(iter(rules.lifetimes_s), inf)
            points = [(len(prompt.keys), lifetime_s, True)]
            if rules.match == "unit":
                common = sorted({*self.path.forks(), self.path.depth})
                points = [*zip(common, repeat(lifetime_s), repeat(True)), *points]
        elif len(points) > rules.breakpoint_limit:
            implicit_last = sorted(prompt.breakpoints, key=lambda point: point.implicit)
            points = sorted(implicit_last[-rules.breakpoint_limit :])
        writes, least = [], rules.minimum or 1
        for end, life_s, _ in points:
            if end and prompt.ends[end - 1] >= least:
                writes.append((end, life_s))
        return writes

    def _look_up(self) -> None:
        """Try the entries along the matched prefix, longest first, until one can be read."""
        partial = self.rules.match == "anywhere"
        for strand, end in reversed(self.path.legs) if self.path.depth else ():
            marks = strand.marks
            for stored in sorted(marks, reverse=True) if len(marks) > 1 else marks:
                if stored > end and not (partial and end):
                    continue
                position, entry = end if end < stored else stored, marks[stored]
                self.longest = self.longest or entry
                obstacle = self._obstacle(position, entry)
                if obstacle is None:
                    self.hit = position, entry
                    return
                self.obstacle = self.obstacle or obstacle

    def _obstacle(self, position: int, entry: Entry) -> Gap | None:
        """Return what keeps an entry from being read, if anything does."""
        if self.now_s > entry.expires_s:
            return Gap.EXPIRED
        if self.now_s < entry.ready_s:
            return Gap.CONCURRENT
        if self.rules.match != "breakpoint":
            return None
        marked = False
        for point in self._searched():
            if point.position >= position:
                if self._reaches(point, position):
                    break
                marked = True
        else:
            return Gap.LOOKBACK_EXCEEDED if marked else Gap.NO_BREAKPOINT
        if self.rules.upgrade_rewrites and self._lifetime_s(position) > entry.lifetime_s:
            return Gap.LIFETIME_RAISED
        return None

    def _searched(self) -> Sequence[Breakpoint]:
        """List the breakpoints from which the provider looks for entries."""
        first, latest = self.rules.searched_breakpoints
        if not latest or len(self.prompt.breakpoints) <= first + latest:
            return self.prompt.breakpoints
        explicit = [point for point in self.prompt.breakpoints if not point.implicit]
        unsearched = explicit[first:-latest]
        return [point for point in self.prompt.breakpoints if point not in unsearched]

    def _reaches(self, point: Breakpoint, position: int) -> bool:
        """Tell whether the lookback from a breakpoint tests an earlier position."""
        if position == point.position:
            return True
        if self.rules.lookback_from == "implicit" and not point.implicit:
            return False
        if position == self.prompt.anchor:
            return True
        stops = self.prompt.stops
        if stops is None:
            return point.position - position < self.rules.lookback
        index = bisect_left(stops, position)
        is_stop = index < len(stops) and stops[index] == position
        return is_stop and bisect_left(stops, point.position) - index < self.rules.lookback

    def _lifetime_s(self, position: int) -> float:
        """Return the longest lifetime that this request asks for over a position."""
        longest_s: float = 0
        for end, lifetime_s in self.writes:
            if end >= position and lifetime_s > longest_s:
                longest_s = lifetime_s
        return longest_s

    def _read(self, read: int, total: int) -> int:
        """Count the tokens billed as read, of those that were found and the prompt's `total`."""
        rules = self.rules
        if total - read < rules.always_computed:
            read = total - rules.always_computed
        if total - read < rules.holdback:
            read -= rules.holdback
        if read > rules.maximum > 0:
            read = rules.maximum
        read -= read % rules.step
        return read if read >= rules.minimum else 0

    def outcome(self) -> Outcome:
        """Split the request's tokens into read, written and uncached."""
        prompt, rules, ends = self.prompt, self.rules, self.prompt.ends
        total = ends[-1] if prompt.keys else 0
        covered = read = self._read(prompt.tokens_to(self.hit[0]), total) if self.hit else 0
        short = long = stored_token_s = 0
        for position, _ in self.writes if rules.bills_writes else ():
            end = ends[position - 1]
            tokens = (min(end, rules.maximum) if rules.maximum else end) - covered
            if tokens <= 0:
                continue
            lifetime_s = self._lifetime_s(position)
            if lifetime_s > rules.lifetimes_s[0]:
                long += tokens
            else:
                short += tokens
            if rules.bills_storage:
                stored_token_s += int(tokens * lifetime_s)
            covered += tokens
        usage = new_tuple(Usage, (read, short, long, total - covered, 0, stored_token_s))
        matched = prompt.tokens_to(self.path.depth)
        gap = self._gap(matched, read) if read < matched else None
        return new_tuple(Outcome, (usage, matched, gap, False, self.longest))

    def _gap(self, matched: int, read: int) -> Gap:
        if matched < self.rules.minimum:
            return Gap.BELOW_MINIMUM
        if self.obstacle:
            return self.obstacle
        if self.rules.match == "anywhere" or 0 < self.rules.maximum <= read:
            return Gap.ROUNDED
        for position, _, _ in reversed(self.prompt.breakpoints):
            if position <= self.path.depth:
                too_short = self.prompt.tokens_to(position) < self.rules.minimum
                return Gap.BELOW_MINIMUM if too_short else Gap.NO_BREAKPOINT
        return Gap.NO_BREAKPOINT

    def write(self, ready_s: float) -> None:
        """Renew what was read and store what was not."""
        self.path.store()
        read_to, hit = self.hit or (0, None)
        if self.rules.match == "anywhere":
            if hit:
                self._renew(read_to, hit.lifetime_s)
            self._write_whole(ready_s)
            return
        for position, lifetime_s in self.writes:
            if position > read_to:
                self._put(self.path.marks_at(position), position, lifetime_s, ready_s)
            elif hit and position < read_to:
                self._renew(position, lifetime_s if lifetime_s < hit.lifetime_s else hit.lifetime_s)
        if hit:
            self._renew(read_to, hit.lifetime_s)

    def _write_whole(self, ready_s: float) -> None:
        """Store every prefix of the prompt, with one entry for each strand that it runs along."""
        for _, lifetime_s in self.writes:
            for strand, end in self.path.legs:
                marks = strand.marks
                entry = self._put(marks, end, lifetime_s, ready_s)
                if len(marks) > 1 and entry.ready_s <= self.now_s:
                    for position, other in list(marks.items()):
                        if position < end and other.expires_s <= entry.expires_s:
                            del marks[position]

    def _put(
        self, marks: dict[int, Entry], position: int, lifetime_s: float, ready_s: float
    ) -> Entry:
        """Store a prefix, and keep whatever is better in a live entry that is already there."""
        expires_s = self.now_s + lifetime_s
        old = marks.get(position)
        if old and old.expires_s >= self.now_s:
            old_lifetime_s, old_ready_s, old_expires_s = old
            lifetime_s = old_lifetime_s if old_lifetime_s >= lifetime_s else lifetime_s
            ready_s = old_ready_s if old_ready_s <= ready_s else ready_s
            expires_s = old_expires_s if old_expires_s >= expires_s else expires_s
        entry = marks[position] = new_tuple(Entry, (lifetime_s, ready_s, expires_s))
        return entry

    def _renew(self, position: int, fallback_lifetime_s: float) -> None:
        """Keep a prefix that was just read alive."""
        marks, now_s = self.path.marks_at(position), self.now_s
        if self.rules.refresh == "requested":
            self._put(marks, position, self._lifetime_s(position), now_s)
        elif self.rules.refresh != "never":
            old = marks.get(position)
            lifetime_s = old.lifetime_s if old and old.expires_s >= now_s else fallback_lifetime_s
            self._put(marks, position, lifetime_s, now_s)
