"""Apply a table to pixels on the CPU, in bands on a pool of threads."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import DTypeLike

from neuralpreset_app.color.kernel import look_up_rows
from neuralpreset_app.color.picture import WHOLE, Pixels, Region, white_level
from neuralpreset_app.color.table import GainMap, Table
from neuralpreset_app.cores import CORES

_LEAST_BAND = 100_000  # Pixels. Fewer are done sooner than another thread wakes.
_POOL = ThreadPoolExecutor(CORES, thread_name_prefix="lookup")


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
    height, width = pixels.shape[:2]
    if out is None:
        out = np.empty(pixels.shape, pixels.dtype if dtype is None else dtype)
    if pixels.shape[2:] != (3,) or out.shape != pixels.shape or not out.flags.c_contiguous:
        raise ValueError("pixels and out must both be (height, width, 3), and out contiguous")
    # One kind of array, whether writeable or not, is one compilation of the kernel.
    source = np.ascontiguousarray(pixels).reshape(height, 3 * width)
    source.flags.writeable = False
    target, nodes = out.reshape(height, 3 * width), table.nodes
    levels = white_level(pixels.dtype), white_level(out.dtype), 0.5 * (out.dtype.kind != "f")
    if gain is None:
        gain_rows, heights = np.empty((0, 2, 0), np.float32), np.empty(height, np.float32)
    else:
        gain_rows, heights = gain.stretched(window, width, height)

    def run(band: slice) -> None:
        look_up_rows(source[band], target[band], nodes, levels, gain_rows, heights[band])

    count = max(1, min(CORES if threaded else 1, height * width // _LEAST_BAND))
    bands = [slice(height * n // count, height * (n + 1) // count) for n in range(count)]
    others = [_POOL.submit(run, band) for band in bands[1:]]
    run(bands[0])
    for other in others:
        other.result()
    return out
