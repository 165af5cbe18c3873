"""The quality and the cost of a correction predictor."""

import copy
import time
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

import numpy as np
import torch

from neuralpreset_app.color.lookup import lookup
from neuralpreset_app.color.picture import Picture, Pixels, quantize
from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.auto import correct_colors, estimate_with, gain_map
from neuralpreset_app.editing.edit import Correction
from neuralpreset_app.errors import UserError
from neuralpreset_app.models.predictor import MASKED, Predictor
from neuralpreset_app.models.view import grid_of, view_of
from neuralpreset_app.training.channels import READERS, Inputs, activations
from neuralpreset_app.training.correction import Plan, Trainer
from neuralpreset_app.training.correction_data import Pair, RetouchedPairs
from neuralpreset_app.training.faults import spoil

_TEST_SIDE = 192


def spoiled_pairs(photos: Sequence[Pixels], count: int, seed: int) -> list[Pair]:
    """Square pictures with made-up faults. Unspoiled ones are left out: their PSNR is unbounded."""
    rng = np.random.default_rng(seed)
    pairs: list[Pair] = []
    while len(pairs) < count:
        view = view_of(photos[len(pairs) % len(photos)], _TEST_SIDE)
        shot, good, truth = spoil(torch.from_numpy(view[None]) / 255, rng)
        if truth.any():
            before, after = (grid_of(part.numpy())[0].transpose(1, 2, 0) for part in (shot, good))
            pairs.append((quantize(before.copy(), np.uint8), quantize(after.copy(), np.uint8)))
    return pairs


def corrected(model: Predictor, photo: Pixels) -> Pixels:
    """An sRGB photo after Auto, through a table and a gain map as in the editor."""
    thumbnail, auto = analyze(Picture(photo)).thumbnail, Correction(auto=True)
    estimate = estimate_with(model, thumbnail)
    table = Table(correct_colors(lattice(33), estimate, auto))
    return lookup(table, photo, gain=gain_map(thumbnail, estimate, auto), threaded=False)


def psnr(result: Pixels, good: Pixels) -> float:
    """Eq. 16 and 17, for uint8. Equal pictures score 68 dB instead of infinity."""
    return float(10 * np.log10(255**2 / max(np.square(result.astype(float) - good).mean(), 0.01)))


def quality(model: Predictor, pairs: Sequence[Pair]) -> tuple[float, float]:
    """The mean PSNR in dB and the mean SSIM (Eq. 18)."""
    from skimage.metrics import structural_similarity

    scores = []
    for shot, good in pairs:
        result = corrected(model, shot)
        scores.append((psnr(result, good), structural_similarity(result, good, channel_axis=-1)))
    mean_psnr, mean_ssim = np.mean(scores, axis=0).tolist()
    return mean_psnr, mean_ssim


def cross_validate(
    pairs: Sequence[Pair], folds: int, plan: Plan, start: Predictor, seed: int, device: str
) -> dict[str, float]:
    """Mean PSNR as shot, with `start`, and with `start` trained on the folds that lack the pair."""
    if len(pairs) < folds:
        raise UserError(f"{folds} folds need at least {folds} pairs, and there are {len(pairs)}")
    fold_of = np.random.default_rng(seed).permutation(len(pairs)) % folds
    trained = []
    for fold in range(folds):
        lessons = RetouchedPairs(
            [pairs[index] for index in np.flatnonzero(fold_of != fold).tolist()]
        )
        model = Trainer(lessons, plan.pool, seed, device).follow(plan, copy.deepcopy(start))
        held_out = (pairs[index] for index in np.flatnonzero(fold_of == fold).tolist())
        trained += [psnr(corrected(model, shot), good) for shot, good in held_out]
    return {
        "as shot": fmean(psnr(shot, good) for shot, good in pairs),
        "before training": fmean(psnr(corrected(start, shot), good) for shot, good in pairs),
        "after training": fmean(trained),
    }


def parameters(model: Predictor) -> int:
    """Those that are not zero, so that magnitude pruning counts."""
    return sum(int(np.count_nonzero(w)) for w in model.weights(learned_only=True).values())


def flops(model: Predictor, inputs: Inputs) -> float:
    """Twice the multiply-adds for one photo. As in the paper, masked positions count as skipped."""
    features = activations(model, inputs)
    shown = float((features[MASKED].mean(-1) >= model.threshold).mean())
    total = 0.0
    for name, layer in model.layers.items():
        output = features.get("local" if name == "map" else name)
        places = 1 if output is None else output.shape[1]
        total += 2 * layer.weight.size * places * (shown if name in READERS[MASKED] else 1)
    return total


def latencies(models: Sequence[Predictor], inputs: Inputs, repeats: int = 100) -> list[float]:
    """Seconds that each model takes for the batch's first photo, on one core."""
    statistics, pictures = inputs
    return fastest([partial(model, statistics[:1], pictures[:1]) for model in models], repeats)


def fastest(calls: Sequence[Callable[[], object]], repeats: int) -> list[float]:
    """The least time of each call. They take turns, so that a busy spell hits them all alike."""
    from threadpoolctl import threadpool_limits

    # Thread time leaves out other programs, but on Windows it ticks only every 16 ms.
    clock = time.thread_time if hasattr(time, "CLOCK_THREAD_CPUTIME_ID") else time.perf_counter
    best = [np.inf] * len(calls)
    with threadpool_limits(1):
        for _ in range(repeats):
            for index, call in enumerate(calls):
                start = clock()
                call()
                best[index] = min(best[index], clock() - start)
    return best
