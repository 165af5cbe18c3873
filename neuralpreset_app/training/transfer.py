"""Train the colour transfer model from photos and looks alone (Neural Preset, 3.3)."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from neuralpreset_app.models.transfer import TransferModel
from neuralpreset_app.models.weights import pack_weights
from neuralpreset_app.progress import tqdm
from neuralpreset_app.training.feeding import Feed
from neuralpreset_app.training.loop import Schedule, fit
from neuralpreset_app.training.perturbations import Looks
from neuralpreset_app.training.priming import lesson, priming_loss
from neuralpreset_app.training.scenes import Scenes
from neuralpreset_app.training.shoots import Shoots, draw_shoots
from neuralpreset_app.training.tensors import learning
from neuralpreset_app.training.transfer_loss import Emphasis, transfer_loss

_SHOOTS_A_STEP = 64
_MOST_CALIBRATING = 1500
_MOST_KEPT = 10_000
"""Batches, which take 3.7 GB."""


def primed_model(
    scenes: Scenes,
    looks: Looks,
    schedule: Schedule,
    device: str,
    k: int = 16,
    checkpoint: Path | None = None,
) -> TransferModel:
    """A new model with DNCM matrices of k by k, which knows a photo's light and a style's look."""
    rng = np.random.default_rng(schedule.seed)
    feed = Feed(partial(draw_shoots, scenes, looks, _SHOOTS_A_STEP), schedule.seed + 1, device)
    count = min(_MOST_KEPT, 1 + schedule.steps // 2)
    batches = tqdm(feed.over(range(count)), "Making shoots", count, mininterval=2)
    lessons = [lesson(Shoots(*examples)) for examples in batches]
    model = TransferModel(k).randomize(rng)
    first = [statistics for statistics, *_ in lessons[: _MOST_CALIBRATING // _SHOOTS_A_STEP]]
    model.encoder.calibrate(torch.cat(first).flatten(0, 1).float().numpy())

    def loss_of_batch(rng: np.random.Generator) -> Tensor:
        drawn = (lessons[index] for index in rng.integers(len(lessons), size=2))
        return priming_loss(learner, [torch.cat(parts) for parts in zip(*drawn, strict=True)], rng)

    with learning(model, device) as learner:
        fit(learner.weights(), loss_of_batch, schedule, checkpoint, "Priming")
    return model


def train_transfer(
    model: TransferModel,
    scenes: Scenes,
    looks: Looks,
    schedule: Schedule,
    emphasis: Emphasis,
    device: str,
    checkpoint: Path | None = None,
    batch: int | None = None,
) -> None:
    """Train the whole. The branch that reads looks stays as it was primed."""
    feed = Feed(partial(draw_shoots, scenes, looks, batch or _SHOOTS_A_STEP), schedule.seed, device)

    def loss_of_batch(rng: np.random.Generator, *examples: Any) -> Tensor:
        return transfer_loss(learner, Shoots(*examples), emphasis, rng)

    with learning(model, device) as learner:
        for name, values in learner.weights(learned_only=True).items():
            values.requires_grad_(not name.startswith("encoder.look."))
        fit(learner.weights(), loss_of_batch, schedule, checkpoint, feed=feed)


def pack_transfer_model(model: TransferModel) -> bytes:
    """The weights file. Half precision halves it, and moves no score."""
    return pack_weights({name: w.astype(np.float16) for name, w in model.weights().items()}, {})
