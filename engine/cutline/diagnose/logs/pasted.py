"""Reads the two notations that people paste besides JSON: `curl` commands and Python dicts.

Each reader takes the text so far, where to start, and whether that is all the text. It returns a
value and where it ended, or raises `EOFError` to ask for more, or `ValueError`.
"""

import ast
import json
import re
import warnings
from typing import Any

# `shlex` knows neither $'...', which browsers write, nor here-documents.
_SHELL = re.compile(
    r"""(?P<gap>(?:[ \t]|[\\^`][ \t]*\n)+)
    | <<-?[ ]*['"]?(?P<tag>\w+)['"]?[^\n]*\n(?P<here>.*?)\n[ \t]*(?P=tag)\b
    | \$'(?P<ansi>(?:[^'\\]++|\\.)*+)'
    | '(?P<single>[^']*)'
    | "(?P<double>(?:[^"\\]++|\\.)*+)"
    | \\(?P<escaped>.)
    | (?P<plain>[^\s'"\\$<;&]+|[$<]|&(?!&))""",
    re.VERBOSE | re.DOTALL,
)
_NEXT_COMMAND = re.compile(r"(?:;|&&)[\s\\]*")
_PYTHON = re.compile(r"""[][{}()]|'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+"|['"]|\n(?=\{)""")
_OBJECTS = re.compile(
    r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+"|<[\w.]+: ('[^'\n]*')>|<[^<>\n]*>"""
)
_DEEPEST_LITERAL = 50
"""Python's parser takes many frames for each level, and can overflow a browser's stack."""
_BODY = re.compile(r"(?:-d|--(?:data[a-z-]*|json)=)?\s*(\{.*)", re.DOTALL)


def curl_command(text: str, start: int, final: bool) -> tuple[Any, int]:
    """Return the URL and body of a command. Its headers, which hold keys, are dropped here."""
    words, at = [""], start
    while piece := _SHELL.match(text, at):
        at, kind = piece.end(), piece.lastgroup or ""
        if kind in ("gap", "here"):
            words.append("")
        words[-1] += "" if kind == "gap" else _unquoted(kind, piece[kind])
    if joint := _NEXT_COMMAND.match(text, at):
        at = joint.end()
    elif not final and (text[at : at + 1] != "\n" or any(word[:2] == "<<" for word in words)):
        raise EOFError
    url = next((word for word in words if word.startswith(("http://", "https://"))), "")
    for word in words:
        if body := _BODY.match(word):
            return {"url": url, "request": json.loads(body[1], strict=False)}, at
    raise ValueError("no body")


def _unquoted(kind: str, text: str) -> str:
    if kind == "ansi":
        return text.encode("latin-1", "backslashreplace").decode("unicode_escape")
    return re.sub(r'\\(["\\$`])', r"\1", text) if kind == "double" else text


def python_literal(text: str, start: int, final: bool) -> tuple[Any, int]:
    """Return a dict as `print` or `pprint` wrote it. Nothing in it is run."""
    depth = 0
    for token in _PYTHON.finditer(text, start):
        if token[0] in ("'", '"', "\n"):
            raise ValueError("unclosed")
        depth += (token[0] in "{[(") - (token[0] in "}])")
        if depth > _DEEPEST_LITERAL:
            raise ValueError("too deep")
        if depth == 0:
            return _evaluate(_OBJECTS.sub(_stand_in, text[start : token.end()])), token.end()
    raise ValueError("unclosed") if final else EOFError


def _stand_in(found: re.Match[str]) -> str:
    """Keep a string, write `<Role.USER: 'user'>` as its value and `<function f>` as None."""
    return (found[1] or "None") if found[0].startswith("<") else found[0]


def _evaluate(source: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _data(ast.parse(source, mode="eval").body)
    except (SyntaxError, MemoryError) as error:  # The parser calls its own depth limit so.
        raise ValueError("not a literal") from error


def _data(node: ast.expr | None) -> Any:
    """Read a literal as JSON would hold it, and an SDK's `TextBlock(text=...)` as a dict."""
    match node:
        case ast.Dict(keys, values):
            return {str(_data(key)): _data(value) for key, value in zip(keys, values, strict=True)}
        case ast.List(items) | ast.Tuple(items):
            return [_data(item) for item in items]
        case ast.Call(args=[held] | [_, ast.Dict() as held], keywords=[]):
            return _data(held)  # Such as `Decimal('1.5')` or `defaultdict(<class 'list'>, {...})`.
        case ast.Call(keywords=fields):
            return {str(field.arg): _data(field.value) for field in fields}
        case ast.Name("true" | "false" | "null" | "NOT_GIVEN" as name):
            return {"true": True, "false": False}.get(name)
        case ast.Constant(bytes() as data):
            return data.hex()
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
    raise ValueError("not a literal")
