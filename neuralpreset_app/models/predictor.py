"""The network h(x; θ) that sets the universal filters for a photo.

A convolutional trunk looks at the picture. The global head joins what it finds with the colour
statistics and sets every slider; the local head says where Local light acts.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from neuralpreset_app.color.arrays import Array, library, like
from neuralpreset_app.errors import FileError
from neuralpreset_app.models import filters
from neuralpreset_app.models.layers import Convolution, Linear, Network, relu, sigmoid, silu
from neuralpreset_app.models.view import STATISTICS, Floats, grid_of, statistics_of
from neuralpreset_app.models.weights import pack_weights, read_weights

FORMAT = "neuralpreset correction 2"
_FIRST_FORMAT, _FIRST_STATISTICS = "neuralpreset correction 1", 249
WIDTHS = {
    "conv1": 24,
    "conv2": 48,
    "conv3": 64,
    "conv4": 96,
    "local": 32,
    "dense1": 352,
    "dense2": 288,
    "dense3": 256,
}
"""The channels of each layer before pruning."""
TRUNK = ("conv1", "conv2", "conv3", "conv4")
DENSE = ("dense1", "dense2", "dense3")
MASKED = "conv2"
"""The layer whose weak positions are masked (Eq. 12 and 13)."""

_MOST_CHANNELS = 2048
_SCALES = np.vstack(
    [
        np.diag([2.0, 0.5, 0.25, *[0.5] * 5, 0.2, *[0.05] * 12]),
        # One more output moves the affine's diagonal and offsets together: the black point.
        [*[0] * filters.AFFINE.start, 0.1, 0, 0, -0.1, 0, 0.1, 0, -0.1, 0, 0, 0.1, -0.1],
    ]
)
_OPPONENTS = ((0.6, 1.2, 0.2), (3.0, 0.0, -3.0), (-3.0, 6.0, -3.0))

Tap = Callable[[str, Array], Array]
"""Gets each hidden layer's name and output, and returns what the next layer is to read."""


class Prediction(NamedTuple):
    settings: Array
    """(batch, SETTINGS), as `filters.apply_global` takes them."""
    local: Array
    """(batch, rows, columns) from 0 to 2: the share of Local light at each place."""
    scene: Array
    """(batch, channels): what the trunk told the global head."""


def inputs_of(views: Floats) -> tuple[Floats, Floats]:
    """The statistics and the pictures that `Predictor` takes, from views in 0..1."""
    picture = grid_of(views)
    # Scaled to its own brightest value, a dark frame shows the trunk as much as a bright one.
    scale = 1 / (views.max(axis=(1, 2), keepdims=True) + np.float32(0.02))
    pixels = picture.reshape(len(views), 3, -1).swapaxes(1, 2)
    opponents = pixels @ (np.array(_OPPONENTS, np.float32).T * scale)
    opponents[..., 0] -= 1
    return statistics_of(views), opponents.reshape(len(views), *picture.shape[2:], 3)


def _untouched(name: str, values: Array) -> Array:
    return values


class Predictor(Network):
    MEASURED = "center", "spread", "threshold"

    def __init__(self, widths: Mapping[str, int] = WIDTHS) -> None:
        self.widths = dict(widths)
        self.layers: dict[str, Linear] = {}
        for name, inputs in zip(TRUNK, (3, *(widths[name] for name in TRUNK)), strict=False):
            self.layers[name] = Convolution(inputs, widths[name], 3, stride=2, start=6**0.5)
        self.layers["local"] = Convolution(widths["conv4"], widths["local"], 3)
        self.layers["map"] = Convolution(widths["local"], 1, 1, start=0.1)
        self.layers["scene"] = Linear(widths["conv4"], widths["dense1"], bias=False, start=0)
        for name, inputs in zip(DENSE, (STATISTICS, *(widths[n] for n in DENSE)), strict=False):
            self.layers[name] = Linear(inputs, widths[name])
        self.layers["settings"] = Linear(widths["dense3"], filters.SETTINGS + 2, start=0.1)
        self.center: Array = np.zeros(STATISTICS, np.float32)
        self.spread: Array = np.ones(STATISTICS, np.float32)
        self.threshold: Array = np.zeros((), np.float32)

    def __call__(self, statistics: Array, pictures: Array, tap: Tap = _untouched) -> Prediction:
        features = pictures
        for name in TRUNK:
            features = tap(name, relu(self.layers[name](features)))
            if name == MASKED and self.threshold > 0:
                features = features * (features.mean(-1)[..., None] >= self.threshold)
        share = self.layers["map"](tap("local", relu(self.layers["local"](features))))
        local, scene = 1 + library(share).tanh(share[..., 0]), features.mean((1, 2))
        return Prediction(self.settings(statistics, scene, tap), local, scene)

    def settings(self, statistics: Array, scene: Array = None, tap: Tap = _untouched) -> Array:
        """The global head. It works without `scene` too, which is how training begins."""
        xp = library(statistics)
        # asinh tames the long tails that very dark frames give the statistics.
        hidden = self.layers["dense1"](0.7 * xp.asinh((statistics - self.center) / self.spread))
        if scene is not None:
            hidden = hidden + self.layers["scene"](scene)
        for name, reader in zip(DENSE, (*DENSE[1:], "settings"), strict=True):
            hidden = self.layers[reader](tap(name, silu(hidden)))
        # One gate over all settings makes "leave this photo alone" easy to say exactly.
        settings = hidden[:, :-1] @ like(_SCALES, hidden) * sigmoid(3 * hidden[:, -1:] + 1)
        return xp.concatenate([settings[:, :1], xp.tanh(settings[:, 1:])], 1)


def pack_predictor(model: Predictor) -> bytes:
    """The bytes of a weights file."""
    return pack_weights(model.weights(), {"format": FORMAT})


def load_predictor(path: Path) -> Predictor:
    """A predictor of whatever widths the file has."""
    weights, notes = read_weights(path)
    if notes.get("format") not in (FORMAT, _FIRST_FORMAT):
        raise FileError(path, "not a model made by this release's `neuralpreset train correction`")
    try:
        if notes["format"] == _FIRST_FORMAT:
            weights = _deaf_to_later_statistics(weights)
        widths = {name: len(weights[f"layers.{name}.bias"]) for name in WIDTHS}
        if not all(0 < width <= _MOST_CHANNELS for width in widths.values()):
            raise ValueError("a layer has an impossible size")
        model = Predictor(widths)
        model.load(weights)
        if not all(np.isfinite(w).all() for w in weights.values()) or model.spread.min() <= 0:
            raise ValueError("it holds invalid numbers")
    except (KeyError, TypeError, ValueError) as error:
        raise FileError(path, f"a damaged correction model ({error})") from error
    return model


def _deaf_to_later_statistics(weights: dict[str, Array]) -> dict[str, Array]:
    more, first = (0, STATISTICS - _FIRST_STATISTICS), "layers.dense1.weight"
    return weights | {
        "center": np.pad(weights["center"], more),
        "spread": np.pad(weights["spread"], more, constant_values=1),
        first: np.pad(weights[first], ((0, 0), more)),
    }
