"""Making a picture smaller, and opaque, for a preview or an export."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.picture import Picture, Pixels, white_level
from neuralpreset_app.formats.vips import from_array, to_array


def fitted_size(size: tuple[int, int], long_edge: int | None) -> tuple[int, int]:
    """Width and height within `long_edge`. A photo is never enlarged."""
    scale = min(1, (long_edge or max(size)) / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def resized(picture: Picture, size: tuple[int, int]) -> Picture:
    """8 or 16-bit pixels reduced by a Lanczos filter, in their own perceptual encoding."""
    height, width = picture.pixels.shape[:2]
    if (width, height) == size:
        return picture
    image = from_array(picture.pixels)
    factors = max(1, width / size[0]), max(1, height / size[1])
    if picture.alpha is None:
        return Picture(to_array(image.reduce(*factors, gap=2)), picture.space)
    # Without weighting by alpha, the colours hidden under transparency would bleed into edges.
    alpha = from_array(at_depth(picture.alpha, picture.pixels.dtype))
    small = image.bandjoin(alpha).premultiply().reduce(*factors, gap=2).unpremultiply()
    bands = to_array((small + 0.5).cast(image.format))
    return Picture(bands[..., :3].copy(), picture.space, bands[..., 3].copy())


def quickly_resized(picture: Picture, size: tuple[int, int], threaded: bool) -> Picture:
    """As `resized`, for a caller that can wait for numba to load, as a first preview cannot."""
    pixels = picture.pixels
    if pixels.dtype == np.uint8 and picture.alpha is None and pixels.shape[1::-1] != size:
        from neuralpreset_app.color import lanczos

        if min(size) >= lanczos.STRIP and size[0] <= pixels.shape[1] and size[1] <= len(pixels):
            return Picture(lanczos.reduced(pixels, size, threaded), picture.space)
    return resized(picture, size)


def at_depth(alpha: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    if alpha.dtype == dtype:
        return alpha
    return (
        alpha * np.uint16(257) if dtype == np.uint16 else cv2.convertScaleAbs(alpha, alpha=1 / 257)
    )


def flattened(pixels: Pixels, alpha: NDArray[Any] | None) -> Pixels:
    """8-bit pixels laid over white, in place."""
    if alpha is not None:
        cover = at_depth(alpha, pixels.dtype)
        ink = cv2.multiply(~pixels, cv2.merge([cover] * 3), scale=1 / white_level(pixels.dtype))
        np.invert(ink, out=pixels)
    return pixels
