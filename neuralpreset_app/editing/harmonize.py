"""Harmonisation (Neural Preset, section 5): a pasted foreground takes its background's look."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.convert import convert
from neuralpreset_app.color.picture import (
    SRGB,
    Colors,
    OutputSpace,
    Picture,
    Pixels,
    quantize,
    to_float,
)
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.style import style_look
from neuralpreset_app.errors import UserError

PALETTE = 0.25
_MOST_SAMPLES = 256**2
_BAND = 256


def harmonize(
    engine: Engine,
    composite: Picture,
    mask: NDArray[np.generic],
    strength: float = 1.0,
    palette: float | None = None,
    output: OutputSpace = SRGB,
) -> Pixels:
    """The composite in `output`, at its own depth, with only the foreground changed.

    `mask` is (height, width) of bool or of any pixel type, white on the foreground; grey blends.
    It may be another size than the composite, but must have the same shape.
    """
    share = _share(mask, composite.pixels.shape[:2])
    foreground, background = (_gathered(composite, part) for part in (share > 0.5, share <= 0.5))
    edit = Edit(style_look([background]), strength, PALETTE if palette is None else palette)
    result = engine.render(composite, engine.grade(analyze(foreground), edit), output=output)
    plain = convert(composite, output, composite.pixels.dtype)
    blended = np.empty_like(plain)
    for top in range(0, len(plain), _BAND):
        rows = slice(top, top + _BAND)
        old, new = to_float(plain[rows]), to_float(result[rows])
        blended[rows] = quantize(old + share[rows, :, None] * (new - old), plain.dtype)
    return blended


def mask_of(picture: Picture) -> NDArray[np.generic]:
    """The mask in a picture: the transparency of a cut-out, or else its brightness."""
    if picture.alpha is not None and np.ptp(picture.alpha) > 0:
        return picture.alpha
    return np.asarray(picture.pixels.max(-1))


def _share(mask: NDArray[np.generic], shape: tuple[int, ...]) -> Colors:
    if mask.ndim != 2 or abs(mask.shape[1] * shape[0] / (mask.shape[0] * shape[1]) - 1) > 0.02:
        sizes = ("×".join(map(str, size[::-1])) for size in (mask.shape, shape))
        raise UserError("The mask is {}, which does not fit a photo of {}.".format(*sizes))
    share = mask.astype(np.float32) if mask.dtype == bool else to_float(mask).clip(0, 1)
    return np.asarray(cv2.resize(share, shape[::-1]), np.float32)


def _gathered(picture: Picture, where: NDArray[np.bool_]) -> Picture:
    """A square of the pixels `where`, mixed so that an even backdrop is not taken for a border."""
    places = np.flatnonzero(where)
    side = math.isqrt(min(len(places), _MOST_SAMPLES))
    if side < 4:
        raise UserError("The mask must be white on what was pasted in, and black on the rest.")
    chosen = np.random.default_rng(0).choice(places, side * side, replace=False)
    return Picture(picture.pixels.reshape(-1, 3)[chosen].reshape(side, side, 3), picture.space)
