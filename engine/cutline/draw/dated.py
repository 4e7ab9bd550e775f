"""The date that goes with every price."""

from cutline.draw.markup import Markup, h, join

STALE_AFTER_DAYS = 90


def dated(date: str) -> Markup:
    """Give the prices' date, and a warning that the page shows once the reader's clock says so."""
    warning = f" They are over {STALE_AFTER_DAYS} days old, so check them before you rely on them."
    return join(
        "Prices as of ", h("time", date, datetime=date), ".", h("span", warning, class_="stale")
    )
