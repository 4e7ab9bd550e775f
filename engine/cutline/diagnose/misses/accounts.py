"""Sorts calls into pipelines, and accounts for each one's input."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from itertools import count

from cutline.billing import Usage, total_usage
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.diagnosis import UNLABELLED, Account, Pipeline
from cutline.diagnose.model.miss import Loss

_NOT_BILLED = Usage()


def pipelines_of(
    calls: Sequence[Call],
    groups: Mapping[Call, Hashable],
    predicted: Mapping[Call, Usage],
    losses: Mapping[Call, Loss],
    advice: Mapping[Call, Loss],
) -> tuple[Pipeline, ...]:
    """Return a pipeline for each label or group and each model. `calls` are in order of time."""
    members: defaultdict[tuple[Hashable, str], list[Call]] = defaultdict(list)
    for call in calls:
        members[call.label or groups.get(call), call.model.name].append(call)
    names = _names([*dict.fromkeys(key for key, _ in members)])
    return tuple(
        Pipeline(names[key], model, tuple(some), _account(some, predicted, losses, advice))
        for (key, model), some in members.items()
    )


def _names(keys: list[Hashable]) -> dict[Hashable, str]:
    """Name each label by itself, and each group by a number that no label has."""
    taken = set(keys)
    numbered = (name for n in count(1) if (name := f"{UNLABELLED} {n}") not in taken)
    return {
        key: key if isinstance(key, str) else next(numbered) if key or len(keys) == 1 else "other"
        for key in keys
    }


def _account(
    calls: list[Call],
    predicted: Mapping[Call, Usage],
    losses: Mapping[Call, Loss],
    advice: Mapping[Call, Loss],
) -> Account:
    added = total_usage([call.usage or predicted.get(call, _NOT_BILLED) for call in calls])
    lost, advised = (
        [*filter(None, map(some.get, calls))] if some else [] for some in (losses, advice)
    )
    unread = sum(loss.tokens for loss in lost + advised)
    lost_usd = sum((loss.usd for loss in lost if loss.usd), Decimal(0))
    priced = any(call.model.price for call in calls)
    return Account(
        added.read, added.input - added.read - unread, unread, lost_usd if priced else None
    )
