"""Fixes that make a request say the same thing in the same way each time."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import SYSTEM, TOOLS, Block, Level
from cutline.diagnose.model.causes import Cause
from cutline.diagnose.plan import spelling
from cutline.diagnose.plan.fix import Evidence, Fix, each
from cutline.diagnose.replay.layout import Layout

_NO_DIGITS = str.maketrans("", "", "0123456789")
_ROUTING_ONLY = ("prompt_cache_key", "user")
"""A salt is different: it is there to keep caches apart."""
_BUSY_GAP_S = 4
"""Past about 15 requests a minute, OpenAI's guide says that one key's machine can overflow."""


def _as_first_sent(
    evidence: Evidence,
    level: Level,
    meaning: Callable[[Block], Hashable],
    cause: Cause,
    *,
    action: str,
    detail: str,
) -> list[Fix]:
    """Propose giving each block of a level the first spelling of its meaning."""

    def bounds(layout: Layout) -> tuple[int, int]:
        return layout.start_of(level), layout.start_of(Level(level + 1))

    def edit(layouts: Iterable[Layout]) -> Iterator[Layout]:
        first: dict[Hashable, Block] = {}
        respelt = lru_cache(maxsize=None)(lambda block: first.setdefault(meaning(block), block))
        for layout in layouts:
            blocks, (start, end) = layout.blocks, bounds(layout)
            yield layout._replace(
                blocks=(*blocks[:start], *map(respelt, blocks[start:end]), *blocks[end:])
            )

    seen = {block for one in evidence.layouts for block in one.blocks[slice(*bounds(one))]}
    if len(seen) < 2 or len(set(map(meaning, seen))) == len(seen):
        return []
    show = spelling.respelt_block
    return [
        Fix(action=action, detail=detail, mends=(cause,), edit=edit, show=show, alters_content=True)
    ]


def sort_keys(evidence: Evidence) -> list[Fix]:
    """Propose one order for the keys of each tool's schema."""
    return _as_first_sent(
        evidence,
        TOOLS,
        lambda tool: json.dumps(tool.value, sort_keys=True),
        Cause.KEY_ORDER,
        action="Keep the keys in one order",
        detail="Serialise each tool’s schema with sorted keys.",
    )


def fix_whitespace(evidence: Evidence) -> list[Fix]:
    """Propose the same whitespace in system texts that differ in nothing else."""
    return _as_first_sent(
        evidence,
        SYSTEM,
        lambda block: "".join(block.text.split()),
        Cause.WHITESPACE,
        action="Keep the whitespace as first sent",
        detail="Trim and format the instructions once, and send that same string each time.",
    )


def freeze_times(evidence: Evidence) -> list[Fix]:
    """Propose fixed times in system text that has too many of them to move."""
    if Cause.TIMESTAMP not in evidence.causes:
        return []
    return _as_first_sent(
        evidence,
        SYSTEM,
        lambda block: block.text.translate(_NO_DIGITS),
        Cause.TIMESTAMP,
        action="Stop updating the times in the instructions",
        detail="Build that text once. If the model needs the time, add it to the newest message.",
    )


def hold_settings(evidence: Evidence) -> list[Fix]:
    """Propose one value for each setting whose changes lose the cache.

    Separate conversations may differ on purpose, so it takes a finding or a change inside one.
    """
    layouts = evidence.layouts
    pairs = evidence.turns()
    if Cause.SETTING_CHANGED in evidence.causes:
        pairs += [(layouts[0], layout) for layout in layouts]
    changed = (one for old, new in pairs for one in set(old.settings) ^ set(new.settings))
    fields = sorted({setting.field for setting in changed if setting.level is not None})
    if not fields:
        return []
    held = tuple(setting for setting in layouts[0].settings if setting.field in fields)

    def edit(layout: Layout) -> Layout:
        others = (setting for setting in layout.settings if setting.field not in fields)
        return layout._replace(settings=(*others, *held))

    fix = Fix(
        action=f"Hold {' and '.join(fields)} at one value",
        detail="It is outside the prompt, but this provider’s cache depends on it.",
        mends=(Cause.SETTING_CHANGED,),
        edit=each(edit),
        show=spelling.settings,
    )
    return [fix]


def one_cache_key(evidence: Evidence) -> list[Fix]:
    """Propose one cache key where it changes by mistake, or where there are many to no purpose."""
    changes = any(old.cache_key != new.cache_key for old, new in evidence.turns())
    at_fault = changes or Cause.CACHE_KEY_CHANGED in evidence.causes
    if not (at_fault or _has_idle_keys(evidence.layouts)):
        return []
    key = evidence.layouts[0].cache_key
    unless = "" if at_fault else ", unless its keys are meant to keep users’ caches apart"
    fix = Fix(
        action="Send one cache key",
        detail=f"Use one key for all of this pipeline’s requests{unless}.",
        mends=(Cause.CACHE_KEY_CHANGED,),
        edit=each(lambda layout: layout._replace(cache_key=key)),
        show=spelling.cache_key,
    )
    return [fix]


def _has_idle_keys(layouts: Sequence[Layout]) -> bool:
    """Tell whether many keys only route requests, and too few of those to need spreading out."""
    requests = [layout.call.request for layout in layouts]
    keys = {one.cache_key for one in requests if one and one.cache_key_field in _ROUTING_ONLY}
    times_s = [layout.call.time_s for layout in layouts if layout.call.time_s is not None]
    if len(keys) < thresholds.WELL_ATTESTED or len(times_s) < len(layouts):
        return False
    gaps_s = sorted(later - earlier for earlier, later in pairwise(sorted(times_s)))
    return gaps_s[len(gaps_s) // 2] >= _BUSY_GAP_S
