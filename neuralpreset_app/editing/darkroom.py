"""The controls from which the built-in looks are mixed: a curve, a hue mixer and split toning.

Hue, chroma and lightness are those of Oklab (Björn Ottosson, 2020), in which a hue stays the same
hue as it gets darker or paler. Skin of every complexion lies near 50°.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.srgb import LUMA, from_linear, to_linear

Values = NDArray[np.float64]

_TO_CONES = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ]
)
_TO_OKLAB = np.array(
    [
        [0.2104542553, 0.7936177850, -0.0040720468],
        [1.9779984951, -2.4285922050, 0.4505937099],
        [0.0259040371, 0.7827717662, -0.8086757660],
    ]
)
# Skin holds its setting across a range of hues, so that cheeks and foreheads move together.
_BAND_HUES = (
    ("red", 15),
    ("skin", 42),
    ("skin", 66),
    ("yellow", 102),
    ("green", 140),
    ("aqua", 200),
    ("blue", 255),
    ("purple", 315),
)


class Band(NamedTuple):
    """What happens to one range of hues: a turn in degrees, a factor, and stops of light."""

    turn: float = 0.0
    chroma: float = 1.0
    stops: float = 0.0


class Tint(NamedTuple):
    """A colour to add: its hue in degrees, and its chroma in hundredths, where 1 is subtle."""

    hue: float = 0.0
    amount: float = 0.0


class LookRecipe(NamedTuple):
    """A grade of a neutral photo. Every default leaves the photo as it is."""

    curve: tuple[float, ...] = (0, 25, 50, 75, 100)
    """Where evenly spaced greys from black to white end up, in percent of encoded sRGB."""
    density: float = 0.5
    """0 bends only lightness; 1 bends each channel, so that contrast adds colour, as in a print."""
    saturation: float = 1.0
    red: Band = Band()
    skin: Band = Band()
    yellow: Band = Band()
    green: Band = Band()
    aqua: Band = Band()
    blue: Band = Band()
    purple: Band = Band()
    monochrome: tuple[float, float, float] | None = None
    """The shares of red, green and blue light in the grey, like a filter on the lens."""
    shadows: Tint = Tint()
    midtones: Tint = Tint()
    highlights: Tint = Tint()

    def develop(self, colors: Values) -> Values:
        """(..., 3) sRGB in 0..1 to sRGB in 0..1."""
        if self.monochrome is None:
            colors = self._mix_hues(colors)
        else:
            grey = from_linear(to_linear(colors) @ np.array(self.monochrome))
            colors = np.repeat(grey[..., None], 3, axis=-1)
        return self._tone(self._bend(colors.clip(0, 1))).clip(0, 1)

    def _mix_hues(self, colors: Values) -> Values:
        lightness, a, b = np.moveaxis(_to_oklab(colors), -1, 0)
        chroma, hue = np.hypot(a, b), np.degrees(np.arctan2(b, a))
        turn, factor, stops = self._bands_at(hue)
        factor = factor * self.saturation
        # More colour goes only where there is room for it, or a red dress would lose its folds.
        purity = 1 - (colors.min(-1) + 0.02) / (colors.max(-1) + 0.02)
        factor = np.where(factor > 1, 1 + (factor - 1) * (1 - purity**2), factor)
        # A near-grey has no hue to speak of: changing its light by hue would show the noise.
        colorfulness = chroma**2 / (chroma**2 + 0.07**2)
        scale = 2 ** (stops / 3 * colorfulness * np.minimum(2 - 2 * lightness**2, 1))
        angle, chroma = np.radians(hue + turn), chroma * factor
        mixed = np.stack([lightness, chroma * np.cos(angle), chroma * np.sin(angle)], axis=-1)
        return _from_oklab(mixed * scale[..., None])

    def _bands_at(self, hue: Values) -> list[Values]:
        centres = [centre for _, centre in _BAND_HUES]
        settings = np.array([getattr(self, name) for name, _ in _BAND_HUES])
        nearby = hue[..., None] + np.linspace(-12, 12, 5)  # The mean rounds off the corners.
        return [np.interp(nearby, centres, row, period=360).mean(-1) for row in settings.T]

    def _bend(self, colors: Values) -> Values:
        luma = (colors @ np.asarray(LUMA))[..., None]
        bent = _spline(self.curve, luma)
        # Colour shrinks with the room that is left for it between the new black and white.
        room = (self.curve[-1] - self.curve[0]) / 100
        lightness_only = bent + (colors - luma) * room * np.minimum(
            (bent + 0.05) / (luma + 0.05), 1
        )
        return lightness_only + self.density * (_spline(self.curve, colors) - lightness_only)

    def _tone(self, colors: Values) -> Values:
        lab = _to_oklab(colors.clip(0, 1))
        luma = (colors.clip(0, 1) @ np.asarray(LUMA))[..., None]
        # True black and paper white take no tint. It fades with the light, or it would swamp the
        # little chroma that dark skin and dark leaves have of their own.
        ends = np.tanh(lab[..., :1] ** 2 * 4.5) * np.tanh((1 - luma) * 9)
        shares = (1 - luma) ** 3, 3 * luma * (1 - luma), luma**3
        for tint, share in zip((self.shadows, self.midtones, self.highlights), shares, strict=True):
            angle = np.radians(tint.hue)
            lab += share * ends * tint.amount / 70 * np.array([0, np.cos(angle), np.sin(angle)])
        return _from_oklab(lab)


def _spline(percents: tuple[float, ...], x: Values) -> Values:
    """A cubic through evenly spaced points that never turns back (Fritsch and Butland's slopes)."""
    points = np.array(percents) / 100
    rises = np.diff(points)
    inner = 2 * rises[1:] * rises[:-1] / (rises[1:] + rises[:-1])
    slopes = np.array([1.5 * rises[0] - inner[0] / 2, *inner, 1.5 * rises[-1] - inner[-1] / 2])
    cell = np.minimum((x * len(rises)).astype(int), len(rises) - 1)
    t = x * len(rises) - cell
    bow = (1 - t) * (slopes[cell] - rises[cell]) - t * (slopes[cell + 1] - rises[cell])
    return np.asarray(points[cell] + t * rises[cell] + t * (1 - t) * bow)


def _to_oklab(colors: Values) -> Values:
    return np.asarray(np.cbrt(to_linear(colors) @ _TO_CONES.T) @ _TO_OKLAB.T)


def _from_oklab(lab: Values) -> Values:
    cones = (lab @ np.linalg.inv(_TO_OKLAB).T) ** 3
    return np.asarray(from_linear(cones @ np.linalg.inv(_TO_CONES).T))
