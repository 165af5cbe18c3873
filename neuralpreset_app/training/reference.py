"""The paper's own system, to measure ours against: its encoder, loss and schedule (Eq. 3 to 8)."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from neuralpreset_app.color.arrays import Array
from neuralpreset_app.color.lookup import lookup
from neuralpreset_app.color.picture import Pixels, quantize, to_float
from neuralpreset_app.errors import FileError
from neuralpreset_app.models.dncm import Dncm, dncm
from neuralpreset_app.models.weights import read_weights
from neuralpreset_app.training import efficientnet
from neuralpreset_app.training.feeding import Feed
from neuralpreset_app.training.loop import Schedule, fit
from neuralpreset_app.training.perturbations import Looks, draw_faults, misshoot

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

    @torch.no_grad()
    def transfer(self, photo: Pixels, style: Pixels) -> Pixels:
        """The two networks on every pixel, with nothing around them."""
        squares = [to_float(_square(pixels, int(self.side))) for pixels in (photo, style)]
        d, r = self(torch.from_numpy(np.stack(squares)))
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
    side, device = int(model.side), model.side.device
    feed = Feed(partial(_perturbed_twice, photos, side, looks), schedule.seed, device.type)

    def loss_of_batch(rng: np.random.Generator, pixels: Pixels) -> Tensor:
        both = torch.from_numpy(pixels).to(device) / 255
        d, r = model(both)
        colors = both.flatten(1, 2)[:, rng.integers(side**2, size=_JUDGED)]
        z = model.normalizer(colors, d)
        swapped = z.roll(BATCH, 0)
        error: Tensor = 2 * (model.stylizer(swapped, r) - colors).abs().mean()
        return error + consistency * _CONSISTENCY * torch.mean((z - swapped) ** 2)

    fit(model.train().state_dict(keep_vars=True), loss_of_batch, schedule, checkpoint, feed=feed)
    model.eval()


def load_reference(path: Path) -> ReferenceModel:
    tensors, _ = read_weights(path)
    try:
        model = ReferenceModel(len(tensors["stylizer.b"]))
        model.load_state_dict({name: torch.tensor(values) for name, values in tensors.items()})
    except (KeyError, RuntimeError) as error:
        raise FileError(path, "does not hold an EfficientNet-B0 transfer model") from error
    return model.eval()


def _square(pixels: Pixels, side: int) -> Pixels:
    return cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA)


def _perturbed_twice(
    photos: Sequence[Pixels], side: int, looks: Looks, rng: np.random.Generator
) -> list[Pixels]:
    """A batch of photos and then the same again, each through random filters and a random look."""
    squares = 2 * [_square(photos[index], side) for index in rng.integers(len(photos), size=BATCH)]
    faults = zip(*draw_faults(rng.random(len(squares)), rng), strict=True)
    shot, pixels = np.empty((side, side, 3), np.float32), np.stack(squares)
    for photo, fault in zip(pixels, faults, strict=True):
        misshoot(photo.reshape(-1, 3), *fault, shot.reshape(-1, 3))
        lookup(looks.draw(rng), shot, out=photo, threaded=False)
    return [pixels]
