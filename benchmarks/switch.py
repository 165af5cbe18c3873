"""The engine alone: a switch of look, and 8K beside OpenColorIO and the paper's way."""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import PyOpenColorIO as ocio
import torch

from benchmarks.export import SAMPLES, camera_photo
from neuralpreset_app.color.lookup import lookup
from neuralpreset_app.color.picture import Picture, Pixels, to_float
from neuralpreset_app.color.table import Table
from neuralpreset_app.cores import CORES
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.library import Library
from neuralpreset_app.editing.style import style_look


def milliseconds(jobs: list[Callable[[], object]]) -> np.ndarray:
    """The time of each job but the first, which warms up."""
    times = []
    for job in jobs:
        start = time.perf_counter()
        job()
        times.append(1000 * (time.perf_counter() - start))
    return np.array(times[1:])


def opencolorio(table: Table, pixels: Pixels, out: Pixels) -> Callable[[], object]:
    """Its tetrahedral lookup, on as many threads as ours."""
    transform = ocio.Lut3DTransform(gridSize=table.size, interpolation=ocio.INTERP_TETRAHEDRAL)
    transform.setData(table.values.ravel())
    depth = ocio.BIT_DEPTH_UINT8 if pixels.dtype == np.uint8 else ocio.BIT_DEPTH_UINT16
    processor = ocio.Config.CreateRaw().getProcessor(transform)
    cpu = processor.getOptimizedCPUProcessor(depth, depth, ocio.OPTIMIZATION_DEFAULT)

    def describe(band: Pixels) -> ocio.PackedImageDesc:
        return ocio.PackedImageDesc(band, *band.shape[1::-1], 3, depth, *band.strides[::-1])

    def apply() -> None:
        with ThreadPoolExecutor(CORES) as pool:
            sides = (map(describe, np.array_split(side, CORES)) for side in (pixels, out))
            list(pool.map(cpu.apply, *sides))

    return apply


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    large = (960, 540) if parser.parse_args().quick else (7680, 4320)
    torch.set_num_threads(1)  # As in the program.
    engine, samples = Engine("cpu"), sorted(SAMPLES.glob("*.jpg"))
    preview = Picture(camera_photo(SAMPLES / "interior.jpg", 1920, 1280))
    analysis = analyze(preview)
    styles = [style_look([Picture(camera_photo(path, 600, 400))]) for path in samples]
    recipes = [entry.preset.look for entry in Library().entries()]

    def switch(look) -> None:
        engine.render(preview, engine.grade(analysis, Edit(look)))

    for name, looks in ("a style", styles * 17), ("a built-in preset", recipes * 4):
        median, slow = np.percentile(milliseconds([partial(switch, x) for x in looks]), [50, 95])
        print(f"Switch to {name} at 1920×1280: median {median:.1f} ms, 95% under {slow:.1f} ms")

    grade = engine.grade(analysis, Edit(styles[0]))
    table, photo = engine.table(grade), camera_photo(SAMPLES / "interior.jpg", *large)
    for pixels in photo, photo * np.uint16(257):
        out = np.empty_like(pixels)
        ours = np.median(milliseconds([partial(lookup, table, pixels, out=out)] * 8))
        peer = np.median(milliseconds([opencolorio(table, pixels, out)] * 4))
        print(
            f"{large[0]}×{large[1]} {pixels.dtype}: {ours:.0f} ms; "
            f"OpenColorIO {peer:.0f} ms, {peer / ours:.1f} times as long"
        )

    def on_every_pixel() -> None:
        d, r = torch.tensor(grade.normalization.neutral.t), torch.tensor(grade.stylization.map.t)
        for patch in torch.from_numpy(to_float(photo)).reshape(-1, 3).split(512 * 512):
            engine.model.stylizer(engine.model.normalizer(patch, d), r)

    torch.set_num_threads(CORES)
    print(f"nDNCM and sDNCM on every pixel: {milliseconds([int, on_every_pixel])[0]:.0f} ms")
    if (gpu := Engine()).device.type != "cpu":
        on_gpu = milliseconds([partial(gpu.render, Picture(photo), grade)] * 8)
        print(f"uint8 on {gpu.device}, with both transfers: {np.median(on_gpu):.0f} ms")


if __name__ == "__main__":
    main()
