"""Looking inside the predictor, and taking whole channels out of it."""

from collections.abc import Mapping

import torch
from torch import Tensor

from neuralpreset_app.models.predictor import DENSE, TRUNK, Predictor

Inputs = tuple[Tensor, Tensor]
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


def keep_channels(model: Predictor, kept: Mapping[str, Tensor]) -> Predictor:
    """A really smaller copy, in which each named layer has only the channels with those indices."""
    state = model.state_dict()
    for name, channels in kept.items():
        # The scene's features are added to the first dense layer's, so they share its channels.
        rows = [f"{name}.weight", f"{name}.bias", *(["scene.weight"] if name == DENSE[0] else [])]
        for key in rows:
            state[f"layers.{key}"] = state[f"layers.{key}"][channels]
        for reader in READERS[name]:
            state[f"layers.{reader}.weight"] = state[f"layers.{reader}.weight"][:, channels]
    smaller = Predictor(model.widths | {name: len(channels) for name, channels in kept.items()})
    smaller.load_state_dict(state)
    return smaller.eval()


def keep_best(
    model: Predictor, widths: Mapping[str, int], scores: Mapping[str, Tensor]
) -> Predictor:
    """A copy with those widths, of the channels that score highest."""
    return keep_channels(model, {n: scores[n].topk(width).indices for n, width in widths.items()})


def sizes_of(widths: Mapping[str, int]) -> dict[str, int]:
    """The parameters of each component of a predictor with those widths."""
    layers = Predictor(widths).layers
    return {
        component: sum(p.numel() for name in names for p in layers[name].parameters())
        for component, names in COMPONENTS.items()
    }


def activations(model: Predictor, inputs: Inputs) -> dict[str, Tensor]:
    """What each layer passes on, as (batch, channels, rows, columns); a dense layer's is 1 by 1."""
    seen: dict[str, Tensor] = {}
    # The trunk's ReLUs act in place, so its outputs are activations by the time they are read.
    hooks = [
        model.layers[name].register_forward_hook(
            lambda _layer, _inputs, output, name=name: seen.update({name: output})
        )
        for name in (*TRUNK, "local")
    ] + [
        model.layers[READERS[name][0]].register_forward_pre_hook(
            lambda _layer, given, name=name: seen.update({name: given[0][..., None, None]})
        )
        for name in DENSE
    ]
    with torch.no_grad():
        model.eval()(*inputs)
    for hook in hooks:
        hook.remove()
    return seen
