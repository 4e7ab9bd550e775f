"""Tells the text that conversations share by design from what they share by the luck of a draw.

Stable texts nest: all send the tools, some of those one customer's prompt, and some of those one
document. So they can be put in an order in which each is read. Passages from a library do not
nest: A comes with B and without it, and B without A. No order caches those, so they count as new.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from enum import Enum, auto
from itertools import chain, combinations, filterfalse, groupby, pairwise, takewhile
from operator import attrgetter

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import MESSAGES, Blocks, level_of, total
from cutline.diagnose.threads.order import parts_moved, shuffled
from cutline.diagnose.threads.overlap import do_one_job
from cutline.diagnose.threads.passages import all_fingerprints, fingerprinted
from cutline.diagnose.threads.shared_text import SharedText, Sharing

_is_slight = attrgetter("slight")


class _Kind(Enum):
    STABLE = auto()
    DOCUMENT = auto()
    """It is stable if most prompts have such a text."""
    CHANCE = auto()


def find_stable(sharing: Sharing, turns: Sequence[int]) -> frozenset[SharedText]:
    """Choose the texts that a cache should read. `turns` counts each conversation's calls."""
    mixes = dict(zip(map(tuple, sharing.held), sharing.prompts, strict=True))
    library = _library(mixes)
    decided = set(library)
    stable = set(shuffled(library, sharing)) if library else set()
    library -= stable
    documents: defaultdict[SharedText, list[SharedText]] = defaultdict(list)
    for texts, blocks in mixes.items():
        if decided.issuperset(texts):
            continue
        for text in [text for text in texts if text not in decided and not text.slight]:
            decided.add(text)
            wider = [other for other in texts if len(other.holders) > len(text.holders)]
            room = _room(text, wider, blocks)
            bulk = text.tokens_estimate >= thresholds.BULK * room
            if _is_beyond_doubt(text, wider, sharing, library, bulk=bulk):
                stable.add(text)
                continue
            around = _around(wider, stable) or text
            most = text.tokens_estimate > thresholds.DOCUMENT_SHARE * room
            kind = _kind(text, around, sharing, most=most, pasted=_is_a_paste(around, turns))
            if kind is _Kind.STABLE:
                stable.add(text)
            elif kind is _Kind.DOCUMENT:
                documents[around].append(text)
    # Five documents that are each asked about twice are a habit. One in fifty is a coincidence.
    for around, inside in documents.items():
        if _share(inside, around) > thresholds.MOST:
            stable.update(inside)
    return frozenset(stable)


def stable_estimate(old: Blocks, new: Blocks, sharing: Sharing, stable: Set[SharedText]) -> int:
    """Count the tokens of `new` that are in `old` too, but for passages from a library."""
    whole = set(old).intersection(new)
    known = all_fingerprints(block.text for block in old if block not in whole)

    def by_chance(fingerprint: int) -> bool:
        text = sharing.by_fingerprint.get(fingerprint)
        return text is not None and not text.slight and text not in stable

    tokens = 0.0
    for block in new:
        kept = (
            (share, any((block in whole or x in known) and not by_chance(x) for x in prints))
            for share, *prints in fingerprinted(block.text)
        )
        runs = [
            block.tokens * sum(share for share, _ in run)
            for is_kept, run in groupby(kept, key=lambda part: part[1])
            if is_kept
        ]
        # A run that comes again and again is the layout of some records, so it counts once.
        shortest = 0 if block in whole else thresholds.SHORTEST_SHARED_TOKENS
        tokens += sum({run for run in runs if run >= shortest})
    return round(tokens)


def _kind(
    text: SharedText, around: SharedText, sharing: Sharing, *, most: bool, pasted: bool
) -> _Kind:
    """Judge a text that few prompts hold, or that comes among passages, by where it stands."""
    if _is_only_quoted(text, sharing.prompts):
        return _Kind.CHANCE
    usual = _share([text], around) >= thresholds.BULK
    edges = _edges(text, sharing)
    stays, fills = _keeps_its_place(text, edges), most or edges == {(True, True)}
    # Any two questions may have drawn one passage, but two that were pasted are a sample.
    if stays and (pasted or (usual and len(text.holders) > 2)):
        return _Kind.STABLE
    if not (usual or (stays and (fills or _is_attested(text)))):
        return _Kind.CHANCE
    # They may even have drawn the same few passages in another order, but not many.
    moved = parts_moved({text}, sharing)
    placed = stays and (_is_attested(text) or (fills and not moved))
    if not placed and moved < thresholds.WELL_ATTESTED:
        return _Kind.CHANCE
    return _Kind.STABLE if usual else _Kind.DOCUMENT


