"""The evaluation photos and looks, and the two measures, for the preset benchmarks."""

import argparse
import zipfile
from pathlib import Path

import cv2
import numpy as np
from skimage.color import deltaE_ciede2000, rgb2lab

from neuralpreset_app.color.looks import Lut
from neuralpreset_app.color.picture import Pixels, quantize, to_float
from neuralpreset_app.formats.photo import decode_photo

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--data", type=_folder, default=str(DATA), help="the evaluation data")
    return parser


def zipped_photos(path: Path, prefix: str = "", every: int = 1) -> list[Pixels]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in sorted(archive.namelist()) if name.startswith(prefix)]
        return [decode_photo(archive.read(name), name).pixels for name in names[::every]]


def validation_looks(data: Path) -> list[Lut]:
    with np.load(data / "luts/looks.npz") as bank:
        return [Lut(to_float(table)) for table in bank["tables"][bank["split"] == "val"]]


def through(lut: Lut, pixels: Pixels) -> Pixels:
    return quantize(lut.apply(to_float(pixels)), np.uint8)


def scaled(pixels: Pixels, factor: float) -> Pixels:
    size = round(pixels.shape[1] * factor), round(pixels.shape[0] * factor)
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)


def mkl(photo: Pixels, reference: Pixels) -> Pixels:
    """Pitié and Kokaram's linear colour transfer, by color-matcher."""
    from color_matcher import ColorMatcher

    result = ColorMatcher().transfer(src=photo / 255, ref=reference / 255, method="mkl").real
    return quantize(np.nan_to_num(result), np.uint8)


def psnr(result: Pixels, wanted: Pixels) -> float:
    return float(-10 * np.log10(np.square(to_float(result) - to_float(wanted)).mean() + 1e-10))


def delta_e(result: Pixels, wanted: Pixels) -> float:
    """Mean CIEDE2000, on every 13th pixel."""
    first, second = (rgb2lab(pixels.reshape(-1, 3)[::13]) for pixels in (result, wanted))
    return float(deltaE_ciede2000(first, second).mean())


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"needs the evaluation data, which is not in {text}")
    return Path(text)
