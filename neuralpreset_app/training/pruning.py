"""The four pruning strategies of Samarin et al., each a step to a sparsity, then fine-tuning."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from neuralpreset_app.models.predictor import MASKED, Predictor, inputs_of
from neuralpreset_app.models.view import SIDE, Floats
from neuralpreset_app.training.channels import (
    COMPONENTS,
    READERS,
    Inputs,
    activations,
    keep_best,
    sizes_of,
)
from neuralpreset_app.training.correction import Plan, Regime, Stage, Trainer
from neuralpreset_app.training.correction_scores import latencies
from neuralpreset_app.training.tensors import trainable

ROUND = 0.1
"""The most sparsity that is added between two fine-tunings."""
RECOVERY = Plan(150_000, (Stage("statistics", 150, 4e-4), Stage("pictures", 40, 1e-4, SIDE, 12)))
"""The fine-tuning after each round."""
_CHANNEL_STEP = 8  # One AVX2 register; a width in between costs as much as the next multiple.
_LEAST_WIDTH = 0.25
_CAP = 0.9
_MASKED_SHARE = 0.5
"""Masked positions for each unit of sparsity: a quarter of them at 50%."""
_CALIBRATION = 64


@dataclass(frozen=True)
class Calibration:
    """What a strategy may consult: the unpruned model, and examples."""

    base: Predictor
    trainer: Trainer
    inputs: Inputs


Strategy = Callable[[Predictor, float, Calibration], Predictor]


def by_magnitude(model: Predictor, sparsity: float, calibration: Calibration) -> Predictor:
    """Eq. 9: zero the smallest weights, wherever they are. The layers keep their size."""
    model = copy.deepcopy(model)
    amount = round(sparsity * sum(sizes_of(model.widths).values()))
    weights = [layer.weight for layer in model.layers.values()]
    least = np.sort(np.concatenate([abs(values).ravel() for values in weights]))[amount]
    for values in weights:
        values[abs(values) < least] = 0
    return model


def by_channel(model: Predictor, sparsity: float, calibration: Calibration) -> Predictor:
    """Narrow every layer by the same share, losing the channels with the smallest weights."""
    full = calibration.base.widths
    widths = _narrow(model.widths, full, list(COMPONENTS), sparsity)
    return keep_best(model, widths, _weight_norms(model))


def by_latency(model: Predictor, sparsity: float, calibration: Calibration) -> Predictor:
    """Lose first the channels that carry least weight for the time they were measured to take."""
    norms = _weight_norms(model)
    halves = [keep_best(model, {name: model.widths[name] // 2}, norms) for name in READERS]
    whole, *halved = latencies([model, *halves], calibration.inputs)
    seconds = {
        name: max(whole - time, 1e-3 * whole) / model.widths[name]
        for name, time in zip(READERS, halved, strict=True)
    }
    ranked = {name: np.sort(norm / norm.mean())[::-1] for name, norm in norms.items()}

    def worth(name: str, width: int) -> float:
        return float(ranked[name][width - _CHANNEL_STEP : width].mean()) / seconds[name]

    full = calibration.base.widths
    return keep_best(model, _narrow(model.widths, full, list(COMPONENTS), sparsity, worth), norms)


def by_paper(model: Predictor, sparsity: float, calibration: Calibration) -> Predictor:
    """The paper's own: shares by Eq. 14 and 15, channels by Eq. 10 and 11, masks by Eq. 12."""
    full, widths = calibration.base.widths, model.widths
    sizes, now = sizes_of(full), sizes_of(widths)
    reached = {component: 1 - now[component] / size for component, size in sizes.items()}
    shares = allocate(taylor_scores(model, calibration.trainer), sizes, reached, sparsity)
    for component, share in shares.items():
        widths = _narrow(widths, full, [component], share)
    # A component's layers may reach their least width before its share is gone.
    widths = _narrow(widths, full, list(COMPONENTS), sparsity)
    features = activations(model, calibration.inputs)
    model = keep_best(model, widths, {n: spatial_importance(f) for n, f in features.items()})
    strength = activations(model, calibration.inputs)[MASKED].mean(-1)
    model.threshold[...] = np.quantile(strength, _MASKED_SHARE * sparsity)
    return model


