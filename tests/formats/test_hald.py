import io
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.hald import HALD_SIZE, decode_hald, encode_hald
from neuralpreset_app.paths import RESOURCES

PROBE = np.array([0.25, 0.5, 0.75], np.float32)
GAINS = np.array([1, 0.5, 0.25], np.float32)


def hald(level):
    """Scales the channels by GAINS, laid out from the format's definition."""
    size, index = level**2, np.arange(level**6, dtype=np.int32)
    colors = np.stack([index % size, index // size % size, index // size**2], axis=-1)
    return (colors.astype(np.float32) / (size - 1) * GAINS).reshape(level**3, level**3, 3)


def saved(pixels, mode="RGB", kind="PNG"):
    data = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(data, kind)
    return data.getvalue()


def eight_bit(colors):
    return np.rint(colors * 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("level", "mode", "kind"), [(4, "RGB", "PNG"), (8, "RGBA", "PNG"), (13, "RGB", "TIFF")]
)
def test_a_hald_gives_its_values(level, mode, kind):
    lut = decode_hald(saved(eight_bit(hald(level)), mode, kind), Path("look.png"))
    assert lut.apply(PROBE) == pytest.approx(PROBE * GAINS, abs=0.5 / 255)
    assert len(lut.cube) <= 144


def test_a_grey_hald_is_a_black_and_white_look():
    lut = decode_hald(saved(eight_bit(hald(4)[..., 0]), "L"), Path("look.png"))
    assert lut.apply(PROBE) == pytest.approx([0.25] * 3, abs=0.5 / 255)


def test_sixteen_bits_are_written_in_the_standard_layout_and_read_in_full():
    data = encode_hald(Table(lattice(HALD_SIZE) * GAINS))
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)[..., ::-1]
    assert (pixels.shape, pixels.dtype) == ((512, 512, 3), np.uint16)
    assert np.abs(pixels / 65535 - hald(8)).max() < 1e-5
    assert decode_hald(data, Path("a.png")).apply(PROBE) == pytest.approx(PROBE * GAINS, abs=1e-5)


def test_a_photo_is_no_hald_even_at_the_right_size():
    for path in (RESOURCES / "samples").glob("*.jpg"):
        with Image.open(path) as photo:
            pixels = np.array(photo.resize((512, 512), Image.Resampling.NEAREST))
        with pytest.raises(FileError, match="looks like a photo"):
            decode_hald(saved(pixels, kind="TIFF"), path)


def test_a_tiled_lut_is_refused_rather_than_scrambled():
    tiles = lattice(64).transpose(2, 1, 0, 3).reshape(8, 8, 64, 64, 3).transpose(0, 2, 1, 3, 4)
    with pytest.raises(FileError, match="another layout"):
        decode_hald(saved(eight_bit(tiles.reshape(512, 512, 3))), Path("tiles.png"))


def test_a_wrong_size_and_a_cut_file_are_named():
    with pytest.raises(FileError, match="not 60×64"):
        decode_hald(saved(eight_bit(hald(4))[:, :60]), Path("look.png"))
    with pytest.raises(FileError, match="damaged"):
        decode_hald(saved(eight_bit(hald(8)))[:900], Path("look.png"))
