"""One piece of maths for NumPy and torch.

The editor computes with NumPy, since torch takes longer to import than most jobs take. Training
passes tensors through the same functions. torch understands NumPy's names, such as `axis`.
"""

import sys
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from torch import Tensor

Values = TypeVar("Values", NDArray[Any], "Tensor")
Array = Any
"""An array or a tensor, where a signature cannot say which."""


def library(values: Array) -> Any:
    """The module `numpy` or `torch`."""
    return np if isinstance(values, np.ndarray | np.generic) else sys.modules["torch"]


def like(constants: ArrayLike, values: Values) -> Values:
    """`constants` in the library, type and device of `values`."""
    if isinstance(values, np.ndarray):
        return np.asarray(constants, values.dtype)
    return values.new_tensor(constants)


def detached(values: Values) -> Values:
    """The values, with no gradient to pass through them."""
    return values if isinstance(values, np.ndarray) else values.detach()


def to_numpy(values: Array) -> NDArray[Any]:
    return np.asarray(values if library(values) is np else values.detach().cpu())
