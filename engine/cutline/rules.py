"""What differs between providers' caches, as data. `content/rules.toml` holds the rows."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True, kw_only=True)
class Rules:
    """How one cache matches, stores and forgets."""

    name: str
    title: str
    source: str
    date: str

    match: Literal["anywhere", "breakpoint", "unit"]
    """Where a read may end: at any multiple of `step` in a stored prompt; at a breakpoint that
    an earlier request wrote; or at the end of a stored prompt or of a prefix seen twice."""
    minimum: int = 0
    """The shortest prefix, in tokens, that is stored or read."""
    step: int = 1
    always_computed: int = 0
    """Tokens at the end of a request that are computed even when they are stored."""
    holdback: int = 0
    """A request that adds fewer tokens than this has as many matched tokens billed again."""

    lifetimes_s: tuple[int, ...] = ()
    """The default lifetime, then the long one where there is one. Empty: no expiry by age."""
    refresh: Literal["own", "requested", "never"] = "own"
    """What a read renews an entry by: its own lifetime, the reading request's, or nothing."""
    upgrade_rewrites: bool = False
    """Asking for a longer lifetime than an entry has writes it again instead of reading it."""

    breakpoint_limit: int = 0
    over_limit: Literal["reject", "keep-latest"] = "reject"
    long_lifetime_first: bool = False
    """A long-lived breakpoint after a short-lived one is refused."""
    implicit_breakpoint: bool = False
    """The provider places a breakpoint of its own unless the request turns that off."""
    lookback: int = 1
    """Positions tested, counting back from a breakpoint and including it."""
    lookback_from: Literal["every", "implicit"] = "every"
    searched_breakpoints: tuple[int, int] = (0, 0)
    """Only the first and the latest this many explicit breakpoints are tested. Zeros: all."""
    tool_runs_count_once: bool = False
    """A run of tool calls, or of their results, is one lookback position."""

    bills_writes: bool = True
    """Whether usage reports writes. Where it does not, what is not read is plain input."""
    bills_storage: bool = False
    shares_in_flight: bool = False
    """An entry can be read before the response that wrote it has begun."""
    one_entry: bool = False
    """Each request replaces whatever was stored."""

    strips_thinking: bool = False
    """A plain user turn removes earlier thinking blocks. Only the diagnosis takes this in."""
    token_factor: float = 1
    """Tokens that this model makes of a text, for each one that most models make."""

    approximate: bool = False
    """The provider promises no hit or publishes no exact rule, so a prediction is an estimate."""
    assumptions: tuple[str, ...] = ()
