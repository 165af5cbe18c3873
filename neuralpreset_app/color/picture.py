"""Pixels, and the colour space that gives them their meaning."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Pixels = NDArray[Any]
"""(height, width, 3) uint8, uint16, or float32 in 0..1."""

Colors = NDArray[np.float32]
"""(..., 3), where 0 is black and 1 is white. Values beyond them are colours outside the gamut."""

Region = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of a photo's width and height."""

WHOLE: Region = (0.0, 0.0, 1.0, 1.0)


class ColorSpace(Protocol):
    """The encoding of a source's pixels. Hashable, because tables are cached by it."""

    @property
    def lattice_size(self) -> int:
        """The points an axis that a table needs to follow `to_srgb` closely."""

    def to_srgb(self, colors: Colors) -> Colors:
        """Encoded values in 0..1 to extended sRGB, unclipped."""

    def __hash__(self) -> int: ...


class OutputSpace(Protocol):
    """The encoding of an export or a display. Hashable."""

    def from_srgb(self, colors: Colors) -> Colors:
        """Extended sRGB to encoded values, unclipped."""

    def __hash__(self) -> int: ...


@dataclass(frozen=True)
class Srgb:
    """The space in which the models work."""

    lattice_size: int = 37
    """At 33, the bends of held skin and soft shadows put a few pixels 2/255 off."""

    def to_srgb(self, colors: Colors) -> Colors:
        return colors

    def from_srgb(self, colors: Colors) -> Colors:
        return colors


SRGB = Srgb()


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright pixels in their source's own, roughly perceptual, encoding."""

    pixels: Pixels
    space: ColorSpace = SRGB
    alpha: NDArray[Any] | None = None


@dataclass(frozen=True, eq=False)
class Preview(Picture):
    """A picture that is rendered again and again, and whose pixels nobody writes to."""

    _kept: dict[Hashable, tuple[Hashable, Any]] = field(default_factory=dict, init=False)

    def recall[Kept](self, purpose: Hashable, made_for: Hashable, make: Callable[[], Kept]) -> Kept:
        """What was last made of the pixels for this purpose, if it still fits. For any thread."""
        kept = self._kept.get(purpose)
        if kept is None or kept[0] != made_for:
            kept = self._kept[purpose] = made_for, make()
        return cast(Kept, kept[1])


def white_level(dtype: DTypeLike) -> float:
    """The value of white in pixels of this type."""
    kind = np.dtype(dtype)
    return 1.0 if kind.kind == "f" else float(256**kind.itemsize - 1)


def to_float(pixels: Pixels) -> Colors:
    """Pixels of any depth as float32 in 0..1."""
    colors: Colors = np.divide(pixels, white_level(pixels.dtype), dtype=np.float32)
    return colors


def quantize(colors: NDArray[Any], dtype: DTypeLike) -> Pixels:
    """Colours clipped to 0..1 and rounded to the nearest value of `dtype`."""
    scaled = colors.clip(0, 1) * white_level(dtype)
    pixels: Pixels = (scaled if np.dtype(dtype).kind == "f" else np.rint(scaled)).astype(dtype)
    return pixels
