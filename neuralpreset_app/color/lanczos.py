"""Reducing 8-bit pixels by a Lanczos filter, several times as fast as libvips or Pillow do.

Mixing whole rows suits vector instructions, and mixing neighbours within a row does not. So a strip
of rows is mixed, turned on its side, mixed again and turned back, all within the processor's cache.

numba keeps compiled kernels until this file changes, so touch it after a change to `lanes`.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.compiled import compiled
from neuralpreset_app.color.lanes import INT, LANES, SHORT, Lanes, Memory, in_lanes
from neuralpreset_app.color.picture import Pixels
from neuralpreset_app.cores import on_all_cores

STRIP = 32
"""The bytes of a vector, the rows of a strip, and the least side of a result."""
_HALF = STRIP // 2
_LOBES = 3
_WEIGHT_BITS = 14

Taps = tuple[NDArray[np.int64], NDArray[np.int32]]
"""For each line of a result: the first line that it reads, and its 16-bit weights in pairs."""


def reduced(pixels: Pixels, size: tuple[int, int], threaded: bool = True) -> Pixels:
    """(height, width, 3) uint8 at a `size` that is no larger, and at least `STRIP` a side."""
    (rows, columns, _), (width, height) = pixels.shape, size
    fits = STRIP <= width <= columns and STRIP <= height <= rows
    if not fits or pixels.dtype != np.uint8 or pixels.shape[2] != 3:
        raise ValueError(f"{pixels.dtype} {pixels.shape} cannot be reduced to {size}")
    source = np.ascontiguousarray(pixels).reshape(rows, -1)
    source.flags.writeable = False  # One kind of array is one compilation.
    result = np.empty((height, 3 * width), np.uint8)
    down, across = _taps(rows, height), _taps(columns, width)
    tops = np.minimum(np.arange(0, height, STRIP), height - STRIP)
    parts = np.array_split(tops, len(tops) // 4 + 1) if threaded else [tops]
    on_all_cores(lambda part: _reduce_strips(source, result, part, *down, *across), parts)
    return result.reshape(height, width, 3)


@lru_cache(maxsize=8)
def _taps(before: int, after: int) -> Taps:
    scale = before / after
    count = 2 * int(np.ceil(_LOBES * scale))
    centres = (np.arange(after) + 0.5) * scale - 0.5
    firsts = np.ceil(centres - _LOBES * scale).astype(np.int64).clip(0, before - count)
    distances = (firsts[:, None] + np.arange(count) - centres[:, None]) / scale
    weights = np.sinc(distances) * np.sinc(distances / _LOBES) * (abs(distances) < _LOBES)
    # Rounding the running sum keeps a flat colour exact, however many taps there are.
    sums = np.rint(weights.cumsum(1) / weights.sum(1, keepdims=True) * 2**_WEIGHT_BITS)
    return firsts, np.diff(sums, prepend=0).astype(np.int16).view(np.int32)


def _zipped(first: Lanes, second: Lanes) -> list[Lanes]:
    """Bytes from each in turn, within each half of a vector, as one instruction does it."""
    return [
        first.pick(
            (
                other + half + start + n
                for half in (0, _HALF)
                for n in range(_HALF // 2)
                for other in (0, STRIP)
            ),
            second,
        )
        for start in (0, _HALF // 2)
    ]


@in_lanes
def _mix(
    lines: Memory, at: Lanes, step: Lanes, weights: Memory, pairs: Lanes, out: Memory, to: Lanes
) -> None:
    """One vector of a result, from as much of each of the lines, which start `step` apart."""

    def add_pair(pair: Lanes, sums: list[Lanes]) -> list[Lanes]:
        upper, weight = lines + at + pair * step * 2, (weights + pair).number().repeated()
        both = _zipped(upper.load(STRIP), (upper + step).load(STRIP))
        wide = (part.as_bits(SHORT) for each in both for part in _zipped(each, each.like(0)))
        return [total + part.dot_pairs(weight) for total, part in zip(sums, wide, strict=True)]

    half_a_level = pairs.constant(INT, LANES, 1 << _WEIGHT_BITS - 1)
    sums = pairs.fold(add_pair, [half_a_level] * 4)
    a, b, c, d = (total.shifted(total.like(_WEIGHT_BITS)) for total in sums)
    (out + to).store(a.packed(b, signed=True).packed(c.packed(d, signed=True), signed=False))


@in_lanes
def _turn(lines: Memory, at: Lanes, step: Lanes, out: Memory, to: Lanes, out_step: Lanes) -> None:
    """Transpose `STRIP` lines of half as many bytes."""
    halves = [(lines + at + step * n).load(_HALF) for n in range(STRIP)]
    vectors = [halves[n].joined(halves[n + _HALF]) for n in range(_HALF)]
    for _ in range(4):  # Each round moves one bit of a byte's place from its line to its column.
        couples = zip(vectors[: _HALF // 2], vectors[_HALF // 2 :], strict=True)
        vectors = [vector for couple in couples for vector in _zipped(*couple)]
    for n, vector in enumerate(vectors):
        (out + to + out_step * n).store(vector)


@compiled()
def _reduce_strips(
    source: Pixels,
    result: Pixels,
    tops: NDArray[np.int64],
    first_rows: NDArray[np.int64],
    row_weights: NDArray[np.int32],
    first_columns: NDArray[np.int64],
    column_weights: NDArray[np.int32],
) -> None:
    """At the end of a row, the last step overlaps the one before it."""
    length, out_length = source.shape[1], result.shape[1]
    strip, turned = np.empty(STRIP * length, np.uint8), np.empty(STRIP * length, np.uint8)
    for top in tops:
        for row in range(STRIP):
            lines, weights = source[first_rows[top + row]], row_weights[top + row]
            for start in range(0, length, STRIP):
                at = min(start, length - STRIP)
                _mix((lines, at, length, weights, len(weights), strip, row * length + at))
        for start in range(0, length, _HALF):
            at = min(start, length - _HALF)
            _turn((strip, at, length, turned, at * STRIP, STRIP))
        for column in range(len(first_columns)):
            first, weights = first_columns[column], column_weights[column]
            for channel in range(3):
                at, to = (3 * first + channel) * STRIP, (3 * column + channel) * STRIP
                _mix((turned, at, 3 * STRIP, weights, len(weights), strip, to))
        for row in range(0, STRIP, _HALF):
            for start in range(0, out_length, STRIP):
                to = min(start, out_length - STRIP)
                _turn((strip, to * STRIP + row, STRIP, result[top + row], to, out_length))
