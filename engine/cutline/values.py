"""Values that are quick to make and to read, for what is made once for each request of a log."""

from dataclasses import dataclass
from typing import TypeVar, dataclass_transform

Kind = TypeVar("Kind")

new_tuple = tuple.__new__
"""`new_tuple(Kind, values)` takes half the time of `Kind(*values)`, and needs every field."""


@dataclass_transform(frozen_default=True, eq_default=False)
def frozen(kind: type[Kind]) -> type[Kind]:
    """Make a dataclass that is equal only to itself, and that the type checker keeps frozen.

    One that is frozen at run time is several times slower to make, and a named tuple to read.
    """
    return dataclass(slots=True, eq=False, repr=False)(kind)
