"""Failures whose message is written for the person who caused them."""

from collections.abc import Iterable


class InputError(Exception):
    """Something a reader, author or log supplied cannot be used."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return an error for a name that does not exist, with the nearest one that does."""
    from difflib import get_close_matches  # Only a mistake needs it; the browser starts without.

    names = sorted(known)
    close = get_close_matches(name, names, n=1)
    hint = f'Did you mean "{close[0]}"?' if close else f"Choose from: {', '.join(names[:24])}."
    return InputError(f'no {kind} named "{name}". {hint}')
