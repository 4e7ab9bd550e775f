"""Fixes to where the breakpoints go, and to how long their entries last."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple, cast

from cutline import spell
from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import MESSAGES, Blocks, Level, level_of, newest_turn, total
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.model.request import ends_a_turn
from cutline.diagnose.plan import spelling
from cutline.diagnose.plan.fix import Fix, each
from cutline.diagnose.plan.sample import spans
from cutline.diagnose.replay.layout import Layout
from cutline.prefixes import Path, Strand
from cutline.prompt import Breakpoint
from cutline.rules import Rules

MARKER_CAUSES = (Cause.NO_BREAKPOINT, Cause.BREAKPOINT_ON_VOLATILE, Cause.LOOKBACK_EXCEEDED)
_FORKS = 3
"""How many of the places at which requests part are tried. With the end, that is four markers."""
_NEAR_THE_END = 4
"""How many blocks may be counted back from an end, as past a reminder that is for one turn."""


class Anchor(NamedTuple):
    """A place for a breakpoint that a program can find in any request."""

    level: Level
    block: int | None
    """Which block of the level, from its end if negative. None: where the turn before ended."""

    def position(self, layout: Layout) -> int:
        """Count the blocks up to and including the marked one. 0: the request has no such block."""
        blocks, start = layout.blocks, layout.start_of(self.level)
        last = self.level is MESSAGES
        end = len(blocks) if last else layout.start_of(Level(self.level + 1))
        if self.block is None:
            position = newest_turn(blocks)
            while position > start and blocks[position - 1].role == "assistant":
                position -= 1
        else:
            position = (end if self.block < 0 else start) + self.block + 1
        while start < position <= end and blocks[position - 1].kind == "thinking":
            position -= 1  # Thinking cannot be marked.
        return position if start < position <= end else 0

    def words(self, example: Layout) -> str:
        """Name the place. One that is counted from the start is named as a diff shows it."""
        if self.block is None:
            return "the block that ended the previous request"
        noun = ("tool", "system block", "block")[self.level]
        if self.block < 0:
            return f"the last {noun}" + ("", " but one", " but two", " but three")[-1 - self.block]
        position = self.position(example)
        return spelling.place(example, position - 1) if position else f"{noun} [{self.block}]"


END = Anchor(MESSAGES, -1)
PREVIOUS_END = Anchor(MESSAGES, None)


def _anchor_at(layout: Layout, position: int) -> Anchor:
    level = layout.blocks[position - 1].level
    if level is not MESSAGES and layout.start_of(Level(level + 1)) == position:
        return Anchor(level, -1)
    return Anchor(level, position - 1 - layout.start_of(level))


def head_anchors(layout: Layout) -> list[Anchor]:
    """Return the places that a request marks in its tools and system text, the latest first."""
    head = layout.start_of(MESSAGES)
    positions = (point.position for point in reversed(layout.breakpoints) if not point.implicit)
    return [_anchor_at(layout, position) for position in positions if 0 < position <= head]


def fork_anchors(layouts: Sequence[Layout]) -> list[tuple[Anchor, ...]]:
    """Return ways to mark where requests part from earlier ones, by the tokens shared there."""
    tree: Strand[None] = Strand()
    shared: Counter[tuple[Anchor, ...]] = Counter()
    for layout in layouts:
        path = Path(tree, layout.blocks)
        depth, earlier = path.depth, cast(Blocks, path.legs[-1][0].keys)
        path.store()
        tokens, rules = total(layout.blocks[:depth]), layout.call.model.rules
        if not depth or tokens * layout.call.scale * thresholds.ESTIMATE_ERROR < rules.minimum:
            continue
        fixed = (_anchor_at(layout, depth),) if depth < len(earlier) else ()
        for anchors in dict.fromkeys((fixed, _from_the_end(layout, earlier, depth))):
            shared[tuple(anchor for anchor in anchors if anchor != END)] += tokens
    del shared[()]
    usable = (anchors for anchors, _ in shared.most_common() if _is_usual(anchors[0], layouts))
    return [*islice(usable, _FORKS)]


def _is_usual(anchor: Anchor, layouts: Sequence[Layout]) -> bool:
    """Rule out a numbered block that some requests lack. It would fit this log alone."""
    numbered = anchor.block is not None and anchor.block >= 0
    return not numbered or all(map(anchor.position, layouts))


def _from_the_end(layout: Layout, earlier: Blocks, depth: int) -> tuple[Anchor, ...]:
    """Count back to a fork from the end of its level, as suits a list of blocks that grows."""
    blocks, level = layout.blocks, layout.blocks[depth - 1].level
    written, read = (
        depth - 1 - bisect_right(one, level, key=level_of) for one in (earlier, blocks)
    )
    if -written > _NEAR_THE_END or (level is not MESSAGES and written == read):
        return ()
    # OpenAI looks for an entry inside a message only where the request itself has a marker.
    inside = read < -1 and blocks[depth].role == blocks[depth - 1].role
    if layout.call.model.rules.implicit_breakpoint and inside and -_NEAR_THE_END <= read < written:
        return Anchor(level, written), Anchor(level, read)
    return (Anchor(level, written),)


def place_markers(anchors: frozenset[Anchor], layouts: Sequence[Layout]) -> Fix:
    """Return the fix that puts breakpoints at some anchors and nowhere else."""

    def edit(layout: Layout) -> Layout:
        rules, old = layout.call.model.rules, layout.breakpoints
        points: dict[int, Breakpoint] = {}
        for anchor in anchors:
            position = anchor.position(layout)
            implicit = anchor == END and rules.implicit_breakpoint
            while implicit and position and not ends_a_turn(layout.blocks[position - 1]):
                position -= 1
            if position and (implicit or position not in points):
                later = (point.lifetime_s for point in old if point.position >= position)
                lifetime_s = next(later, old[-1].lifetime_s if old else rules.lifetimes_s[0])
                points[position] = Breakpoint(position, lifetime_s, implicit)
        return layout._replace(breakpoints=tuple(sorted(points.values())))

    example = max(layouts, key=lambda layout: len(layout.blocks))
    had, has = ({point.position for point in one.breakpoints} for one in (example, edit(example)))
    if not anchors:
        action, detail = "Stop caching these requests", "Too little is read to pay for the writes."
    else:
        verb = "Remove" if has < had else "Add" if has > had else "Move"
        many = len(has ^ had if verb != "Move" else has - had) > 1
        action = f"{verb} {'a' if verb == 'Add' else 'the'} breakpoint"
        action = f"{verb} breakpoints" if many else action
        if verb == "Remove":
            action = (
                f"Remove the {'breakpoints that do' if many else 'breakpoint that does'} not pay"
            )
        detail = _rule(anchors, example)
    return Fix(
        action=action,
        detail=detail,
        mends=MARKER_CAUSES if anchors else (),
        edit=each(edit),
        show=spelling.markers,
        in_sequence=True,
    )


def _rule(anchors: frozenset[Anchor], example: Layout) -> str:
    """Say where the breakpoints go. At the very end, OpenAI's is a mode and not a marker."""
    has_mode = example.call.model.rules.implicit_breakpoint
    marked = sorted(anchors - {END} if has_mode else anchors, key=lambda x: x.position(example))
    places = [anchor.words(example) for anchor in marked]
    listed = " and ".join(filter(None, (", ".join(places[:-1]), *places[-1:])))
    rule = f"In every request, mark {listed}, and nothing else." if listed else "Mark no block."
    if has_mode and END in anchors:
        return f"{rule} Use implicit mode, in which the provider marks the newest message."
    return f"{rule} Use explicit mode." if has_mode else rule


