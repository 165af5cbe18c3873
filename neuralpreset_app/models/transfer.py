"""Neural Preset: one encoder for photos and styles, nDNCM and sDNCM (Eq. 3 and 4)."""

from pathlib import Path

import torch
from torch import Tensor, nn

from neuralpreset_app.errors import FileError
from neuralpreset_app.models import statistics
from neuralpreset_app.models.dncm import Dncm
from neuralpreset_app.models.weights import read_weights
from neuralpreset_app.paths import RESOURCES

SHIPPED_WEIGHTS = RESOURCES / "transfer.safetensors"

WIDTH = 384
_COMPONENTS = 384
_COMPARED = 96
_CURVE_POINTS = 9
_MATRIX_SCALE = 0.05


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, state: Tensor) -> Tensor:
        hidden = nn.functional.silu(self.inner(nn.functional.layer_norm(state, state.shape[-1:])))
        change: Tensor = self.outer(hidden)
        return state + change


class Encoder(nn.Module):
    """Colour statistics to a code, which is the paper's r, and from which its d is read.

    The code ends with the quantiles themselves, so that two codes can be told apart exactly.
    """

    mean: Tensor
    whitening: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(statistics.COUNT))
        self.register_buffer("whitening", torch.zeros(statistics.COUNT, _COMPONENTS))
        self.layers = nn.Sequential(nn.Linear(_COMPONENTS, WIDTH), Residual(WIDTH), Residual(WIDTH))

    def calibrate(self, examples: Tensor) -> None:
        """Decorrelate the statistics: neighbouring quantiles are so alike that learning crawls."""
        spread = examples.std(0) + 0.02 * examples.abs().amax(0) + 1e-3
        self.mean.copy_(examples.mean(0))
        variances, axes = torch.linalg.eigh(torch.cov(((examples - self.mean) / spread).T))
        kept = axes[:, -_COMPONENTS:] / (variances[-_COMPONENTS:].clamp(min=0) + 0.3).sqrt()
        self.whitening.copy_(kept / spread[:, None])

    def forward(self, described: Tensor) -> Tensor:
        learned = self.layers((described - self.mean) @ self.whitening)
        return torch.cat([learned, described[..., : statistics.QUANTILES]], -1)


class Matrices(nn.Linear):
    """Reads DNCM's T from a state. It starts at zero, which changes no colour."""

    def __init__(self, count: int, k: int) -> None:
        super().__init__(WIDTH, count * k * k)
        self.shape = count, k, k
        nn.init.zeros_(self.weight)
        nn.init.zeros_(self.bias)

    def forward(self, state: Tensor) -> Tensor:
        return torch.unflatten(super().forward(state) * _MATRIX_SCALE, -1, self.shape)


class Matcher(nn.Module):
    """sDNCM's T for a style, in view of the photo.

    The paper's T depends on the style alone, and so cannot tell a style from the same shoot, whose
    colours should be matched closely, from an unrelated one, whose subject should be ignored.
    """

    def __init__(self, k: int) -> None:
        super().__init__()
        self.from_photo, self.from_style = nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)
        self.compared = nn.Linear(WIDTH, _COMPARED, bias=False)
        self.from_pair = nn.Linear(2 * _COMPARED + 3, WIDTH)
        self.from_curves = nn.Linear(statistics.AXES_AND_LEVELS[0] * _CURVE_POINTS, WIDTH)
        self.layers = nn.Sequential(Residual(WIDTH), Residual(WIDTH))
        self.matrix = Matrices(1, k)

    def forward(self, photo: Tensor, style: Tensor, palette: Tensor) -> Tensor:
        # The neutral code has no quantiles to match.
        curves = self.from_curves(_matching_curves(photo, style)) if photo.shape[-1] > WIDTH else 0
        photo, style = photo[..., :WIDTH], style[..., :WIDTH]
        difference = self.compared(style) - self.compared(photo)
        control = 4 * torch.stack([palette, palette.sqrt(), palette**2], -1) - 2
        pair = self.from_pair(torch.cat([difference, difference.abs(), control], -1))
        state = self.from_photo(photo) + self.from_style(style) + pair + curves
        matrix: Tensor = self.matrix(self.layers(state))
        return matrix.squeeze(-3)


def _matching_curves(photo: Tensor, style: Tensor) -> Tensor:
    """Along each axis, how far histogram matching would move a few fixed values."""
    own, wanted = (
        code[..., WIDTH:].detach().unflatten(-1, statistics.AXES_AND_LEVELS)
        for code in (photo, style)
    )
    points = torch.linspace(0, 1, _CURVE_POINTS, device=own.device)[:, None]
    nearness = 1 / (1 + ((own[..., None, :] - points) / 0.07).square()).square()
    moves = (nearness * (wanted - own)[..., None, :]).sum(-1) / nearness.sum(-1)
    return torch.flatten(10 * moves, -2)


class TransferModel(nn.Module):
    """Colours are (..., n, 3) sRGB, unclipped; codes are (..., width); `palette` is (...)."""

    def __init__(self, k: int = 16) -> None:
        super().__init__()
        self.encoder = Encoder()
        self.normalizing_matrices = Matrices(2, k)
        self.matcher = Matcher(k)
        self.normalizer, self.stylizer = Dncm(k), Dncm(k)
        self.neutral_code = nn.Parameter(torch.zeros(WIDTH))
        """Stands for a photo that needs no normalising, and of which nothing else is known."""

    def normalization(self, photo: Tensor) -> Tensor:
        """d: nDNCM's T at palette 0, which gives a neutral photo, and at 1. (..., 2, k, k)."""
        matrices: Tensor = self.normalizing_matrices(photo[..., :WIDTH])
        return matrices


def reach(photo: Tensor, style: Tensor) -> Tensor:
    """The share of the change to apply, in 0..1: none to a photo that already is its style."""
    apart = (photo[..., WIDTH:] - style[..., WIDTH:]).square().mean(-1)
    return 1 - torch.exp(-apart / 0.015**2)


def load_transfer_model(path: Path = SHIPPED_WEIGHTS) -> TransferModel:
    """A trained model on the CPU, ready for use."""
    tensors, _ = read_weights(path)
    try:
        model = TransferModel(k=len(tensors["stylizer.b"]))
        model.load_state_dict(tensors)
    except (KeyError, RuntimeError) as error:
        raise FileError(path, "does not hold a colour transfer model") from error
    return model.eval().requires_grad_(False)
