"""Short videos made from the sample photos, for the video benchmark and tests."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.picture import Picture, Pixels
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.style import style_look
from neuralpreset_app.editing.video import grade_video
from neuralpreset_app.formats.photo import read_preview
from neuralpreset_app.paths import RESOURCES

_RATE = 48_000


def sample(name: str, long_edge: int) -> Pixels:
    return read_preview(RESOURCES / f"samples/{name}.jpg", long_edge)


def pan(name: str, frames: int, speed: int = 2, light: tuple[float, ...] = (1,)) -> list[Pixels]:
    """128×72 frames that move right by `speed` pixels each, an even number."""
    photo = cv2.resize(sample(name, 320), (320, 180)) * np.array(light)
    return [photo[54:126, n * speed :][:, :128].astype(np.uint8) for n in range(frames)]


def write(
    path: Path,
    frames: list[Pixels],
    milliseconds: list[int] | None = None,
    rotation: int = 0,
    sound: bool = False,
) -> Path:
    """Lossless in an .mkv, which stays lossless when graded; H.264 otherwise."""
    milliseconds = milliseconds or [40 * number for number in range(len(frames))]
    with av.open(path, "w") as output:
        video = output.add_stream("ffv1" if path.suffix == ".mkv" else "libx264", 25)
        video.codec_context.height, video.codec_context.width = frames[0].shape[:2]
        video.codec_context.time_base = Fraction(1, 1000)
        if rotation:
            video.set_display_rotation(rotation)
        if sound:
            audio = output.add_stream("aac", _RATE, layout="mono")
            tone = np.sin(np.arange(milliseconds[-1] * _RATE // 1000, dtype=np.float32) / 20) / 4
            wave = av.AudioFrame.from_ndarray(tone[None], "fltp", "mono")
            wave.sample_rate, wave.pts = _RATE, 0
            output.mux(audio.encode(wave) + audio.encode())
        for time, pixels in zip(milliseconds, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            output.mux(video.encode(frame))
        output.mux(video.encode())
    return path


def read(path: Path) -> Pixels:
    with av.open(path) as container:
        return np.stack([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)])


def flicker(frames: Pixels, speed: int) -> float:
    """The mean change of a point of the scene between frames of a pan, in levels of 255."""
    return float(np.abs(frames[1:, :, :-speed].astype(float) - frames[:-1, :, speed:]).mean())


def flicker_beside_fixed_lut(
    engine: Engine, folder: Path, name: str, frames: int, speed: int = 4
) -> tuple[float, float]:
    """Flicker of a noisy pan under a style, and under that style's LUT for the middle frame."""
    random = np.random.default_rng(0)
    noisy = [
        (frame + random.normal(0, 1, frame.shape)).clip(0, 255).astype(np.uint8)
        for frame in pan(name, frames, speed)
    ]
    source = write(folder / f"{name}.mkv", noisy)
    adaptive = Edit(style_look([Picture(sample("sunset", 256))]))
    table = engine.table(engine.grade(analyze(Picture(noisy[frames // 2])), adaptive))
    fixed = replace(adaptive, look=TableLook(Lut(table.values), adapt=False))
    results = []
    for kind, edit in (("adaptive", adaptive), ("fixed", fixed)):
        grade_video(engine, source, folder / f"{name}-{kind}.mkv", edit)
        results.append(flicker(read(folder / f"{name}-{kind}.mkv"), speed))
    return results[0], results[1]
