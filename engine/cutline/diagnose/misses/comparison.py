"""One request set against the earlier one that it repeats. Every check reads only this."""

from cutline.cache import Outcome
from cutline.diagnose import thresholds
from cutline.diagnose.misses.difference import first_difference
from cutline.diagnose.model.blocks import total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import AHEAD, HEAD, HISTORY, Link
from cutline.diagnose.model.miss import Difference
from cutline.diagnose.model.request import Request
from cutline.rules import Rules
from cutline.values import frozen

EDITS = (HEAD, HISTORY, AHEAD)


@frozen
class Comparison:
    """Counts named `_tokens` are real ones: the link's estimates, scaled by the call's usage."""

    call: Call
    link: Link
    old: Request
    new: Request
    rules: Rules
    outcome: Outcome
    scale: float
    reusable_tokens: int
    """What it repeats, and so could have read."""
    prefix_tokens: int
    """The part of that which comes before the first difference."""
    predicted_tokens: int
    """What the cache model says that it reads."""
    between_s: float | None
    """Since the earlier request. None: the log has no times."""
    marks: bool
    """Its reads end at breakpoints, and the log shows them."""
    pasted: bool

    @property
    def minimum(self) -> int:
        """The least that is worth a breakpoint of its own."""
        return max(self.rules.minimum, thresholds.WORTH_CACHING_TOKENS)

    @property
    def safe_tokens(self) -> int:
        """What the difference leaves readable."""
        return max(self.predicted_tokens, self.last_mark(self.new, within=self.link.shared))

    @property
    def outlasts_any_entry(self) -> bool:
        """Whether more time has passed than any breakpoint can ask for."""
        lifetimes_s = self.rules.lifetimes_s
        return self.marks and bool(lifetimes_s) and (self.between_s or 0) > lifetimes_s[-1]

    @property
    def difference(self) -> Difference:
        """Where the two part. They must."""
        return first_difference(self.old, self.new, self.link.shared)

    def tokens_to(self, request: Request, position: int) -> int:
        """Count the tokens in a request's first blocks."""
        blocks = request.blocks
        if 2 * position < len(blocks):  # Count from the nearer end.
            return round(total(blocks[:position]) * self.scale)
        return round((request.tokens - total(blocks[position:])) * self.scale)

    def last_mark(self, request: Request, within: int | None = None) -> int:
        """Count the tokens that a request stores, or stores within the blocks that both share."""
        if not self.marks:
            return round(request.tokens * self.scale) if within is None else self.prefix_tokens
        for point in reversed(request.breakpoints):
            if within is None or point.position <= within:
                return self.tokens_to(request, point.position)
        return 0

    def loses_enough(self, safe_tokens: int) -> bool:
        """Tell whether a cut that leaves so many tokens readable is a miss."""
        link, lost = self.link, self.reusable_tokens - safe_tokens
        if lost <= 0:
            return False
        if self.predicted_tokens > self.prefix_tokens and lost < thresholds.SMALL_TOKENS:
            return False  # An older request's entry made up for the difference.
        mostly = thresholds.MOST * self.reusable_tokens
        if link.answered and self.last_mark(self.old) > safe_tokens:
            at_stake = self.old.tokens * self.scale - safe_tokens
            trifle = at_stake < min(thresholds.NOISE_TOKENS, mostly)
            return not (trifle and link.relation is HISTORY)
        # Instructions that the request tries to store are held to more than a closing reminder.
        stored = link.relation is HEAD and self.last_mark(self.new) > safe_tokens
        least = thresholds.WORTH_CACHING_TOKENS if stored else self.minimum
        if self.reusable_tokens >= least:  # It would be read, so only its own length matters.
            least = min(least, thresholds.LONGEST_REMINDER_TOKENS)
        return lost >= min(least, mostly)


def compare(
    call: Call, link: Link, outcome: Outcome, between_s: float | None, *, pasted: bool
) -> Comparison:
    """Scale a link to the call's real size, and to what its cache can hold."""
    new, rules, scale = call.request, call.model.rules, call.scale
    assert new and link.parent.request  # noqa: PT018
    old = new.held if new.held and link.answered else link.parent.request
    reusable = round(link.reusable_estimate * scale)
    if rules.maximum:
        reusable = min(reusable, rules.maximum)
    prefix = min(round(link.prefix_estimate * scale), reusable)
    predicted = outcome.usage.read
    marks = rules.match == "breakpoint"
    if marks and call.markers_unknown:
        marks = False
        # Give it the best breakpoints that it could have had. Its usage says if it had them.
        prefix = min(round(total(new.blocks[: link.shared]) * scale), reusable)
        reusable = reusable if link.relation in EDITS else prefix
        predicted = outcome.matched if outcome.matched >= rules.minimum else 0
        predicted = min(predicted, reusable)
    return Comparison(
        call,
        link,
        old,
        new,
        rules,
        outcome,
        scale,
        reusable,
        prefix,
        predicted,
        between_s,
        marks,
        pasted,
    )
