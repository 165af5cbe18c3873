import errno
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QSlider,
    QWidget,
)

from neuralpreset_app.editing import lightbox, saving, sidecar
from neuralpreset_app.editing.grade import SavedEdit
from neuralpreset_app.editing.sidecar import load_edit, save_edit
from neuralpreset_app.formats.atomic import writing
from neuralpreset_app.formats.metadata import PhotoInfo
from neuralpreset_app.gui.actions import COMMANDS
from tests.editing.made_shoot import SAMPLES
from tests.gui.driver import files, pixels_of, wait_until

XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="{}"/></rdf:RDF></x:xmpmeta>"""


def test_first_start_edits_copies_of_the_samples(launch, user_home):
    editor = launch()
    assert len(editor.session.shown) == 6
    editor.press("Down")
    editor.settle()
    assert len(list(user_home.rglob("*.npedit"))) == 1
    assert {path.suffix for path in SAMPLES.iterdir()} == {".jpg", ".md"}


def test_restart_returns_to_the_photo_its_edit_and_the_layout(launch, folder):
    editor = launch(folder)
    editor.press("Right", "Down", "4")
    before = editor.settle().shown()
    editor.window.stage.setSizes([400, 200])
    height = editor.window.stage.filmstrip.height()
    editor = launch()
    assert editor.session.current == folder / "b.jpg"
    assert editor.window.culling.stars.stars == 4
    assert editor.window.stage.filmstrip.height() == height > 150
    assert (editor.shown() == before).all()


def test_restart_in_the_grid_shows_the_edits(launch, folder):
    editor = launch(folder)
    editor.press("Down", "G")
    before = pixels_of(editor.settle().window.thumbnails.image(folder / "a.jpg"))
    editor = launch()
    assert editor.window.stage.grid.isVisible()
    after = pixels_of(editor.window.thumbnails.image(folder / "a.jpg"))
    assert abs(after.astype(int) - before).mean() < 3


def test_a_folder_that_is_gone_gives_the_welcome_page(launch, folder, style):
    launch(folder)
    shutil.rmtree(folder)
    editor = launch()
    assert "is not there" in editor.notice
    assert not editor.canvas.isVisible()
    assert editor.drop(files(style), editor.window.stage) == "Open to edit"
    assert editor.settle().session.current == style
    assert editor.canvas.isVisible()


def test_ratings_of_other_programs_are_read_and_can_be_overruled(launch, folder):
    (folder / "a.xmp").write_text(XMP.format(-1))
    (folder / "b.jpg.xmp").write_text(XMP.format(4))
    editor = launch(folder)
    shoot = editor.session.shoot
    assert (shoot.flag(folder / "a.jpg"), shoot.rating(folder / "b.jpg")) == ("reject", 4)
    editor.press("U", "Right", "0")
    shoot = launch(folder).session.shoot
    assert (shoot.flag(folder / "a.jpg"), shoot.rating(folder / "b.jpg")) == (None, 0)


def test_rejecting_under_a_filter_moves_on_to_the_next_photo(editor, folder):
    editor.choose(editor.window.culling.by_flag, "Not rejected")
    editor.activate()
    editor.press("Right", "X")
    assert editor.session.current == folder / "c.jpg"
    editor.press("X", "X", "X")
    assert editor.settle().session.current is None
    editor.press("Ctrl+Z")
    assert editor.settle().session.shown == [folder / "a.jpg"]


def test_next_photo_is_prefetched_and_its_thumbnail_shows_its_edit(editor, folder):
    second = folder / "b.jpg"
    assert editor.studio.lightbox.opened(second)
    editor.press("Right")
    wall = editor.window.presets.wall
    wall.search.setText("noir")
    editor.click_row(wall.tiles, 0)
    thumbnail = pixels_of(editor.settle().window.thumbnails.image(second)).astype(int)
    assert abs(thumbnail[..., 0] - thumbnail[..., 2]).max() <= 2


def test_a_key_pressed_before_the_sidecar_is_read_loses_nothing(launch, folder, monkeypatch):
    save_edit(folder / "a.jpg", SavedEdit(flag="pick"))
    slow_disk = threading.Event()
    monkeypatch.setattr(saving, "read_info", lambda photo: slow_disk.wait() and PhotoInfo())
    editor = launch(folder, settle=False)
    wait_until(lambda: editor.session.current)
    editor.press("3")
    slow_disk.set()
    editor.settle()
    assert load_edit(folder / "a.jpg") == SavedEdit(rating=3, flag="pick")


def test_raw_shows_its_camera_preview_until_it_is_developed(
    launch, shared_data, tmp_path, monkeypatch
):
    shutil.copy(shared_data / "files/raw/canon_6d_lossy.dng", tmp_path)
    decode, may_decode = lightbox.read_photo, threading.Event()
    monkeypatch.setattr(lightbox, "read_photo", lambda *given: may_decode.wait() and decode(*given))
    editor = launch(tmp_path, settle=False)
    try:
        wait_until(lambda: editor.canvas.caption.startswith("Camera preview"))
        assert editor.shown().std() > 10
    finally:
        may_decode.set()
    assert editor.settle().canvas.caption == ""
    assert editor.canvas.photo_size


def test_damaged_sidecar_is_reported_and_kept(launch, folder):
    damaged = folder / "a.jpg.npedit"
    damaged.write_text('{"format": "npe')
    editor = launch(folder)
    assert "a.jpg.npedit" in editor.notice
    editor.press("Esc", "Down")
    assert "is not saved" in editor.settle().notice
    assert damaged.read_text() == '{"format": "npe'
    damaged.unlink()
    editor.press("Right", "1")
    editor.settle()
    assert load_edit(folder / "a.jpg").grade


def test_half_copied_photo_says_so_and_the_others_work(launch, folder):
    (folder / "a.jpg").write_bytes((folder / "a.jpg").read_bytes()[:9000])
    editor = launch(folder)
    assert editor.canvas.problem.startswith("a.jpg: ")
    editor.press("Right")
    assert editor.settle().canvas.photo_size == (360, 240)


def test_read_only_folder_is_told_of_once_and_its_edits_are_kept(launch, folder, monkeypatch):
    write = sidecar.write_atomic

    def refuse(path, *given, **options):  # Permissions would not stop root.
        with writing(path):
            if path.parent == folder:
                raise OSError(errno.EROFS, "read-only")
        write(path, *given, **options)

    monkeypatch.setattr(sidecar, "write_atomic", refuse)
    editor = launch(folder)
    editor.press("2")
    assert "read-only" in editor.settle().notice
    editor.press("Esc", "Right", "3")
    assert editor.settle().notice == ""
    shoot = launch(folder).session.shoot
    assert [shoot.rating(photo) for photo in shoot.photos] == [2, 3, 0, 0]
    assert not list(folder.glob("*.npedit"))


def test_every_control_has_a_name_and_tab_reaches_it(editor, style):
    editor.drop(files(style), editor.canvas)
    editor.settle().press("A")
    controls = {
        widget
        for widget in editor.settle().window.centralWidget().findChildren(QWidget)
        if isinstance(widget, QAbstractButton | QComboBox | QLineEdit | QSlider)
        and widget.isVisible()
        and widget.isEnabled()
        and not isinstance(widget.parent(), QAbstractSpinBox | QLineEdit)
    }
    assert all(widget.accessibleName() for widget in controls)
    assert all(widget.toolTip() or widget.parent().toolTip() for widget in controls)
    reached = []
    for _ in range(len(controls) + 8):
        editor.press("Tab")
        reached.append(editor.window.focusWidget())
    assert controls | {editor.tiles, editor.window.styles.well} <= set(reached)
    tracks = [slider.track for slider in editor.window.panel.sliders.values()]
    assert [widget for widget in dict.fromkeys(reached) if widget in tracks] == tracks


def test_no_shortcut_is_taken_twice_and_typing_triggers_none(editor):
    keys = [key for command in COMMANDS.values() for key in command.keys.split()]
    assert len(keys) == len(set(keys))
    editor.press("Ctrl+F")
    editor.type("px 5")
    assert editor.window.presets.wall.search.text() == "px 5"
    assert editor.session.saved == SavedEdit()


def test_quitting_while_the_disk_is_away_asks_and_saves_once_it_is_back(editor, folder):
    for stars in (4, 2):
        away = folder.rename(folder.with_name("unplugged"))
        editor.press("Esc", str(stars))
        assert "is not saved" in editor.settle().notice
        editor.press("Ctrl+Q")
        assert editor.dialog().text() == "The edits of 1 photo are not saved."
        editor.click(editor.dialog().defaultButton())
        editor.activate()
        away.rename(folder)
        assert editor.studio.saver.still_refused() == 0
        assert load_edit(folder / "a.jpg").rating == stars
    editor.press("Ctrl+Q")
    assert not editor.window.isVisible()


def test_a_key_that_changes_nothing_is_no_step_to_undo(editor, folder):
    editor.press("3", "3", "Right", "U")
    assert len(editor.settle().session.history.done) == 1
    assert [path.name for path in folder.glob("*.npedit")] == ["a.jpg.npedit"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_names_from_an_old_archive_cost_neither_the_edit_nor_the_place(launch, folder, style):
    photo = (folder / "a.jpg").rename(folder / os.fsdecode(b"caf\xe9.jpg"))
    editor = launch(folder)
    editor.window.styles.learn([Path(shutil.copy(style, folder.parent / photo.name))])
    geometry = bytes(editor.settle().window.saveGeometry().data())
    assert load_edit(photo).look_name == "caf"
    preferences = launch().studio.preferences
    assert (preferences.last_photo, preferences.geometry) == (photo, geometry)


def test_dialogs_do_not_start_in_the_hidden_folder_of_the_samples(launch, user_home):
    editor = launch()
    editor.press("Ctrl+O")
    assert not Path(editor.dialog().directory().path()).is_relative_to(user_home)
    editor.dialog().reject()
