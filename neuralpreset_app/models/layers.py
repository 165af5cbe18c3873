"""The few parts that our networks are made of, for NumPy's arrays and for torch's tensors."""

import copy
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.arrays import Array, library, to_numpy
from neuralpreset_app.color.compiled import compiled


class Network:
    """Its attributes are weights, networks, or lists or dicts of networks. Weights start at 0."""

    LEARNED: tuple[str, ...] = ()
    MEASURED: tuple[str, ...] = ()
    """The names of its own weights: those that gradients set, and those that they do not."""

    def weights(self, *, learned_only: bool = False) -> dict[str, Array]:
        """By dotted name, with those of every part."""
        return {
            name: getattr(owner, own)
            for name, owner, own in self._places()
            if own in owner.LEARNED or not learned_only
        }

    def load(self, weights: Mapping[str, Array]) -> None:
        """Take NumPy copies of the weights. Raises `ValueError` unless they all fit."""
        wanted = {name: tuple(values.shape) for name, values in self.weights().items()}
        if wanted != {name: tuple(values.shape) for name, values in weights.items()}:
            raise ValueError("its layers are not the expected ones")
        for name, owner, own in self._places():
            setattr(owner, own, np.array(to_numpy(weights[name]), np.float32, order="C"))

    def converted(self, convert: Callable[[Array, bool], Array]) -> Self:
        """A copy, whose weights have been through `convert` with whether they are learned."""
        other = copy.deepcopy(self)
        for _, owner, own in other._places():
            setattr(owner, own, convert(getattr(owner, own), own in owner.LEARNED))
        return other

    def randomize(self, rng: np.random.Generator) -> Self:
        """Draw the weights from which training starts."""
        for _, part in self._parts():
            part.randomize(rng)
        return self

    def _parts(self) -> Iterator[tuple[str, "Network"]]:
        for name, value in vars(self).items():
            members = dict(enumerate(value)) if isinstance(value, list) else value
            if isinstance(value, Network):
                yield name, value
            elif isinstance(members, dict):
                yield from (
                    (f"{name}.{k}", m) for k, m in members.items() if isinstance(m, Network)
                )

    def _places(self, prefix: str = "") -> Iterator[tuple[str, "Network", str]]:
        for own in (*self.LEARNED, *self.MEASURED):
            yield prefix + own, self, own
        for name, part in self._parts():
            yield from part._places(f"{prefix}{name}.")


class Linear(Network):
    """On the last axis. `start` scales the random weights."""

    def __init__(self, inputs: int, outputs: int, *, bias: bool = True, start: float = 1) -> None:
        self.weight: Array = np.zeros((outputs, inputs), np.float32)
        self.bias: Array = np.zeros(outputs, np.float32) if bias else None
        self.LEARNED, self._start = ("weight", "bias") if bias else ("weight",), start

    def randomize(self, rng: np.random.Generator) -> Self:
        bound = self._start / self.weight[0].size ** 0.5
        for values in self.weights().values():
            values[...] = rng.uniform(-bound, bound, values.shape)
        return self

    def __call__(self, inputs: Array) -> Array:
        if (torch := library(inputs)) is not np:
            return torch.nn.functional.linear(inputs, self.weight, self.bias)
        outputs = inputs @ self.weight.T
        return outputs if self.bias is None else outputs + self.bias


class Convolution(Linear):
    """On (batch, rows, columns, channels), padded with zeros."""

    def __init__(
        self, inputs: int, outputs: int, side: int, *, stride: int = 1, start: float = 1
    ) -> None:
        super().__init__(inputs * side * side, outputs, start=start)
        self.weight, self._stride = self.weight.reshape(outputs, inputs, side, side), stride

    def __call__(self, inputs: Array) -> Array:
        outputs, _, side, _ = self.weight.shape
        edge, step = side // 2, self._stride
        if (torch := library(inputs)) is not np:
            planes = torch.conv2d(inputs.movedim(3, 1), self.weight, self.bias, step, edge)
            return planes.movedim(1, 3)
        count, rows, columns, channels = inputs.shape
        padded = np.zeros((count, rows + 2 * edge, columns + 2 * edge, channels), np.float32)
        padded[:, edge : edge + rows, edge : edge + columns] = inputs
        each, down, across, item = padded.strides
        places = count, (rows - 1) // step + 1, (columns - 1) // step + 1
        # A window's row is one run in memory, and is copied far quicker as one item.
        strides, run = (each, step * down, step * across, down), f"V{side * channels * item}"
        windows = np.ndarray((*places, side), run, padded, strides=strides).copy().view(np.float32)
        matrix = self.weight.transpose(2, 3, 1, 0).reshape(-1, outputs)
        results = (windows.reshape(-1, len(matrix)) @ matrix).reshape(count, places[1], -1)
        results += np.tile(self.bias, places[2])
        return results.reshape(*places, outputs)


def through(layers: list[Any], values: Array) -> Array:
    for layer in layers:
        values = layer(values)
    return values


def relu(values: Array) -> Array:
    """In place."""
    return np.maximum(values, 0, out=values) if library(values) is np else values.relu_()


def sigmoid(values: Array) -> Array:
    """In place, where the values are contiguous."""
    if library(values) is not np:
        return values.sigmoid_()
    flat = values.ravel()
    _sigmoid(flat)
    return flat.reshape(values.shape)


def silu(values: Array) -> Array:
    if (torch := library(values)) is not np:
        return torch.nn.functional.silu(values)
    return values * sigmoid(values.copy())


def leveled(values: Array) -> Array:
    """Layer normalisation: a mean of 0 and a variance of 1 along the last axis."""
    if (torch := library(values)) is not np:
        return torch.nn.functional.layer_norm(values, values.shape[-1:])
    centered = values - values.sum(-1, keepdims=True) / values.shape[-1]
    return centered / np.sqrt(np.vecdot(centered, centered)[..., None] / values.shape[-1] + 1e-5)


@compiled(fastmath={"contract"}, error_model="numpy")
def _sigmoid(values: NDArray[np.float32]) -> None:
    """Within 4e-6, by Lambert's continued fraction for tanh, which is far quicker than `exp`."""
    for i in range(len(values)):
        x = min(max(np.float32(0.5) * values[i], np.float32(-6.297)), np.float32(6.297))
        above, below = np.float32(1), np.float32(45)
        for a, b in (990, 13860), (135135, 945945), (4729725, 16216200), (34459425, 34459425):
            above, below = above * (x * x) + np.float32(a), below * (x * x) + np.float32(b)
        tanh = min(max(x * above / below, np.float32(-1)), np.float32(1))
        values[i] = np.float32(0.5) + np.float32(0.5) * tanh
