"""The paper's own system, to measure ours against: its encoder, loss and schedule (Eq. 3 to 8)."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from neuralpreset_app.color.arrays import Array
from neuralpreset_app.color.picture import Colors, Pixels, quantize, to_float
from neuralpreset_app.errors import FileError
from neuralpreset_app.models.dncm import Dncm, dncm
from neuralpreset_app.models.weights import read_weights
from neuralpreset_app.training import efficientnet
from neuralpreset_app.training.loop import Schedule, fit
from neuralpreset_app.training.perturbations import Looks, draw_faults, graded, misshoot

BATCH, EPOCHS, RATE = 24, 32, 3e-4
_CONSISTENCY = 10
_JUDGED = 1024


class _Projections(nn.Module):
    def __init__(self, k: int) -> None:
        super().__init__()
        drawn = Dncm(k).randomize(np.random.default_rng(int(torch.randint(2**31, ())))).weights()
        self.p, self.b, self.q = (nn.Parameter(torch.from_numpy(drawn[name])) for name in "pbq")

    def forward(self, colors: Tensor, t: Tensor) -> Array:
        return dncm(colors, self.p, self.b, t, self.q)


class ReferenceModel(nn.Module):
    side: Tensor

    def __init__(self, k: int = 16, side: int = 256) -> None:
        super().__init__()
        self.register_buffer("side", torch.tensor(side))
        self.encoder = efficientnet.EfficientNet()
        self.matrices = nn.Linear(efficientnet.FEATURES, 2 * k * k)
        nn.init.normal_(self.matrices.weight, std=1e-3)
        self.normalizer, self.stylizer = _Projections(k), _Projections(k)

    def forward(self, photos: Tensor) -> tuple[Tensor, ...]:
        """d and r, each (batch, k, k), of (batch, side, side, 3) photos."""
        k = len(self.stylizer.b)
        both: Tensor = 0.2 * self.matrices(self.encoder(photos)).view(-1, 2, k, k)
        return both.unbind(1)

    def square(self, pixels: Pixels) -> Pixels:
        return cv2.resize(pixels, (int(self.side),) * 2, interpolation=cv2.INTER_AREA)

    @torch.no_grad()
    def transfer(self, photo: Pixels, style: Pixels) -> Pixels:
        """The two networks on every pixel, with nothing around them."""
        d, r = self(torch.from_numpy(np.stack([to_float(self.square(p)) for p in (photo, style)])))
        z = self.normalizer(torch.from_numpy(to_float(photo)).reshape(-1, 3), d[0])
        return quantize(self.stylizer(z, r[1]).reshape(photo.shape).numpy(), photo.dtype)


def train_reference(
    model: ReferenceModel,
    photos: Sequence[Pixels],
    looks: Looks,
    schedule: Schedule,
    *,
    consistency: bool = True,
    checkpoint: Path | None = None,
) -> None:
    def loss_of_batch(rng: np.random.Generator) -> Tensor:
        squares = [model.square(photos[index]) for index in rng.integers(len(photos), size=BATCH)]
        both = model.stylizer.q.new_tensor(_perturbed(2 * squares, looks, rng))
        d, r = model(both)
        colors = both.flatten(1, 2)[:, rng.integers(int(model.side) ** 2, size=_JUDGED)]
        z = model.normalizer(colors, d)
        swapped = z.roll(BATCH, 0)
        error: Tensor = 2 * (model.stylizer(swapped, r) - colors).abs().mean()
        return error + consistency * _CONSISTENCY * torch.mean((z - swapped) ** 2)

    fit(model.train().state_dict(keep_vars=True), loss_of_batch, schedule, checkpoint)
    model.eval()


def load_reference(path: Path) -> ReferenceModel:
    tensors, _ = read_weights(path)
    try:
        model = ReferenceModel(len(tensors["stylizer.b"]))
        model.load_state_dict({name: torch.tensor(values) for name, values in tensors.items()})
    except (KeyError, RuntimeError) as error:
        raise FileError(path, "does not hold an EfficientNet-B0 transfer model") from error
    return model.eval()


def _perturbed(photos: Sequence[Pixels], looks: Looks, rng: np.random.Generator) -> Colors:
    """Each photo through random filters and a random look."""
    faults = zip(*draw_faults(rng.random(len(photos)), rng), strict=True)
    colors = np.empty((len(photos), photos[0].size // 3, 3), np.float32)
    for photo, fault, out in zip(photos, faults, colors, strict=True):
        misshoot(photo.reshape(-1, 3), *fault, out)
        out[:] = graded(out, looks.draw(rng))
    return colors.reshape(-1, *photos[0].shape)
