"""The thumbnail that the models see, made the same way for every interface."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.picture import Colors, Picture, Pixels, white_level

THUMBNAIL_EDGE = 256
SAMPLED = 12288
EVEN_STEPS = 0.7548776662, 0.5698402910
_TAPS = 4
"""Pixels read along each side of a thumbnail's pixel: enough to average noise away, at a cost that
does not grow with the photo."""


@dataclass(frozen=True, eq=False)
class Analysis:
    """An opened photo, as far as grading needs it."""

    thumbnail: Colors
    """(height, width, 3) extended sRGB, at most `THUMBNAIL_EDGE` on its long side."""
    encoded: Colors
    """The same thumbnail in the photo's own encoding, on which the local gain acts."""

    @cached_property
    def is_blank(self) -> bool:
        """Nearly all one exact colour, like a black frame or a title card: no light to fix."""
        sample = color_sample(self.thumbnail, 512)
        return bool((abs(sample - np.median(sample, 0)).max(1) < 0.4 / 255).mean() > 0.85)


def analyze(picture: Picture) -> Analysis:
    encoded = shrink(picture.pixels, THUMBNAIL_EDGE)
    return Analysis(picture.space.to_srgb(encoded), encoded)


def color_sample(thumbnail: Colors, count: int = SAMPLED) -> Colors:
    """(count, 3) colours from fixed, evenly spread places (Roberts' R2 sequence)."""
    rows, columns = (_even_places(count) * np.array(thumbnail.shape[:2])[:, None]).astype(np.intp)
    return np.asarray(thumbnail[rows, columns])


@lru_cache(maxsize=8)
def _even_places(count: int) -> NDArray[np.float64]:
    return np.outer(EVEN_STEPS, np.arange(count)) % 1


def shrink(pixels: Pixels, long_edge: int) -> Colors:
    """Means over a fixed grid of samples, in 0..1. Never enlarges."""
    height, width = pixels.shape[:2]
    scale = min(1, long_edge / max(height, width))
    size = max(1, round(width * scale)), max(1, round(height * scale))
    rows_to_one = _TAPS if scale * _TAPS < 1 else 1
    if rows_to_one > 1:
        rows = ((np.arange(size[1] * _TAPS) + 0.5) * height / (size[1] * _TAPS)).astype(np.intp)
        columns = ((np.arange(size[0] * _TAPS) + 0.5) * width / (size[0] * _TAPS)).astype(np.intp)
        values = (3 * columns[:, None] + np.arange(3)).ravel()  # Quicker to take than triples.
        pixels = pixels[rows].reshape(len(rows), -1).take(values, axis=1).reshape(len(rows), -1, 3)
    if pixels.dtype.kind == "f":
        pixels = np.nan_to_num(pixels).clip(0, 1)
    sums = pixels.reshape(-1, rows_to_one, *pixels.shape[1:]).sum(1, dtype=np.float32)
    sums /= rows_to_one * white_level(pixels.dtype)
    return np.asarray(cv2.resize(sums, size, interpolation=cv2.INTER_AREA), np.float32)
