"""Auto and the correction sliders: from a thumbnail to settings, and from settings to colours."""

from dataclasses import astuple, replace
from pathlib import Path

import cv2
import numpy as np

from neuralpreset_app.color.picture import Colors
from neuralpreset_app.color.srgb import to_linear
from neuralpreset_app.color.table import GainMap
from neuralpreset_app.editing.edit import Correction, Sliders
from neuralpreset_app.editing.grade import Estimate
from neuralpreset_app.errors import UserError
from neuralpreset_app.models import filters
from neuralpreset_app.models.predictor import Predictor, inputs_of, load_predictor
from neuralpreset_app.models.view import view_of, white_of
from neuralpreset_app.paths import RESOURCES

SHIPPED_WEIGHTS = RESOURCES / "correction.safetensors"

_GAIN_CELLS = 24
"""Cells along the long side of a gain map."""
_TEXTURE = 0.04
"""Differences below this share of the photo's white are texture, which keeps its contrast."""
_DARKEST_GREY = 2 / 255


class Corrector:
    """The predictor, ready to use from any thread."""

    def __init__(self, weights: Path | None = None) -> None:
        self.model = load_predictor(weights or SHIPPED_WEIGHTS)

    def estimate(self, thumbnail: Colors) -> Estimate:
        """What Auto would do to a (height, width, 3) thumbnail in extended sRGB."""
        return estimate_with(self.model, thumbnail)


def estimate_with(model: Predictor, thumbnail: Colors) -> Estimate:
    settings, local, _ = model(*inputs_of(view_of(thumbnail).clip(0, 1)[None]))
    values = filters.within_limits(settings)[0]
    sliders = Sliders(**dict(zip(filters.SLIDERS, values.tolist(), strict=False)))
    return Estimate(sliders, values[filters.REMAINDER], local[0])


def correct_colors(colors: Colors, estimate: Estimate | None, correction: Correction) -> Colors:
    """The global filters on (..., 3) extended sRGB. At rest, the same colours come back."""
    settings = _settings(estimate, correction)
    settings[:, filters.LOCAL_LIGHT] = 0
    if not settings.any():
        return colors
    planes = np.array(colors.reshape(-1, 3).T, np.float32, order="C")
    corrected = filters.apply_global(planes[None], settings)[0]
    return np.stack(list(corrected), axis=-1).reshape(colors.shape)


def gain_map(
    thumbnail: Colors, estimate: Estimate | None, correction: Correction
) -> GainMap | None:
    """Local light for a thumbnail in its photo's own encoding; None when the slider is at rest.

    The wanted gain is fitted, window by window, as a straight line in brightness (a guided filter).
    A line passes through the gains of both sides of an edge, so neither side gets a halo.
    """
    amount = _settings(estimate, correction)[0, filters.LOCAL_LIGHT]
    if amount == 0:
        return None
    brightness = thumbnail.clip(0, 1) @ np.full(3, 1 / 3, np.float32)
    height, width = brightness.shape
    if estimate is not None and correction.auto:
        share = cv2.resize(estimate.local, (width, height), interpolation=cv2.INTER_LINEAR)
        amount = amount * (1 + min(correction.amount, 1) * (share - 1))
    white = white_of(brightness.ravel())
    gain = filters.local_gain(brightness, white, amount)

    cells = [max(1, round(_GAIN_CELLS * side / max(height, width))) for side in (width, height)]
    moments = cv2.merge([brightness, gain, brightness * brightness, brightness * gain])
    windows = cv2.blur(cv2.resize(moments, cells, interpolation=cv2.INTER_AREA), (5, 5))
    mean, mean_gain, square, product = np.moveaxis(windows, -1, 0)
    texture = (_TEXTURE * max(white.item(), 0.05)) ** 2
    slope = (product - mean * mean_gain) / (square - mean * mean + texture)
    lines = np.stack([slope, mean_gain - slope * mean], axis=-1)
    return GainMap(np.asarray(cv2.blur(lines, (3, 3)), np.float32))


def white_balance_for(color: Colors, estimate: Estimate | None, correction: Correction) -> Sliders:
    """The eyedropper: the offsets that make the uncorrected (3,) extended sRGB `color` grey."""
    if np.max(color) < _DARKEST_GREY:
        raise UserError("That spot is too dark to show the colour of the light. Pick a grey.")
    spot = np.maximum(np.asarray(color, np.float32), np.float32(_DARKEST_GREY / 4))
    stops = np.array([filters.TEMPERATURE_STOPS, filters.TINT_STOPS]).T
    to_sliders = np.linalg.inv(stops[[0, 2]] - stops[1])

    def cast(color: Colors) -> Colors:
        light = np.log2(to_linear(color).clip(1e-5, None))
        return np.asarray(to_sliders @ (light[[0, 2]] - light[1]), np.float32)

    settings = _settings(estimate, replace(correction, offsets=Sliders()))
    automatic = settings[0, filters.TEMPERATURE : filters.TINT + 1]
    wanted = (-cast(spot)).clip(-1, 1)
    # That is exact but for the remainder, whose small cast a few more steps take out. They are
    # short because contrast and saturation magnify them, and in monochrome they would do nothing.
    probe = _settings(estimate, correction)
    probe[:, filters.SATURATION] = probe[:, filters.SATURATION].clip(-0.5, None)
    for _ in range(20):
        probe[0, filters.TEMPERATURE : filters.TINT + 1] = wanted
        result = filters.apply_global(spot[None, :, None], probe)
        wanted = (wanted - 0.35 * cast(result.ravel())).clip(-1, 1)
    temperature, tint = (wanted - automatic).tolist()
    return replace(correction.offsets, temperature=temperature, tint=tint)


def _settings(estimate: Estimate | None, correction: Correction) -> Colors:
    """(1, SETTINGS): Auto's share and the user's offsets, within the sliders' ends."""
    settings = np.zeros((1, filters.SETTINGS), np.float32)
    sliders = correction.offsets
    if estimate is not None and correction.auto:
        sliders = sliders.plus(estimate.sliders, correction.amount)
        share = correction.amount * correction.remainder
        settings[0, filters.REMAINDER] = estimate.remainder * share
    settings[0, : len(filters.SLIDERS)] = astuple(sliders)
    return np.asarray(filters.within_limits(settings))
