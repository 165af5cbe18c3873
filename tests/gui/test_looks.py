"""Styles, presets and their sharing."""

import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QMenu, QPushButton

from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.formats.cube import encode_cube
from neuralpreset_app.formats.hald import HALD_SIZE, encode_hald
from neuralpreset_app.formats.npreset import read_preset
from tests.editing.made_shoot import lit, write_photo
from tests.gui.driver import files


def names(editor):
    return [entry.preset.name for entry in editor.tiles.entries]


def from_menu(editor, row, text):
    editor.tiles.customContextMenuRequested.emit(editor.place_of(editor.tiles, row))
    menu = next(menu for menu in editor.tiles.findChildren(QMenu) if menu.isVisible())
    action = next(action for action in menu.actions() if action.text().startswith(text))
    editor.click(menu, menu.actionGeometry(action).center())
    editor.settle()


def test_a_drop_says_whether_it_will_be_a_style_or_a_photo(editor, style):
    window = editor.window
    assert editor.hover_drop(files(style), window.styles.well) == "Use as the style"
    assert editor.drop(files(style), window.stage.filmstrip) == "Open to edit"
    assert editor.settle().session.current == style
    assert editor.session.edit.look is None
    assert not window.overlay.isVisible()


def test_style_from_a_browser_equals_the_same_file(editor, style):
    editor.drop(files(style), editor.canvas)
    wanted = editor.settle().session.edit.look
    data = QMimeData()
    data.setData("image/jpeg", style.read_bytes())
    data.setUrls([QUrl("https://example.invalid/style.jpg")])
    editor.press("Right")
    editor.drop(data, editor.canvas)
    assert editor.settle().session.edit.look == wanted

    QApplication.clipboard().setImage(QImage(style))
    editor.press("Right", "Ctrl+V")
    pasted = editor.settle().session.edit.look
    assert pasted.colors.mean(0) == pytest.approx(wanted.colors.mean(0), abs=1)


def test_a_link_or_a_flat_style_is_refused_and_changes_nothing(editor, tmp_path):
    link = QMimeData()
    link.setUrls([QUrl("https://example.invalid/style.jpg")])
    editor.drop(link, editor.canvas)
    assert "Copy Image" in editor.notice
    editor.press("Esc")
    editor.drop(
        files(write_photo(tmp_path / "flat.jpg", np.full((80, 80, 3), 90, np.uint8))), editor.canvas
    )
    assert "flat: this style is almost one flat tone" in editor.settle().notice
    assert editor.session.saved.grade is None


def test_several_styles_make_one_look_and_a_rectangle_picks_a_part(editor, style, tmp_path):
    warm = np.asarray(Image.open(style))
    cold = write_photo(tmp_path / "cold.jpg", warm[..., ::-1].copy())
    halves = write_photo(tmp_path / "halves.jpg", np.hstack([warm, warm[..., ::-1]]))
    well = editor.window.styles.well

    def warmth():
        red, _, blue = editor.settle().session.edit.look.colors.mean(0)
        return red - blue

    editor.drop(files(style), well)
    alone = warmth()
    assert editor.drop(files(cold), well, QPoint(well.width() - 10, 50)) == "Add to it"
    assert abs(warmth()) < 2 < 20 < alone

    editor.drop(files(halves), editor.canvas)
    place = editor.settle().window.styles.well.places()[0].toRect()
    editor.drag(well, QPoint(place.center().x() + 2, place.top() + 1), place.bottomRight())
    assert warmth() == pytest.approx(-alone, abs=4)


def test_letterbox_bars_are_shown_as_unused(editor, style, tmp_path):
    film = np.pad(np.asarray(Image.open(style)), ((50, 50), (0, 0), (0, 0)))
    editor.drop(files(write_photo(tmp_path / "film.png", film)), editor.canvas)
    assert editor.settle().window.styles.photos[0].region == pytest.approx(
        (0, 1 / 6, 1, 5 / 6), abs=0.03
    )


