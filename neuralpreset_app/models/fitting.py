"""Fit a table to pairs of colours, for a look that is known only by its effect on a photo.

Three stages each start from the one before: a plain grade, DNCM, and single nodes. The less the
pairs agree with each other, as after local edits, the less the later stages may stray.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from neuralpreset_app.color.looks import Lut
from neuralpreset_app.color.picture import Colors
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.color.table import lattice
from neuralpreset_app.models.dncm import dncm

_K, _STEPS, _ROUNDS, _SIZE, _PROBES = 16, 200, 24, 33, 7
_RIDGE, _SMOOTHNESS, _PULL, _DAMPING = 5e-4, 1e-2, 3e-3, 3e-5
"""What holds each stage to the one before. Chosen by the error on photos outside the pair."""
_CLEAN = 0.005
"""The scatter that rounding and resizing alone cause."""
_LEAST_VIGNETTE = 0.05
_GREY = 3 / 255


class _Pairs(NamedTuple):
    before: Colors
    after: Colors
    weights: Colors
    """(n,), adding up to 1."""
    doubt: float
    """1 if every colour always becomes the same colour, and more the less that holds."""


def fit_lut(before: Colors, after: Colors, weights: Colors) -> Lut:
    """The table that takes (n, 3) colours `before` to `after`, and is tame where there are none."""
    pairs = _pooled(before, after, weights)
    cube = _fit_nodes(pairs, _fit_dncm(pairs, _fit_plain_grade(pairs)))
    if np.ptp(pairs.after, axis=1).max() < _GREY:  # Black and white holds for unseen colours too.
        cube = cube.mean(-1, keepdims=True).repeat(3, axis=-1)
    return Lut(cube)


def vignette_gain(before: Colors, after: Colors, weights: Colors, radius: Colors) -> Colors:
    """(n, 1): how the edit darkened each spot, whose `radius` is 0 at the centre and 1 in a corner.

    Only spots of one colour are compared, or a sky in the corners would pass for dull highlights.
    """
    rings = radius[:, None] ** [2, 4]
    values = np.hstack([before, rings, after @ LUMA[:, None]])
    box, means, _ = _boxes(before, values, weights)
    deviations = (values - means[box]) * np.sqrt(weights)[:, None]
    deviations[:, 3:5] *= means[box, 5:]
    falloff = np.linalg.lstsq(deviations[:, :5], deviations[:, 5])[0][3:]
    # The fit is relative to the mean brightness of a colour, and the gain to that at the centre.
    gain = 1 + rings @ falloff / max(1 - np.average(rings @ falloff, weights=weights), 0.5)
    gain = gain.clip(0.3, 2) if np.ptp(gain) > _LEAST_VIGNETTE else np.ones_like(gain)
    return np.asarray(gain[:, None], np.float32)


def _boxes(
    colors: Colors, values: Colors, weights: Colors
) -> tuple[NDArray[np.intp], Colors, Colors]:
    """Each colour's small box, and each box's mean values and weight."""
    places = np.floor(colors.clip(-0.5, 1.5) * 40 + 20).astype(np.intp) @ (1, 81, 81**2)
    box = np.unique(places, return_inverse=True)[1]
    totals = np.bincount(box, weights)
    means = np.array([np.bincount(box, weights * column) / totals for column in values.T]).T
    return box, means.astype(np.float32), totals.astype(np.float32)


def _pooled(before: Colors, after: Colors, weights: Colors) -> _Pairs:
    """Means over boxes of colour, which average away grain, sharpening and local edits."""
    both = np.hstack([before, after])
    box, means, totals = _boxes(before, both, weights)
    x, y = np.hsplit((both - means[box]) * np.sqrt(weights / weights.sum())[:, None], 2)
    scatter = float(np.square(y - x @ np.linalg.lstsq(x, y)[0]).sum() / 3)
    shares = totals**0.7  # A big sky must not outvote a small face.
    return _Pairs(means[:, :3], means[:, 3:], shares / shares.sum(), 1 + scatter / _CLEAN**2)


def _fit_plain_grade(pairs: _Pairs) -> Colors:
    """On the probes: a toned curve, a saturation and, where the photo insists, a turn of hues."""

    def features(colors: Colors) -> Colors:
        """(..., 3, 25): how each channel would answer each control."""
        luma = (colors @ LUMA)[..., None]
        chroma = colors - luma
        tones = np.maximum(0, 1 - abs(4 * luma.clip(0, 1) - np.arange(5)))
        separate = np.concatenate([tones[..., 1:4] / 4, np.ones_like(luma), chroma], axis=-1)
        together = np.broadcast_to(tones[..., None, :], (*colors.shape, 5))
        each = np.einsum("cd,...f->...cdf", np.eye(3), separate).reshape(*colors.shape, -1)
        return np.concatenate([3 * together, 4 * chroma[..., None], each], axis=-1)

    roots = np.sqrt(pairs.weights)[:, None]
    design = (features(pairs.before) * roots[..., None]).reshape(3 * len(roots), -1)
    change = ((pairs.after - pairs.before) * roots).ravel()
    ridge = _RIDGE * pairs.doubt * np.eye(design.shape[1])
    controls = np.linalg.solve(design.T @ design + ridge, design.T @ change)
    return np.asarray(lattice(_PROBES) + features(lattice(_PROBES)) @ controls, np.float32)


def _fit_dncm(pairs: _Pairs, plain_grade: Colors) -> Colors:
    before, after, weights, plain = map(torch.tensor, (*pairs[:3], plain_grade))
    colors = torch.cat([torch.tensor(lattice(_PROBES)).reshape(-1, 3), before])
    random = torch.Generator().manual_seed(0)
    deviations = {(3, _K): 1.0, (_K,): 0.8, (_K, _K): 0.01, (_K, 3): 0.3}
    parameters = [
        (torch.randn(shape, generator=random) * deviation).requires_grad_()
        for shape, deviation in deviations.items()
    ]
    optimizer = torch.optim.LBFGS(
        parameters, max_iter=_STEPS, history_size=20, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        probed, fitted = dncm(colors, *parameters).split([_PROBES**3, len(before)])
        strayed = probed.reshape(plain.shape) - plain
        bends = sum(strayed.diff(n=2, dim=axis).square().mean() for axis in range(3))
        restraint = pairs.doubt * (_SMOOTHNESS * bends + _PULL * strayed.square().mean())
        # The logarithm makes the optimiser's tolerances mean the same for every pair.
        total: torch.Tensor = (
            weights @ _shortfall(fitted, after).square().sum(1) + restraint + 1e-7
        ).log()
        total.backward()
        return total

    with torch.enable_grad():
        optimizer.step(loss)
    with torch.no_grad():
        return np.asarray(dncm(torch.tensor(lattice(_SIZE)), *parameters))


def _fit_nodes(pairs: _Pairs, cube: Colors) -> Colors:
    """DNCM is smooth, while a real edit has corners, such as where it clips."""
    weights, after = pairs.weights[:, None], torch.tensor(pairs.after)
    support = _spread(pairs.before, weights) + _DAMPING * max(1, pairs.doubt / 2) ** 4
    for _ in range(_ROUNDS):
        missing = _shortfall(torch.tensor(Lut(cube).apply(pairs.before)), after).numpy()
        cube = cube + _spread(pairs.before, missing * weights) / support
    return cube


def _shortfall(fitted: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """Going past black or white is no error where the after is clipped too."""
    clipped = (wanted <= 0.002) & (fitted < 0) | (wanted >= 0.998) & (fitted > 1)
    return torch.where(clipped, 0, wanted - fitted)


def _spread(colors: Colors, values: Colors) -> Colors:
    """Values shared among the nodes around their colours, and blurred by a node."""
    position = colors.clip(0, 1) * (_SIZE - 1)
    cell = np.minimum(position.astype(np.intp), _SIZE - 2)
    nodes = np.zeros((_SIZE, _SIZE, _SIZE, values.shape[1]), np.float32)
    for corner in product((0, 1), repeat=3):
        share = (1 - abs(position - cell - corner)).prod(1, keepdims=True)
        np.add.at(nodes, tuple((cell + corner).T), (share * values).astype(np.float32))
    blur = (np.eye(_SIZE, k=-1) + 2 * np.eye(_SIZE) + np.eye(_SIZE, k=1)).astype(np.float32) / 4
    return np.asarray(np.einsum("ai,bj,ck,ijkn->abcn", blur, blur, blur, nodes, optimize=True))
