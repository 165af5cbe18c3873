"""Recognise black-and-white and toned pictures: those whose colour follows from their lightness."""

import numpy as np
from numpy.polynomial import polynomial

from neuralpreset_app.color.picture import Colors
from neuralpreset_app.color.srgb import LUMA

_NEUTRAL = 3 / 255
_STRAY = 4.5 / 255
"""How far 99% of a toned picture's colours may lie from its curve: rounding and JPEG noise."""
_STRONGEST_TONING = 0.22
"""Beyond this it is a blue sky or an orange wall, not a toner."""
_POINTS = 33


def is_neutral(colors: Colors) -> bool:
    """Whether (n, 3) sRGB colours are all grey, but for noise."""
    return _is_grey(_split(colors)[1])


def toning_of(colors: Colors) -> Colors | None:
    """What a monochrome picture adds to evenly spaced greys, as (points, 3); None if in colour."""
    luma, chroma = _split(colors)
    if _is_grey(chroma):
        return np.zeros((_POINTS, 3), np.float32)
    if not _stays_under(_STRONGEST_TONING, chroma, 0.99):
        return None
    terms = polynomial.polyvander(2.0 * luma.astype(float) - 1, 5)
    curve = np.linalg.solve(terms.T @ terms + 1e-3 * np.eye(6), terms.T @ chroma.T)
    if not _stays_under(_STRAY, curve.T @ terms.T - chroma, 0.99):
        return None
    darkest, lightest = np.quantile(luma, [0.005, 0.995])
    greys = np.linspace(0, 1, _POINTS)
    toning = polynomial.polyvander(2 * greys.clip(darkest, lightest) - 1, 5) @ curve
    # Past the tones that the picture has, the toner fades towards black and white.
    fading = np.interp(greys, [-0.02, darkest, lightest, 1.02], [0, 1, 1, 0])
    return np.asarray(toning * fading[:, None], np.float32)


def _split(colors: Colors) -> tuple[Colors, Colors]:
    """Luma, and the rest as (3, n) planes."""
    luma = colors @ LUMA
    return luma, np.array(colors.T, order="C") - luma


def _is_grey(chroma: Colors) -> bool:
    return _stays_under(_NEUTRAL, chroma, 0.995)


def _stays_under(limit: float, planes: Colors, share: float) -> bool:
    """Whether that share of (3, n) differences is under the limit in every channel."""
    return bool((abs(planes).max(0) < limit).mean() >= share)
