"""Unedited pixels from one space and depth to another, without waiting for numba."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import DTypeLike

from neuralpreset_app.color.picture import (
    SRGB,
    ColorSpace,
    OutputSpace,
    Picture,
    Pixels,
    quantize,
    to_float,
    white_level,
)
from neuralpreset_app.color.spaces import RgbSpace, as_rgb, between

_BAND = 40_000  # Pixels at a time: their floats stay in the processor's cache.


def convert(
    picture: Picture, output: OutputSpace = SRGB, dtype: DTypeLike = np.uint8, reuse: bool = False
) -> Pixels:
    """The pixels in `output`, clipped to it; the very same array if nothing is to change.

    With `reuse`, the picture's own array may be written over.
    """
    pixels, kind = picture.pixels, np.dtype(dtype)

    if pixels.dtype == kind and as_rgb(picture.space) == (as_rgb(output) or output):
        return pixels
    change = _conversion(picture.space, output, pixels.dtype.name, kind.name)
    out = pixels if reuse and pixels.dtype == kind else np.empty(pixels.shape, kind)
    rows = max(1, _BAND // pixels.shape[1])
    for top in range(0, len(pixels), rows):
        out[top : top + rows] = change(pixels[top : top + rows])
    return out


@lru_cache(maxsize=8)
def _conversion(
    space: ColorSpace, output: OutputSpace, given: str, wanted: str
) -> Callable[[Pixels], Pixels]:
    source, target = as_rgb(space), as_rgb(output)
    if source and source == target:
        return lambda band: quantize(to_float(band), wanted)
    if (
        source
        and target
        and given != "float32"
        and len({*source.curves}) == len({*target.curves}) == 1
    ):
        return _through_tables(source, target, given, wanted)
    return lambda band: quantize(output.from_srgb(space.to_srgb(to_float(band))), wanted)


def _through_tables(
    source: RgbSpace, target: RgbSpace, given: str, wanted: str
) -> Callable[[Pixels], Pixels]:
    """Curve, matrix, curve, with both curves read from tables: ten times as fast as powers."""
    light = source.curves[0].decode(np.linspace(0, 1, int(white_level(given)) + 1))
    # The second table runs over the square root of light, which spares the shadows.
    steps = 1 << (12 if wanted == "uint8" else 18)
    encoded = quantize(target.curves[0].encode(np.linspace(0, 1, steps + 1) ** 2), wanted)
    matrix = (between(source.primaries, target.primaries) * steps**2).astype(np.float32)
    decoded = light.astype(np.float32)

    def change(band: Pixels) -> Pixels:
        linear = cv2.LUT(band, decoded) if given == "uint8" else decoded.take(band)
        roots = np.sqrt(np.maximum(cv2.transform(linear, matrix), 0))
        return encoded.take(np.rint(roots).astype(np.intp), mode="clip")

    return change
