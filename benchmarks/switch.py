"""The engine alone: a switch of look, and 8K beside OpenColorIO and the paper's way."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import PyOpenColorIO as ocio
import torch
from threadpoolctl import threadpool_limits

from benchmarks.gpu import Look
from benchmarks.inputs import SAMPLES, camera_photo
from benchmarks.timing import is_quick, keep_for_chart, milliseconds, spread
from neuralpreset_app.color.lookup import lookup
from neuralpreset_app.color.picture import Picture, Pixels, Preview
from neuralpreset_app.color.table import Table
from neuralpreset_app.cores import CORES
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.library import Library
from neuralpreset_app.editing.style import style_look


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
    quick = is_quick(__doc__)
    large = (960, 540) if quick else (7680, 4320)
    one_thread = threadpool_limits(1, "blas")  # As in the program.
    engine, preview = Engine("cpu"), Preview(camera_photo(SAMPLES[2], 1920, 1280))
    analysis = analyze(preview)
    styles = [style_look([Picture(camera_photo(path, 600, 400))]) for path in SAMPLES]
    recipes = [entry.preset.look for entry in Library().entries()]

    def switch(look) -> None:
        engine.render(preview, engine.grade(analysis, Edit(look)))

    for name, looks in ("a style", styles * 17), ("a built-in preset", recipes * 4):
        times = milliseconds(partial(switch, look) for look in looks)
        print(f"Switch to {name} at 1920×1280: {spread(times)}")

    table = engine.table(engine.grade(analysis, Edit(styles[0])))
    photo, bars = camera_photo(SAMPLES[2], *large), {}
    for pixels in photo * np.uint16(257), photo:
        out = np.empty_like(pixels)
        ours = np.median(milliseconds([partial(lookup, table, pixels, out=out)] * 12))
        peer = np.median(milliseconds([opencolorio(table, pixels, out)] * 6))
        bars = {"Neural Preset": ours, "OpenColorIO": peer}
        print(
            f"{large[0]}×{large[1]} {pixels.dtype}: {ours:.0f} ms; "
            f"OpenColorIO {peer:.0f} ms, {peer / ours:.1f} times as long"
        )

    one_thread.restore_original_limits()
    torch.set_num_threads(CORES)
    every_pixel = Look("cpu").on_every_pixel
    rows = slice(512), slice(None)
    paper = milliseconds(partial(every_pixel, photo[part], out[part]) for part in rows)[0]
    print(f"nDNCM and sDNCM on every pixel: {paper:.0f} ms, {paper / ours:.0f} times as long")
    if not quick:
        keep_for_chart("4-8k", "A look on 8K, 8 bits", "ms", bars | {"The paper's way": paper})


if __name__ == "__main__":
    main()
