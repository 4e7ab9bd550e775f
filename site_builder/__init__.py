"""Builds the Cutline site, and holds everything that touches a file, a process or a terminal."""

from site_builder.checking import check

__all__ = ["check"]
