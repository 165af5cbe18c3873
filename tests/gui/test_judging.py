"""The canvas and the correction panel."""

import numpy as np
import pytest
import torch
from PIL import Image, ImageCms
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from neuralpreset_app.color import devices
from neuralpreset_app.color.spaces import DISPLAY_P3, profile_of
from neuralpreset_app.color.srgb import to_linear
from neuralpreset_app.editing import engine
from neuralpreset_app.paths import RESOURCES
from tests.editing.made_shoot import lit, write_photo
from tests.gui.driver import LEFT


def open_made(launch, tmp_path, pixels):
    return launch(write_photo(tmp_path / "made.png", pixels))


def test_100_percent_shows_the_files_own_pixels_and_pans(launch, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (900, 1400, 3), np.uint8)
    editor = open_made(launch, tmp_path, noise)
    canvas, middle = editor.canvas, editor.canvas.rect().center()

    def corner():
        editor.settle()
        left, top = -int(canvas.photo_rect().left()), -int(canvas.photo_rect().top())
        assert (
            editor.shown()[20:400, 20:600] == noise[top + 20 : top + 400, left + 20 : left + 600]
        ).all()
        return left, top

    editor.click(canvas)
    left, top = corner()
    editor.drag(canvas, middle, middle + QPoint(90, -60))
    assert corner() == (left - 90, top + 60)
    editor.press("Z")
    assert canvas.rect().contains(canvas.photo_rect().toRect())


def test_clipping_is_counted_and_marked(launch, tmp_path):
    bands = np.repeat(np.uint8([0, 128, 128, 255]), 50)[None, :, None].repeat(100, 0).repeat(3, 2)
    editor = open_made(launch, tmp_path, bands)
    histogram = editor.window.panel.histogram.histogram
    assert (histogram.shadows, histogram.highlights) == (0.25, 0.25)
    editor.press("J")
    black, grey, white = editor.settle().shown()[50, [10, 100, 190]].tolist()
    assert (np.argmax(black), grey, np.argmax(white), min(white) < 100) == (2, [128] * 3, 0, True)


def test_typed_exposure_is_in_stops_and_a_double_click_resets_it(launch, tmp_path):
    editor = open_made(launch, tmp_path, np.full((60, 90, 3), 70, np.uint8))
    slider = editor.window.panel.sliders["exposure"]
    editor.click(slider.reading)
    editor.press("Ctrl+A")
    editor.type("1")
    editor.press("Return")
    brighter = to_linear(editor.settle().shown() / 255).mean()
    assert brighter / to_linear(np.array(70 / 255)) == pytest.approx(2, rel=0.08)
    assert editor.window.panel.histogram.histogram.counts[1].argmax() == editor.shown()[0, 0, 1]
    QTest.mouseDClick(slider.track, LEFT)
    assert editor.session.saved.grade is None


def test_a_drag_is_one_step_to_undo(editor):
    editor.slide("contrast", 0.9)
    first = editor.session.edit
    editor.slide("contrast", 0.2)
    editor.press("Ctrl+Z")
    assert editor.session.edit == first
    editor.press("Ctrl+Z")
    assert editor.session.saved.grade is None
    assert editor.window.panel.sliders["contrast"].track.value() == 0


def test_auto_moves_the_sliders_and_the_users_offset_stays_on_top(launch, folder, tmp_path):
    editor = open_made(launch, tmp_path, lit(np.asarray(Image.open(folder / "b.jpg")), 0.15))
    panel, dark = editor.window.panel, editor.shown().mean()
    editor.click(panel.auto)
    lifted = editor.settle().window.panel.sliders["exposure"].reading.value()
    assert lifted > 0.5
    assert editor.shown().mean() > dark + 15
    panel.sliders["exposure"].reading.setValue(lifted + 0.5)
    assert editor.session.edit.correction.offsets.exposure == pytest.approx(0.5, abs=0.01)
    editor.slide("amount", 0)
    assert editor.settle().window.panel.sliders["exposure"].reading.value() == pytest.approx(
        0.5, abs=0.01
    )


def test_eyedropper_makes_the_spot_grey(launch, tmp_path):
    editor = open_made(launch, tmp_path, np.full((60, 90, 3), (150, 128, 110), np.uint8))
    editor.press("W")
    editor.click(editor.canvas)
    assert np.ptp(editor.settle().shown()[30, 45]) <= 2
    assert editor.session.edit.correction.offsets.temperature < 0
    assert not editor.canvas.picking


def test_own_weights_are_checked_before_auto_uses_them(editor, folder):
    for weights, accepted in (
        (folder / "a.jpg", False),
        (RESOURCES / "correction.safetensors", True),
    ):
        editor.studio.actions["choose_weights"].trigger()
        editor.answer_file_dialog(weights)
        assert weights.name in editor.settle().notice
        assert editor.session.edit.correction.weights == (weights if accepted else None)


def test_colors_are_converted_for_the_display_as_littlecms_does(editor, tmp_path):
    (profile := tmp_path / "p3.icc").write_bytes(profile_of(DISPLAY_P3))
    srgb = editor.shown()
    wanted = ImageCms.profileToProfile(
        Image.fromarray(srgb), ImageCms.createProfile("sRGB"), str(profile)
    )
    editor.studio.actions["choose_display"].trigger()
    editor.answer_file_dialog(profile)
    shown = editor.settle().shown().astype(int)
    assert abs(shown - np.asarray(wanted)).mean() < 0.5 < 1.5 < abs(shown - srgb).mean()


def test_a_gpu_out_of_memory_hands_over_to_the_cpu(editor, monkeypatch):
    def out_of_memory(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")

    plain = editor.shown()
    monkeypatch.setattr(devices, "_look_up_on", out_of_memory)
    monkeypatch.setattr(devices, "choose_device", str)
    monkeypatch.setattr(devices, "_LEAST_FOR_A_GPU", 1)
    editor.studio.lightbox.engine().devices = devices.Devices("cuda")
    editor.press("Down")
    assert "CUDA out of memory" in editor.settle().notice
    assert (editor.shown()[:300] != plain[:300]).any()


def test_any_other_failure_is_shown_and_the_editor_goes_on(editor, monkeypatch):
    plain = editor.shown()
    with monkeypatch.context() as broken:
        broken.setattr(engine.Engine, "table", lambda *_, **__: 1 / 0)
        editor.press("Down")
        assert "ZeroDivisionError" in editor.settle().notice
    editor.press("Esc", "Down")
    assert (editor.settle().shown() != plain).any()
    assert editor.notice == ""


def test_a_clicked_number_is_typed_over_and_the_arrows_step_it(editor):
    editor.click(editor.window.panel.sliders["contrast"].reading)
    editor.settle().type("12")
    editor.press("Up", "Return")
    assert editor.session.edit.correction.offsets.contrast == pytest.approx(0.13)
    assert editor.session.edit.look is None
