"""Deterministic neural colour mapping (Neural Preset, Eq. 2), with a bias and a skip."""

from typing import Self

import numpy as np

from neuralpreset_app.color.arrays import Array, library
from neuralpreset_app.models.layers import Network, sigmoid


def dncm(colors: Array, p: Array, b: Array, t: Array, q: Array) -> Array:
    """x + tanh(tanh((2x - 1) P + b) T) Q, unclipped.

    Colours are (..., n, 3), P (3, k), b (k,), T (..., k, k) and Q (k, 3). The paper's form maps
    black to black, so it cannot fade; the bias can, and with the skip T = 0 changes nothing.
    """
    # tanh(v) = 2 sigmoid(2v) - 1, with the constants folded into the matrices. That, and one row
    # for each channel, makes it over twice as fast on a CPU.
    embedded = 4 * p.T @ colors.mT
    embedded += 2 * (b - p.sum(0))[:, None]
    mixed = 4 * t.mT @ sigmoid(embedded)
    mixed -= 2 * t.sum(-2)[..., None]
    change = 2 * q.T @ sigmoid(mixed)
    change -= q.sum(0)[:, None]
    return (colors.mT + change).mT


class Dncm(Network):
    """The projections that all photos share. T comes from the encoder, for each photo."""

    LEARNED = "p", "b", "q"

    def __init__(self, k: int = 16) -> None:
        self.p: Array = np.zeros((3, k), np.float32)
        self.b: Array = np.zeros(k, np.float32)
        self.q: Array = np.zeros((k, 3), np.float32)

    def randomize(self, rng: np.random.Generator) -> Self:
        for values, deviation in (self.p, 1), (self.b, 0.8), (self.q, 0.15):
            values[...] = rng.normal(0, deviation, values.shape)
        return self

    def __call__(self, colors: Array, t: Array) -> Array:
        return dncm(colors, self.p, self.b, t, self.q)

    def embed(self, colors: Array) -> Array:
        """(..., n, k): what T multiplies."""
        return library(colors).tanh((2 * colors - 1) @ self.p + self.b)
