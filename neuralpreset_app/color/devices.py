"""Which processor a lookup runs on. Whether a GPU repays its copying is measured, not assumed.

torch is imported only once a GPU is wanted, since that takes longer than most jobs do.
"""

import sys
import time
from collections.abc import Callable, Hashable
from ctypes.util import find_library
from pathlib import Path

import numpy as np

from neuralpreset_app.color.lookup import lookup
from neuralpreset_app.color.picture import WHOLE, Picture, Pixels, Preview, Region
from neuralpreset_app.color.table import GainMap, Table, lattice
from neuralpreset_app.errors import UserError

_LEAST_FOR_A_GPU = 1_000_000
"""Pixels. Fewer take the CPU about a millisecond, which a GPU would spend on being asked."""
_TRIALS = 3
"""The first on each side also compiles or loads its kernels."""
_DRIVERS = "/dev/nvidiactl", "/dev/nvhost-gpu", "/dev/nvgpu", "/dev/kfd", "/dev/dxg"
"""On Linux: NVIDIA's, two of its Jetsons', AMD's, and that of Linux within Windows."""


def choose_device(name: str | None = None) -> str:
    """The named device, or else CUDA, Apple's MPS or the CPU, whichever is there first."""
    if name == "cpu" or (name is None and not _may_have_gpu()):
        return "cpu"
    import torch

    present: dict[str, Callable[[], bool]] = {
        "cuda": torch.cuda.is_available,
        "mps": torch.backends.mps.is_available,
    }
    if name in present and not present[name]():
        raise UserError(f"this computer, or this build of torch, has no {name} device")
    return name or next((kind for kind, is_there in present.items() if is_there()), "cpu")


def _may_have_gpu() -> bool:
    if sys.platform == "linux":
        return any(Path(driver).exists() for driver in _DRIVERS)
    return sys.platform == "darwin" or find_library("nvcuda") is not None


class Devices:
    """The CPU and perhaps a GPU. Thread-safe.

    A GPU that the user `named` takes every large picture. Otherwise each kind of job starts on the
    CPU, so that a single photo never waits for a GPU to start; it is then tried on the GPU, and
    stays where it was quickest.
    """

    def __init__(self, named: str | None = None) -> None:
        self.best = choose_device(named) if named else "cpu"
        self._named = self._is_awake = named is not None
        self._seconds: dict[tuple[Hashable, bool], list[float]] = {}

    def use_cpu(self) -> None:
        self.best, self._is_awake = "cpu", True

    def wake(self) -> None:
        """Look for a GPU and start it, which can take seconds. Other threads go on without it."""
        if not self._is_awake:
            self._is_awake, found = True, choose_device()
            try:
                if found != "cpu":
                    pixels = np.zeros((8, 8, 3), np.uint8)
                    _look_up_on(found, Table(lattice(2)), Picture(pixels), None, WHOLE, pixels)
            finally:
                self.best = found

    def look_up(
        self,
        table: Table,
        picture: Picture,
        gain: GainMap | None,
        window: Region,
        out: Pixels,
        *,
        threaded: bool = True,
        steady: bool = False,
    ) -> Pixels:
        """As `lookup`. Devices round a few pixels differently, so a `steady` job is never moved."""
        pixels = picture.pixels

        def run(on_gpu: bool) -> Pixels:
            if on_gpu and (device := self.best) != "cpu":
                return _look_up_on(device, table, picture, gain, window, out)
            return lookup(table, pixels, gain=gain, window=window, out=out, threaded=threaded)

        if pixels.size < 3 * _LEAST_FOR_A_GPU:
            return run(on_gpu=False)
        if self._named or steady:
            return run(on_gpu=self._named)
        is_kept = isinstance(picture, Preview)
        job = pixels.dtype, out.dtype, pixels.size.bit_length(), gain is None, is_kept, threaded
        cpu, gpu = (self._seconds.setdefault((job, side), []) for side in (False, True))
        if on_gpu := len(cpu) >= _TRIALS:
            self.wake()
            if self.best == "cpu" or len(gpu) >= _TRIALS:
                return run(on_gpu=bool(gpu) and min(gpu) < min(cpu))
        start = time.perf_counter()
        run(on_gpu)
        (gpu if on_gpu else cpu).append((time.perf_counter() - start) / pixels.size)
        return out


def _look_up_on(
    device: str, table: Table, picture: Picture, gain: GainMap | None, window: Region, out: Pixels
) -> Pixels:
    from neuralpreset_app.color.lookup_torch import lookup_on

    return lookup_on(device, table, picture, gain=gain, window=window, out=out)
