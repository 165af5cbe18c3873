"""sDNCM's T for a style, in view of the photo.

The paper's T depends on the style alone, and so cannot tell a style from the same shoot, whose
colours should be matched closely, from an unrelated one, whose subject should be ignored.
"""

from typing import NamedTuple

import numpy as np

from neuralpreset_app.color.arrays import Array, detached, library, like, to_numpy
from neuralpreset_app.models import comparison, statistics
from neuralpreset_app.models.dncm import Dncm
from neuralpreset_app.models.encoder import SUMMARY, WIDTH, Code, Residual
from neuralpreset_app.models.layers import Linear, Network, leveled, relu, sigmoid, silu, through

_CURVE_POINTS = np.linspace(0, 1, 9)[:, None]
_FINE, _CONTEXT = 48, 128
_RIDGE = 0.002


class Pairing(Network):
    """Two codes and the palette, as one state."""

    def __init__(self) -> None:
        self.from_style = Linear(WIDTH + 3, WIDTH)
        curves = statistics.AXES_AND_LEVELS[0] * len(_CURVE_POINTS)
        self.from_pair = Linear(WIDTH + 2 * SUMMARY + curves, WIDTH)
        self.layers = [Residual(), Residual()]

    def __call__(self, photo: Code | None, style: Code, palette: Array) -> Array:
        xp = library(palette)
        control = 12 * xp.stack([palette, palette**0.5, palette**2], -1) - 4
        state = self.from_style(xp.concatenate([leveled(style.state), control], -1))
        if photo is not None:
            apart, curves = style.summary - photo.summary, _matching_curves(photo, style)
            both = xp.concatenate([leveled(photo.state), apart, abs(apart), curves], -1)
            state = state + self.from_pair(both)
        return through(self.layers, state)


class Trial(NamedTuple):
    """What every refiner needs of some pairs. Only `state` passes a gradient."""

    photo: Code
    style: Code
    state: Array
    z: Array
    """The photo's sample, normalised."""
    basis: Array
    """What T multiplies, for the first quarter of `z`."""
    unmixing: Array
    """The inverse of Q."""

    @staticmethod
    def of(
        stylizer: Dncm, photo: Code, style: Code, state: Array, palette: Array, z: Array
    ) -> "Trial":
        xp, z = library(z), detached(z)
        state = xp.concatenate([leveled(state), 8 * xp.stack([palette] * 3, -1)], -1)
        basis = detached(stylizer.embed(z[:, : z.shape[1] // 4]))
        return Trial(photo, style, state, z, basis, xp.linalg.pinv(detached(stylizer.q)))


class Refiner(Network):
    """Looks at a trial result beside the style, and mends T."""

    def __init__(self) -> None:
        self.first, self.second = Linear(comparison.FEATURES + 3, _FINE), Linear(_FINE, _FINE)
        self.context = [Linear(WIDTH + _FINE + 3, _CONTEXT), silu]
        self.modulation, self.kinship = Linear(_CONTEXT, 2 * _FINE), Linear(_CONTEXT, 1)
        self.moves = Linear(_FINE, 4, start=0)

    def __call__(self, trial: Trial, result: Array) -> tuple[Array, Array]:
        """The change to the (pairs, k, k) T that gave `result`, and the log odds of one shoot."""
        xp, basis, (_, count, k) = library(result), trial.basis, trial.basis.shape
        compared = comparison.compare(to_numpy(result), to_numpy(trial.style.colors), count)
        moved = 6 * (result - trial.photo.colors)[:, :count]
        hidden = relu(self.first(xp.concatenate([like(compared, result), moved], -1)))
        pooled = [trial.state[:, :WIDTH], 6 * hidden.mean(1), trial.state[:, WIDTH:]]
        context = through(self.context, xp.concatenate(pooled, -1))
        modulation = self.modulation(context)[:, None]
        gain, offset = modulation[..., :_FINE], modulation[..., _FINE:]
        moves = self.moves(relu(self.second(hidden) * (1 + gain) + offset))
        trust = sigmoid(1 * moves[..., 3:])  # Of a copy, since it works in place.
        # While T is small DNCM is linear in it, so least squares finds the T that makes the moves.
        weighted = (basis * (trust / count)).mT
        ridge = like(_RIDGE * np.eye(k), basis)
        fitted = xp.linalg.solve(weighted @ basis + ridge, weighted @ moves[..., :3])
        return fitted @ (0.08 * trial.unmixing), 3 * self.kinship(context)[:, 0]


def reach(photo: Code, style: Code) -> Array:
    """The share of the change to apply, in 0..1: none to a photo that already is its style."""
    apart = ((photo.quantiles - style.quantiles) ** 2).mean(-1)
    return 1 - library(apart).exp(-apart / 0.015**2)


def skin_hold(kinship: Array, closeness: float = 0.0) -> Array:
    """How firmly skin is held, in 0..1. A style of the same scene shows how that skin should be.

    Close-ups of strangers are alike, so the closer a photo is, the surer the kinship must be.
    """
    return sigmoid(1.2 - 2 * kinship + 2.5 * closeness)


def _matching_curves(photo: Code, style: Code) -> Array:
    """Along each axis, how far histogram matching would move a few fixed values."""
    own, wanted = (
        code.quantiles.reshape(-1, *statistics.AXES_AND_LEVELS) for code in (photo, style)
    )
    nearness = 1 / (1 + ((own[..., None, :] - like(_CURVE_POINTS, own)) / 0.07) ** 2) ** 2
    moves = (nearness * (wanted - own)[..., None, :]).sum(-1) / nearness.sum(-1)
    return 10 * moves.reshape(len(own), -1)
