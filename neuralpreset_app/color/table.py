"""The lattice of colours on which everything is computed, and the table that results."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.looks import Content
from neuralpreset_app.color.picture import Colors, Region

LEAST_GAIN = 0.1
_FARTHEST = 30_000  # Whites. At 16 bits, that still fits an int32.


@lru_cache(maxsize=8)
def lattice(size: int) -> Colors:
    """(size, size, size, 3) evenly spaced colours in 0..1, indexed [r, g, b]. Read-only."""
    axis = np.linspace(0, 1, size, dtype=np.float32)
    colors = np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), axis=-1)
    colors.flags.writeable = False
    return colors


@dataclass(frozen=True, eq=False)
class Footprint(Content):
    """The nodes of a lattice that one picture's pixels read: for a photo, about a tenth."""

    size: int
    nodes: NDArray[np.intp]
    """Indices into the flattened lattice."""

    def of(self, colors: Colors) -> Colors:
        """(n, 3): these nodes of a whole lattice."""
        return colors.reshape(-1, 3).take(self.nodes, axis=0)


@dataclass(frozen=True, eq=False)
class Table:
    """What each colour of a lattice becomes: (size, size, size, 3), unclipped.

    With a `footprint` the values are (n, 3), and the table serves only that footprint's picture.
    """

    values: Colors
    footprint: Footprint | None = None

    @property
    def size(self) -> int:
        return self.footprint.size if self.footprint else len(self.values)

    @cached_property
    def nodes(self) -> NDArray[np.float32]:
        """(size³, 4): padded so that a node loads as one vector, and finite so that it converts."""
        nodes = np.zeros((self.size**3, 4), np.float32)
        values = np.fmin(np.fmax(self.values.reshape(-1, 3), -_FARTHEST), _FARTHEST)
        for channel in range(3):
            nodes[self.footprint.nodes if self.footprint else ..., channel] = values[:, channel]
        return nodes

    @cached_property
    def edges(self) -> tuple[NDArray[np.int16], int]:
        """The kernel's quicker form, for results of 8 bits. It is four times as large."""
        from neuralpreset_app.color.kernel import edges_of

        chosen = self.footprint.nodes if self.footprint else np.arange(len(self.nodes))
        reach = float(np.fmax.reduce(abs(self.values - 0.5), None))
        return edges_of(self.nodes.ravel(), self.size, chosen, reach)


@dataclass(frozen=True, eq=False)
class GainMap:
    """Local light, as the coefficients of a guided filter, so that it follows edges at any size.

    `coefficients` is (rows, columns, 2): a slope and an offset at the centre of each cell of a grid
    over the photo. A pixel's gain is g = slope * mean(r, g, b) + offset, at least `LEAST_GAIN`,
    and it is scaled by g / (1 + (g - 1) * max(r, g, b)), which keeps its hue and cannot clip.
    """

    coefficients: NDArray[np.float32]

    @property
    def most(self) -> float:
        """No pixel's gain is higher."""
        return float((self.coefficients[..., 1] + self.coefficients[..., 0].clip(0, None)).max())

    def stretched(
        self, window: Region, width: int, height: int
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The map as (rows, 2, width) over pixels that show `window`, and each row's place."""
        left, top, right, bottom = window
        rows, columns = self.coefficients.shape[:2]
        wide = self.coefficients.transpose(0, 2, 1).reshape(-1, columns)
        wide = wide @ _stretching(left, right, width, columns)
        return wide.reshape(rows, 2, width), _places(top, bottom, height, rows)


@lru_cache(maxsize=4)
def _stretching(start: float, end: float, pixels: int, cells: int) -> NDArray[np.float32]:
    """(cells, pixels): the weights of linear interpolation."""
    apart = _places(start, end, pixels, cells) - np.arange(cells, dtype=np.float32)[:, None]
    return np.asarray(np.maximum(1 - abs(apart), 0), np.float32)


def _places(start: float, end: float, pixels: int, cells: int) -> NDArray[np.float32]:
    centres = start + (np.arange(pixels) + 0.5) / pixels * (end - start)
    return (centres * cells - 0.5).clip(0, cells - 1).astype(np.float32)
