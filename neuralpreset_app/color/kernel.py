"""The tetrahedral lookup for the CPU: serial and free of the GIL, to be run on a pool.

A run of pixels goes through short passes, eight pixels a step, over buffers that stay in the
first-level cache. In those buffers a step has three vectors: of channels, corners or fractions.

numba keeps compiled kernels until this file changes, so touch it after a change to `lanes`.
"""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from neuralpreset_app.color.compiled import compiled
from neuralpreset_app.color.lanes import FLOAT, INT, LANES, Lanes, Memory, in_lanes
from neuralpreset_app.color.table import LEAST_GAIN

Array = NDArray[Any]

_RUN = 256
_NODE = 4  # Floats: three channels and padding.
_HALF = LANES // 2


def _white(pixels: Memory) -> float:
    return 1.0 if pixels.kind == FLOAT else float(2**pixels.kind.width - 1)


def _vectors(buffer: Memory, at: Lanes) -> list[Memory]:
    return [buffer + at * 3 + n * LANES for n in range(3)]


def _read(pixels: Memory) -> list[Lanes]:
    """Red, green and blue of eight pixels, from 0 to their white."""
    values = pixels.load(16).joined((pixels + 8).load(16))
    places = [3 * pixel + 8 * (pixel // _HALF) for pixel in range(LANES)]
    if pixels.kind == FLOAT:  # Not-a-number becomes 0, so that it cannot index outside the table.
        return [values.pick(at + c for at in places).at_least(0).at_most(1) for c in range(3)]
    return [values.widened(at + c for at in places).to(FLOAT) for c in range(3)]


def _place(color: list[Lanes], size: Lanes, corners: list[Memory], fractions: list[Memory]) -> None:
    """For colours counted in cells: their tetrahedra's first three corners, and the fractions."""
    # Offsets are whole numbers under 2**24, so float32 holds them exactly.
    r0, g0, b0 = (channel.at_most(size - 2).floor() for channel in color)
    r, g, b = color[0] - r0, color[1] - g0, color[2] - b0
    red, green, blue = size * size * _NODE, size * _NODE, size.like(_NODE)
    lower, upper = r.at_most(g), r.at_least(g)
    first = r0 * red + g0 * green + b0 * blue
    second = first + (b > upper).choose(blue, (r > g).choose(red, green))
    third = first + (b < lower).choose(red + green, (r > g).choose(red, green) + blue)
    for memory, corner in zip(corners, (first, second, third), strict=True):
        memory.store(corner.to(INT))
    falling = upper.at_least(b), lower.at_least(upper.at_most(b)), lower.at_most(b)
    for memory, fraction in zip(fractions, falling, strict=True):
        memory.store(fraction)


@in_lanes
def _locate(at: Lanes, pixels: Memory, size: Lanes, corners: Memory, fractions: Memory) -> None:
    size = size.repeated()
    color = [channel * ((size - 1) / _white(pixels)) for channel in _read(pixels + at * 3)]
    _place(color, size, _vectors(corners, at), _vectors(fractions, at))


@in_lanes
def _light(at: Lanes, pixels: Memory, size: Lanes, lines: Memory, lit: Memory) -> None:
    """The formula of `GainMap`, giving colours counted in cells."""
    white, cells = _white(pixels), size.repeated() - 1
    color = red, green, blue = _read(pixels + at * 3)
    slope, offset = (lines + at).load(), (lines + at + _RUN).load()
    gain = (slope * (1 / 3 / white) * (red + green + blue) + offset).at_least(LEAST_GAIN)
    gain = gain * cells / ((gain - 1) * red.at_least(green).at_least(blue) + white)
    for memory, channel in zip(_vectors(lit, at), color, strict=True):
        memory.store((channel * gain).at_least(0))


@in_lanes
def _locate_lit(at: Lanes, lit: Memory, size: Lanes, corners: Memory, fractions: Memory) -> None:
    color = [memory.load() for memory in _vectors(lit, at)]
    _place(color, size.repeated(), _vectors(corners, at), _vectors(fractions, at))


@in_lanes
def _blend(
    at: Lanes, nodes: Memory, diagonal: Lanes, corners: Memory, fractions: Memory, out: Memory
) -> None:
    """A node fills half a vector, so pixels go in pairs: 0 with 4, 1 with 5, and so on."""
    white = _white(out)
    most, middle, least = (memory.load() * white for memory in _vectors(fractions, at))
    first, second, third = _vectors(corners, at)
    pairs: list[Any] = [0.0 if out.kind == FLOAT else 0.5] * _HALF
    for table, offsets, weights in (
        (nodes, first, most.like(white) - most),
        (nodes + diagonal, first, least),
        (nodes, second, most - middle),
        (nodes, third, middle - least),
    ):
        for n in range(_HALF):
            low, high = ((table + (offsets + m).number()).load(_NODE) for m in (n, n + _HALF))
            pairs[n] = low.joined(high) * weights.pick([n] * _NODE + [n + _HALF] * _NODE) + pairs[n]
    _write(pairs, out + at * 3)


def _write(pairs: list[Lanes], out: Memory) -> None:
    if out.kind == FLOAT:
        vectors = [pair.at_least(0).at_most(1) for pair in pairs]
    else:
        vectors = [pair.to(INT) for pair in pairs]
        while vectors[0].kind != out.kind:
            is_last = vectors[0].kind.width == 2 * out.kind.width
            couples = zip(vectors[::2], vectors[1::2], strict=True)
            vectors = [first.packed(second, signed=not is_last) for first, second in couples]
    # Each half of a vector holds neighbouring pixels, of the first four or of the last.
    each = _HALF // len(vectors)
    for number, vector in enumerate(vectors):
        for half in range(2):
            places = (_NODE * (half * each + n) + c for n in range(each) for c in range(3))
            (out + 3 * (half * _HALF + number * each)).store(vector.pick(places))


@compiled(error_model="numpy")
def look_up_rows(
    source: Array,
    target: Array,
    size: int,
    nodes: Array,
    marks: Array,
    gain_rows: Array,
    heights: Array,
) -> None:
    """Map (rows, 3 * width) values into `target`, which may be `source`.

    `nodes` is the flat table of `size` points an axis, padded to four channels. If `marks` is not
    empty, nothing is mapped: each pixel's cell is marked in it, at its first node. `gain_rows` is
    the gain map as (n, 2, width), or empty, and `heights` says where each row of pixels lies in it.
    """
    width = source.shape[1] // 3
    points, diagonal = np.float32(size), _NODE * (size * size + size + 1)
    corners, fractions = np.empty(3 * _RUN, np.uint32), np.empty(3 * _RUN, np.float32)
    lines = np.zeros(2 * _RUN, np.float32)
    spare_in, spare_out = np.zeros(3 * _RUN, source.dtype), np.empty(3 * _RUN, target.dtype)
    for row in range(len(source)):
        for start in range(0, width, _RUN):
            count = min(_RUN, width - start)
            pixels = source[row, 3 * start :]
            is_ragged = count % LANES != 0  # The last step would run past the end of the row.
            if is_ragged:
                _copy(pixels, spare_in, 3 * count)
                pixels = spare_in
            if len(gain_rows):
                above = int(heights[row])
                below, between = (
                    min(above + 1, len(gain_rows) - 1),
                    heights[row] - np.float32(above),
                )
                for kind in range(2):
                    upper, lower = gain_rows[above, kind, start:], gain_rows[below, kind, start:]
                    for i in range(count):
                        lines[kind * _RUN + i] = upper[i] + between * (lower[i] - upper[i])
                for at in range(0, count, LANES):
                    _light((at, pixels, points, lines, fractions))
                for at in range(0, count, LANES):
                    _locate_lit((at, fractions, points, corners, fractions))
            else:
                for at in range(0, count, LANES):
                    _locate((at, pixels, points, corners, fractions))
            if len(marks):
                for at in range(0, count, LANES):
                    for lane in range(LANES):
                        cell = corners[np.uint32(3 * at + lane)] >> np.uint32(2)
                        if not marks[cell]:  # Reading is twice as quick as writing.
                            marks[cell] = True
                continue
            out = spare_out if is_ragged else target[row, 3 * start :]
            for at in range(0, count, LANES):
                _blend((at, nodes, diagonal, corners, fractions, out))
            if is_ragged:
                _copy(spare_out, target[row, 3 * start :], 3 * count)


@njit(inline="always")
def _copy(source: Array, target: Array, count: int) -> None:
    """A slice assignment would double the time that compiling takes."""
    for i in range(count):
        target[i] = source[i]
