"""Short ways to write the prompts that the cache tests send."""

from itertools import accumulate

from cutline.prompt import Breakpoint, Prompt

FIVE_MINUTES, HALF_HOUR, HOUR, HALF_DAY = 300, 1800, 3600, 43_200


def blocks(count):
    return [f"block {number}" for number in range(1, count + 1)]


def request(keys, marks=(), sizes=None, **fields):
    """Make a prompt of 1,000-token blocks, or of `sizes`.

    A mark is a position, which gets five minutes, or the fields of a `Breakpoint`.
    """
    points = (Breakpoint(*(m if isinstance(m, tuple) else (m, FIVE_MINUTES))) for m in marks)
    ends = list(accumulate(sizes or [1000] * len(keys)))
    return Prompt(tuple(keys), ends, tuple(points), **fields)
