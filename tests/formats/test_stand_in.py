import numpy as np
from PIL import Image

from neuralpreset_app.formats.photo import read_stand_in
from tests.editing.made_shoot import add_camera_thumbnail


def test_a_cameras_thumbnail_is_upright_and_has_no_bars(tmp_path):
    pixels, exif = np.full((400, 600, 3), 200, np.uint8), Image.Exif()
    pixels[:, :300], exif[0x0112] = (200, 30, 30), 6
    Image.fromarray(pixels).save(path := tmp_path / "a.jpg", exif=exif)
    assert read_stand_in(path) is None
    small = read_stand_in(add_camera_thumbnail(path))
    assert small.shape == (160, 108, 3)
    assert abs(small[:70, 3:-3].mean((0, 1)) - (200, 30, 30)).max() < 6


def test_an_unreadable_file_has_no_stand_in(tmp_path):
    (path := tmp_path / "a.jpg").write_bytes(b"\xff\xd8\xff nothing")
    assert read_stand_in(path) is None
