"""The tetrahedral lookup for the CPU: serial and free of the GIL, to be run on a pool.

A run of pixels goes through short passes, eight pixels a step, over buffers that stay in the
first-level cache. In those buffers a step has three vectors: of channels, corners or fractions.
Loading nodes takes most of the time. So for a result of 8 bits the table can be given as `edges_of`
makes it, where one load brings two corners.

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
_EDGE = 2 * _NODE  # 16-bit numbers: each channel at both ends.
_BLUE, _RED, _GREEN, _DIAGONAL = range(0, 4 * _EDGE, _EDGE)
_WEIGHT_BITS = 14
_MIDDLE = 128  # Edges count levels from here, which gains a bit.


def _white(pixels: Memory) -> float:
    return 1.0 if pixels.kind == FLOAT else float(2**pixels.kind.width - 1)


def _cell(table: Memory) -> int:
    """The length of a cell. With edges, places are whole numbers."""
    return 1 if table.kind == FLOAT else 1 << _WEIGHT_BITS


def _vectors(buffer: Memory, at: Lanes) -> list[Memory]:
    return [buffer + at * 3 + n * LANES for n in range(3)]


def _read(pixels: Memory) -> list[Lanes]:
    """Red, green and blue of eight pixels, from 0 to their white."""
    values = pixels.load(16).joined((pixels + 8).load(16))
    places = [3 * pixel + 8 * (pixel // _HALF) for pixel in range(LANES)]
    if pixels.kind == FLOAT:  # Not-a-number becomes 0, so that it cannot index outside the table.
        return [values.pick(at + c for at in places).at_least(0).at_most(1) for c in range(3)]
    return [values.widened(at + c for at in places).to(FLOAT) for c in range(3)]


def _place(color: list[Lanes], size: Lanes, table: Memory) -> tuple[list[Lanes], list[Lanes]]:
    """For colours counted in `_cell`s: their tetrahedra's first three corners, and the fractions.

    In a table of edges, the edge that leaves the second corner stands for the third too.
    """
    if table.kind == FLOAT:
        r0, g0, b0 = (channel.at_most(size - 2).floor() for channel in color)
    else:  # Edges have spare room, so that white may start a cell of its own.
        size, color = size.to(INT), [channel.to(INT) for channel in color]
        r0, g0, b0 = (channel.shifted(size.like(_WEIGHT_BITS)) for channel in color)
    r, g, b = (each - cell * _cell(table) for each, cell in zip(color, (r0, g0, b0), strict=True))
    # Offsets have under 24 significant bits, so float32 holds them exactly.
    step = _NODE if table.kind == FLOAT else 4 * _EDGE
    red, green, blue = size * size * step, size * step, size.like(step)
    lower, upper = r.at_most(g), r.at_least(g)
    first = r0 * red + g0 * green + b0 * blue
    if table.kind == FLOAT:
        second = first + (b > upper).choose(blue, (r > g).choose(red, green))
        third = first + (b < lower).choose(red + green, (r > g).choose(red, green) + blue)
        corners = [first, second, third]
    else:
        # This counts on the order of a node's edges, so that its constants fit in registers.
        zero, edge = size.like(0), size.like(_EDGE)
        by_green = (r > g).choose(zero, edge)
        later = (r > g).choose(red, green) + (b < lower).choose(edge + edge - by_green, zero)
        corners = [first, first + (b > upper).choose(blue + edge + by_green, later)]
    falling = [upper.at_least(b), lower.at_least(upper.at_most(b)), lower.at_most(b)]
    return [corner.to(INT) for corner in corners], falling


def _colors(at: Lanes, source: Memory, size: Lanes, table: Memory, *, lit: bool) -> list[Lanes]:
    """Counted in `_cell`s, from pixels or from what `_light` made of them."""
    if lit:
        return [memory.load() * _cell(table) for memory in _vectors(source, at)]
    scale = (size - 1) * _cell(table) / _white(source)
    return [channel * scale for channel in _read(source + at * 3)]


def _locating(*, lit: bool) -> Any:
    def locate(
        at: Lanes, source: Memory, size: Lanes, table: Memory, corners: Memory, fractions: Memory
    ) -> None:
        size = size.repeated()
        found = _place(_colors(at, source, size, table, lit=lit), size, table)
        for buffer, vectors in zip((corners, fractions), found, strict=True):
            for memory, vector in zip(_vectors(buffer, at), vectors, strict=False):
                memory.store(vector)

    return in_lanes(locate)


def _finding_cells(*, lit: bool) -> Any:
    def find(at: Lanes, source: Memory, size: Lanes, table: Memory, cells: Memory) -> None:
        size = size.repeated()
        (first, *_), _ = _place(_colors(at, source, size, table, lit=lit), size, table)
        (cells + at).store(first.shifted(first.like(2 if table.kind == FLOAT else 5)))

    return in_lanes(find)


_locate, _locate_lit = _locating(lit=False), _locating(lit=True)
_find_cells, _find_lit_cells = _finding_cells(lit=False), _finding_cells(lit=True)


@in_lanes
def _light(at: Lanes, pixels: Memory, size: Lanes, lines: Memory, lit: Memory) -> None:
    """The formula of `GainMap`, giving colours counted in cells."""
    white, cells = _white(pixels), size.repeated() - 1
    color = red, green, blue = _read(pixels + at * 3)
    slope, offset = (lines + at).load(), (lines + at + _RUN).load()
    gain = (slope * (1 / 3 / white) * (red + green + blue) + offset).at_least(LEAST_GAIN)
    gain = gain * cells / ((gain - 1) * red.at_least(green).at_least(blue) + white)
    for memory, channel in zip(_vectors(lit, at), color, strict=True):
        memory.store((channel * gain).at_least(0).at_most(cells))


@in_lanes
def _blend(
    at: Lanes,
    nodes: Memory,
    diagonal: Lanes,
    shift: Lanes,
    corners: Memory,
    fractions: Memory,
    out: Memory,
) -> None:
    """A node fills half a vector, so pixels go in pairs: 0 with 4, 1 with 5, and so on."""
    falling = [memory.load() for memory in _vectors(fractions, at)]
    if nodes.kind == FLOAT:
        pairs = _mix_nodes(nodes, diagonal, _vectors(corners, at), falling, out)
    else:
        pairs = _mix_edges(nodes, shift, _vectors(corners, at), falling)
    _write(pairs, out + at * 3, from_middle=nodes.kind != FLOAT)


def _mix_nodes(
    nodes: Memory, diagonal: Lanes, corners: list[Memory], falling: list[Lanes], out: Memory
) -> list[Lanes]:
    white, (first, second, third) = _white(out), corners
    most, middle, least = (fraction * white for fraction in falling)
    pairs: list[Any] = [0.0 if out.kind == FLOAT else 0.5] * _HALF
    for table, offsets, weights in (
        (nodes, first, most.like(white) - most),
        (nodes + diagonal, first, least),
        (nodes, second, most - middle),
        (nodes, third, middle - least),
    ):
        for n in range(_HALF):
            low, high = ((table + (offsets + m).number()).load(_NODE) for m in (n, n + _HALF))
            pairs[n] = low.joined(high) * _of_pair(weights, n) + pairs[n]
    return [pair.at_least(0).at_most(1) if out.kind == FLOAT else pair.to(INT) for pair in pairs]


def _mix_edges(
    edges: Memory, shift: Lanes, corners: list[Memory], falling: list[Lanes]
) -> list[Lanes]:
    most, middle, least = (fraction.as_bits() for fraction in falling)
    ends = most.like(2**_WEIGHT_BITS) - most + least * 2**16
    between = most - middle + (middle - least) * 2**16

    def weighted(table: Memory, offsets: Memory, weights: Lanes, n: int) -> Lanes:
        low, high = ((table + (offsets + m).number()).load(_EDGE) for m in (n, n + _HALF))
        return low.joined(high).dot_pairs(_of_pair(weights, n))

    sums = (
        weighted(edges + _DIAGONAL, corners[0], ends, n) + weighted(edges, corners[1], between, n)
        for n in range(_HALF)
    )
    return [total.shifted(shift.repeated()) for total in sums]


def _of_pair(weights: Lanes, n: int) -> Lanes:
    return weights.pick([n] * _NODE + [n + _HALF] * _NODE)


def _write(vectors: list[Lanes], out: Memory, *, from_middle: bool) -> None:
    while vectors[0].kind != out.kind:
        is_last = vectors[0].kind.width == 2 * out.kind.width
        couples = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [
            first.packed(second, signed=from_middle or not is_last) for first, second in couples
        ]
    if from_middle:
        vectors = [vector + _MIDDLE for vector in vectors]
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
    bits: int,
    marks: Array,
    gain_rows: Array,
    heights: Array,
) -> None:
    """Map (rows, 3 * width) values into `target`, which may be `source`.

    `nodes` is the flat table of `size` points an axis, padded to four channels, or its edges with
    their `bits`. If `marks` is not empty, nothing is mapped: each pixel's cell is marked in it, at
    its first node. `gain_rows` is the gain map as (n, 2, width), or empty, and `heights` says where
    each row of pixels lies in it.
    """
    width = source.shape[1] // 3
    points, diagonal = np.float32(size), _NODE * (size * size + size + 1)
    corners, fractions = np.empty(3 * _RUN, np.uint32), np.empty(3 * _RUN, np.float32)
    shift = np.int32(bits + _WEIGHT_BITS)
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
            if len(marks):
                if len(gain_rows):
                    for at in range(0, count, LANES):
                        _find_lit_cells((at, fractions, points, nodes, corners))
                else:
                    for at in range(0, count, LANES):
                        _find_cells((at, pixels, points, nodes, corners))
                for at in range(0, count, LANES):
                    is_known = True
                    for lane in range(LANES):  # Reading is twice as quick as writing.
                        is_known &= marks[corners[np.uint32(at + lane)]]
                    if not is_known:
                        for lane in range(LANES):
                            marks[corners[np.uint32(at + lane)]] = True
                continue
            if len(gain_rows):
                for at in range(0, count, LANES):
                    _locate_lit((at, fractions, points, nodes, corners, fractions))
            else:
                for at in range(0, count, LANES):
                    _locate((at, pixels, points, nodes, corners, fractions))
            out = spare_out if is_ragged else target[row, 3 * start :]
            for at in range(0, count, LANES):
                _blend((at, nodes, diagonal, shift, corners, fractions, out))
            if is_ragged:
                _copy(spare_out, target[row, 3 * start :], 3 * count)


@in_lanes
def _join(
    node: Lanes,
    nodes: Memory,
    red: Lanes,
    green: Lanes,
    blue: Lanes,
    diagonal: Lanes,
    unit: Lanes,
    edges: Memory,
) -> None:
    def levels(other: Lanes) -> Lanes:
        """With half a level more, so that the lookup need not round."""
        both = (nodes + node * _NODE).load(_NODE).joined((nodes + other * _NODE).load(_NODE))
        scaled: Lanes = (both * 255 + (0.5 - _MIDDLE)) * unit.repeated() + 0.5
        return scaled.at_least(-(2**15)).at_most(2**15 - 1).floor().to(INT)

    for edge, other in (_DIAGONAL, diagonal), (_RED, red), (_GREEN, green), (_BLUE, blue):
        values = levels(other)
        ends = (end * 2 * _NODE + channel for channel in range(_NODE) for end in range(2))
        (edges + node * (4 * _EDGE) + edge).store(values.packed(values, signed=True).pick(ends))


def edges_of(nodes: Array, size: int, chosen: Array, reach: float) -> tuple[Array, int]:
    """The four edges that leave each `chosen` node, in 255ths, and their bits after the point.

    `reach` is how far the nodes stray from middle grey, in whites. Beyond 4 they are clipped.
    """
    bits = 7 if reach < 1 else 6 if reach < 2 else 5
    edges = np.empty((size + 1) * size**2 * 4 * _EDGE, np.int16)  # The rest get no weight.
    _fill_edges(nodes, size, chosen, np.float32(2**bits), edges)
    return edges, bits


@compiled()
def _fill_edges(nodes: Array, size: int, chosen: Array, unit: np.float32, edges: Array) -> None:
    last = size * size * size - 1
    for node in chosen:
        red, green = min(node + size * size, last), min(node + size, last)
        _join(
            (node, nodes, red, green, min(node + 1, last), min(red + size + 1, last), unit, edges)
        )


@njit(inline="always")
def _copy(source: Array, target: Array, count: int) -> None:
    """A slice assignment would double the time that compiling takes."""
    for i in range(count):
        target[i] = source[i]
