"""8K and a preview on the best device, with both transfers, beside the CPU and the paper's way.

It needs only torch, NumPy, numba and OpenCV. Without a GPU it runs the same code on the CPU.
"""

from functools import partial

import numpy as np
import torch

from benchmarks.inputs import SAMPLES, camera_photo
from benchmarks.timing import is_quick, milliseconds
from neuralpreset_app.color.devices import choose_device
from neuralpreset_app.color.lookup import lookup
from neuralpreset_app.color.lookup_torch import lookup_on
from neuralpreset_app.color.picture import Picture, Pixels, Preview
from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.models.dncm import Dncm
from neuralpreset_app.training.tensors import trainable


class Look:
    """nDNCM and sDNCM with random matrices, which cost what trained ones do."""

    def __init__(self, device: str) -> None:
        torch.manual_seed(0)
        self._device, rng = device, np.random.default_rng(0)
        self._maps = [
            (trainable(Dncm().randomize(rng), device), (0.03 * torch.randn(16, 16)).to(device))
            for _ in range(2)
        ]

    @torch.no_grad()
    def __call__(self, colors: torch.Tensor) -> torch.Tensor:
        for projections, t in self._maps:
            colors = projections(colors, t)
        return colors

    def table(self) -> Table:
        colors = torch.tensor(lattice(37), device=self._device)
        return Table(self(colors.view(-1, 3)).reshape(colors.shape).cpu().numpy())

    def on_every_pixel(self, pixels: Pixels, out: Pixels) -> None:
        """The paper's way: 512² pixels at a time."""
        patches = (torch.from_numpy(side).view(-1, 3).split(512 * 512) for side in (pixels, out))
        for patch, result in zip(*patches, strict=True):
            colors = self(patch.to(self._device) / 255)
            result.copy_(colors.clamp_(0, 1).mul_(255).round_().byte())


def main() -> None:
    quick, device = is_quick(__doc__), choose_device()
    is_cuda, repeats = device == "cuda", 2 if device == "cpu" else 20
    print(torch.cuda.get_device_name() if is_cuda else f"torch on the {device.upper()}")
    look = Look(device)
    table, large = look.table(), camera_photo(SAMPLES[2], *((960, 540) if quick else (7680, 4320)))
    for name, picture in (
        ("8 bits", Picture(large)),
        ("16 bits", Picture(large * np.uint16(257))),
        ("a kept preview", Preview(camera_photo(SAMPLES[2], 1920, 1280))),
    ):
        pixels = picture.pixels
        out, expected = np.empty_like(pixels), np.empty_like(pixels)
        if is_cuda:
            torch.cuda.reset_peak_memory_stats()
        there = milliseconds([partial(lookup_on, device, table, picture, out=out)] * repeats)
        here = milliseconds([partial(lookup, table, pixels, out=expected)] * 8)
        memory = f" in {torch.cuda.max_memory_allocated() / 1e9:.2f} GB" if is_cuda else ""
        apart = (np.maximum(out, expected) - np.minimum(out, expected)).max()
        print(
            f"{pixels.shape[1]}×{pixels.shape[0]}, {name}: {np.median(there):.1f} ms{memory}; "
            f"the CPU kernel {np.median(here):.1f} ms; at most {apart} apart"
        )
    if device != "cpu":
        paper = milliseconds([partial(look.on_every_pixel, large, np.empty_like(large))] * 4)
        print(f"nDNCM and sDNCM on every pixel, 8 bits: {np.median(paper):.0f} ms")


if __name__ == "__main__":
    main()
