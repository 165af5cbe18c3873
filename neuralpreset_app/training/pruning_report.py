"""The paper's Tables I and II, and a plot of them."""

import copy
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from neuralpreset_app.color.picture import to_float
from neuralpreset_app.models.predictor import Predictor, inputs_of
from neuralpreset_app.models.view import view_of
from neuralpreset_app.training.correction_data import Pair
from neuralpreset_app.training.correction_scores import flops, latencies, parameters, quality

BASE = "unpruned"


@dataclass(frozen=True)
class Row:
    strategy: str
    sparsity: float
    psnr: float
    ssim: float
    parameters: int
    flops: float
    seconds: float
    unmasked_seconds: float | None
    """The time with spatial masking switched off, for a model that has it."""


def measure(models: Mapping[tuple[str, float], Predictor], pairs: Sequence[Pair]) -> list[Row]:
    """A row for each model, which is keyed by its strategy and sparsity."""
    inputs = inputs_of(np.stack([to_float(view_of(shot)) for shot, _ in pairs[:32]]))
    unmasked = {key: copy.deepcopy(model) for key, model in models.items() if model.threshold > 0}
    for model in unmasked.values():
        model.threshold[...] = 0
    times = latencies([*models.values(), *unmasked.values()], inputs)
    unmasked_times = dict(zip(unmasked, times[len(models) :], strict=True))
    rows = []
    for (key, model), seconds in zip(models.items(), times, strict=False):
        psnr, ssim = quality(model, pairs)
        size, work = parameters(model), flops(model, inputs)
        rows.append(Row(key[0], key[1], psnr, ssim, size, work, seconds, unmasked_times.get(key)))
    return rows


def tables(rows: Sequence[Row]) -> str:
    """Both tables, in Markdown."""
    first = ["Table I. Quality\n", "| Strategy | Sparsity | PSNR (dB) | SSIM |", "|---" * 4 + "|"]
    second = [
        "\nTable II. Efficiency\n",
        "| Strategy | Sparsity | Parameters (K) | FLOPs (M) | Latency (ms) | Unmasked (ms) |",
        "|---" * 6 + "|",
    ]
    for row in rows:
        name = f"| {row.strategy} | {row.sparsity:.0%}"
        unmasked = f"{row.unmasked_seconds * 1e3:.2f}" if row.unmasked_seconds else ""
        first.append(f"{name} | {row.psnr:.2f} | {row.ssim:.3f} |")
        second.append(
            f"{name} | {row.parameters / 1e3:.0f} | {row.flops / 1e6:.1f}"
            f" | {row.seconds * 1e3:.2f} | {unmasked} |"
        )
    return "\n".join([*first, *second, ""])


def plot(rows: Sequence[Row]) -> bytes:
    """A PNG of quality and latency against sparsity, each line starting at the unpruned model."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), dpi=110, layout="constrained")
    left, right = figure.subplots(1, 2, sharex=True)
    for strategy in dict.fromkeys(row.strategy for row in rows if row.strategy != BASE):
        line = [row for row in rows if row.strategy in (BASE, strategy)]
        percents = [100 * row.sparsity for row in line]
        left.plot(percents, [row.psnr for row in line], "o-", label=strategy)
        right.plot(percents, [1e3 * row.seconds for row in line], "o-")
    left.set(xlabel="Parameters removed (%)", ylabel="PSNR (dB)")
    right.set(xlabel="Parameters removed (%)", ylabel="Latency on one core (ms)", ylim=(0, None))
    left.legend(frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return picture.getvalue()
