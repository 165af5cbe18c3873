"""The tetrahedral lookup for the CPU: serial and free of the GIL, to be run on a pool.

A run of pixels goes through short passes over buffers that stay in the first-level cache. Each pass
is a loop without branches, which LLVM turns into vector instructions.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from neuralpreset_app.color.table import LEAST_GAIN

Array = NDArray[Any]

RUN = 512
_ZERO, _ONE = np.float32(0), np.float32(1)
_FAST = {"contract", "arcp", "nsz"}
_inlined = njit(inline="always", fastmath=_FAST, error_model="numpy")


@intrinsic
def _blend(typing: Any, nodes: Any, corners: Any, weights: Any, blended: Any, index: Any) -> Any:
    """Write the weighted sum of one pixel's four corners to blended[3 * index:][:4].

    A node's three channels and its padding are one vector, which plain numba cannot express.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        nodes, corners, weights, blended = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args[:4], values, strict=False)
        )
        pixel = values[4]
        vector, lanes = ir.VectorType(ir.FloatType(), 4), ir.VectorType(ir.IntType(32), 4)

        def vector_at(array: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(array, [offset]), vector.as_pointer())

        terms = []
        for corner in range(4):
            slot = builder.add(pixel, pixel.type(corner * RUN))
            node = vector_at(nodes, builder.load(builder.gep(corners, [slot])))
            weight = builder.load(builder.gep(weights, [slot]))
            weight = builder.insert_element(vector(None), weight, lanes.element(0))
            weight = builder.shuffle_vector(weight, weight, lanes(None))
            terms.append(builder.fmul(builder.load(node, align=4), weight, flags=["contract"]))
        total = terms[0]
        for term in terms[1:]:
            total = builder.fadd(total, term, flags=["contract"])
        builder.store(total, vector_at(blended, builder.mul(pixel, pixel.type(3))), align=4)

    return types.void(nodes, corners, weights, blended, types.intp), generate


@_inlined
def _clamp(value: Any, most: Any) -> Any:
    """Not-a-number becomes 0, so that it cannot index outside the table."""
    value = value if value > _ZERO else _ZERO
    return value if value < most else most


@_inlined
def _ordered(a: Any, b: Any) -> Any:
    return (a if a < b else b), (a if a > b else b)


@_inlined
def _load(source: Array, scale: Any, colors: Array) -> None:
    for i in range(len(source)):
        colors[i] = _clamp(np.float32(source[i]) * scale, _ONE)


@_inlined
def _light(colors: Array, count: int, slopes: Array, offsets: Array) -> None:
    for i in range(count):
        r, g, b = colors[3 * i], colors[3 * i + 1], colors[3 * i + 2]
        gain = slopes[i] * (r + g + b) * np.float32(1 / 3) + offsets[i]
        gain = _ordered(gain, np.float32(LEAST_GAIN))[1]
        gain /= _ONE + (gain - _ONE) * _ordered(_ordered(r, g)[1], b)[1]
        colors[3 * i] = _clamp(r * gain, _ONE)
        colors[3 * i + 1] = _clamp(g * gain, _ONE)
        colors[3 * i + 2] = _clamp(b * gain, _ONE)


@_inlined
def _locate(colors: Array, count: int, size: int, corners: Array, weights: Array) -> None:
    # Offsets are whole numbers under 2**24, so float32 holds them exactly.
    cells, last = np.float32(size - 1), np.float32(size - 2)
    red, green, blue = np.float32(4 * size * size), np.float32(4 * size), np.float32(4)
    for i in range(count):
        r, g, b = colors[3 * i] * cells, colors[3 * i + 1] * cells, colors[3 * i + 2] * cells
        r0 = _ordered(np.floor(r), last)[0]
        g0 = _ordered(np.floor(g), last)[0]
        b0 = _ordered(np.floor(b), last)[0]
        r, g, b = r - r0, g - g0, b - b0
        lower, upper = _ordered(r, g)
        least, most = _ordered(lower, b)[0], _ordered(upper, b)[1]
        middle = _ordered(lower, _ordered(upper, b)[0])[1]
        first = r0 * red + g0 * green + b0 * blue
        opposite = first + (red + green + blue)
        corners[i] = np.int32(first)
        corners[i + RUN] = np.int32(first + (blue if b > upper else red if r > g else green))
        corners[i + 2 * RUN] = np.int32(opposite - (blue if b < lower else green if r > g else red))
        corners[i + 3 * RUN] = np.int32(opposite)
        weights[i], weights[i + RUN] = _ONE - most, most - middle
        weights[i + 2 * RUN], weights[i + 3 * RUN] = middle - least, least


@njit(nogil=True, cache=True, fastmath=_FAST, error_model="numpy")
def look_up_rows(
    source: Array,
    target: Array,
    nodes: Array,
    levels: tuple[float, float, float],
    gain_rows: Array,
    heights: Array,
) -> None:
    """Map (rows, 3 * width) values into `target`, which may be `source`.

    `nodes` is the table, padded to four channels. `levels` is the source's white, the target's
    white, and what to add before truncating. `gain_rows` is the gain map as (n, 2, width), or
    empty, and `heights` says where each row of pixels lies in it.
    """
    scale, white, rounding = np.float32(1 / levels[0]), np.float32(levels[1]), np.float32(levels[2])
    width = source.shape[1] // 3
    colors = np.empty(3 * RUN + 1, np.float32)
    corners, weights = np.empty(4 * RUN, np.int32), np.empty(4 * RUN, np.float32)
    gain = np.empty((2, RUN), np.float32)
    for row in range(len(source)):
        for start in range(0, width, RUN):
            count = min(RUN, width - start)
            _load(source[row, 3 * start : 3 * (start + count)], scale, colors)
            if len(gain_rows):
                above = int(heights[row])
                below, between = min(above + 1, len(gain_rows) - 1), heights[row] % _ONE
                for kind in range(2):
                    upper, lower = gain_rows[above, kind, start:], gain_rows[below, kind, start:]
                    for i in range(count):
                        gain[kind, i] = upper[i] + between * (lower[i] - upper[i])
                _light(colors, count, gain[0], gain[1])
            _locate(colors, count, len(nodes), corners, weights)
            for i in range(count):
                _blend(nodes, corners, weights, colors, i)  # type: ignore[call-arg]
            written = target[row, 3 * start :]
            for i in range(3 * count):
                written[i] = _clamp(colors[i], _ONE) * white + rounding
