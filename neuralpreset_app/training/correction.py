"""Training the correction predictor.

The colour statistics carry most of the signal and cost a hundredth of the trunk. So the global head
first learns from a large pool of them alone; then the trunk joins in, on small pictures and at last
on full ones, while the pool keeps the head steady.
"""

from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from neuralpreset_app.models import filters
from neuralpreset_app.models.layers import Linear
from neuralpreset_app.models.predictor import DENSE, Predictor, inputs_of
from neuralpreset_app.models.view import (
    EXTREMES,
    SIDE,
    STATISTICS_SIDE,
    positions,
    side_of,
    statistics_of,
    white_of,
)
from neuralpreset_app.progress import trange
from neuralpreset_app.training.correction_data import Lessons
from neuralpreset_app.training.correction_loss import color_error, settings_error
from neuralpreset_app.training.faults import Examples
from neuralpreset_app.training.loop import Schedule, fit
from neuralpreset_app.training.tensors import learning, trainable

_POOL_CHUNK = 100
_POOL_PIXELS = 48
_PICTURE_PIXELS = 256
_PICTURES_SHARE = 0.35
_MAP_COST = 0.01
_COACH_COST = 10.0


class Sample(NamedTuple):
    """As much of a batch of examples as the loss needs."""

    shot: Tensor
    good: Tensor
    truth: Tensor
    white: Tensor


@dataclass(frozen=True)
class Regime:
    """The loss's weights, and what keeps the model from learning its photos by heart."""

    weight_decay: float = 0.1
    dropout: float = 0.1
    jitter: float = 0.0
    """Noise on the statistics, in units of `Predictor.spread`."""
    level_cost: float = 25.0
    settings_cost: float = 1.0
    pool_batch: int = 256
    keeps_zeros: bool = False
    """A weight that pruning has zeroed stays zero."""

    def thin(self, name: str, values: Tensor) -> Tensor:
        """Dropout, as a `Tap`."""
        return functional.dropout(values, self.dropout) if name in DENSE else values


_USUAL = Regime()


@dataclass(frozen=True)
class Stage:
    name: str
    steps: int
    rate: float
    side: int = SIDE
    pictures: int = 0
    """Pictures in each batch. With none, only the global head learns."""
    coached: bool = False
    """Also make the trunk name the fault by itself. Otherwise the head, which is far ahead of a new
    trunk, takes its features for noise and silences them for good."""


@dataclass(frozen=True)
class Plan:
    pool: int
    stages: tuple[Stage, ...]
    regime: Regime = _USUAL

    def times(self, effort: float) -> "Plan":
        stages = tuple(replace(stage, steps=ceil(stage.steps * effort)) for stage in self.stages)
        return replace(self, pool=ceil(self.pool * effort), stages=stages)


