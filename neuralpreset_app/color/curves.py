"""Transfer curves between a file's values and linear light, in the two forms that ICC knows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class PowerCurve:
    """ICC's parametric curve: (a·x + b)^gamma + e from x = d up, and c·x + f below.

    Both directions are mirrored below 0 and run on above 1.
    """

    gamma: float
    a: float = 1.0
    b: float = 0.0
    c: float = 0.0
    d: float = 0.0
    e: float = 0.0
    f: float = 0.0

    def decode(self, values: Floats) -> Floats:
        x = np.abs(values)
        power = np.maximum(self.a * x + self.b, 0) ** self.gamma + self.e
        return np.copysign(np.where(x >= self.d, power, self.c * x + self.f), values)

    def encode(self, light: Floats) -> Floats:
        y = np.abs(light)
        power = (np.maximum(y - self.e, 0) ** (1 / self.gamma) - self.b) / self.a
        toe = np.maximum(y - self.f, 0) / (self.c or 1.0)
        return np.copysign(np.where(y >= self.c * self.d + self.f, power, toe), light)


@dataclass(frozen=True)
class SampledCurve:
    """Linear light at evenly spaced values from 0 to 1, and level beyond them."""

    light: tuple[float, ...]

    def decode(self, values: Floats) -> Floats:
        return np.interp(values, np.linspace(0, 1, len(self.light)), self.light)

    def encode(self, light: Floats) -> Floats:
        # A measured curve may dip or stand still, and only a rising one has an inverse.
        rising, first = np.unique(np.maximum.accumulate(self.light), return_index=True)
        return np.interp(light, rising, first / (len(self.light) - 1))


Curve = PowerCurve | SampledCurve

LINEAR = PowerCurve(1.0)
SRGB_CURVE = PowerCurve(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
