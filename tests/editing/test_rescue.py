import numpy as np
import pytest

from benchmarks.looks_data import psnr, zipped_photos
from benchmarks.rescue import hazy, rescued, underwater
from neuralpreset_app.formats.photo import read_preview
from neuralpreset_app.paths import RESOURCES


def dark(photo, rng):
    return (photo * rng.uniform(0.1, 0.25)).astype(np.uint8)


def mean_psnr(results, wanted):
    return np.mean(list(map(psnr, results, wanted, strict=True)))


@pytest.mark.parametrize(
    ("name", "spoil"), [("Low Light", dark), ("Underwater", underwater), ("Haze", hazy)]
)
def test_a_rescue_preset_at_least_halves_the_squared_error(engine, name, spoil):
    good = [read_preview(path, 128) for path in sorted((RESOURCES / "samples").glob("*.jpg"))]
    rng = np.random.default_rng(0)
    spoiled = [spoil(photo, rng) for photo in good]
    assert mean_psnr(rescued(engine, name, spoiled), good) > mean_psnr(spoiled, good) + 3


def test_low_light_reaches_17_db_on_real_pairs(engine, shared_data):
    shot, wanted = (zipped_photos(shared_data / "pairs/lol.zip", p) for p in ("input/", "target/"))
    assert mean_psnr(rescued(engine, "Low Light", shot), wanted) >= 17
