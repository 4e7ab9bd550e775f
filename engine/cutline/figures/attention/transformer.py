"""A real transformer, small enough to run on every press. Its weights are seeded, not trained.

Each layer is one attention head and a feed-forward step, both normalised first and added to the
residual stream. Sums use `fsum`, because the rounding of `sum` differs between Python versions.
"""

from collections.abc import Sequence
from math import exp, fsum, sqrt
from operator import add, mul
from random import Random
from typing import NamedTuple
from zlib import crc32

Vector = tuple[float, ...]
Matrix = tuple[Vector, ...]
Stored = tuple[tuple[Vector, ...], ...]
"""What a cache keeps: for each layer, for each position, its key followed by its value."""

_WIDTH, _HEAD = 8, 4


class _Layer(NamedTuple):
    query: Matrix
    key: Matrix
    value: Matrix
    mix: Matrix
    expand: Matrix
    contract: Matrix


class Transformer:
    """Turns words into keys and values. It stops there, as the figure needs no next word."""

    def __init__(self, seed: int, layers: int) -> None:
        self._seed = seed
        shapes = [*[(_HEAD, _WIDTH)] * 3, (_WIDTH, _HEAD), *[(_WIDTH, _WIDTH)] * 2]
        self._layers = [
            _Layer(*(self._weights(f"{layer} {part}", *shape) for part, shape in enumerate(shapes)))
            for layer in range(layers)
        ]

    def run(self, words: Sequence[str], *, causal: bool) -> Stored:
        """Compute every position afresh. Under the causal mask none sees a later one."""
        stream = [self._embed(word, position) for position, word in enumerate(words)]
        stored = []
        for layer in self._layers:
            inputs = [_normalised(vector) for vector in stream]
            keys = [_times(layer.key, vector) for vector in inputs]
            values = [_times(layer.value, vector) for vector in inputs]
            stored.append(tuple(key + value for key, value in zip(keys, values, strict=True)))
            for position, vector in enumerate(inputs):
                seen = position + 1 if causal else len(words)
                heard = _attend(_times(layer.query, vector), keys[:seen], values[:seen])
                mixed = _plus(stream[position], _times(layer.mix, heard))
                hidden = tuple(max(x, 0) for x in _times(layer.expand, _normalised(mixed)))
                stream[position] = _plus(mixed, _times(layer.contract, hidden))
        return tuple(stored)

    def _embed(self, word: str, position: int) -> Vector:
        names = f"word {word}", f"position {position}"
        return _plus(*(self._weights(name, 1, _WIDTH)[0] for name in names))

    def _weights(self, name: str, rows: int, columns: int) -> Matrix:
        """Draw weights that keep a vector's numbers at about the size they had."""
        draw, reach = Random(crc32(f"{self._seed} {name}".encode())).uniform, sqrt(3 / columns)
        return tuple(tuple(draw(-reach, reach) for _ in range(columns)) for _ in range(rows))


def _plus(first: Vector, second: Vector) -> Vector:
    return tuple(map(add, first, second))


def _times(matrix: Sequence[Vector], vector: Vector) -> Vector:
    return tuple([fsum(map(mul, row, vector)) for row in matrix])


def _normalised(vector: Vector) -> Vector:
    size = sqrt(fsum(map(mul, vector, vector)) / len(vector))
    return tuple([x / size for x in vector])


def _attend(query: Vector, keys: Sequence[Vector], values: Sequence[Vector]) -> Vector:
    """Average the values, weighted by the softmax of how well each key fits the query."""
    scores = [exp(score / sqrt(_HEAD)) for score in _times(keys, query)]
    total = fsum(scores)
    return _times(list(zip(*values, strict=True)), tuple([score / total for score in scores]))
