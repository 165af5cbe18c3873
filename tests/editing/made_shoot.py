"""A made-up shoot from the sample photos, for the tests, the benchmark and the screenshots."""

import io
from datetime import datetime, timedelta
from functools import cache

import exiv2
import numpy as np
from PIL import Image, ImageOps

from neuralpreset_app.color.picture import quantize, to_float
from neuralpreset_app.color.srgb import from_linear, to_linear
from neuralpreset_app.paths import RESOURCES

SAMPLES = RESOURCES / "samples"
START = datetime(2025, 6, 21, 10)

# Gains in linear light.
LIGHTS = {"daylight": (1, 1, 1), "tungsten": (1.15, 0.8, 0.42), "dusk": (0.3, 0.38, 0.6)}
FAULTS = {
    "under": (0.18, 0.18, 0.18),
    "over": (4, 4, 4),
    "blue": (0.55, 0.9, 2),
    "green": (0.7, 1.35, 0.65),
    "magenta": (1.35, 0.7, 1.35),
}


@cache
def sample(name):
    return Image.open(SAMPLES / f"{name}.jpg").convert("RGB")


def lit(pixels, gains):
    return quantize(from_linear(to_linear(to_float(pixels)) * np.float32(gains)), np.uint8)


def framed(name, random, width):
    """A 3:2 part of a sample, as from another step to the side."""
    photo = sample(name)
    wide = min(photo.width, photo.height * 1.5) * random.uniform(0.65, 0.95)
    left, top = random.uniform(0, photo.width - wide), random.uniform(0, photo.height - wide / 1.5)
    box = left, top, left + wide, top + wide / 1.5
    return np.asarray(photo.resize((width, width * 2 // 3), box=box, reducing_gap=2))


def write_photo(path, pixels, taken=None, **options):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(0x8769)[0x9003] = f"{taken:%Y:%m:%d %H:%M:%S}"
    Image.fromarray(pixels).save(path, exif=exif, **{"quality": 92, **options})
    return path


def add_camera_thumbnail(path):
    """As every camera does: 160×120 in the EXIF block, padded with black."""
    with Image.open(path) as photo:
        photo.draft("RGB", (160, 120))
        ImageOps.pad(photo, (160, 120)).save(small := io.BytesIO(), "JPEG")
    image = exiv2.ImageFactory.open(str(path))
    image.readMetadata()
    exiv2.ExifThumb(image.exifData()).setJpegThumbnail(small.getvalue())
    image.writeMetadata()
    return path


def make_shoot(folder, scenes, each=14, pause=timedelta(minutes=40), width=240, seed=0):
    """`each` photos in each of three lights, of the samples that `scenes` names for that light.

    Returns the photos of each light, and the five that are spoiled.
    """
    random, taken, groups = np.random.default_rng(seed), START, []
    faults = dict(zip(random.permutation(3 * each).tolist(), FAULTS.values(), strict=False))
    spoiled = []
    folder.mkdir(parents=True, exist_ok=True)
    for names, light in zip(scenes, LIGHTS.values(), strict=True):
        groups.append([])
        for _ in range(each):
            number = sum(map(len, groups))
            gains = np.multiply(light, faults.get(number, 1)) * 2 ** random.normal(0, 0.15)
            pixels = lit(framed(random.choice(names), random, width), gains)
            taken += timedelta(seconds=int(random.integers(5, 60)))
            groups[-1].append(write_photo(folder / f"IMG_{number + 1:04}.jpg", pixels, taken))
            spoiled += groups[-1][-1:] * (number in faults)
        taken += pause
    return groups, spoiled
