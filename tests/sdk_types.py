"""Checks a request against an official SDK's type annotations."""

from collections.abc import Iterable
from functools import cache
from types import UnionType
from typing import Literal, NotRequired, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict


@cache
def fields(shape):
    """Return a TypedDict's types by key, and the keys that it requires."""
    marked = get_type_hints(shape, include_extras=True)
    return get_type_hints(shape), {key for key in marked if get_origin(marked[key]) is Required}


def fits(value, shape):
    """Check a value against an SDK's annotation. Unlike the SDK, refuse unknown keys."""
    origin, arguments = get_origin(shape), get_args(shape)
    if origin in (Union, UnionType, Required, NotRequired):
        return any(fits(value, option) for option in arguments)
    if origin is Literal:
        return value in arguments
    if is_typeddict(shape):
        types, required = fields(shape)
        known = isinstance(value, dict) and required <= value.keys() <= types.keys()
        return known and all(fits(value[key], types[key]) for key in value)
    if origin is dict:
        return isinstance(value, dict) and all(fits(v, arguments[1]) for v in value.values())
    if origin in (list, Iterable):
        return isinstance(value, list) and all(fits(item, arguments[0]) for item in value)
    return origin is None and isinstance(value, shape)
