"""Train the colour transfer model from photos and looks alone (Neural Preset, 3.3)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from neuralpreset_app.color.picture import Pixels
from neuralpreset_app.models.transfer import TransferModel
from neuralpreset_app.models.weights import pack_weights
from neuralpreset_app.training.loop import Schedule, fit
from neuralpreset_app.training.perturbations import Looks
from neuralpreset_app.training.shoots import draw_shoots
from neuralpreset_app.training.transfer_loss import Emphasis, transfer_loss

_SHOOTS_A_STEP = 64
_MOST_CALIBRATING = 1500


def train_transfer(
    photos: Sequence[Pixels],
    looks: Looks,
    schedule: Schedule,
    device: torch.device,
    *,
    k: int = 16,
    emphasis: Emphasis | None = None,
    start: TransferModel | None = None,
    checkpoint: Path | None = None,
) -> TransferModel:
    """A new model with DNCM matrices of k by k, or `start` trained further."""
    torch.manual_seed(schedule.seed)
    model = start or TransferModel(k)
    if start is None:
        count = min(_MOST_CALIBRATING, _SHOOTS_A_STEP * schedule.steps)
        examples = draw_shoots(photos, looks, count, np.random.default_rng(schedule.seed))
        model.encoder.calibrate(torch.from_numpy(examples.statistics).flatten(0, 1))
    model.to(device).requires_grad_()

    def loss_of_batch(rng: np.random.Generator) -> Tensor:
        shoots = draw_shoots(photos, looks, _SHOOTS_A_STEP, rng)
        return transfer_loss(model, shoots, emphasis or Emphasis(), rng)

    fit(model, loss_of_batch, schedule, checkpoint)
    return model.cpu()


def pack_transfer_model(model: TransferModel) -> bytes:
    """The weights file. Half precision halves it, and moves no score."""
    return pack_weights({name: tensor.half() for name, tensor in model.state_dict().items()}, {})
