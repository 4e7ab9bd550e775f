"""Finds why a log of requests misses the cache.

    bytes ─► values ─► records ─► calls ─► threads ─► replay ─► judge ─► fixes ─► report
              JSON    by shape   each once   links   cache model  cause    proof

`request`, `items` and `blocks` put a body in rendered order; `difference` and `spans` say where
two requests part and what kind of thing changed there; `analysis` runs the whole.
"""

from cutline.diagnose.analysis import diagnose
from cutline.diagnose.causes import Cause
from cutline.diagnose.report import Finding, Report
from cutline.diagnose.values import Source

__all__ = ["Cause", "Finding", "Report", "Source", "diagnose"]
