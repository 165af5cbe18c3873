"""Neural Preset: an encoder for photos and styles, nDNCM and sDNCM (Eq. 3 and 4)."""

from pathlib import Path

import numpy as np

from neuralpreset_app.color.arrays import Array, detached, library
from neuralpreset_app.errors import FileError
from neuralpreset_app.models.dncm import Dncm
from neuralpreset_app.models.encoder import WIDTH, Code, Encoder
from neuralpreset_app.models.layers import Linear, Network
from neuralpreset_app.models.matching import Pairing, Refiner, Trial
from neuralpreset_app.models.weights import read_weights
from neuralpreset_app.paths import RESOURCES

SHIPPED_WEIGHTS = RESOURCES / "transfer.safetensors"

_MATRIX_SCALE = 0.05


class Matrix(Linear):
    """Reads DNCM's T from a state. It starts at zero, which changes no colour."""

    def __init__(self, k: int) -> None:
        super().__init__(WIDTH, k * k, start=0)
        self.shape = k, k

    def __call__(self, state: Array) -> Array:
        return (super().__call__(state) * _MATRIX_SCALE).reshape(*state.shape[:-1], *self.shape)


class TransferModel(Network):
    """Colours are (..., n, 3) sRGB, unclipped."""

    def __init__(self, k: int = 16) -> None:
        self.encoder = Encoder()
        self.neutral, self.full, self.graded, self.paired = (Matrix(k) for _ in range(4))
        self.pairing = Pairing()
        self.refiners = [Refiner(), Refiner()]
        self.normalizer, self.stylizer = Dncm(k), Dncm(k)

    def normalization(self, photo: Code) -> Array:
        """d: nDNCM's T at palette 0, which gives a neutral photo, and at 1. (..., 2, k, k)."""
        neutral = self.neutral(photo.state)
        return library(neutral).stack([neutral, neutral + self.full(photo.state)], -3)

    def normalized_sample(self, photo: Code) -> Array:
        """Eq. 3 on the code's colours: Z at both ends of palette, as (..., 2, n, 3)."""
        return self.normalizer(photo.colors[..., None, :, :], self.normalization(photo))

    def stylization(
        self, photo: Code | None, ends: Array, style: Code, palette: Array
    ) -> tuple[Array, Array]:
        """r: sDNCM's T for each pair, and the log odds that its style shows the photo's own scene.

        `ends` is the photo's `normalized_sample`. Without a photo, T is for any neutral one.
        """
        state = self.pairing(photo, style, palette)
        t = self.graded(style.state) + self.paired(state)
        kinship = palette - np.inf
        if photo is not None:
            trial = Trial.of(self.stylizer, photo, style, state, palette, blended(ends, palette))
            for refiner in self.refiners:
                change, kinship = refiner(trial, detached(self.stylizer(trial.z, t)))
                t = t + change
        return t, kinship


def blended(ends: Array, palette: Array) -> Array:
    """Z at each pair's palette, from (pairs, 2, n, 3) at its ends."""
    return ends[:, 0] + palette[:, None, None] * (ends[:, 1] - ends[:, 0])


def load_transfer_model(path: Path = SHIPPED_WEIGHTS) -> TransferModel:
    weights, _ = read_weights(path)
    try:
        model = TransferModel(len(weights["stylizer.b"]))
        model.load(weights)
    except (KeyError, TypeError, ValueError) as error:
        raise FileError(path, "does not hold a colour transfer model") from error
    return model