FROM_SCRATCH = Plan(
    500_000,
    (
        Stage("statistics", 8000, 3e-3),
        Stage("small pictures", 3500, 1e-3, SIDE // 2, 24, coached=True),
        Stage("full pictures", 300, 1.5e-4, SIDE, 16),
    ),
)
FINE_TUNING = Plan(12_000, (Stage("statistics", 400, 1e-3), Stage("pictures", 60, 1e-4, SIDE, 16)))
RETOUCHING = Plan(
    16_000,
    (Stage("statistics", 350, 1.5e-3), Stage("pictures", 30, 1e-4, SIDE, 16)),
    Regime(
        weight_decay=6, dropout=0.3, jitter=1.3, level_cost=100, settings_cost=0.08, pool_batch=128
    ),
)
"""For a few hundred pairs, which are soon learnt by heart and have no true slider values."""


class Trainer:
    """Lessons with their pool of statistics, from which any predictor can learn."""

    def __init__(self, lessons: Lessons, pool: int, seed: int, device: str) -> None:
        self.lessons, self.seed, self.device = lessons, seed, device
        rng = np.random.default_rng(seed)
        chunks = []
        for _ in trange(ceil(pool / _POOL_CHUNK), desc="Making examples", mininterval=2):
            examples = lessons.draw(rng, _POOL_CHUNK, STATISTICS_SIDE)
            statistics = torch.from_numpy(statistics_of(examples.shot.numpy()))
            chunks.append((statistics, *_sample(examples, rng, _POOL_PIXELS)[0]))
        self.statistics, *self.pool = (torch.cat(c).to(device) for c in zip(*chunks, strict=True))

    def new_predictor(self) -> Predictor:
        model = Predictor().randomize(np.random.default_rng(self.seed))
        model.center = self.statistics.mean(0).cpu().numpy()
        model.spread = self.statistics.std(0).cpu().numpy() / 2 + 1e-3
        return model

    def follow(
        self, plan: Plan, start: Predictor | None = None, checkpoints: Path | None = None
    ) -> Predictor:
        """Train `start` further, or else a new predictor, resuming from a `checkpoints` folder."""
        model = start or self.new_predictor()
        for stage in plan.stages:
            checkpoint = checkpoints / f"{stage.name}.safetensors" if checkpoints else None
            self.train(model, stage, plan.regime, checkpoint)
        return model

    def train(
        self, model: Predictor, stage: Stage, regime: Regime, checkpoint: Path | None = None
    ) -> None:
        coach = Linear(model.widths["conv4"], len(filters.SLIDERS)) if stage.coached else None
        coach = coach and trainable(coach, self.device)

        def loss(rng: np.random.Generator) -> Tensor:
            if not stage.pictures:
                return self.pool_loss(learner, rng, regime)
            pictures = self.picture_loss(learner, rng, stage.pictures, stage.side, regime, coach)
            return torch.lerp(self.pool_loss(learner, rng, regime), pictures, _PICTURES_SHARE)

        # The loop draws a step's batch from the seed, so each stage needs a seed of its own.
        seed = int(np.random.default_rng([self.seed, *stage.name.encode()]).integers(2**31))
        schedule = Schedule(stage.steps, stage.rate, regime.weight_decay, seed)
        with learning(model, self.device) as learner:
            for layer in learner.layers.values() if regime.keeps_zeros else ():
                layer.weight.register_hook((layer.weight != 0).mul)
            weights = learner.weights() | (coach.weights() if coach else {})
            fit(weights, loss, schedule, checkpoint, stage.name.capitalize())

    def pool_loss(self, model: Predictor, rng: np.random.Generator, regime: Regime) -> Tensor:
        chosen = torch.from_numpy(rng.integers(len(self.statistics), size=regime.pool_batch))
        sample = Sample(*(part[chosen] for part in self.pool))
        settings = model.settings(
            _jittered(self.statistics[chosen], model, regime), tap=regime.thin
        )
        return _loss(sample, settings, 1.0, regime)

    def picture_loss(
        self,
        model: Predictor,
        rng: np.random.Generator,
        count: int,
        side: int = SIDE,
        regime: Regime = _USUAL,
        coach: Linear | None = None,
    ) -> Tensor:
        device = self.device
        examples = self.lessons.draw(rng, count, side)
        statistics, pictures = (
            torch.from_numpy(part).to(device) for part in inputs_of(examples.shot.numpy())
        )
        settings, local, scene = model(_jittered(statistics, model, regime), pictures, regime.thin)
        sample, places = _sample(examples, rng, _PICTURE_PIXELS)
        places = places.to(device).expand(count, 1, -1, -1)
        shares = functional.grid_sample(
            local[:, None], places, padding_mode="border", align_corners=False
        )
        loss = _loss(Sample(*(part.to(device) for part in sample)), settings, shares[:, 0], regime)
        if coach:
            # The trunk's pictures are scaled to their own white, so it cannot tell the exposure.
            miss = (coach(scene) - sample.truth.nan_to_num().to(device))[:, filters.EXPOSURE + 1 :]
            loss = loss + _COACH_COST * miss.square().sum(1).mean()
        return loss + _MAP_COST * torch.square(local - 1).mean()


def _sample(examples: Examples, rng: np.random.Generator, count: int) -> tuple[Sample, Tensor]:
    """Random pixels of the grids, and their (count, 2) positions."""
    shot, good, truth = examples
    side = side_of(shot.shape[-1])
    chosen = rng.choice(side * side, count, replace=False)
    white = torch.from_numpy(white_of(shot[..., :-EXTREMES].mean(1, keepdim=True).numpy()))
    sample = Sample(shot[..., chosen], good[..., chosen], truth, white)
    return sample, torch.from_numpy(positions(side).T[chosen])


def _jittered(statistics: Tensor, model: Predictor, regime: Regime) -> Tensor:
    if not regime.jitter:
        return statistics
    return statistics.addcmul(model.spread, torch.randn_like(statistics), value=regime.jitter)


def _loss(sample: Sample, settings: Tensor, shares: Tensor | float, regime: Regime) -> Tensor:
    amount = settings[:, filters.LOCAL_LIGHT, None, None] * shares
    gain = filters.local_gain(sample.shot.mean(1, keepdim=True), sample.white, amount)
    corrected = filters.apply_global(filters.apply_gain(sample.shot, gain), settings)
    error = color_error(corrected, sample.good, regime.level_cost)
    return (error + regime.settings_cost * settings_error(settings, sample.truth)).mean()
