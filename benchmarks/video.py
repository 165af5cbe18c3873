"""The colour step's speed on 4K frames, and flicker beside a fixed LUT."""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks import clips
from neuralpreset_app.color.picture import quantize, to_float
from neuralpreset_app.color.ycbcr import PlaneLookup, YCbCr
from neuralpreset_app.cores import CORES
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.library import Library
from neuralpreset_app.editing.presets import preset_edit


def frames_a_second(engine: Engine, bits: int, frames: int) -> float:
    """From decoded 4:2:0 planes to new ones that are ready to encode, with a camera's noise."""
    space, dtype = YCbCr(bits=bits), np.uint8 if bits == 8 else np.uint16
    photo = cv2.resize(space.from_srgb(to_float(clips.sample("autumn", 3840))), (3840, 2160))
    photo += np.random.default_rng(0).standard_normal(photo.shape, np.float32) * (1.5 / 255)
    luma, blue, red = cv2.split(quantize(photo, dtype) >> (-bits % 8))
    planes = luma, blue[::2, ::2].copy(), red[::2, ::2].copy()
    grade = engine.grade(None, preset_edit(Library().find("Teal and Orange")))
    look_up, seconds = PlaneLookup(engine.table(grade, space, space), bits), []
    for _ in range(frames):
        start = time.perf_counter()
        look_up(planes, [np.empty_like(plane) for plane in planes])
        seconds.append(time.perf_counter() - start)
    return 1 / statistics.median(seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick, engine = parser.parse_args().quick, Engine("cpu")
    for bits in (8, 10):
        speed = frames_a_second(engine, bits, 5 if quick else 90)
        print(f"colour step, 4K 4:2:0, {bits} bits, {CORES} cores: {speed:.0f} frames a second")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("autumn", "mountains", "interior", "dandelions")[: 1 if quick else None]:
            adaptive, fixed = clips.flicker_beside_fixed_lut(engine, Path(folder), name, 48)
            print(
                f"flicker, {name}: {adaptive:.2f} levels, {adaptive / fixed:.2f} of a fixed LUT's"
            )


if __name__ == "__main__":
    main()