def _is_a_paste(text: SharedText, turns: Sequence[int]) -> bool:
    few = thresholds.PASTED_REQUESTS
    return len(text.holders) <= few and sum(turns[index] for index in text.holders) <= few


def _is_attested(text: SharedText) -> bool:
    return len(text.holders) >= thresholds.WELL_ATTESTED


def _is_beyond_doubt(
    text: SharedText,
    wider: list[SharedText],
    sharing: Sharing,
    library: Set[SharedText],
    *,
    bulk: bool,
) -> bool:
    """Tell whether a text is a prompt's instructions, or is often sent and never among passages."""
    instructs = text.level is not MESSAGES
    if instructs and bulk and all(one.slight or one.level is not text.level for one in wider):
        return True
    beside = (other for index in text.holders for other in sharing.held[index] if other in library)
    if instructs:
        often = _is_attested(text) or not wider
    else:  # Messages are where passages usually go, so it takes twice the evidence.
        often = len(text.holders) >= 2 * thresholds.WELL_ATTESTED
    return often and not (library and any(other.level is text.level for other in beside))


def _around(wider: list[SharedText], stable: Set[SharedText]) -> SharedText | None:
    """Return the narrowest of some texts that is no passage from a library itself."""
    fit = [text for text in wider if text in stable or text.slight] or wider[:1]
    return fit[-1] if fit else None


def _share(texts: list[SharedText], around: SharedText) -> float:
    """Return how many prompts hold any of some texts, for each that holds the one `around` them."""
    return len({*chain.from_iterable(text.holders for text in texts)}) / len(around.holders)


def _library(mixes: Iterable[Sequence[SharedText]]) -> set[SharedText]:
    """Find the texts that come both with and without a rival, which also comes without them."""
    neighbours: set[tuple[SharedText, SharedText]] = set()
    for texts in mixes:
        neighbours.update(pairwise(sorted(filterfalse(_is_slight, texts), key=level_of)))
    library: set[SharedText] = set()
    for wide, narrow in neighbours:
        known = wide.level is not narrow.level or (wide in library and narrow in library)
        if not (known or narrow.holders <= wide.holders):
            library.update(
                one for one, other in ((wide, narrow), (narrow, wide)) if _rivals(other, one)
            )
    return library


def _rivals(one: SharedText, other: SharedText) -> bool:
    return (
        len(one.holders) >= thresholds.RIVAL_SHARE * len(other.holders)
        and one.tokens_estimate >= thresholds.RIVAL_SHARE * other.tokens_estimate
    )


def _room(text: SharedText, wider: list[SharedText], blocks: Blocks) -> int:
    """Count the tokens that more widely held texts leave of a text's level."""
    size = total([block for block in blocks if block.level is text.level])
    return size - sum(other.tokens_estimate for other in wider if other.level is text.level)


def _is_only_quoted(text: SharedText, prompts: Sequence[Blocks]) -> bool:
    """Tell whether a message goes to prompts with other jobs, as to an agent and for a title."""
    if text.level is not MESSAGES or _is_attested(text):
        return False
    holders = [prompts[index] for index in sorted(text.holders)]
    return not any(do_one_job(*pair) for pair in combinations(holders, 2))


def _edges(text: SharedText, sharing: Sharing) -> set[tuple[bool, bool]]:
    """Tell, for its first few holders, whether a text opens its level and whether it closes it."""
    edges = set()
    for index in sorted(text.holders)[: thresholds.WELL_ATTESTED]:
        parts = [
            (share * block.tokens, [sharing.by_fingerprint.get(x) for x in prints])
            for block in sharing.prompts[index]
            if block.level is text.level
            for share, *prints in fingerprinted(block.text)
        ]
        before, after = (_varying_before(text, order) for order in (parts, parts[::-1]))
        edges.add((before < thresholds.SMALL_TOKENS, after < thresholds.SMALL_TOKENS))
    return edges


def _keeps_its_place(text: SharedText, edges: set[tuple[bool, bool]]) -> bool:
    """Tell whether a text stays put, as a template does. A passage turns up anywhere."""
    opens, closes = zip(*edges, strict=True)
    always_at_an_edge, never_at_one = all(opens) or all(closes), not (any(opens) and any(closes))
    return always_at_an_edge or (never_at_one and _is_attested(text))


def _varying_before(text: SharedText, parts: list[tuple[float, list[SharedText | None]]]) -> float:
    """Count the tokens ahead of a text that its other holders need not have."""
    return sum(
        tokens
        for tokens, texts in takewhile(lambda part: text not in part[1], parts)
        if not any(other and len(other.holders) > len(text.holders) for other in texts)
    )
