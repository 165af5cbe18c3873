"""Peak memory of `neuralpreset export` with a style: for many photos, and for one huge photo."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import psutil

from neuralpreset_app.formats.vips import Image, from_array, vips


def textured(width: int, height: int, seed: int = 0) -> Image:
    """Soft colours under grain, so that it compresses about as a photo does."""
    rng = np.random.default_rng(seed)
    colors = cv2.resize(
        rng.uniform(30, 220, (8, 8, 3)), (1024, 1024), interpolation=cv2.INTER_CUBIC
    )
    tile = (colors + rng.normal(0, 4, (1024, 1024, 1))).clip(0, 255).astype(np.uint8)
    return (
        from_array(tile).replicate(width // 1024 + 1, height // 1024 + 1).crop(0, 0, width, height)
    )


def peak_megabytes(source: Path, style: Path, *options: str) -> float:
    """The process's resident set, sampled every 2 ms."""
    with tempfile.TemporaryDirectory() as out:
        call = [
            "export",
            str(source),
            "-o",
            out,
            "--style",
            str(style),
            "--device",
            "cpu",
            *options,
        ]
        process = psutil.Popen(
            [sys.executable, "-m", "neuralpreset_app", *call], stdout=subprocess.DEVNULL
        )
        peak, status = 0, None
        while status is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
                status = process.wait(0.002)
    if status:
        raise SystemExit(f"the export of {source.name} failed")
    return peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run on small inputs")
    quick = parser.parse_args().quick
    width, height = (1600, 1200) if quick else (16320, 12240)

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        style, photo = folder / "style.jpg", folder / "photo.jpg"
        textured(600, 400, seed=1).write_to_file(str(style))
        textured(1800, 1200).write_to_file(str(photo), Q=92)
        peak_megabytes(photo, style)  # compiling the kernel takes memory that later runs do not

        peaks = []
        for count in (2, 4) if quick else (50, 500):
            (shoot := folder / str(count)).mkdir()
            for number in range(count):
                shutil.copy(photo, shoot / f"{number}.jpg")
            peaks.append(peak_megabytes(shoot, style))
            print(f"{count} JPEGs of 2 MP: {peaks[-1]:.0f} MB")
        print(f"  difference: {peaks[1] / peaks[0] - 1:+.1%} (target: within 10%)")

        huge = textured(width, height).copy()
        (huge * 257).cast("ushort").copy(interpretation="rgb16").write_to_file(
            str(folder / "huge.tif")
        )
        huge.set_type(vips().GValue.gint_type, "orientation", 6)
        huge.write_to_file(str(folder / "huge.jpg"), Q=92)
        for label, name, options in (
            ("portrait JPEG to JPEG", "huge.jpg", ()),
            ("portrait JPEG to 16-bit TIFF", "huge.jpg", ("--format", "tiff")),
            ("16-bit TIFF to 16-bit TIFF", "huge.tif", ("--format", "tiff")),
        ):
            peak = peak_megabytes(folder / name, style, *options)
            print(f"{width * height / 1e6:.0f} MP, {label}: {peak:.0f} MB (target: under 3,000)")


if __name__ == "__main__":
    main()
