"""The training loop that every trainer shares: seeded, resumable, with progress."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.atomic import write_atomic
from neuralpreset_app.models.weights import pack_weights, read_weights
from neuralpreset_app.progress import tqdm
from neuralpreset_app.training.feeding import Feed

_CHECKPOINT_SECONDS = 60


@dataclass(frozen=True)
class Schedule:
    steps: int
    rate: float = 2e-3
    weight_decay: float = 0.01
    seed: int = 0
    stepped: bool = False
    """Neural Preset's own: plain Adam, and a tenth of the rate for the last quarter."""

    def rate_at(self, step: int) -> float:
        progress = step / self.steps
        if self.stepped:
            return self.rate * (1 if progress <= 0.75 else 0.1)
        return self.rate * min(progress / 0.02, 1.0, (1 - progress) / 0.7 + 0.005)


def fit(
    weights: Mapping[str, Tensor],
    loss_of_batch: Callable[..., Tensor],
    schedule: Schedule,
    checkpoint: Path | None = None,
    label: str = "Training",
    feed: Feed | None = None,
) -> None:
    """Minimise the loss with AdamW, over those of the weights that require a gradient.

    `loss_of_batch` gets a random generator, and then the arrays of the `feed`, if there is one.
    Each step's randomness depends only on the seed and the step's number. So a run that goes on
    from `checkpoint`, which is written every minute, ends as an unbroken one would.
    """
    betas, decay = ((0.9, 0.999), 0) if schedule.stepped else ((0.9, 0.98), schedule.weight_decay)
    learned = [values for values in weights.values() if values.requires_grad]
    optimizer = torch.optim.AdamW(learned, betas=betas, weight_decay=decay, fused=True)
    run = f"{schedule.steps} steps at {schedule.rate}, seed {schedule.seed}"
    done = (
        _restore(checkpoint, run, weights, optimizer) if checkpoint and checkpoint.exists() else 0
    )
    steps, saved_at, mean_loss = range(done + 1, schedule.steps + 1), time.monotonic(), None
    with tqdm(desc=label, total=schedule.steps, initial=done, mininterval=2) as progress:
        for step, examples in zip(steps, feed.over(steps) if feed else repeat(()), strict=False):
            rng = np.random.default_rng([schedule.seed, step])
            torch.manual_seed(int(rng.integers(2**31)))
            for group in optimizer.param_groups:
                group["lr"] = schedule.rate_at(step)
            optimizer.zero_grad()
            loss = loss_of_batch(rng, *examples)
            loss.backward()
            nn.utils.clip_grad_norm_(learned, 1.0, error_if_nonfinite=True, foreach=True)
            optimizer.step()
            mean_loss = loss.item() if mean_loss is None else 0.99 * mean_loss + 0.01 * loss.item()
            progress.set_postfix_str(f"loss {mean_loss:.4f}", refresh=False)
            progress.update()
            due = time.monotonic() - saved_at > _CHECKPOINT_SECONDS or step == schedule.steps
            if checkpoint and due:
                _store(checkpoint, {"run": run, "step": str(step)}, weights, optimizer)
                saved_at = time.monotonic()


def _store(
    path: Path,
    notes: dict[str, str],
    weights: Mapping[str, Tensor],
    optimizer: torch.optim.Optimizer,
) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in weights.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
    write_atomic(path, pack_weights(tensors, notes), replace=True)


def _restore(
    path: Path, run: str, weights: Mapping[str, Tensor], optimizer: torch.optim.Optimizer
) -> int:
    tensors, notes = read_weights(path)
    if notes.get("run") != run:
        raise FileError(path, f"is not a checkpoint of this run ({run}); delete it to start anew")
    parts: dict[str, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        owner, name = key.split("/", 1)
        parts.setdefault(owner, {})[name] = torch.tensor(tensor)
    stored = parts.pop("model", {})
    if {n: t.shape for n, t in stored.items()} != {n: t.shape for n, t in weights.items()}:
        raise FileError(path, "is a checkpoint of a different model")
    for name, values in weights.items():
        values.detach().copy_(stored[name])
    state = {int(index): values for index, values in parts.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return int(notes["step"])
