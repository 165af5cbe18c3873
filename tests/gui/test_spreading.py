"""Copy, paste, sync and match; and the export that follows."""

import shutil
import threading

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QPushButton

from neuralpreset_app.editing import saving
from neuralpreset_app.editing.grade import SavedEdit
from neuralpreset_app.editing.shoot import Filter
from neuralpreset_app.editing.sidecar import load_edit, save_edit
from neuralpreset_app.export import batch
from neuralpreset_app.export.recipe import Recipe, saved_recipes
from neuralpreset_app.formats.metadata import PhotoInfo
from tests.editing.made_shoot import lit, write_photo
from tests.gui.driver import files, wait_until


def light_of(photo):
    return load_edit(photo).grade.normalization


def test_paste_adapts_locks_or_keeps_the_light(editor, folder, style):
    a, b, c, d = editor.session.shown
    editor.drop(files(style), editor.canvas)
    editor.settle().press("Ctrl+Shift+C")
    for mode in ("Adapt", "Lock", "Keep"):
        editor.choose(editor.window.spreading.mode, mode)
        editor.activate()
        editor.press("Right", "Ctrl+Shift+V")
    editor.settle()
    assert light_of(b) != light_of(a) == light_of(c)
    assert [load_edit(photo).grade.edit.keep_light for photo in (a, b, c, d)] == [
        False,
        False,
        False,
        True,
    ]

    editor.choose(editor.window.spreading.mode, "Adapt")
    editor.click_row(editor.window.stage.filmstrip, 0)
    editor.click(editor.window.spreading.sync_button)
    editor.settle()
    assert light_of(c) != light_of(a)
    assert load_edit(d).grade.edit.keep_light


def test_sync_goes_to_the_selection_only_and_keeps_ratings(editor):
    a, b, c, _ = editor.session.shown
    strip = editor.window.stage.filmstrip
    editor.click_row(strip, 2)
    editor.press("2")
    editor.click_row(strip, 0, Qt.KeyboardModifier.ControlModifier)
    editor.press("Down", "Ctrl+Shift+S")
    editor.settle()
    assert load_edit(c).grade.edit == load_edit(a).grade.edit
    assert (load_edit(b), load_edit(c).rating, load_edit(a).rating) == (None, 2, None)


def test_in_the_grid_keys_and_presets_go_to_all_selected(editor):
    editor.press("G", "Ctrl+A", "3")
    editor.click_row(editor.tiles, 0)
    editor.settle()
    assert all(load_edit(photo).rating == 3 and light_of(photo) for photo in editor.session.shown)


def test_match_brings_a_frame_nearer_to_the_hero(launch, folder, tmp_path):
    hero = np.asarray(Image.open(folder / "b.jpg"))
    (pair := tmp_path / "pair").mkdir()
    write_photo(pair / "1.png", hero)
    write_photo(pair / "2.png", off := lit(hero, (0.5, 0.65, 0.9)))
    editor = launch(pair)
    editor.press("Ctrl+A", "Ctrl+Shift+M")
    editor.settle().press("Esc", "Right")
    assert (
        abs(editor.settle().shown() - hero.astype(int)).mean()
        < 0.6 * abs(off - hero.astype(int)).mean()
    )
    assert load_edit(pair / "1.png") is None


def test_export_takes_the_selection_by_a_saved_recipe(editor, folder):
    editor.press("Shift+Right", "Ctrl+E")
    dialog = editor.settle().dialog()
    dialog.template.setText("{nmae}")
    assert not dialog.ok.isEnabled()
    dialog.template.setText("small {number}")
    editor.choose(dialog.format, "WebP")
    editor.choose(dialog.resized, "Long edge")
    dialog.long_edge.setValue(90)
    editor.click(dialog.save)
    editor.dialog().findChild(QLineEdit).setText("Tiny")
    editor.click(editor.dialog().ok)
    editor.settle().click(dialog.ok)
    editor.settle()
    assert {path.name: Image.open(path).size for path in (folder / "Export").iterdir()} == {
        "small 001.webp": (90, 60),
        "small 002.webp": (90, 60),
    }
    assert saved_recipes()["Tiny"].long_edge == 90


def test_export_can_give_the_look_to_unedited_photos_and_reports_bad_ones(editor, folder):
    editor.window.presets.wall.search.setText("noir")
    editor.press("Down", "Ctrl+E")
    dialog = editor.settle().dialog()
    (folder / "d.jpg").write_bytes(b"not a photo")
    editor.click(dialog.fill)
    editor.click(dialog.ok)
    assert "3 of 4" in editor.settle().notice
    exported = np.asarray(Image.open(folder / "Export" / "c.jpg")).astype(int)
    assert np.ptp(exported, axis=2).max() <= 3
    editor.click(editor.studio.notices.findChild(QPushButton))
    assert "d.jpg" in editor.dialog().findChild(QPlainTextEdit).toPlainText()


