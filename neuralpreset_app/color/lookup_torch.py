"""The tetrahedral lookup in torch, for CUDA and Apple GPUs. It gives what the CPU kernel gives."""

import numpy as np
import torch
from torch import Tensor

from neuralpreset_app.color.picture import WHOLE, Pixels, Region, white_level
from neuralpreset_app.color.table import LEAST_GAIN, GainMap, Table

_TILE = 2**21
"""Pixels on the device at a time, which bounds the memory that a photo of any size takes there."""


def lookup_on(
    device: torch.device,
    table: Table,
    pixels: Pixels,
    *,
    out: Pixels,
    gain: GainMap | None = None,
    window: Region = WHOLE,
) -> Pixels:
    """As `lookup`, into `out`."""
    height, width = pixels.shape[:2]
    nodes = torch.tensor(table.values, device=device)
    if gain:
        gain_rows, heights = (
            torch.tensor(part, device=device) for part in gain.stretched(window, width, height)
        )
    rows = max(1, _TILE // width)
    for top in range(0, height, rows):
        band = slice(top, top + rows)
        colors = _upload(pixels[band], device)
        if gain:
            colors = _light(colors, gain_rows, heights[band])
        _download(_interpolate(nodes, colors), out[band])
    return out


def _upload(pixels: Pixels, device: torch.device) -> Tensor:
    pixels = np.require(pixels, requirements=["C", "W"])
    if pixels.dtype == np.uint16:  # Few of torch's operations take uint16.
        values = torch.from_numpy(pixels.view(np.int16)).to(device).int() & 0xFFFF
    else:
        values = torch.from_numpy(pixels).to(device)
    return (values / white_level(pixels.dtype)).nan_to_num().clamp(0, 1)


def _download(colors: Tensor, out: Pixels) -> None:
    values = colors.clamp(0, 1) * white_level(out.dtype)
    if out.dtype == np.uint16:
        values, out = (values + 0.5).int().short(), out.view(np.int16)
    elif out.dtype == np.uint8:
        values = (values + 0.5).byte()
    torch.from_numpy(out).copy_(values)


def _light(colors: Tensor, gain_rows: Tensor, heights: Tensor) -> Tensor:
    above = heights.long()
    below = (above + 1).clamp(max=len(gain_rows) - 1)
    slope, offset = gain_rows[above].lerp(gain_rows[below], heights[:, None, None] % 1).unbind(1)
    gain = (slope * colors.mean(-1) + offset).clamp(min=LEAST_GAIN)
    return (colors * (gain / (1 + (gain - 1) * colors.amax(-1)))[..., None]).clamp(0, 1)


def _interpolate(nodes: Tensor, colors: Tensor) -> Tensor:
    """Walk from a cell's first corner to its last, along the axes in order of their fractions."""
    size, nodes = len(nodes), nodes.reshape(-1, 3)
    position = colors * (size - 1)
    cell = position.floor().clamp(max=size - 2)
    within = position - cell
    strides = torch.tensor([size * size, size, 1], device=colors.device)
    first = (cell.long() * strides).sum(-1)
    last = first + strides.sum()
    most, leading = within.max(-1, keepdim=True)
    least, trailing = within.min(-1, keepdim=True)
    middle = within.sum(-1, keepdim=True) - most - least
    return (
        nodes[first] * (1 - most)
        + nodes[first + strides[leading[..., 0]]] * (most - middle)
        + nodes[last - strides[trailing[..., 0]]] * (middle - least)
        + nodes[last] * least
    )