def test_a_look_is_saved_shared_renamed_trashed_and_dropped_back(editor, style, tmp_path):
    editor.drop(files(style), editor.canvas)
    editor.settle().slide("strength", 0.3)
    styled, strength = editor.settle().shown(), editor.session.edit.strength
    editor.press("Ctrl+S")
    dialog = editor.dialog()
    for field, text in {
        "Name": "<b>../June</b>",
        "Author": "Ana",
        "Licence": "CC0",
        "Tags": "warm, soft",
    }.items():
        dialog.fields[field].setText(text)
    editor.click(dialog.ok)
    entry = editor.settle().tiles.entries[0]
    assert "&lt;b&gt;" in editor.tiles.tile_tip(0)
    shared = shutil.copy(
        editor.tiles.shared(entry).urls()[0].toLocalFile(), tmp_path / "June.NPRESET"
    )
    preset = read_preset(shared)
    assert (preset.author, preset.licence, preset.tags, preset.strength) == (
        "Ana",
        "CC0",
        ("warm", "soft"),
        strength,
    )

    from_menu(editor, 0, "Rename")
    editor.dialog().fields["Name"].setText("July")
    editor.click(editor.dialog().ok)
    assert names(editor.settle())[0] == "July"
    from_menu(editor, 0, "Move to Trash")
    assert "July" not in names(editor)
    editor.click(editor.studio.notices.findChild(QPushButton))
    assert "July" in names(editor.settle())

    editor.activate()
    editor.press("Ctrl+Shift+R")
    assert editor.drop(files(shared), editor.canvas) == "Add to presets"
    editor.click_row(editor.tiles, names(editor.settle()).index("<b>../June</b>"))
    assert (editor.settle().shown()[:300] == styled[:300]).all()


def test_search_groups_and_favorites_narrow_the_wall(editor):
    wall, tiles = editor.window.presets.wall, editor.tiles
    corner = tiles.visualRect(tiles.model().index(1, 0)).topRight()
    second = names(editor)[1]
    editor.click(tiles.viewport(), corner + QPoint(-16, 16))
    editor.settle().choose(wall.group, "Favourites")
    assert names(editor) == [second]
    assert editor.session.edit.look is None
    editor.choose(wall.group, "Black and white")
    assert "Sepia" in names(editor)
    assert second not in names(editor)
    wall.search.setText("SEP")
    assert names(editor) == ["Sepia"]


def test_luts_come_in_as_cube_hald_and_zip(editor, tmp_path):
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as pack:
        pack.writestr("Swap.cube", encode_cube(Table(lattice(5)[..., ::-1].copy()), "Swap"))
        pack.writestr("Bad.cube", "LUT_3D_SIZE 2\n0 0")
    (tmp_path / "Negative.png").write_bytes(encode_hald(Table(1 - lattice(HALD_SIZE))))
    plain = editor.shown().astype(int)
    editor.drop(files(tmp_path / "pack.zip"), editor.canvas)
    assert "1 file could not be read" in editor.settle().notice
    editor.press("Esc")
    assert "HaldCLUT" in editor.drop(files(tmp_path / "Negative.png"), editor.tiles)
    editor.settle().press("Esc")
    for name, wanted in {"Swap": plain[..., ::-1], "Negative": 255 - plain}.items():
        editor.click_row(editor.tiles, names(editor).index(name))
        assert abs(editor.settle().shown() - wanted).max() <= 1


def test_an_edit_goes_out_as_a_cube_that_gives_the_same_picture(editor, tmp_path):
    editor.press("Down", "Down", "Down", "Down")
    wanted = editor.settle().shown().astype(int)
    editor.studio.actions["export_edit"].trigger()
    editor.answer_file_dialog(tmp_path / "Mine")
    editor.settle().drop(files(tmp_path / "Mine.cube"), editor.canvas)
    editor.click_row(editor.tiles, names(editor.settle()).index("Mine"))
    editor.press("Esc")
    assert abs(editor.settle().shown() - wanted).mean() < 1


def test_a_before_and_after_become_a_preset(editor, folder, tmp_path):
    editor.press("Right")
    after = lit(editor.settle().shown(), (1.2, 0.9, 0.5))
    editor.studio.actions["preset_from_pair"].trigger()
    editor.answer_file_dialog(folder / "b.jpg")
    editor.answer_file_dialog(write_photo(tmp_path / "Amber.png", after))
    editor.click(editor.settle().dialog().ok)
    editor.click_row(editor.tiles, names(editor.settle()).index("Amber"))
    editor.studio.notices.dismiss()
    assert abs(editor.settle().shown().astype(int) - after).mean() < 3


def test_passing_a_rescue_preset_leaves_auto_as_it_was(editor):
    rescue = next(row for row, entry in enumerate(editor.tiles.entries) if entry.preset.auto)
    for wanted in (False, True):
        editor.click_row(editor.tiles, rescue)
        assert editor.session.edit.correction.auto
        editor.click_row(editor.tiles, 0)
        assert editor.session.edit.correction.auto == wanted
        editor.press("A")
