"""A folder of 24 MP JPEGs with a style, as a whole process, beside ffmpeg's lut3d."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import psutil
import simplejpeg

from neuralpreset_app.paths import RESOURCES

SAMPLES = RESOURCES / "samples"
STYLE = SAMPLES / "sunset.jpg"
OURS = [sys.executable, "-m", "neuralpreset_app"]


def camera_photo(sample: Path, width: int, height: int) -> np.ndarray:
    """A sample photo at a camera's size, with the fine detail and noise that enlarging lacks."""
    small = cv2.imread(str(sample), cv2.IMREAD_COLOR_RGB)
    large = cv2.resize(small, (width, height), interpolation=cv2.INTER_CUBIC)
    grain = np.random.default_rng(0).normal(0, 2.5, (509, 503, 3)).astype(np.int16)
    grain = np.tile(grain, (height // 509 + 1, width // 503 + 1, 1))[:height, :width]
    return (large + grain).clip(0, 255).astype(np.uint8)


def run(*commands: list) -> tuple[float, float]:
    """Seconds for commands that run side by side, and the peak of their memory in GB."""
    start, peak = time.perf_counter(), 0
    running = [psutil.Popen(list(map(str, each)), stdout=subprocess.DEVNULL) for each in commands]
    while alive := [process for process in running if process.poll() is None]:
        peak = max(peak, sum(process.memory_info().rss for process in alive))
        time.sleep(0.02)
    if any(process.returncode for process in running):
        raise SystemExit(f"failed: {commands[0]}")
    return time.perf_counter() - start, peak / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    count, size = (4, (1200, 800)) if parser.parse_args().quick else (48, (6000, 4000))
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        photos, cube = folder / "photos", folder / "look.cube"
        photos.mkdir()
        files = [
            simplejpeg.encode_jpeg(camera_photo(sample, *size), 92, colorsubsampling="422")
            for sample in sorted(SAMPLES.glob("*.jpg"))
        ]
        for number in range(count):
            (photos / f"{number:03}.jpg").write_bytes(files[number % len(files)])
        print(
            f"{count} JPEGs of {size[0]}×{size[1]}, {np.mean([*map(len, files)]) / 1e6:.1f} MB each"
        )
        run([*OURS, "preset", "create", STYLE, "-o", folder / "look.npreset"])
        run([*OURS, "preset", "export", folder / "look.npreset", "-o", cube])
        # The very first export compiles the kernels, and keeps them.
        run([*OURS, "export", STYLE, "--style", STYLE, "-o", folder / "first"])

        def ffmpeg(name: str, filters: str) -> float:
            (folder / name).mkdir()
            command = ["ffmpeg", "-v", "error", "-nostdin", "-i", photos / "%03d.jpg"]
            command += [
                "-vf",
                filters,
                "-q:v",
                2,
                "-pix_fmt",
                "yuvj444p",
                folder / name / "%03d.jpg",
            ]
            seconds, memory = run(command)
            print(f"{name:28} {seconds:6.1f} s {memory:5.2f} GB")
            return seconds

        def ours(name: str, peer: float, *options: object) -> None:
            command = [*OURS, "export", photos, "--style", STYLE, "-o", folder / name, *options]
            seconds, memory = run(command)
            print(f"{name:28} {seconds:6.1f} s {memory:5.2f} GB {peer / seconds:5.2f} × ffmpeg")

        peer = ffmpeg("ffmpeg lut3d", f"lut3d={cube}")
        ours("Neural Preset", peer)
        ours("Neural Preset with Auto", peer, "--auto")
        peer = ffmpeg("ffmpeg scale and lut3d", f"scale=2048:-2,lut3d={cube}")
        ours("Neural Preset to 2048 px", peer, "--long-edge", 2048)


if __name__ == "__main__":
    main()
