"""Near palette 100%, bring sDNCM's result the rest of the way to the style's colours.

DNCM gets more hidden units, which bend single channels and hues, and its T is fitted by sliced
optimal transport. For another edit of the same frame, that recovers the edit. For an unrelated
style it would tear smooth skies apart, so the change may only be as steep as the match is credible.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from neuralpreset_app.color.picture import Colors
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.finishing import roll_off
from neuralpreset_app.editing.grade import ColorMap
from neuralpreset_app.models.layers import sigmoid

FROM_PALETTE = 0.7
GREYS = np.linspace(0, 1, 33, dtype=np.float32)[:, None].repeat(3, 1)
_LEVELLINGS, _INVISIBLE, _LEAST_SLOPE = 8, 0.0005, 0.1
_ROUNDS, _OVERSHOOT = 12, 1.7
_RIDGE, _SMOOTHNESS = 0.001, 0.003
_SLOPES = 0.3, 2.0
"""The root mean square slope of the change: at most so much for a stranger, and for a twin."""
_TWIN = 0.004
"""Colours that end nearer than this to the style's are probably of the same frame."""
_OPPONENTS = np.array([[18, 45, 7], [48, 0, -48], [-38, 76, -38]], np.float32).T / 70
_BENDS = [
    *((5 * axis, bias) for axis in np.eye(3) for bias in np.linspace(-5, 5, 8)),
    *((4 * (axis - np.roll(axis, 1)), bias) for axis in np.eye(3) for bias in (-1.2, 0, 1.2)),
]


def polished(
    mapping: ColorMap, photo: Colors, z: Colors, style: Colors, kinship: float, palette: float
) -> ColorMap:
    """`photo`, its `z` and `style` are (n, 3) even samples. `kinship` is a probability.

    The change grows from nothing as `palette` passes `FROM_PALETTE`.
    """
    count = min(len(z), len(style))
    photo, z, style = (np.ascontiguousarray(each[:count].T) for each in (photo, z, style))
    k, weights, biases = len(mapping.b), *zip(*_BENDS, strict=True)
    p = np.hstack([mapping.p, np.transpose(weights)], dtype=np.float32)
    b = np.hstack([mapping.b, biases], dtype=np.float32)
    basis, unmixing = _tanh(p.T @ (2 * z - 1) + b[:, None]), np.linalg.pinv(mapping.q)
    rises = 1 - _tanh((2 * lattice(7).reshape(-1, 3) - 1) @ p + b) ** 2
    steepness = rises.T @ rises / len(rises) * (p.T @ p)
    normal = basis @ basis.T / count + _RIDGE * np.eye(len(b)) + _SMOOTHNESS * steepness
    fit = (_OVERSHOOT / count * np.linalg.inv(normal)).astype(np.float32)
    mixed, change = mapping.t.T @ basis[:k], np.zeros((len(b), 3), np.float32)
    directions, ways_back = _slices()
    for axes, back, wanted in zip(directions, ways_back, np.sort(directions @ style), strict=True):
        styled = z + mapping.q.T @ _tanh(mixed + unmixing.T @ (change.T @ basis))
        result = roll_off(photo, np.asarray(styled, np.float32))
        moves = _to_same_ranks(axes @ result.clip(0, 1), wanted)
        change += fit @ (basis @ (moves.T @ back))

    credibility = max(kinship, 1 / (1 + (float(abs(moves).mean()) / _TWIN) ** 4))
    slope = 2 * np.sqrt(np.sum(change * (steepness @ change)))
    share = min(1, np.interp(credibility, (0, 1), _SLOPES) / (slope + 1e-6))
    share *= _onset(palette)
    t = np.pad(mapping.t, (0, len(_BENDS)))
    t[:, :k] += share * change @ unmixing
    return ColorMap(p, b, t, np.pad(mapping.q, ((0, len(_BENDS)), (0, 0))))


def with_rising_greys(mapping: ColorMap, z: Colors, palette: float) -> ColorMap:
    """Level any dip in the lightness of `GREYS`, whose Z is `z`, by a small change to T."""
    basis, t = _tanh((2 * z - 1) @ mapping.p + mapping.b), mapping.t
    for _ in range(_LEVELLINGS):
        tones = roll_off(GREYS, z + _tanh(basis @ t) @ mapping.q).clip(0, 1) @ LUMA
        if np.diff(tones).min() > -_INVISIBLE:
            break
        tones -= _LEAST_SLOPE * GREYS[:, 0]  # Aiming for flat would leave ripples.
        level = (np.maximum.accumulate(tones) + np.minimum.accumulate(tones[::-1])[::-1]) / 2
        normal = basis.T @ basis + _RIDGE * np.eye(len(t), dtype=np.float32)
        lift = np.linalg.solve(normal, basis.T @ (_OVERSHOOT * (level - tones)))
        t = t + np.outer(lift, np.linalg.pinv(mapping.q).sum(0))
    return replace(mapping, t=mapping.t + _onset(palette) * (t - mapping.t))


def _onset(palette: float) -> float:
    return (palette - FROM_PALETTE) / (1 - FROM_PALETTE)


def _tanh(values: Colors) -> Colors:
    """Several times as fast as NumPy's."""
    return np.asarray(2 * sigmoid(2 * values) - 1, np.float32)


def _to_same_ranks(own: Colors, wanted: Colors) -> Colors:
    """How far histogram matching moves each value of each row. `wanted` is sorted."""
    matched = np.empty_like(own)
    matched.ravel()[own.argsort() + np.arange(0, own.size, own.shape[1])[:, None]] = wanted
    return matched - own


@cache
def _slices() -> tuple[Colors, Colors]:
    """For each round, six directions among colours, and the way from moves along them to RGB."""
    turns = np.linalg.qr(np.random.default_rng(0).normal(size=(_ROUNDS, 2, 3, 3)))[0]
    axes = (turns.reshape(_ROUNDS, 6, 3) @ _OPPONENTS.T).astype(np.float32)
    return axes, np.linalg.pinv(axes).mT
