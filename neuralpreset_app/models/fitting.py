"""Fit one DNCM to pairs of colours, for a look that is known only by its effect on a photo."""

from itertools import product

import numpy as np
import torch
from numpy.typing import NDArray

from neuralpreset_app.color.looks import Lut
from neuralpreset_app.color.picture import Colors
from neuralpreset_app.color.table import lattice
from neuralpreset_app.models.dncm import dncm

_K, _STEPS, _SIZE = 16, 200, 33
_SMOOTHNESS, _PULL = 1e-2, 3e-3
"""Weights that keep the table straight, and near a plain matrix, where the photo has no colours."""
_ROUNDS = 12
_DAMPING = 3e-5
"""The share of the photo that a node needs to follow it halfway in one round."""
_GREY = 3 / 255


def fit_lut(before: Colors, after: Colors, weights: NDArray[np.float32]) -> Lut:
    """The table that takes (n, 3) colours `before` to `after`, and is tame where there are none."""
    before, after, weights = _pooled(before, after, weights)
    cube = _fit_dncm(before, after, weights)
    # DNCM is smooth, while a real edit has corners, such as where it clips. What is left over goes
    # to the nodes near the photo's own colours.
    support = _spread(before, weights[:, None]) + _DAMPING
    for _ in range(_ROUNDS):
        missing = _shortfall(Lut(cube).apply(before), after)
        cube = cube + _spread(before, missing * weights[:, None]) / support
    if np.ptp(after, axis=1).max() < _GREY:  # Black and white must hold for unseen colours too.
        cube = cube.mean(-1, keepdims=True).repeat(3, axis=-1)
    return Lut(cube)


def _pooled(before: Colors, after: Colors, weights: Colors) -> tuple[Colors, Colors, Colors]:
    """Means over small boxes of colour, which average away grain, sharpening and local edits."""
    boxes = np.floor(before.clip(-0.5, 1.5) * 40 + 20).astype(np.intp) @ (1, 81, 81**2)
    box = np.unique(boxes, return_inverse=True)[1]
    totals = np.bincount(box, weights)
    sums = [np.bincount(box, weights * channel) for channel in np.hstack([before, after]).T]
    means = (np.array(sums) / totals).T.astype(np.float32)
    # A big sky must not outvote a small face.
    shares = (totals**0.7).astype(np.float32)
    return means[:, :3], means[:, 3:], shares / shares.sum()


def _fit_dncm(before: Colors, after: Colors, weights: Colors) -> Colors:
    probes = torch.tensor(lattice(7))
    plain = torch.tensor(_affine_guess(before, after, weights, lattice(7)))
    colors = torch.cat([probes.reshape(-1, 3), torch.tensor(before)])
    wanted, shares = torch.tensor(after), torch.tensor(weights)
    random = torch.Generator().manual_seed(0)
    shapes = {(3, _K): 1.0, (_K,): 0.8, (_K, _K): 0.01, (_K, 3): 0.3}
    parameters = [
        (torch.randn(shape, generator=random) * scale).requires_grad_()
        for shape, scale in shapes.items()
    ]
    optimizer = torch.optim.LBFGS(
        parameters, max_iter=_STEPS, history_size=20, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        probed, fitted = dncm(colors, *parameters).split([7**3, len(before)])
        probed = probed.reshape(probes.shape)
        clipped = (wanted <= 0.002) & (fitted < 0) | (wanted >= 0.998) & (fitted > 1)
        error = shares @ ((fitted - wanted) * ~clipped).square().sum(1)
        bends = sum(probed.diff(n=2, dim=axis).square().mean() for axis in range(3))
        # In decibels, so that the optimiser's tolerances mean the same for every pair.
        total = (
            error + _SMOOTHNESS * bends + _PULL * (probed - plain).square().mean() + 1e-7
        ).log()
        total.backward()
        return total

    with torch.enable_grad():
        optimizer.step(loss)
    with torch.no_grad():
        return dncm(torch.tensor(lattice(_SIZE)), *parameters).numpy()


def _affine_guess(before: Colors, after: Colors, weights: Colors, colors: Colors) -> Colors:
    """The best matrix and offset. Where the photo has no say, only saturation changes."""
    centre, target = weights @ before, weights @ after
    x, y = before - centre, after - target
    grey = np.full((3, 3), 1 / 3)
    chroma = np.eye(3) - grey
    kept = (weights @ (x @ chroma * y).sum(1) + 1e-5) / (weights @ (x @ chroma * x).sum(1) + 1e-5)
    prior, ridge = grey + kept * chroma, 1e-3
    weighted = x.T * weights
    matrix = np.linalg.solve(weighted @ x + ridge * np.eye(3), weighted @ y + ridge * prior)
    return np.asarray((colors - centre) @ matrix + target, np.float32)


def _shortfall(fitted: Colors, wanted: Colors) -> Colors:
    """Going past black or white is no error where the after is clipped too."""
    return np.asarray(
        wanted - np.where((wanted <= 0.002) | (wanted >= 0.998), fitted.clip(0, 1), fitted)
    )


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
