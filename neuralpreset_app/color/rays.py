"""Where local light can take a picture's colours: it only moves them along rays from black."""

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.compiled import compiled
from neuralpreset_app.color.table import LEAST_GAIN

_SLACK = 0.01
"""Of a cell, for the lookup's rounding."""


@compiled()
def mark_along_rays(
    cells: NDArray[np.intp], size: int, most: float, marks: NDArray[np.bool_]
) -> None:
    """Mark every cell that a colour of these `cells` reaches at any gain up to `most`."""
    for cell in cells:
        red, green, blue = cell // size // size, cell // size % size, cell % size
        top = max(red, green, blue)
        # The formula of `GainMap` scales a cell's darkest corner most, either way.
        least_scale = LEAST_GAIN / (1 + (LEAST_GAIN - 1) * top / (size - 1))
        span = most / (1 + (most - 1) * top / (size - 1)) - least_scale
        steps = int(span * (top + 1)) + 1
        for step in range(steps):
            low, high = least_scale + span * step / steps, least_scale + span * (step + 1) / steps
            for r in range(*_between(red, low, high, size)):
                for g in range(*_between(green, low, high, size)):
                    for b in range(*_between(blue, low, high, size)):
                        marks[(r * size + g) * size + b] = True


@compiled(inline="always")
def _between(cell: int, low: float, high: float, size: int) -> tuple[int, int]:
    return int(low * cell - _SLACK), min(int(high * (cell + 1) + _SLACK) + 1, size)
