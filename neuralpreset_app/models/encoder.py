"""The encoder: from the statistics of a photo's colours to its code, the paper's d or r."""

from typing import NamedTuple

import numpy as np

from neuralpreset_app.color.arrays import Array
from neuralpreset_app.color.picture import Colors
from neuralpreset_app.models import statistics
from neuralpreset_app.models.layers import Linear, Network, leveled, silu, through

WIDTH = 384
SUMMARY = 96
_COMPONENTS = 384


class Code(NamedTuple):
    """All that the model keeps of a photo or a style. Each part has the same leading sides."""

    state: Array
    """What was learned of a photo's light, or of a style's look."""
    summary: Array
    quantiles: Array
    """These two mean the same for photos and styles, so that the two can be compared."""
    colors: Array
    """(..., n, 3): an even sample, of which any first few are even too."""

    def packed(self) -> Colors:
        return np.concatenate([part.ravel() for part in self])

    @staticmethod
    def unpacked(values: Colors) -> "Code | None":
        """A batch of one; None unless `packed` can have made the values."""
        ends = np.cumsum([WIDTH, SUMMARY, statistics.QUANTILES])
        state, summary, quantiles, colors = np.split(values[None], ends, 1)
        if colors.size < 12 or colors.size % 3:
            return None
        return Code(state, summary, quantiles, colors.reshape(1, -1, 3))


class Residual(Network):
    def __init__(self) -> None:
        self.inner, self.outer = Linear(WIDTH, WIDTH), Linear(WIDTH, WIDTH)

    def __call__(self, state: Array) -> Array:
        return state + self.outer(silu(self.inner(leveled(state))))


class Whitening(Network):
    """Decorrelates statistics: neighbouring quantiles are so alike that learning would crawl."""

    MEASURED = "mean", "matrix"

    def __init__(self, count: int, components: int) -> None:
        self.mean: Array = np.zeros(count, np.float32)
        self.matrix: Array = np.zeros((count, components), np.float32)

    def calibrate(self, examples: Colors) -> None:
        spread = examples.std(0) + 0.02 * abs(examples).max(0) + 1e-3
        self.mean[:] = examples.mean(0)
        variances, axes = np.linalg.eigh(np.cov(((examples - self.mean) / spread).T))
        whitening = axes / np.sqrt(variances.clip(0, None) + 0.3) / spread[:, None]
        self.matrix[:] = whitening[:, -self.matrix.shape[1] :]

    def __call__(self, described: Array) -> Array:
        return (described - self.mean) @ self.matrix


class Encoder(Network):
    """One branch reads a photo's light, and the other a style's look."""

    def __init__(self) -> None:
        few = len(statistics.OF_LIGHT)
        self.of_spread = Whitening(statistics.SPREAD, _COMPONENTS)
        self.of_light = Whitening(few, few)
        self.light, self.look = (
            [Linear(count, WIDTH), Residual(), Residual()] for count in (few, _COMPONENTS)
        )
        self.summary = Linear(_COMPONENTS, SUMMARY, bias=False)

    def calibrate(self, examples: Colors) -> None:
        self.of_spread.calibrate(examples[:, : statistics.SPREAD])
        self.of_light.calibrate(examples[:, statistics.OF_LIGHT])

    def light_of(self, described: Array) -> Array:
        return through(self.light, self.of_light(described[..., statistics.OF_LIGHT]))

    def look_of(self, spread: Array) -> Array:
        return through(self.look, spread)

    def spread_of(self, described: Array) -> Array:
        return self.of_spread(described[..., : statistics.SPREAD])

    def __call__(self, described: Array, colors: Array, *, as_style: bool) -> Code:
        spread = self.spread_of(described)
        state = self.look_of(spread) if as_style else self.light_of(described)
        return Code(state, self.summary(spread), described[..., : statistics.QUANTILES], colors)
