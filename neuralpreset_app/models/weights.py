"""Weights as safetensors, which hold numbers and text and can run no code."""

from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from neuralpreset_app.errors import FileError, UserError


def read_weights(path: Path) -> tuple[dict[str, Tensor], dict[str, str]]:
    """The tensors, on the CPU, and the file's notes."""
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
            return tensors, file.metadata() or {}
    except (OSError, SafetensorError) as error:
        raise FileError(path, f"not a readable weights file ({error})") from error


def pack_weights(tensors: Mapping[str, Tensor], notes: Mapping[str, str]) -> bytes:
    """The bytes of a weights file."""
    return save({name: t.detach().cpu().contiguous() for name, t in tensors.items()}, dict(notes))


def choose_device(name: str | None = None) -> torch.device:
    """The named device, or else CUDA, Apple's MPS or the CPU, whichever is there first."""
    present: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
    }
    if name is None:
        name = next((kind for kind, is_there in present.items() if is_there()), "cpu")
    elif name in present and not present[name]():
        raise UserError(f"this computer, or this build of torch, has no {name} device")
    return torch.device(name)