def lifetimes(layouts: Sequence[Layout], rules: Rules) -> tuple[list[Fix], list[Fix]]:
    """Return the fixes that lengthen a pipeline's lifetimes, and those that shorten them."""
    if rules.match != "breakpoint":
        return _retention(layouts, rules), []
    request = layouts[0].call.request
    # OpenAI's long lifetime is for the Responses API alone.
    in_chat = rules.implicit_breakpoint and request is not None and request.api == "openai-chat"
    if len(rules.lifetimes_s) < 2 or in_chat:
        return [], []
    short_s, long_s = rules.lifetimes_s[0], rules.lifetimes_s[-1]
    short, long = spell.duration(short_s), spell.duration(long_s)

    def fix(action: str, detail: str, head_s: int, messages_s: int) -> Fix:
        def edit(layout: Layout) -> Layout:
            head = layout.start_of(MESSAGES)
            points = tuple(
                Breakpoint(position, head_s if position <= head else messages_s, implicit)
                for position, _, implicit in layout.breakpoints
            )
            return layout._replace(breakpoints=points)

        mends = (Cause.EXPIRED,) if head_s == long_s else ()
        return Fix(
            action=action,
            detail=detail,
            mends=mends,
            edit=each(edit),
            show=spelling.markers,
            in_sequence=True,
        )

    longer = [
        fix(f"Ask for a lifetime of {long}", "Give it to every breakpoint.", long_s, long_s),
        fix(
            f"Ask for {long} on the instructions only",
            f"Give it to breakpoints in the tools and system text, and leave messages at {short}.",
            long_s,
            short_s,
        ),
    ]
    if all(point.lifetime_s == short_s for layout in layouts for point in layout.breakpoints):
        return longer, []
    if not spans(layouts[0].call, layouts[-1].call, short_s):
        return longer, []
    detail = f"Too few pauses outlast {short} to pay for the dearer writes."
    return longer[:1], [
        fix(f"Go back to a lifetime of {short}", detail, short_s, short_s),
        longer[1],
    ]


def _retention(layouts: Sequence[Layout], rules: Rules) -> list[Fix]:
    """Propose the longest retention, to requests that have a shorter one."""
    if not rules.retentions:
        return []
    name, longest_s = max(rules.retentions, key=lambda retention: retention[1])
    default_s = dict(rules.retentions).get(rules.default_retention, 0)
    if all((layout.lifetime_s or default_s) >= longest_s for layout in layouts):
        return []
    # It is a ceiling. What the cache model takes as typical for it is all that can be expected.
    expected_s = None if name == rules.default_retention else longest_s
    fix = Fix(
        action=f"Ask for a retention of {spell.duration(longest_s)}",
        detail="It keeps entries for longer at the same price, if your data policy allows it.",
        mends=(Cause.EXPIRED,),
        edit=each(lambda layout: layout._replace(lifetime_s=expected_s)),
        show=lambda before, after: spelling.field("prompt_cache_retention", None, f'"{name}"'),
    )
    return [fix]


SEND_ONE_AHEAD = Fix(
    action="Send one request ahead of each burst",
    detail="Send the first request alone, and the rest once its response has begun.",
    mends=(Cause.CONCURRENT,),
    edit=iter,
    show=lambda before, after: [],
)
"""It changes no request, only when the replay lets each one start."""
