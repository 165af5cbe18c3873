"""HDR photos (ITU-R BT.2100 PQ and HLG), tone-mapped for an ordinary screen or print."""

from dataclasses import dataclass

import numpy as np

from neuralpreset_app.color.curves import SRGB_CURVE, Floats
from neuralpreset_app.color.picture import Colors, ColorSpace
from neuralpreset_app.color.spaces import (
    CODED_CURVES,
    CODED_PRIMARIES,
    SRGB_PRIMARIES,
    Matrix,
    between,
    rgb_space,
    standard,
)

PQ, HLG = 16, 18  # their numbers in H.273

_WHITE_NITS = 203.0  # BT.2408's reference white
_KNEE = 0.4  # of reference white; shadows, mid-tones and most skin lie below, and are left alone


@dataclass(frozen=True)
class HdrSpace:
    primaries: Matrix
    transfer: int
    lattice_size: int = 65

    def to_srgb(self, colors: Colors) -> Colors:
        signal = np.clip(np.asarray(colors, np.float64), 0, 1)
        nits = _pq_nits(signal) if self.transfer == PQ else _hlg_nits(signal)
        light = nits / _WHITE_NITS @ between(self.primaries, SRGB_PRIMARIES).T
        # One gain for all three channels keeps the hue of a bright sky or a flame.
        peak = np.maximum(light.max(axis=-1, keepdims=True), _KNEE)
        over = (peak - _KNEE) / (1 - _KNEE)
        gain = (_KNEE + (1 - _KNEE) * over / (1 + over)) / peak
        return SRGB_CURVE.encode(light * gain).astype(np.float32)


def coded_space(primaries: int, transfer: int) -> ColorSpace:
    """The space that two H.273 code points name. Whatever is unspecified is sRGB's."""
    matrix = CODED_PRIMARIES.get(primaries, SRGB_PRIMARIES)
    if transfer in (PQ, HLG):
        return HdrSpace(matrix, transfer)
    return standard(rgb_space(matrix, CODED_CURVES.get(transfer, SRGB_CURVE)))


def _pq_nits(signal: Floats) -> Floats:
    power = signal ** (32 / 2523)
    ratio = np.maximum(power - 107 / 128, 0) / (2413 / 128 - 2392 / 128 * power)
    return np.asarray(10000 * ratio ** (8192 / 1305))


def _hlg_nits(signal: Floats) -> Floats:
    """On the reference display of 1,000 nits."""
    logarithmic = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal <= 0.5, signal**2 / 3, logarithmic)
    luminance = scene @ np.array([0.2627, 0.6780, 0.0593])
    return np.asarray(1000 * luminance[..., None] ** 0.2 * scene)
