"""A request in outline, for drawing as a ribbon."""

from typing import NamedTuple

from cutline.billing import Usage
from cutline.diagnose.model.blocks import Level, newest_turn, start_of, total
from cutline.diagnose.model.call import Call
from cutline.diagnose.model.link import FRESH, Link
from cutline.diagnose.model.request import Request


class Outline(NamedTuple):
    """The parts of a request, where it was cut, and what it read. Sizes are in tokens."""

    parts: tuple[tuple[str, int], ...]
    """Tools, system text, history or a shared document, and the new turn, where it has them."""
    cut: int | None
    usage: Usage


def outline_of(call: Call, request: Request, usage: Usage, link: Link | None) -> Outline:
    """Outline a call. With a `link`, it is cut where it leaves the earlier request."""
    blocks = request.blocks
    starts = [start_of(blocks, level) for level in Level]
    edges = [total(blocks[:position]) for position in (*starts, newest_turn(blocks))]
    names = "Tools", "System", "History" if edges[3] > edges[2] else "Document", "New turn"
    if link and link.relation is FRESH:
        edges[3] = link.prefix_estimate
    edges = [round(tokens * call.scale) for tokens in (*edges, request.tokens)]
    cut = round(link.prefix_estimate * call.scale) if link else None
    # A read ends at a breakpoint, so the reported count corrects the estimate of the nearest.
    marks = (round(total(blocks[: point.position]) * call.scale) for point in request.breakpoints)
    near = min(marks, key=lambda mark: abs(mark - usage.read), default=0)
    if near in edges[1:3] and abs(near - usage.read) < usage.read / 3 and link:
        edges = sorted(usage.read if edge == near else edge for edge in edges)
        cut = usage.read if cut == near else cut
    spans = zip(names, edges, edges[1:], strict=False)
    return Outline(
        tuple((name, end - start) for name, start, end in spans if end > start), cut, usage
    )
