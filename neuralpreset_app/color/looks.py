"""The two sources of a look. Neither depends on a model, so both outlive retraining."""

import hashlib
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.picture import Colors

Domain = tuple[tuple[float, float, float], tuple[float, float, float]]
"""The input colours at the first and at the last point of a table."""

UNIT: Domain = ((0.0, 0.0, 0.0), (1.0, 1.0, 1.0))


@dataclass(frozen=True, eq=False)
class Content:
    """A value that holds arrays, and compares and hashes by what is in them."""

    @cached_property
    def digest(self) -> str:
        """32 hex digits that are the same for equal values, on every machine."""
        summary = hashlib.blake2b(type(self).__name__.encode(), digest_size=16)
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Content):
                summary.update(value.digest.encode())
            elif isinstance(value, str):
                summary.update(value.encode())
            elif value is not None:
                numbers = np.asarray(value, "<f4")
                summary.update(f"{field.name}{numbers.shape}".encode() + numbers.tobytes())
        return summary.hexdigest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Content) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)


@dataclass(frozen=True, eq=False)
class Lut(Content):
    """(n, 3) curves, then an (n, n, n, 3) cube indexed [r, g, b]. Either may be absent."""

    cube: Colors | None = None
    curves: Colors | None = None
    cube_domain: Domain = UNIT
    curves_domain: Domain = UNIT

    @property
    def lattice_size(self) -> int:
        """The lattice that loses least of it: the cube's own points, where those are enough."""
        if self.cube is None or self.curves is not None or self.cube_domain != UNIT:
            return 65
        cells = len(self.cube) - 1
        return cells * -(-31 // cells) + 1

    def apply(self, colors: Colors) -> Colors:
        """Interpolate linearly. Inputs are clamped to the domain; outputs are not clipped."""
        if self.curves is not None:
            cell, within = _locate(colors, self.curves_domain, len(self.curves))
            low, high = self.curves[cell, [0, 1, 2]], self.curves[cell + 1, [0, 1, 2]]
            colors = low + within * (high - low)
        return colors if self.cube is None else _trilinear(self.cube, self.cube_domain, colors)


@dataclass(frozen=True, eq=False)
class StyleLook(Content):
    """A look to learn from photos: (n, 3) of their sRGB colours, sorted, so no picture is left."""

    colors: NDArray[np.uint8]


@dataclass(frozen=True, eq=False)
class TableLook(Content):
    """A fixed table. With `adapt` it acts on the normalised photo, else on the photo itself."""

    lut: Lut
    adapt: bool = True


Look = StyleLook | TableLook


def _locate(colors: Colors, domain: Domain, points: int) -> tuple[NDArray[np.int32], Colors]:
    low, high = np.array(domain, np.float32)
    position = ((colors - low) / (high - low)).clip(0, 1) * (points - 1)
    cell = np.minimum(np.floor(position), points - 2)
    return cell.astype(np.int32), position - cell


def _trilinear(cube: Colors, domain: Domain, colors: Colors) -> Colors:
    size, nodes = len(cube), cube.reshape(-1, 3)
    cell, within = _locate(colors.reshape(-1, 3), domain, size)
    first = (cell[:, 0] * size + cell[:, 1]) * size + cell[:, 2]
    weights = np.ascontiguousarray([1 - within.T, within.T])
    result = np.zeros(within.shape, np.float32)
    for r, g, b in product((0, 1), repeat=3):
        corner = nodes.take(first + (r * size + g) * size + b, axis=0)
        result += corner * (weights[r, 0] * weights[g, 1] * weights[b, 2])[:, None]
    return result.reshape(colors.shape)
