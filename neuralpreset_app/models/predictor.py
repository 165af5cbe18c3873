"""The network h(x; θ) that sets the universal filters for a photo.

A convolutional trunk looks at the picture. The global head joins what it finds with the colour
statistics and sets every slider; the local head says where Local light acts.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from neuralpreset_app.errors import FileError
from neuralpreset_app.models import filters
from neuralpreset_app.models.view import STATISTICS, Floats, grid_of, statistics_of
from neuralpreset_app.models.weights import pack_weights, read_weights

FORMAT = "neuralpreset correction 1"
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
_SCALES = (2.0, 0.5, 0.25, *[0.5] * 5, 0.2, *[0.05] * 12)
# One more output moves the affine's diagonal and offsets together, which sets the black point.
_BLACK_POINT = (*[0] * filters.AFFINE.start, 0.1, 0, 0, -0.1, 0, 0.1, 0, -0.1, 0, 0, 0.1, -0.1)
_OPPONENTS = ((0.6, 1.2, 0.2), (3.0, 0.0, -3.0), (-3.0, 6.0, -3.0))


class Prediction(NamedTuple):
    settings: Tensor
    """(batch, SETTINGS), as `filters.apply_global` takes them."""
    local: Tensor
    """(batch, 1, rows, columns) from 0 to 2: the share of Local light at each place."""
    scene: Tensor
    """(batch, channels): what the trunk told the global head."""


def inputs_of(views: Floats) -> tuple[Tensor, Tensor]:
    """The statistics and the pictures that `Predictor` takes, from views in 0..1."""
    picture = grid_of(views)
    # Scaled to its own brightest value, a dark frame shows the trunk as much as a bright one.
    scale = 1 / (views.max(axis=(1, 2), keepdims=True) + np.float32(0.02))
    pixels = picture.reshape(len(views), 3, -1).swapaxes(1, 2)
    opponents = pixels @ (np.array(_OPPONENTS, np.float32).T * scale)
    opponents[..., 0] -= 1
    channels_last = opponents.reshape(len(views), *picture.shape[2:], 3)
    return torch.from_numpy(statistics_of(views)), torch.from_numpy(channels_last).movedim(3, 1)


class Predictor(nn.Module):
    center: Tensor
    spread: Tensor
    threshold: Tensor
    scales: Tensor

    def __init__(self, widths: Mapping[str, int] = WIDTHS) -> None:
        super().__init__()
        self.widths = dict(widths)
        self.dropout = 0.0
        self.layers = nn.ModuleDict()
        for name, inputs in zip(TRUNK, (3, *(widths[name] for name in TRUNK)), strict=False):
            self.layers[name] = nn.Conv2d(inputs, widths[name], 3, stride=2, padding=1)
            nn.init.kaiming_normal_(self.weight(name))
        self.layers["local"] = nn.Conv2d(widths["conv4"], widths["local"], 3, padding=1)
        self.layers["map"] = nn.Conv2d(widths["local"], 1, 1)
        self.layers["scene"] = nn.Linear(widths["conv4"], widths["dense1"], bias=False)
        for name, inputs in zip(DENSE, (STATISTICS, *(widths[n] for n in DENSE)), strict=False):
            self.layers[name] = nn.Linear(inputs, widths[name])
        self.layers["settings"] = nn.Linear(widths["dense3"], filters.SETTINGS + 2)
        with torch.no_grad():
            for name, scale in (("scene", 0.0), ("map", 0.1), ("settings", 0.1)):
                for parameter in self.layers[name].parameters():
                    parameter.mul_(scale)
        self.register_buffer("center", torch.zeros(STATISTICS))
        self.register_buffer("spread", torch.ones(STATISTICS))
        self.register_buffer("threshold", torch.zeros(()))
        scales = torch.cat([torch.diag(torch.tensor(_SCALES)), torch.tensor([_BLACK_POINT])])
        self.register_buffer("scales", scales, persistent=False)

    def weight(self, layer: str) -> nn.Parameter:
        return self.layers[layer].get_parameter("weight")

    def forward(self, statistics: Tensor, pictures: Tensor) -> Prediction:
        features = pictures
        for name in TRUNK:
            features = self.layers[name](features).relu_()
            if name == MASKED and self.threshold > 0:
                features = features * (features.mean(1, keepdim=True) >= self.threshold)
        local = 1 + self.layers["map"](self.layers["local"](features).relu_()).tanh()
        scene = features.mean((2, 3))
        return Prediction(self.settings(statistics, scene), local, scene)

    def settings(self, statistics: Tensor, scene: Tensor | None = None) -> Tensor:
        """The global head. It works without `scene` too, which is how training begins."""
        # asinh tames the long tails that very dark frames give the statistics.
        hidden = self.layers["dense1"](0.7 * torch.asinh((statistics - self.center) / self.spread))
        if scene is not None:
            hidden = hidden + self.layers["scene"](scene)
        for name in (*DENSE[1:], "settings"):
            hidden = functional.silu(hidden)
            if self.training:
                hidden = functional.dropout(hidden, self.dropout)
            hidden = self.layers[name](hidden)
        # One gate over all settings makes "leave this photo alone" easy to say exactly.
        settings = hidden[:, :-1] @ self.scales * torch.sigmoid(3 * hidden[:, -1:] + 1)
        return torch.cat([settings[:, :1], settings[:, 1:].tanh()], dim=1)


def pack_predictor(model: Predictor) -> bytes:
    """The bytes of a weights file."""
    return pack_weights(model.state_dict(), {"format": FORMAT})


def load_predictor(path: Path) -> Predictor:
    """A predictor of whatever widths the file has, in eval mode."""
    tensors, notes = read_weights(path)
    if notes.get("format") != FORMAT:
        raise FileError(path, "not a model made by this release's `neuralpreset train correction`")
    try:
        widths = {name: len(tensors[f"layers.{name}.bias"]) for name in WIDTHS}
        if not all(0 < width <= _MOST_CHANNELS for width in widths.values()):
            raise ValueError("a layer has an impossible size")
        model = Predictor(widths)
        model.load_state_dict(tensors)
        if not all(t.isfinite().all() for t in tensors.values()) or model.spread.min() <= 0:
            raise ValueError("it holds invalid numbers")
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FileError(path, f"a damaged correction model ({error})") from error
    return model.eval()