def test_closing_during_an_export_asks_first_and_cancel_stops_it(editor, folder, monkeypatch):
    develop, go_on = batch.develop, threading.Event()
    monkeypatch.setattr(batch, "develop", lambda *given: go_on.wait() and develop(*given))
    try:
        editor.press("Ctrl+E")
        editor.click(editor.settle().dialog().ok)
        editor.activate()
        editor.press("Ctrl+Q")
        editor.click(editor.dialog().defaultButton())
        assert editor.window.isVisible()
        assert editor.window.exporting.running
        editor.click_action("cancel_export")
        wait_until(lambda: not editor.window.exporting.running)
    finally:
        go_on.set()
    assert "cancelled" in editor.settle().notice
    assert not list(folder.glob("Export/*.jpg"))


def test_selecting_all_does_not_export_the_rejected(editor, folder):
    editor.press("Right", "X", "Ctrl+A", "Ctrl+E")
    dialog = editor.settle().dialog()
    assert dialog.scope.itemText(1) == "The 4 selected photos"
    editor.click(dialog.ok)
    editor.settle()
    assert sorted(path.stem for path in (folder / "Export").iterdir()) == ["a", "c", "d"]
    assert not editor.studio.notices.findChild(QTimer).isActive()


def test_an_export_from_review_is_numbered_in_the_order_of_capture(editor, folder):
    editor.session.show_review(editor.session.shown[::-1], {})
    editor.press("Ctrl+E")
    dialog = editor.settle().dialog()
    dialog.template.setText("{number}{name}")
    editor.click(dialog.ok)
    editor.settle()
    exported = sorted(path.stem for path in (folder / "Export").iterdir())
    assert exported == ["001a", "002b", "003c", "004d"]


def test_unnamed_settings_come_back_without_their_risks(launch, folder):
    editor = launch(folder)
    editor.press("Ctrl+E")
    dialog = editor.settle().dialog()
    dialog.quality.setValue(77)
    editor.click(dialog.location)
    editor.choose(dialog.existing, "Replace")
    editor.click(dialog.ok)
    editor.settle()
    editor = launch(folder)
    editor.press("Ctrl+E")
    dialog = editor.settle().dialog()
    assert dialog.recipe() == Recipe(quality=77)
    dialog.reject()


def test_a_shoot_of_two_cameras_keeps_its_originals_and_its_exports_apart(launch, folder, tmp_path):
    first, second = (tmp_path / "day" / camera for camera in ("first", "second"))
    for camera, source in ((first, "b.jpg"), (second, "c.jpg")):
        camera.mkdir(parents=True)
        shutil.copy(folder / source, camera / "IMG_1.jpg")
    editor = launch(first.parent)
    editor.press("Ctrl+E")
    editor.click(editor.settle().dialog().ok)
    editor.settle()
    assert len(list(tmp_path.glob("day/Export/*.jpg"))) == 2

    editor = launch(first.parent)
    assert editor.session.shown == [first / "IMG_1.jpg", second / "IMG_1.jpg"]
    editor.press("Ctrl+E")
    dialog = editor.settle().dialog()
    editor.choose(dialog.scope, "This photo")
    editor.choose(dialog.existing, "Replace")
    dialog.folder.setText(str(second))
    editor.click(dialog.ok)
    assert editor.settle().notice == "Exported 1 photo."
    assert (second / "IMG_1.jpg").read_bytes() == (folder / "c.jpg").read_bytes()


def test_an_export_asked_for_while_a_slow_card_is_read_takes_all_picks(launch, folder, monkeypatch):
    for name in "abd":
        save_edit(folder / f"{name}.jpg", SavedEdit(flag="pick"))
    slow_card = threading.Event()

    def read_info(photo):
        return (photo.stem == "a" or slow_card.wait()) and PhotoInfo()

    monkeypatch.setattr(saving, "read_info", read_info)
    editor = launch(folder, settle=False)
    try:
        wait_until(lambda: editor.session.shoot.edits)
        editor.session.show_only(Filter(flags=("pick",)))
        editor.press("Ctrl+E", "Ctrl+E")
    finally:
        slow_card.set()
    dialog = editor.settle().dialog()
    assert dialog.ok.text() == "Export 3 Photos"
    dialog.folder.setText(f'"{folder / "For Ana"}"')
    editor.click(dialog.ok)
    editor.settle()
    assert len(list(folder.glob("For Ana/*"))) == 3
