"""Video's luma and chroma planes, graded as they are.

The conversion to RGB and back happens on the lattice like any other, so a frame is rounded once
and never passes through a scaler.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.lookup import CORES, lookup
from neuralpreset_app.color.picture import SRGB, Colors, ColorSpace
from neuralpreset_app.color.table import Table

Planes = Sequence[NDArray[Any]]
"""Y, Cb and Cr as uint8, or as uint16 with the unused bits on top. Chroma may be smaller."""

BT601, BT709, BT2020 = (0.299, 0.114), (0.2126, 0.0722), (0.2627, 0.0593)

# Clipping at the gamut itself would bend the lattice cells that straddle it; players clip the rest.
_MARGIN = 0.1
_STRIP_ROWS = 48  # The three interleaved planes of a 4K strip stay in the processor's cache.
_POOL = ThreadPoolExecutor(CORES, thread_name_prefix="planes")


@dataclass(frozen=True)
class YCbCr:
    """Both a `ColorSpace` and an `OutputSpace`, for codes moved to the top of their integer."""

    weights: tuple[float, float] = BT709
    """The shares of red and blue in luma."""
    full_range: bool = False
    bits: int = 8
    rgb: ColorSpace = SRGB
    """What the RGB values mean on the way in. On the way out they are always sRGB."""
    lattice_size: int = 65

    def to_srgb(self, colors: Colors) -> Colors:
        matrix, black = self._from_rgb()
        rgb = (colors - black) @ np.linalg.inv(matrix).T
        return self.rgb.to_srgb(rgb.clip(-_MARGIN, 1 + _MARGIN).astype(np.float32))

    def from_srgb(self, colors: Colors) -> Colors:
        matrix, black = self._from_rgb()
        return np.asarray(colors.clip(-_MARGIN, 1 + _MARGIN) @ matrix.T + black, np.float32)

    def _from_rgb(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        red, blue = self.weights
        luma = np.array([red, 1 - red - blue, blue])
        rows = luma, ((0, 0, 1) - luma) / (2 - 2 * blue), ((1, 0, 0) - luma) / (2 - 2 * red)
        spans = [256 - 2 ** (8 - self.bits)] * 3 if self.full_range else [219, 224, 224]
        step = 1 / 255 if self.bits == 8 else 256 / 65535
        black = np.array([0 if self.full_range else 16, 128, 128])
        return np.array(rows) * np.array(spans)[:, None] * step, black * step


def interleave(planes: Planes, size: tuple[int, int], bits: int, method: int) -> NDArray[Any]:
    """(height, width, 3) pixels of this (width, height), as `YCbCr` takes them."""
    whole = [
        p if p.shape[::-1] == size else cv2.resize(p, size, interpolation=method) for p in planes
    ]
    pixels = cv2.merge(whole)
    return pixels if bits == 8 else np.left_shift(pixels, 16 - bits, out=pixels)


class PlaneLookup:
    """A table from `YCbCr` to `YCbCr`, ready for frames of one depth."""

    def __init__(self, table: Table, bits: int) -> None:
        # Scaled down, the table yields the codes themselves, and the kernel rounds them only once.
        self._table, self._bits = Table(table.values / 2 ** (-bits % 8)), bits

    def __call__(self, planes: Planes, out: Planes) -> None:
        """Grade a frame on all cores. Pixels that share chroma get the mean of their new chroma."""
        height, width = planes[0].shape
        tall = -(-height // len(planes[1]))

        def strip(top: int) -> None:
            rows = slice(top, top + _STRIP_ROWS)
            bands = rows, *[slice(rows.start // tall, rows.stop // tall)] * 2
            source = [plane[band] for plane, band in zip(planes, bands, strict=True)]
            size = width, len(source[0])
            pixels = interleave(source, size, self._bits, cv2.INTER_NEAREST)
            lookup(self._table, pixels, out=pixels, threaded=False)
            if self._bits > 8:
                pixels.clip(0, 2**self._bits - 1, out=pixels)
            for plane, band, values in zip(out, bands, cv2.split(pixels), strict=True):
                target = plane[band]
                cv2.resize(values, target.shape[::-1], target, interpolation=cv2.INTER_AREA)

        list(_POOL.map(strip, range(0, height, _STRIP_ROWS)))
