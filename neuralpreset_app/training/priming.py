"""The first stage of training: the encoder's two branches, each on its own known answer.

A step costs a tenth as much for each photo as one through the whole model, and teaches more.
"""

import numpy as np
import torch
from torch import Tensor

from neuralpreset_app.color.lab import to_lab
from neuralpreset_app.color.picture import Colors
from neuralpreset_app.models.transfer import TransferModel
from neuralpreset_app.training.distances import Metric
from neuralpreset_app.training.shoots import Shoots
from neuralpreset_app.training.smoothness import draw_probes, roughness

_JUDGED = 32


def lesson(shoots: Shoots) -> list[Tensor]:
    """What priming needs of the shoots, small enough to be kept and drawn from many times."""
    colors = np.concatenate([shoots.takes, shoots.neutral[:, None], shoots.target[:, None]], 1)
    parts = shoots.statistics, colors[:, :, :_JUDGED], delicacy(shoots)[..., :_JUDGED]
    return [torch.from_numpy(part).half() for part in parts]


def delicacy(shoots: Shoots) -> Colors:
    """(n, 2, JUDGED) weights on the error of Z. A right photo must stay so, faces and mood most.

    Graded takes have none: a network that learns to undo looks sees one in every sunset.
    """
    delicate = 0.1 + 1.5 * shoots.skin[:, None] + 0.5 * shoots.mood[:, None, None]
    weights = (1 + shoots.is_well_shot[..., None] * delicate) * ~shoots.is_pregraded[..., None]
    return np.asarray(weights, np.float32)


def priming_loss(model: TransferModel, batch: list[Tensor], rng: np.random.Generator) -> Tensor:
    statistics, colors, weights = (part.to(model.stylizer.q) for part in batch)
    takes, neutral, target = colors.split([2, 1, 1], 1)
    probes = colors.new_tensor(draw_probes(len(colors) // 8, rng))[:, None]
    d = model.neutral(model.encoder.light_of(statistics[:, :2]))
    r = model.graded(model.encoder.look_of(model.encoder.spread_of(statistics[:, 2:])))
    z, result = to_lab(model.normalizer(takes, d)), to_lab(model.stylizer(neutral, r))
    neutral, target = to_lab(neutral), to_lab(target)
    metric = Metric(neutral[:, 0])
    loss = (
        torch.mean(weights * metric.distance(z - neutral))
        + 0.6 * torch.mean(weights.amin(1).sign() * metric.distance(z[:, 0] - z[:, 1]))
        + Metric(target[:, 0]).distance(result - target).mean()
        + 4 * roughness(model.normalizer(probes, d[: len(probes)]))
        + 4 * roughness(model.stylizer(probes, r[: len(probes)]))
    )
    return loss / 10
