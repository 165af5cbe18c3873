"""Small photo files made on the spot, and ExifTool as an outside judge of what is in a file."""

import io
import json
import shutil
import subprocess

import cv2
import exiv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from neuralpreset_app.color.srgb import from_linear, to_linear

XYZ_TO_SRGB = [3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.2040, 1.0570]


def scene(seed=0, width=96, height=64):
    """Smooth 8-bit colours that differ from seed to seed, and from every turn of themselves."""
    rng = np.random.default_rng(seed)
    coarse = (rng.uniform(30, 190, (4, 6, 1)) + rng.uniform(0, 50, (4, 6, 3))).astype(np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def save(path, pixels=None, tags=None, **options):
    """Write `pixels` with Pillow, then add exiv2 `tags`; a list is a repeated tag."""
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray(scene() if pixels is None else pixels)
    if path.suffix.lower() in (".jpg", ".jpeg"):
        options = {"quality": 98, "subsampling": 0, **options}
    image.save(path, **options)
    return tag(path, tags) if tags else path


def tag(path, tags):
    image = exiv2.ImageFactory.open(path.read_bytes())
    image.readMetadata()
    families = {"Exif": image.exifData(), "Iptc": image.iptcData(), "Xmp.": image.xmpData()}
    for key, values in tags.items():
        for value in values if isinstance(values, list) else [values]:
            if key.startswith("Iptc"):
                datum = exiv2.Iptcdatum(exiv2.IptcKey(key))
                datum.setValue(value)
                families["Iptc"].add(datum)
            else:
                families[key[:4]][key] = value
    image.writeMetadata()
    path.write_bytes(bytes(image.data()))
    return path


def save_dng(path, light, preview=None, orientation=1):
    """A Bayer DNG of (height, width, 3) linear sRGB `light`, with an 8-bit `preview` or none."""
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    sensor = (mosaic.clip(0, 1) * 65535).round().astype(np.uint16)
    matrix = [part for value in XYZ_TO_SRGB for part in (round(value * 10000), 10000)]
    camera = [
        (271, "s", 0, "Maker", True),
        (272, "s", 0, "Model One", True),
        (274, "H", 1, orientation, True),
        (50706, "B", 4, (1, 4, 0, 0), True),
        (50721, "2i", 9, matrix, True),
        (50728, "2I", 3, (1, 1) * 3, True),
        (50778, "H", 1, 21, True),
    ]
    pattern = [(33421, "H", 2, (2, 2), True), (33422, "B", 4, (0, 1, 1, 2), True)]
    with tifffile.TiffWriter(path) as file:
        if preview is not None:
            file.write(preview, subfiletype=1, subifds=1, extratags=camera, metadata=None)
        own = pattern + (camera if preview is None else [])
        file.write(sensor, photometric="cfa", extratags=own, metadata=None)
    return path


def sensor_light(seed=0, stops=-1.5):
    return to_linear(scene(seed, 240, 160) / 255) * 2**stops


def camera_jpeg(light, stops=2.0):
    """A punchy rendering that our base curve is not: brighter, warmer and more saturated."""
    mixed = (1.3 * light - 0.3 * light.mean(axis=2, keepdims=True)) * (1.1, 1, 0.85) * 2**stops
    return (from_linear(1 - np.exp(-1.3 * mixed.clip(0))) * 255).round().astype(np.uint8)


def jpeg_bytes(pixels):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "JPEG")
    return stream.getvalue()


def exiftool(*paths):
    """For each file, its tags as {"EXIF:Model": ...} with numbers left as numbers."""
    if not shutil.which("exiftool"):
        pytest.skip("needs ExifTool")
    command = ["exiftool", "-json", "-G0", "-a", "-n", "-charset", "filename=utf8", "-@", "-"]
    names = "\n".join(map(str, paths)).encode()
    return json.loads(subprocess.run(command, input=names, capture_output=True, check=True).stdout)


def difference(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float))
