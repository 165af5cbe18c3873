"""Apply a table to pixels on the CPU, in bands on all cores."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from neuralpreset_app.color.kernel import look_up_rows
from neuralpreset_app.color.picture import WHOLE, Picture, Pixels, Preview, Region
from neuralpreset_app.color.rays import mark_along_rays
from neuralpreset_app.color.table import Footprint, GainMap, Table
from neuralpreset_app.cores import CORES, on_all_cores

_LEAST_BAND = 150_000  # Pixels. Fewer are done sooner than another thread wakes.
_BANDS_A_CORE = 3  # So that a core that starts late takes less.
_MOST_FOR_EDGES = 65  # Points an axis. More would take longer to prepare than they save.
_PIXELS_A_NODE = 150
"""Finding the cells of so many pixels takes about as long as grading one node."""


def lookup(
    table: Table,
    pixels: Pixels,
    *,
    gain: GainMap | None = None,
    window: Region = WHOLE,
    dtype: DTypeLike | None = None,
    out: Pixels | None = None,
    threaded: bool = True,
) -> Pixels:
    """The pixels through the gain map and the table, clipped and rounded once.

    `window` is the part of the photo that `pixels` shows, which places the gain map. The result has
    the type `dtype`, by default that of `pixels`. `out` must be contiguous, and may be `pixels`.
    """
    if pixels.dtype.kind == "f":
        pixels = pixels.astype(np.float32, copy=False)
    if out is None:
        out = np.empty(pixels.shape, pixels.dtype if dtype is None else dtype)
    if out.shape != pixels.shape or not out.flags.c_contiguous:
        raise ValueError("out must be contiguous, and of the same shape as the pixels")
    by_edges = out.dtype == np.uint8 and table.size <= _MOST_FOR_EDGES
    target, nodes = out.reshape(len(out), -1), table.edges if by_edges else (table.nodes.ravel(), 0)
    _run(pixels, target, table.size, nodes, np.empty(0, bool), gain, window, threaded)
    return out


def footprint_of(
    picture: Picture, size: int, gain: GainMap | None, window: Region = WHOLE, threaded: bool = True
) -> Footprint | None:
    """The nodes that a lookup of the picture will read; None where grading them all is quicker."""
    pixels = picture.pixels

    def find() -> Footprint:
        return _corners(_cells(pixels, size, gain, window, threaded), size)

    if isinstance(picture, Preview):
        light = gain and (gain.coefficients.tobytes(), window)
        return picture.recall((size, gain is None), light, find)
    return find() if pixels.size // 3 < _PIXELS_A_NODE * size**3 else None


def relit_footprint(preview: Preview, size: int, gain: GainMap | None) -> Footprint:
    """About twice as many nodes, which serve for this gain and for most others too."""
    most = 2.0 ** np.ceil(np.log2(max(gain.most if gain else 0, 2)))

    def find() -> Footprint:
        cells = _cells(preview.pixels, size, None, WHOLE, threaded=True)
        mark_along_rays(np.flatnonzero(cells), size, most, cells)
        return _corners(cells, size)

    return preview.recall((size, most, "relit"), None, find)


def _cells(
    pixels: Pixels, size: int, gain: GainMap | None, window: Region, threaded: bool
) -> NDArray[np.bool_]:
    cells = np.zeros(size**3, bool)
    # The kernel for 8 bits is the one most likely to be compiled already.
    result, table = (np.float32, np.float32) if pixels.dtype.kind == "f" else (np.uint8, np.int16)
    target = np.empty((len(pixels), 0), result)
    _run(pixels, target, size, (np.empty(0, table), 0), cells, gain, window, threaded)
    return cells


def _corners(cells: NDArray[np.bool_], size: int) -> Footprint:
    for step in (1, size, size * size):  # From each cell's first corner to all eight.
        cells[step:] |= cells[:-step]
    return Footprint(size, np.flatnonzero(cells))


def _run(
    pixels: Pixels,
    target: Pixels,
    size: int,
    nodes: tuple[NDArray[Any], int],
    marks: NDArray[Any],
    gain: GainMap | None,
    window: Region,
    threaded: bool,
) -> None:
    height, width, channels = pixels.shape
    if channels != 3:
        raise ValueError("pixels must be (height, width, 3)")
    # One kind of array, whether writeable or not, is one compilation of the kernel.
    source = np.ascontiguousarray(pixels).reshape(height, 3 * width)
    source.flags.writeable = False
    if gain is None:
        gain_rows, heights = np.empty((0, 2, 0), np.float32), np.empty(height, np.float32)
    else:
        gain_rows, heights = gain.stretched(window, width, height)

    def run(band: slice) -> None:
        look_up_rows(source[band], target[band], size, *nodes, marks, gain_rows, heights[band])

    count = max(1, min(_BANDS_A_CORE * CORES, height * width // _LEAST_BAND)) if threaded else 1
    on_all_cores(run, [slice(height * n // count, height * (n + 1) // count) for n in range(count)])
