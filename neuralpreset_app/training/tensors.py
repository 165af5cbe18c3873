"""Our networks with torch's tensors for weights, so that they can learn."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from neuralpreset_app.models.layers import Network


def trainable[Model: Network](model: Model, device: str) -> Model:
    """A copy on the device."""
    return model.converted(
        lambda values, is_learned: torch.tensor(values, device=device, requires_grad=is_learned)
    )


@contextmanager
def learning[Model: Network](model: Model, device: str) -> Iterator[Model]:
    """A trainable copy, whose weights the model takes at the end."""
    yield (learner := trainable(model, device))
    model.load(learner.weights())
