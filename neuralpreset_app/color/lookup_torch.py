"""The tetrahedral lookup in torch, for CUDA and Apple GPUs. It gives what the CPU kernel gives."""

import threading
from functools import partial

import numpy as np
import torch
from torch import Tensor

from neuralpreset_app.color.picture import WHOLE, Picture, Pixels, Preview, Region, white_level
from neuralpreset_app.color.table import LEAST_GAIN, GainMap, Table
from neuralpreset_app.cores import on_all_cores

_TILE = 2_500_000
"""Pixels on the device at a time, at about 120 bytes each, whatever the size of the photo."""
_DEVICE = threading.Lock()
"""Held while a tile's work is queued, so that the next tile reuses its memory."""


def lookup_on(
    device: str,
    table: Table,
    picture: Picture,
    *,
    out: Pixels,
    gain: GainMap | None = None,
    window: Region = WHOLE,
) -> Pixels:
    """As `lookup`, into `out`. A `Preview`'s pixels stay on the device for the next time.

    With CUDA, other threads copy their tiles into and out of pinned memory while the device works.
    """
    pixels, pinned = picture.pixels, device.startswith("cuda")
    height, width = pixels.shape[:2]
    rows = max(1, _TILE // width)
    with _DEVICE:
        nodes = torch.from_numpy(table.nodes).to(device)[:, :3].T.contiguous()
        lines = gain and [
            torch.tensor(x, device=device) for x in gain.stretched(window, width, height)
        ]

    def stage(band: slice) -> Tensor:
        staged = _staging(pixels[band], pinned)
        np.copyto(staged.numpy().view(pixels.dtype), pixels[band])
        return staged

    def send(band: slice) -> Tensor:
        with _DEVICE:
            return stage(band).to(device)

    def graded(values: Tensor, band: slice) -> Tensor:
        colors = _to_colors(values.to(device, non_blocking=pinned), white_level(pixels.dtype))
        if lines:
            _light(colors, lines[0], lines[1][band])
        return _interpolate(nodes, table.size, colors)

    def tile(top: int) -> None:
        band = slice(top, top + rows)
        if isinstance(picture, Preview):
            values = picture.recall((device, top), rows, partial(send, band))
        else:
            values = stage(band)
        staged, white = _staging(out[band], pinned), white_level(out.dtype)
        with _DEVICE:
            staged.copy_(_to_values(graded(values, band), staged, white), non_blocking=pinned)
            arrived = torch.cuda.current_stream(device).record_event() if pinned else None
        if arrived:
            arrived.synchronize()
        np.copyto(out[band], staged.numpy().view(out.dtype))

    on_all_cores(tile, range(0, height, rows))
    return out


def _staging(like: Pixels, pinned: bool) -> Tensor:
    """torch keeps pinned memory for reuse. Few operations take uint16, so int16 stands in."""
    kind = {1: torch.uint8, 2: torch.int16, 4: torch.float32}[like.itemsize]
    return torch.empty(like.shape, dtype=kind, pin_memory=pinned)


def _to_colors(values: Tensor, white: float) -> Tensor:
    """(rows, width, 3) values to new (3, rows, width) planes in 0..1."""
    values = values.int() & 0xFFFF if values.dtype == torch.int16 else values
    colors = values.new_empty((3, *values.shape[:2]), dtype=torch.float32)
    colors.copy_(values.permute(2, 0, 1))
    return colors.nan_to_num_().clamp_(0, 1) if values.is_floating_point() else colors.div_(white)


def _to_values(colors: Tensor, like: Tensor, white: float) -> Tensor:
    colors = colors.clamp_(0, 1)
    if not like.is_floating_point():
        colors = colors.mul_(white).add_(0.5)
    if like.dtype == torch.int16:
        colors = colors.int()  # An integer wraps round into int16; a float need not.
    return colors.new_empty(like.shape, dtype=like.dtype).copy_(colors.permute(1, 2, 0))


def _light(colors: Tensor, gain_rows: Tensor, heights: Tensor) -> None:
    above = heights.long()
    below = (above + 1).clamp(max=len(gain_rows) - 1)
    slope, offset = gain_rows[above].lerp(gain_rows[below], heights[:, None, None] % 1).unbind(1)
    gain = offset.addcmul(slope, colors.mean(0)).clamp_(min=LEAST_GAIN)
    colors.mul_(gain / (1 + (gain - 1) * colors.amax(0))).nan_to_num_().clamp_(0, 1)


def _interpolate(nodes: Tensor, size: int, colors: Tensor) -> Tensor:
    """Walk from a cell's first corner to its last, along the axes in order of their fractions.

    `nodes` is (3, size³). `colors` is used up.
    """
    cell = colors.mul_(size - 1).floor().clamp_(max=size - 2)
    r, g, b = colors.sub_(cell).flatten(1)
    red, green, blue = size * size, size, 1
    first = cell[2].add_(cell[1], alpha=green).add_(cell[0], alpha=red).flatten().int()
    lower, upper = torch.minimum(r, g), torch.maximum(r, g)
    leading = (r > g).int().mul_(red - green).add_(green)
    least, middle, most = lower.minimum(b), b.clamp(lower, upper), upper.maximum(b)
    mixed = nodes.index_select(1, first).mul_(1 - most)
    for step, weight in (
        (leading.masked_fill(b > upper, blue), most.sub_(middle)),
        ((leading + blue).masked_fill_(b < lower, red + green), middle.sub_(least)),
        (red + green + blue, least),
    ):
        mixed.addcmul_(nodes.index_select(1, first + step), weight)
    return mixed.view(colors.shape)