STRATEGIES: dict[str, Strategy] = {
    "magnitude": by_magnitude,
    "channel": by_channel,
    "latency": by_latency,
    "paper": by_paper,
}


def spatial_importance(features: Floats) -> Floats:
    """Eq. 10 and 11: a score for each channel of (batch, places, channels) activations."""
    strength = abs(features).mean(0)
    return np.asarray(strength.mean(1) @ strength)


def taylor_scores(model: Predictor, trainer: Trainer) -> dict[str, float]:
    """Eq. 14: by how much the loss would change, to first order, without each component."""
    model, rng = trainable(model, trainer.device), np.random.default_rng(trainer.seed)
    trainer.picture_loss(model, rng, _CALIBRATION, regime=Regime(dropout=0)).backward()
    return {
        component: sum(
            float((parameter.detach() * parameter.grad).abs().sum())
            for name in names
            for parameter in model.layers[name].weights().values()
            if parameter.grad is not None
        )
        for component, names in COMPONENTS.items()
    }


def allocate(
    scores: Mapping[str, float],
    sizes: Mapping[str, int],
    reached: Mapping[str, float],
    sparsity: float,
    cap: float = _CAP,
) -> dict[str, float]:
    """Eq. 15: each component's sparsity, from what it has `reached` up to `cap`.

    The linear program is a fractional knapsack: its optimum fills the component with the least
    score for its size first. Without a cap it would empty that component.
    """
    shares = dict(reached)
    missing = sum((sparsity - reached[name]) * size for name, size in sizes.items())
    for name in sorted(sizes, key=lambda name: scores[name] / sizes[name]):
        added = max(0.0, min(max(cap, sparsity) - shares[name], missing / sizes[name]))
        shares[name] += added
        missing -= added * sizes[name]
    return shares


def prune_gradually(
    base: Predictor, strategy: Strategy, levels: Sequence[float], trainer: Trainer, recovery: Plan
) -> Iterator[tuple[float, Predictor]]:
    """Prune and fine-tune in turns, and give the model at each of the `levels` of sparsity."""
    examples = trainer.lessons.draw(np.random.default_rng(trainer.seed), _CALIBRATION, SIDE)
    calibration = Calibration(base, trainer, inputs_of(examples.shot.numpy()))
    model, reached = copy.deepcopy(base), 0.0
    for level in sorted(levels):
        rounds = int(np.ceil(round((level - reached) / ROUND, 6)))
        for sparsity in np.linspace(reached, level, rounds + 1)[1:].tolist():
            model = strategy(model, sparsity, calibration)
            for stage in recovery.stages:
                named = replace(stage, name=f"{stage.name} at {sparsity:.0%}")
                trainer.train(model, named, replace(recovery.regime, keeps_zeros=True))
        reached = level
        yield level, copy.deepcopy(model)


def _weight_norms(model: Predictor) -> dict[str, Floats]:
    weights = {name: abs(model.layers[name].weight) for name in READERS}
    return {name: values.reshape(len(values), -1).sum(1) for name, values in weights.items()}


def _narrow(
    widths: Mapping[str, int],
    full: Mapping[str, int],
    components: Sequence[str],
    sparsity: float,
    worth: Callable[[str, int], float] | None = None,
) -> dict[str, int]:
    """Narrow the components' layers until they have lost `sparsity` of their `full` parameters.

    Each step takes channels from the layer whose `worth` is least; by default, the fullest one.
    """

    def size(widths: Mapping[str, int]) -> int:
        sizes = sizes_of(widths)
        return sum(sizes[component] for component in components)

    worth = worth or (lambda name, width: -(width - _CHANNEL_STEP / 2) / full[name])
    layers = [name for part in components for name in COMPONENTS[part] if name in READERS]
    most, narrow = round((1 - sparsity) * size(full)), dict(widths)
    while size(narrow) > most:
        open_layers = [n for n in layers if narrow[n] - _CHANNEL_STEP >= _LEAST_WIDTH * full[n]]
        if not open_layers:
            break
        narrow[min(open_layers, key=lambda name: worth(name, narrow[name]))] -= _CHANNEL_STEP
    return narrow
