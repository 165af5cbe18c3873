"""The rescue presets beside MKL: on real low-light pairs, and on simulated water and haze."""

import numpy as np

from benchmarks.looks_data import delta_e, mkl, parser, psnr, scaled, zipped_photos
from neuralpreset_app.color.picture import Picture, Pixels, quantize, to_float
from neuralpreset_app.color.srgb import from_linear, to_linear
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.library import Library
from neuralpreset_app.editing.presets import preset_edit


def underwater(photo: Pixels, rng: np.random.Generator) -> Pixels:
    """2 to 6 m of water between blue ocean and green coast, with the light from 1 to 4 m down."""
    coast = rng.random()
    loss = (1 - coast) * np.array([0.35, 0.07, 0.05]) + coast * np.array([0.42, 0.12, 0.22])
    glow = (1 - coast) * np.array([0.02, 0.2, 0.35]) + coast * np.array([0.03, 0.26, 0.16])
    light = to_linear(to_float(photo)) * np.exp(-loss * rng.uniform(1, 4) / 2)
    return _veiled(light, np.exp(-loss * _distance(photo, rng.uniform(2, 6))), glow)


def hazy(photo: Pixels, rng: np.random.Generator) -> Pixels:
    """Koschmieder's model: 50% to 85% of the light gets through, and sky light fills the rest."""
    sky = rng.uniform(0.45, 0.8) * (1 + rng.uniform(0, 0.15) * np.array([-1, 0, 1]))
    return _veiled(to_linear(to_float(photo)), rng.uniform(0.5, 0.85) ** _distance(photo, 1), sky)


def _distance(photo: Pixels, mean: float) -> np.ndarray:
    """The top of the frame is further away, so no global mapping can be exact."""
    return mean * np.linspace(1.25, 0.75, len(photo))[:, None, None]


def _veiled(light: np.ndarray, passed: np.ndarray, veil: np.ndarray) -> Pixels:
    return quantize(from_linear(light * passed + veil * (1 - passed)), np.uint8)


def rescued(engine: Engine, name: str, photos: list[Pixels]) -> list[Pixels]:
    edit = preset_edit(Library().find(name))
    return [engine.render(p, engine.grade(analyze(p), edit)) for p in map(Picture, photos)]


def main() -> None:
    options, engine, rng = parser(__doc__).parse_args(), Engine("cpu"), np.random.default_rng(0)
    every, lol = 20 if options.quick else 1, options.data / "pairs/lol.zip"
    good = [scaled(p, 0.5) for p in zipped_photos(options.data / "photos/val.zip", every=every)]
    cases = {
        "Low Light": (zipped_photos(lol, "input/", every), zipped_photos(lol, "target/", every)),
        "Underwater": ([underwater(photo, rng) for photo in good], good),
        "Haze": ([hazy(photo, rng) for photo in good], good),
    }
    for name, (spoiled, wanted) in cases.items():
        reference = Library().find(name).look.colors.reshape(64, -1, 3)
        methods = {
            "untouched": spoiled,
            "MKL to the preset's colours": [mkl(photo, reference) for photo in spoiled],
            "preset": rescued(engine, name, spoiled),
        }
        for method, results in methods.items():
            decibels, error = (np.mean(list(map(f, results, wanted))) for f in (psnr, delta_e))
            print(f"{name}, {method}: {decibels:.2f} dB, CIEDE2000 {error:.2f}")


if __name__ == "__main__":
    main()
