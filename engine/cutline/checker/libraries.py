"""Lends the engine decoders from outside the standard library. Each loads on first use."""

import sys
from collections.abc import Callable, Iterator
from typing import Any, TextIO


def quick_json() -> Callable[[str], Any]:
    """Return a faster `json.loads`, which refuses `NaN` and half a surrogate pair."""
    import msgspec  # Unlike orjson it keeps a long integer exact, so both parsers agree.

    return msgspec.json.Decoder().decode


def cassette(file: TextIO) -> Iterator[tuple[int, Any]]:
    """Yield each interaction of a YAML cassette, with its line."""
    from cutline.checker.cassettes import interactions

    return interactions(file)


def decompress(data: bytes, encoding: str, most: int) -> bytes:
    """Undo a `Content-Encoding`, and stop once past `most` bytes. Raises `ValueError`."""
    import brotli

    from cutline.diagnose.logs.http_bodies import every_frame

    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        if encoding == "br":
            return bytes(brotli.Decompressor().process(data, output_buffer_limit=most))
        if encoding == "zstd":
            return every_frame(data, zstd.ZstdDecompressor, most)
    except (brotli.error, zstd.ZstdError) as error:
        raise ValueError(f"its {encoding} data is damaged") from error
    raise ValueError(f"the encoding {encoding[:20]} is not known")
