"""Learn a look from a photo before and after an edit made elsewhere."""

from typing import NamedTuple

import cv2
import numpy as np

from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.picture import Colors, Picture
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.align import overlay, resized
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.errors import UserError
from neuralpreset_app.models.fitting import fit_lut, vignette_gain

CLOSE_PSNR = 30.0
"""Below this, much of the edit was not a change of colours: masks, a vignette, clarity."""

_UNCHANGED = TableLook(Lut(lattice(2)))
_LEAST_LIKENESS = 0.35
_LEAST_CONTRAST = 0.01
_EDGE = 0.04
_EXACT_PSNR, _SHARPENINGS = 45.0, 2


class PairFit(NamedTuple):
    look: TableLook
    psnr: float
    """How closely the look turns the before into the after, in dB, on reduced copies."""


def learn_pair(engine: Engine, before: Picture, after: Picture, *, adapt: bool = True) -> PairFit:
    """The after may be another size, cropped or straightened. Takes a second or two.

    With `adapt` the look starts from the normalised before, so it holds the edit's style and not
    its repair of this one exposure. Raises UserError for two different photos.
    """
    pair = overlay(before, after)
    if pair.before[pair.covered].std(0).max() < _LEAST_CONTRAST:
        raise UserError("The before is all one colour, so it cannot show what the edit does.")
    normalizing = _UNCHANGED.lut
    if adapt:
        normalizing = Lut(engine.table(engine.grade(analyze(before), Edit(_UNCHANGED))).values)
    source, wanted = normalizing.apply(pair.before[pair.covered]), pair.after[pair.covered]
    weights, radius = _flatness(pair.before)[pair.covered], _radius(pair.after)[pair.covered]
    vignette = vignette_gain(source, wanted, weights, radius)
    lut = fit_lut(source, wanted / vignette, weights)
    psnr = _psnr(lut.apply(source), wanted)
    if pair.sharper is not None and (vignette == 1).all() and CLOSE_PSNR < psnr < _EXACT_PSNR:
        lut, psnr = _sharpened(lut, normalizing.apply(pair.sharper), pair.after)
    # A test chart of gradients has no detail to compare, but then it fits.
    if psnr < CLOSE_PSNR and pair.likeness < _LEAST_LIKENESS:
        raise UserError(
            "The before and the after do not show the same photo. To take the look of another "
            "photo, use it as a style."
        )
    return PairFit(TableLook(lut, adapt), psnr)


def _sharpened(lut: Lut, source: Colors, after: Colors) -> tuple[Lut, float]:
    """A small after holds means of edited colours, and a harsh look makes those differ from the
    edited means. So edit first, reduce second, and hand what is missing back to the fine pixels."""
    small, large = after.shape[1::-1], source.shape[1::-1]
    edited = lut.apply(source).clip(0, 1)
    for _ in range(_SHARPENINGS):
        wanted = edited + cv2.resize(after - resized(edited, small), large)
        weights = np.ones(large[0] * large[1], np.float32)
        lut = fit_lut(source.reshape(-1, 3), wanted.reshape(-1, 3), weights)
        edited = lut.apply(source).clip(0, 1)
    return lut, _psnr(resized(edited, small), after)


def _psnr(result: Colors, wanted: Colors) -> float:
    return float(-10 * np.log10(np.square(result.clip(0, 1) - wanted.clip(0, 1)).mean() + 1e-10))


def _flatness(colors: Colors) -> Colors:
    """Near 0 on edges, where resizing and sharpening make colours that the edit never saw."""
    spread = cv2.morphologyEx(colors, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(-1)
    return np.asarray(1 / (1 + (spread / _EDGE) ** 2), np.float32)


def _radius(colors: Colors) -> Colors:
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) for side in colors.shape[:2])
    return np.asarray(np.hypot(down[:, None], across) * 0.5**0.5)
