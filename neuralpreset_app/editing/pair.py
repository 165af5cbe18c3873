"""Learn a look from a photo before and after an edit made elsewhere."""

from typing import NamedTuple

import cv2
import numpy as np

from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.picture import Colors, Picture
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.align import overlay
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
    source, wanted = pair.before[pair.covered], pair.after[pair.covered]
    if source.std(0).max() < _LEAST_CONTRAST:
        raise UserError("The before is all one colour, so it cannot show what the edit does.")
    if adapt:
        normalizing = engine.table(engine.grade(analyze(before), Edit(_UNCHANGED)))
        source = Lut(normalizing.values).apply(source)
    weights, radius = _flatness(pair.before)[pair.covered], _radius(pair.after)[pair.covered]
    lut = fit_lut(source, wanted / vignette_gain(source, wanted, weights, radius), weights)
    error = np.square(lut.apply(source).clip(0, 1) - wanted.clip(0, 1)).mean()
    psnr = float(-10 * np.log10(error + 1e-10))
    # A test chart of gradients has no detail to compare, but then it fits.
    if psnr < CLOSE_PSNR and pair.likeness < _LEAST_LIKENESS:
        raise UserError(
            "The before and the after do not show the same photo. To take the look of another "
            "photo, use it as a style."
        )
    return PairFit(TableLook(lut, adapt), psnr)


def _flatness(colors: Colors) -> Colors:
    """Near 0 on edges, where resizing and sharpening make colours that the edit never saw."""
    spread = cv2.morphologyEx(colors, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(-1)
    return np.asarray(1 / (1 + (spread / _EDGE) ** 2), np.float32)


def _radius(colors: Colors) -> Colors:
    down, across = (np.linspace(-1, 1, side, dtype=np.float32) for side in colors.shape[:2])
    return np.asarray(np.hypot(down[:, None], across) * 0.5**0.5)
