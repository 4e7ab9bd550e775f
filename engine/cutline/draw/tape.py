"""The ribbon in brief, as plain SVG: for results beside the prose, and for saved pictures."""

from cutline.draw.markup import Markup, join
from cutline.draw.ribbon import Ribbon
from cutline.draw.svg import box, line, text

HEIGHT = 76
_TOP, _THICKNESS = 26, 28
_CHARACTER, _SPACE = 5.7 / 280, 5 / 280
"""A label's letter and the gap after it, as shares of the narrowest tape."""
_THINNEST = 0.012


def draw_tape(ribbon: Ribbon) -> Markup:
    """Draw the request as one bar, labelled above and with the cut below."""
    spans = [span for span in ribbon.spans() if span[0].tokens]
    widths = [max(block.tokens / ribbon.tokens, _THINNEST) for block, _, _ in spans]
    marks, labels, left, cut_x = [], [], 0.0, 1.0
    for (block, start, end), raw_width in zip(spans, widths, strict=True):
        width = raw_width / sum(widths)
        scale = width / block.tokens
        marks += [
            box(left + (low - start) * scale, _TOP, (high - low) * scale, _THICKNESS, kind)
            for kind, low, high in ribbon.runs(start, end)
        ]
        if left:
            marks.append(line(left, _TOP, left, _TOP + _THICKNESS, "gap"))
        if ribbon.cut is not None and start <= ribbon.cut < end:
            cut_x = left + (ribbon.cut - start) * scale
        labels.append((block.label, left + width / 2))
        left += width
    if ribbon.cut is not None:
        side, dx = ("strong end", -7) if cut_x > 0.5 else ("strong", 7)
        marks.append(line(cut_x, _TOP - 4, cut_x, HEIGHT - 3, "cut-line"))
        marks.append(text(cut_x, HEIGHT - 5, ribbon.cut_label, kind=side, dx=dx))
    return join(marks, _labels(labels))


def _labels(labels: list[tuple[str, float]]) -> list[Markup]:
    """Centre each label on its block, then push neighbours apart and lead a line back."""
    while sum(len(label) * _CHARACTER + _SPACE for label, _ in labels) > 1 + _SPACE:
        labels = [*labels[: len(labels) // 2], *labels[len(labels) // 2 + 1 :]]
    halves = [len(label) * _CHARACTER / 2 for label, _ in labels]
    centres, edge = [], 0.0
    for (_, wanted), half in zip(labels, halves, strict=True):
        centres.append(max(wanted, edge + half))
        edge = centres[-1] + half + _SPACE
    edge = 1.0
    for index in reversed(range(len(labels))):
        centres[index] = min(centres[index], edge - halves[index])
        edge = centres[index] - halves[index] - _SPACE
    return [
        join(text(centre, 11, label, kind="small mid"), line(centre, 15, target, _TOP - 2, "axis"))
        for (label, target), centre in zip(labels, centres, strict=True)
    ]
