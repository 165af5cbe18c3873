"""Each step's made-up examples. For a GPU, the processor's other cores draw them ahead."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch.utils.data import DataLoader, Dataset

from neuralpreset_app.cores import CORES

Examples = Sequence[NDArray[Any]]

_MOST_HELPERS = 15
"""Each may hold its own copy of the photos."""


@dataclass(frozen=True)
class Feed(Dataset[Examples]):
    """A step's examples depend only on the seed and its number, whichever process draws them."""

    draw: Callable[[np.random.Generator], Examples]
    seed: int
    device: str

    def __getitem__(self, step: int) -> Examples:
        return tuple(self.draw(np.random.default_rng([self.seed, step, 1])))

    def over(self, steps: range) -> Iterator[Examples]:
        helpers = 0 if self.device == "cpu" else min(CORES - 1, _MOST_HELPERS, len(steps))
        loader = DataLoader(
            self, None, sampler=steps, num_workers=helpers, worker_init_fn=_give_way
        )
        return ([part.numpy() for part in examples] for examples in loader)


def _give_way(_: int) -> None:
    """The GPU waits for the training process, and so that must not wait for a core."""
    if hasattr(os, "nice"):
        os.nice(10)
