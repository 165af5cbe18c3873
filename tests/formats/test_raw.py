import numpy as np
import pytest

from neuralpreset_app.color.camera import base_rendering
from neuralpreset_app.color.convert import convert
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.photo import read_header, read_photo, read_preview
from tests.photo_files import camera_jpeg, difference, save_dng, scene, sensor_light

LIGHT = sensor_light()


def test_a_raw_starts_from_its_cameras_rendering(tmp_path):
    shown = camera_jpeg(LIGHT)
    fitted = convert(read_photo(save_dng(tmp_path / "a.dng", LIGHT, shown[::2, ::2])))
    plain = convert(read_photo(save_dng(tmp_path / "b.dng", LIGHT)))
    assert difference(fitted, shown).mean() < 2.5
    assert difference(plain, shown).mean() > 10


def test_black_bars_around_the_preview_do_not_darken_the_photo(tmp_path):
    shown = camera_jpeg(LIGHT)
    padded = np.pad(shown, ((10, 10), (0, 0), (0, 0)))
    assert (
        difference(convert(read_photo(save_dng(tmp_path / "a.dng", LIGHT, padded))), shown).mean()
        < 2.5
    )


def test_a_night_scene_without_a_preview_stays_dark(tmp_path):
    day, night = (save_dng(tmp_path / f"{s}.dng", sensor_light(stops=s)) for s in (-1, -6))
    assert 110 < read_preview(day, 100).mean() < 170
    assert 5 < read_preview(night, 100).mean() < 30


@pytest.mark.parametrize("preview", [scene(7), np.zeros((64, 96, 3), np.uint8)])
def test_a_preview_of_something_else_is_ignored(tmp_path, preview):
    assert read_photo(save_dng(tmp_path / "a.dng", LIGHT, preview)).space == base_rendering()


def test_a_black_and_white_picture_style_leaves_the_raw_its_colours(tmp_path):
    grey = camera_jpeg(LIGHT)[..., 1:2].repeat(3, axis=2)
    pixels = convert(read_photo(save_dng(tmp_path / "a.dng", LIGHT, grey)))
    assert np.ptp(pixels, axis=2).mean() > 10
    assert pixels[..., 1].mean() == pytest.approx(grey.mean(), abs=2)


def test_clipped_highlights_are_white_and_those_below_can_be_recovered(tmp_path):
    space = read_photo(save_dng(tmp_path / "a.dng", LIGHT, camera_jpeg(LIGHT))).space
    tones = space.to_srgb(np.linspace(0, 1, 200, dtype=np.float32)[:, None].repeat(3, axis=1))
    assert tones[-1].min() >= 1
    assert np.diff(tones, axis=0).min() > 0


def test_a_portrait_raw_and_its_preview_are_turned_once(tmp_path):
    path = save_dng(tmp_path / "é.DNG", LIGHT, camera_jpeg(LIGHT), orientation=6)
    upright = np.rot90(camera_jpeg(LIGHT), -1)
    assert read_header(path).size == (160, 240)
    assert np.array_equal(read_preview(path, 500), upright)
    assert difference(convert(read_photo(path)), upright).mean() < 2.5


def test_a_raw_named_tif_does_not_open_as_its_thumbnail(tmp_path):
    path = save_dng(tmp_path / "a.tif", LIGHT, camera_jpeg(LIGHT)[::4, ::4])
    assert read_photo(path).pixels.shape == (160, 240, 3)


def test_a_half_size_decode_looks_the_same(tmp_path):
    path = save_dng(tmp_path / "a.dng", LIGHT, camera_jpeg(LIGHT))
    half, full = convert(read_photo(path, 120)), convert(read_photo(path))
    assert half.shape == (80, 120, 3)
    assert difference(half.mean(axis=(0, 1)), full.mean(axis=(0, 1))).max() < 0.5


def test_a_half_copied_raw_is_refused(tmp_path):
    path = save_dng(tmp_path / "a.dng", LIGHT)
    path.write_bytes(path.read_bytes()[:40_000])
    with pytest.raises(FileError, match="partly copied"):
        read_photo(path)
