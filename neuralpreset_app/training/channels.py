"""Looking inside the predictor, and taking whole channels out of it."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.models.predictor import DENSE, TRUNK, Predictor
from neuralpreset_app.models.view import Floats

Inputs = tuple[Floats, Floats]
"""A batch of statistics and pictures."""

COMPONENTS = {
    "trunk": TRUNK,
    "global head": ("scene", *DENSE, "settings"),
    "local head": ("local", "map"),
}
READERS = {
    "conv1": ("conv2",),
    "conv2": ("conv3",),
    "conv3": ("conv4",),
    "conv4": ("local", "scene"),
    "local": ("map",),
    "dense1": ("dense2",),
    "dense2": ("dense3",),
    "dense3": ("settings",),
}
"""For each layer that can lose channels, the layers that take them in."""


def keep_channels(model: Predictor, kept: Mapping[str, NDArray[np.intp]]) -> Predictor:
    """A really smaller copy, in which each named layer has only the channels with those indices."""
    state = model.weights()
    for name, channels in kept.items():
        # The scene's features are added to the first dense layer's, so they share its channels.
        rows = [f"{name}.weight", f"{name}.bias", *(["scene.weight"] if name == DENSE[0] else [])]
        for key in rows:
            state[f"layers.{key}"] = state[f"layers.{key}"][channels]
        for reader in READERS[name]:
            state[f"layers.{reader}.weight"] = state[f"layers.{reader}.weight"][:, channels]
    smaller = Predictor(model.widths | {name: len(channels) for name, channels in kept.items()})
    smaller.load(state)
    return smaller


def keep_best(
    model: Predictor, widths: Mapping[str, int], scores: Mapping[str, Floats]
) -> Predictor:
    """A copy with those widths, of the channels that score highest."""
    return keep_channels(model, {n: np.argsort(-scores[n])[:width] for n, width in widths.items()})


def sizes_of(widths: Mapping[str, int]) -> dict[str, int]:
    """The parameters of each component of a predictor with those widths."""
    layers = Predictor(widths).layers
    return {
        component: sum(w.size for name in names for w in layers[name].weights().values())
        for component, names in COMPONENTS.items()
    }


def activations(model: Predictor, inputs: Inputs) -> dict[str, Floats]:
    """What each hidden layer passes on, as (batch, places, channels). A dense one has one place."""
    seen: dict[str, Floats] = {}

    def note(name: str, values: Floats) -> Floats:
        seen[name] = values.reshape(len(values), -1, values.shape[-1])
        return values

    model(*inputs, note)
    return seen
