"""RGB colour spaces: the standard ones, and those that a file or a display describes."""

from dataclasses import dataclass, field
from functools import cache, lru_cache

import numpy as np

from neuralpreset_app.color import icc
from neuralpreset_app.color.curves import LINEAR, SRGB_CURVE, Curve, Floats, PowerCurve
from neuralpreset_app.color.icc_tables import TableSpace
from neuralpreset_app.color.picture import SRGB, Colors, ColorSpace, OutputSpace

Matrix = tuple[tuple[float, ...], ...]
Chromaticity = tuple[float, float]

_D65 = (0.3127, 0.3290)
_BRADFORD = np.array(
    [[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]]
)


def colorants(
    red: Chromaticity, green: Chromaticity, blue: Chromaticity, white: Chromaticity = _D65
) -> Matrix:
    """Linear RGB to XYZ under D50, as a profile holds it."""
    xyz = np.array([[x, y, 1 - x - y] for x, y in (red, green, blue, white)]).T
    return _adapted(xyz[:, :3] * np.linalg.solve(xyz[:, :3], xyz[:, 3] / white[1]))


def _adapted(to_xyz: Floats) -> Matrix:
    """Bradford adaptation, so that the space's white is exactly the white of every other."""
    scale = (_BRADFORD @ icc.D50) / (_BRADFORD @ to_xyz.sum(axis=1))
    matrix = np.linalg.solve(_BRADFORD, scale[:, None] * (_BRADFORD @ to_xyz))
    return tuple(map(tuple, matrix.tolist()))


SRGB_PRIMARIES = colorants((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
P3_PRIMARIES = colorants((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
ADOBE_PRIMARIES = colorants((0.64, 0.33), (0.21, 0.71), (0.15, 0.06))
REC2020_PRIMARIES = colorants((0.708, 0.292), (0.170, 0.797), (0.131, 0.046))


def between(source: Matrix, target: Matrix) -> Floats:
    """(3, 3): linear light in the primaries of `source` to those of `target`."""
    return np.asarray(np.linalg.solve(np.array(target), np.array(source)), np.float64)


@dataclass(frozen=True)
class RgbSpace:
    """Three primaries and a curve for each. Both a `ColorSpace` and an `OutputSpace`."""

    primaries: Matrix
    curves: tuple[Curve, Curve, Curve]
    lattice_size: int = field(default=65, compare=False)
    name: str = field(default="", compare=False)

    def decode(self, colors: Colors | Floats) -> Floats:
        """(..., 3) values to linear light in the same primaries."""
        values = np.asarray(colors, np.float64)
        return np.stack([c.decode(values[..., i]) for i, c in enumerate(self.curves)], axis=-1)

    def encode(self, light: Floats) -> Colors:
        channels = [curve.encode(light[..., i]) for i, curve in enumerate(self.curves)]
        return np.stack(channels, axis=-1).astype(np.float32)

    def to_srgb(self, colors: Colors) -> Colors:
        return _SRGB.encode(self.decode(colors) @ between(self.primaries, SRGB_PRIMARIES).T)

    def from_srgb(self, colors: Colors) -> Colors:
        return self.encode(_SRGB.decode(colors) @ between(SRGB_PRIMARIES, self.primaries).T)

    @property
    def is_perceptual(self) -> bool:
        """False for linear light, whose shadows would all fall in a lattice's first cell."""
        return bool(self.decode(np.full(3, 0.5)).max() < 0.35)


def rgb_space(primaries: Matrix, curve: Curve, name: str = "", lattice_size: int = 65) -> RgbSpace:
    return RgbSpace(primaries, (curve, curve, curve), lattice_size, name)


_SRGB = rgb_space(SRGB_PRIMARIES, SRGB_CURVE, "sRGB")
DISPLAY_P3 = rgb_space(P3_PRIMARIES, SRGB_CURVE, "Display P3", 49)
ADOBE_RGB = rgb_space(ADOBE_PRIMARIES, PowerCurve(563 / 256), "Adobe RGB (1998) compatible", 49)
REC2020 = rgb_space(REC2020_PRIMARIES, SRGB_CURVE)


def as_rgb(space: ColorSpace | OutputSpace) -> RgbSpace | None:
    """The space as primaries and curves, if it is no more than that."""
    if isinstance(space, RgbSpace):
        return space
    return _SRGB if space == SRGB else None


def standard(space: RgbSpace) -> ColorSpace:
    """sRGB, Display P3 or Adobe RGB if `space` is one of them up to rounding, else `space`.

    Dozens of profiles describe each of these. Knowing them lets pixels through untouched.
    """
    ramp = np.linspace(0, 1, 64)[:, None].repeat(3, axis=1)
    for known in (_SRGB, DISPLAY_P3, ADOBE_RGB):
        tones = _SRGB.encode(space.decode(ramp)) - _SRGB.encode(known.decode(ramp))
        if np.allclose(space.primaries, known.primaries, atol=1e-3) and abs(tones).max() < 2e-3:
            return SRGB if known is _SRGB else known
    return space


@lru_cache(maxsize=32)
def profile_space(data: bytes) -> ColorSpace:
    """The space of an RGB or grey ICC profile. Raises `icc.ProfileError`."""
    profile = icc.read_profile(data)
    if profile.model == b"GRAY":
        return standard(RgbSpace(SRGB_PRIMARIES, profile.curves()))
    if profile.model != b"RGB ":
        raise icc.ProfileError("it describes neither RGB nor grey")
    if profile.has_tables:  # they take precedence over a matrix in the same profile
        space = TableSpace(data)
        space.to_srgb(np.zeros((1, 3), np.float32))  # fails now rather than when rendering
        return space
    return standard(RgbSpace(_adapted(profile.colorants()), profile.curves()))


def display_space(data: bytes) -> OutputSpace:
    """The space of a display's ICC profile; sRGB if there is none, or it cannot be used."""
    try:
        space = profile_space(data)
        if isinstance(space, RgbSpace | TableSpace):
            space.from_srgb(np.zeros((1, 3), np.float32))
            return space
    except icc.ProfileError:
        pass
    return SRGB


@cache
def profile_of(space: OutputSpace) -> bytes:
    """The ICC profile to embed in a file in sRGB, Display P3 or Adobe RGB."""
    rgb = as_rgb(space)
    if rgb is None or not isinstance(rgb.curves[0], PowerCurve):
        raise ValueError("only a standard space can be embedded")
    return icc.write_profile(rgb.name, np.array(rgb.primaries), rgb.curves[0])


# ITU-T H.273, by which HEIC, AVIF and PNG name their colours without a profile.
CODED_PRIMARIES = {9: REC2020_PRIMARIES, 11: P3_PRIMARIES, 12: P3_PRIMARIES}
# Stills marked with a video curve (1, 6, 14, 15) are shown with sRGB's by every browser.
CODED_CURVES = {4: PowerCurve(2.2), 5: PowerCurve(2.8), 8: LINEAR}
