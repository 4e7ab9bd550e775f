"""Fixes for text that only a few requests repeat, and that sits under something new each time.

It is one conversation's history, or one document. No template of the whole pipeline shows such a
text, so it is found by comparing each request with the one that it repeats.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import Block, Blocks
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan import moves
from cutline.diagnose.plan.fix import Evidence, Fix
from cutline.diagnose.plan.moves import Parts
from cutline.diagnose.plan.opening import LINE_CHARACTERS
from cutline.diagnose.replay.layout import Layout
from cutline.diagnose.threads.overlap import common_start, stretches

_MENDS = (Cause.CONTENT_EDITED, Cause.TIMESTAMP, Cause.RANDOM_ID)
_LABEL = re.compile(r"(?m)^(<[^/<>\n]+>|[^\n.]{1,30}:|#+ [^\n]{1,30})\n\Z")
_MEMBER = re.compile(r'(?<=["\]}]), ?(?=")')
_SECTION_END = re.compile(rf"\n(\s*</[^<>\n]+>)?\s*|{_MEMBER.pattern}")
_GOES_AFTER = "Send that part after it and after every breakpoint, in that request only."


def put_history_first(evidence: Evidence) -> list[Fix]:
    """Propose sending whatever changes above a growing text below it instead."""
    return _fix(
        evidence,
        evidence.previous_turn,
        action="Put the history ahead of what changes",
        detail=f"The history grows, and what comes above it is new each time. {_GOES_AFTER}",
    )


def put_repeated_first(evidence: Evidence) -> list[Fix]:
    """Propose the same for a document that comes after each question about it."""
    return _fix(
        evidence,
        evidence.repeats,
        action="Put the repeated content ahead of what changes",
        detail="Several requests send the same content, such as a document, and what comes above "
        f"it differs. {_GOES_AFTER}",
    )


def _fix(evidence: Evidence, parents: Mapping[Call, Call], action: str, detail: str) -> list[Fix]:
    if evidence.causes.isdisjoint(_MENDS):
        return []
    starts = _Division(evidence, parents, evidence.layouts, None).starts
    if not starts:
        return []
    # A rule needs a template, in which what changes always begins at one place.
    start, count = Counter(starts).most_common(1)[0]
    if count <= thresholds.MOST * len(starts):
        return []
    sampled = _Division(evidence, parents, evidence.layouts, start)

    def edit(layouts: Iterable[Layout]) -> Iterator[Layout]:
        divide = _Division(evidence, parents, layouts := [*layouts], start).divide
        return (moves.rearranged(evidence, layout, divide, None) for layout in layouts)

    fix = Fix(
        action=action,
        detail=detail,
        mends=_MENDS,
        edit=edit,
        show=partial(moves.show, evidence, sampled.divide, "request"),
        alters_content=True,
        in_sequence=True,
    )
    return [fix]


class _Division:
    """What moves, of each block. A program knows that of its own template from the first call."""

    def __init__(
        self,
        evidence: Evidence,
        parents: Mapping[Call, Call],
        layouts: Iterable[Layout],
        start: int | None,
    ) -> None:
        self.starts: list[int] = []
        """For each pair, the character of its block at which the moving part begins."""
        self._start = start
        self._parts: dict[Block, Parts] = {}
        self._store = evidence.store
        self._first_lines: dict[Block, str] = {}
        """How the repeated part of each divided text begins."""
        for layout, old, new in evidence.partings(layouts, parents.get):
            if new[-1:] == layout.blocks[-1:]:  # With replies, `moves` has the fix.
                self._learn(old, new)

    def divide(self, block: Block) -> Parts:
        return self._parts.get(block) or Parts(block, None)

    def _learn(self, old: Blocks, new: Blocks) -> None:
        """Compare two openings from where they part: by whole blocks, or else inside the first."""
        same = next(filter(set(old).__contains__, new), None)
        if same and same is not new[0]:
            self.starts.append(0)
            for block in (*old[: old.index(same)], *new[: new.index(same)]):
                self._parts[block] = Parts(None, block)
        elif old and new and not same and old[0].kind == new[0].kind == "text":
            self._learn_inside(old[0], new[0])

    def _learn_inside(self, old: Block, new: Block) -> None:
        before, after = old.text, new.text
        start = _section_start(before, common_start(before, after))
        if self._start is not None:
            if start < self._start:
                return
            start = self._start
        line = self._first_lines.get(old)
        if line is None or after.find(line, start) < 0:
            line = _first_repeated_line(before, after)
        if not line or after.find(line, start) <= start:
            return
        self.starts.append(start)
        for block, text in (old, before), (new, after):
            end = text.find(line, start)
            if end - (section := _section_start(text, max(end, 0))) <= LINE_CHARACTERS:
                end = section
            if end > start and block not in self._parts:
                place = block.level, block.role, "text"
                stays = self._store.block(*place, text[:start] + text[end:])
                self._parts[block] = Parts(stays, self._store.block(*place, text[start:end]))
                self._first_lines[block] = line


def _first_repeated_line(old: str, new: str) -> str:
    """Return the start of the longest stretch that two texts share below where they part."""
    # With a different last character, text that runs to the end of both is a stretch too.
    found = max(stretches(f"{old}\0", new), key=lambda one: one.size, default=None)
    if found is None or found.new_start == common_start(old, new):
        return ""
    shared = new[found.new_start : found.new_start + min(found.size, 2 * LINE_CHARACTERS)]
    ends = _SECTION_END.search(shared, 0, LINE_CHARACTERS)
    return shared[ends.end() if ends else 0 :][:LINE_CHARACTERS]


def _section_start(text: str, offset: int) -> int:
    """Go back to the start of a line or a JSON member, and then to a label or tag above it."""
    start = text.rfind("\n", 0, offset) + 1
    if offset - start > LINE_CHARACTERS:
        members = _MEMBER.finditer(text, max(offset - LINE_CHARACTERS, 0), offset + 1)
        start = max((member.end() for member in members), default=start)
    label = _LABEL.search(text, max(start - LINE_CHARACTERS, 0), start)
    return label.start() if label else start
