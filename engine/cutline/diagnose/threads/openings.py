"""Links the first request of a conversation to the latest call that sent the same stable text."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence, Set

from cutline.diagnose import thresholds
from cutline.diagnose.model.blocks import MESSAGES, TOOLS, Block, Blocks, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import AHEAD, FRESH, HEAD, SAME, Link
from cutline.diagnose.threads.overlap import (
    alike,
    blocks_of,
    messages_start,
    repeated,
    tokens_in_common,
)
from cutline.diagnose.threads.shared_text import SharedText, Sharing
from cutline.diagnose.threads.stable_text import stable_estimate
from cutline.prefixes import common_prefix

Texts = tuple[SharedText, ...]


def scope_of(call: Call) -> Hashable:
    """Return what, outside the prompt, decides which entries a call can read."""
    request = call.request
    return call.model.name, request and request.cache_key, request and request.settings


def link_openings(
    opening_of: Mapping[Call, Call],
    held: Mapping[Call, list[SharedText]],
    sharing: Sharing,
    all_stable: Set[SharedText],
) -> Iterator[tuple[Call, Link]]:
    """Yield the link of each opening that has one. `opening_of` has every call, in time order."""
    stable = {call: tuple(filter(all_stable.__contains__, held[call])) for call in held}
    prompts = dict(zip(held, sharing.prompts, strict=True))
    latest: dict[SharedText, Call] = {}
    latest_by_scope: dict[Hashable, dict[SharedText, Call]] = {}
    sizes: dict[tuple[Texts, Texts], int] = {}

    def nearest(texts: Texts, senders: Mapping[SharedText, Call]) -> Call | None:
        """Of the latest calls to send each text, return the one that has the most of them."""
        found = [*dict.fromkeys(filter(None, map(senders.get, texts)))]
        if len(found) < 2:
            return found[0] if found else None
        return max(found, key=lambda one: _size({*texts}.intersection(stable[opening_of[one]])))

    for call, opening in opening_of.items():
        texts = stable[opening]
        if not texts:
            continue
        in_scope = latest_by_scope.setdefault(scope_of(call), {})
        if call is opening and (parent := nearest(texts, in_scope) or nearest(texts, latest)):
            other = opening_of[parent]
            # Prompts with the same stable texts share as much as each other, so measure once.
            key = stable[other], texts
            if key not in sizes:
                sizes[key] = stable_estimate(prompts[other], prompts[call], sharing, all_stable)
            both = set(held[call]).intersection(held[other]).difference(texts)
            lucky = any(not text.slight for text in both)
            yield call, _link(parent, blocks_of(call), sizes[key], lucky_prefix=lucky)
        for text in texts:
            latest[text] = in_scope[text] = call


def _size(texts: Set[SharedText]) -> int:
    return sum(text.tokens_estimate for text in texts)


def _link(parent: Call, new: Blocks, stable: int, *, lucky_prefix: bool = False) -> Link:
    """Relate two prompts. A lucky prefix may run on into a passage that both happened to draw."""
    old = blocks_of(parent)
    shared = common_prefix(old, new)
    prefix = total(new[:shared])
    relation = SAME
    if shared < min(len(old), len(new)):
        prefix += tokens_in_common(old[shared], new[shared])
        relation = FRESH
        if min(old[shared].level, new[shared].level) is not MESSAGES:
            relation = HEAD
        elif stable - prefix > thresholds.NOISE_TOKENS:
            relation = AHEAD
    reusable = stable if lucky_prefix else max(stable, prefix)
    return Link(parent, relation, shared, prefix, reusable, False)


def link_pasted(call: Call, earlier: Sequence[Call]) -> Link | None:
    """Link a request to the latest that begins alike, however little text the two have."""
    new = blocks_of(call)
    for parent in reversed(earlier):
        old = blocks_of(parent)
        head = set(old[: messages_start(old)] or old)
        if not head.isdisjoint(new) or alike(old[0], new[0]):
            return _link(parent, new, repeated(old, new))
    return None


def cold_starts(
    links: Mapping[Call, Link], groups: Mapping[Call, Hashable], continued: Set[Call], pasted: bool
) -> list[Call]:
    """List the openings that start something of their own, and so are expected to read nothing."""
    first_calls = {group: call for call, group in reversed([*groups.items()])}
    starts = [
        *filter(links.__contains__, first_calls.values()),
        *_own_scopes(links, groups, continued),
        *_own_instructions(links),
    ]
    # Two requests that were pasted to be compared are not two conversations.
    return [x for x in starts if not pasted or x in continued or links[x].parent in continued]


def _own_scopes(
    links: Mapping[Call, Link], groups: Mapping[Call, Hashable], continued: Set[Call]
) -> Iterator[Call]:
    """Yield the openings that choose a model, key or settings, as a conversation is free to."""
    changed = [call for call, link in links.items() if scope_of(call) != scope_of(link.parent)]
    if not changed:
        return
    uses = Counter((group, scope_of(call)) for call, group in groups.items())
    sizes = Counter(groups.values())
    used_once = Counter(group for (group, _), count in uses.items() if count == 1)
    for call in changed:
        link, group = links[call], groups.get(call)
        sent_again = link.relation is SAME and link.parent not in continued
        if call.model.name != link.parent.model.name:
            at_fault = sent_again and call in continued  # A fallback took the conversation over.
        else:
            new_each_time = used_once[group] > thresholds.MOST * sizes[group]
            at_fault = new_each_time or (sent_again and call not in continued)
        if not at_fault:
            yield call


def _own_instructions(links: Mapping[Call, Link]) -> Iterator[Call]:
    """Yield the first call of each of a few agents that have only tools in common."""
    by_first_tool: defaultdict[Block, list[Call]] = defaultdict(list)
    for call, link in links.items():
        if link.relation is HEAD and link.shared:
            blocks = blocks_of(call)
            tools = blocks[: link.shared]
            only_tools = link.reusable_estimate - total(tools) < thresholds.SMALL_TOKENS
            if only_tools and tools[-1].level is TOOLS:
                by_first_tool[blocks[0]].append(call)
    for calls in by_first_tool.values():
        if len(calls) < thresholds.WELL_ATTESTED:
            yield from (call for call in calls if not _edits_a_block(call, links[call]))


def _edits_a_block(call: Call, link: Link) -> bool:
    return alike(blocks_of(link.parent)[link.shared], blocks_of(call)[link.shared])
