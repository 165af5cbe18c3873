"""Remake the screenshots in docs/images from the sample photos: `python -m docs.screenshots`.

With `--all FOLDER`, every state of the window goes there instead, at `--size`, to be looked over.
"""

import argparse
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from neuralpreset_app.gui.app import application
from tests.editing.made_shoot import SAMPLES, make_shoot
from tests.gui.driver import Driver, files, pixels_of

IMAGES = Path(__file__).parent / "images"
IN_THE_DOCS = ("editor", "drop", "compare", "grid", "review", "export")


def states(editor: Driver, scratch: Path) -> Iterator[str]:
    """Puts the window in one state after another, and names each."""
    window, canvas, tiles = editor.window, editor.canvas, editor.tiles
    yield "first-start"
    style = files(SAMPLES / "dandelions.jpg")
    editor.hover_drop(style, canvas)
    yield "drop"
    editor.drop(style, canvas)
    editor.settle().press("4", "P")
    yield "editor"
    editor.press("Y")
    yield "compare"
    editor.press("Y", "S")
    well = window.styles.well
    editor.drop(files(SAMPLES / "sunset.jpg"), well, QPoint(well.width() - 20, 60))
    editor.settle()
    place = window.styles.beside.places()[1].toRect()
    editor.drag(
        window.styles.beside, place.topLeft() + QPoint(20, 10), place.center() + QPoint(90, 40)
    )
    yield "beside"
    editor.press("S", "Z", "J", "A")
    yield "zoom-clipping-auto"
    editor.press("Z", "J", "Right")
    QTest.mouseMove(tiles.viewport(), editor.place_of(tiles, 3))
    yield "hover"
    editor.click_row(tiles, 3)
    editor.press("Ctrl+S")
    yield "save-preset"
    for key, name in (("F1", "shortcuts"), ("Ctrl+E", "export")):
        editor.dialog().reject()
        editor.activate()
        editor.press(key)
        yield name
    editor.dialog().reject()
    editor.activate()

    shoot = scratch / "Made-up shoot"
    make_shoot(shoot, (["mountains"], ["interior"], ["autumn"]), each=14, width=720)
    editor.drop(files(shoot), canvas)
    editor.settle().click_row(tiles, 1)
    editor.press("Ctrl+Shift+S", "G", "3", "P", "Right", "Right", "X", "Right", "5", "P", "Esc")
    editor.press("Right", "Right", "Shift+Right", "Shift+Right", "2")
    yield "grid"
    editor.press("R")
    yield "review"
    editor.press("E")
    yield "review-photo"
    editor.press("R", "Ctrl+E")
    editor.settle().click(editor.dialog().ok)
    editor.activate()
    editor.press("Ctrl+Q")
    yield "!exporting"
    editor.dialog().reject()
    editor.activate()
    yield "exported"

    broken = scratch / "Broken"
    broken.mkdir()
    (broken / "half copied.jpg").write_bytes((SAMPLES / "sunset.jpg").read_bytes()[:40_000])
    shutil.copy(SAMPLES / "sunset.jpg", broken)
    (broken / "sunset.jpg.npedit").write_text("{")
    editor.drop(files(broken), canvas)
    yield "problems"
    editor.press("Esc")
    editor.choose(window.culling.by_flag, "Picked")
    yield "empty-filter"
    editor.session.start(type(editor.session.shoot)(), {}, None)
    window.stage.show_welcome()
    yield "welcome"


def picture(editor: Driver, *, dialog_only: bool) -> QPixmap:
    dialog = QApplication.activeModalWidget()
    if dialog and dialog_only:
        return dialog.grab()
    whole = editor.window.grab()
    if dialog:
        with QPainter(whole) as painter:
            painter.fillRect(whole.rect(), Qt.BrushStyle.Dense4Pattern)
            painter.drawPixmap(
                editor.window.rect().center() - dialog.rect().center(), dialog.grab()
            )
    return whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER")
    parser.add_argument("--size", default="1440x860", metavar="WIDTHxHEIGHT")
    options = parser.parse_args()
    folder = options.all or IMAGES
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NEURALPRESET_HOME"] = scratch
        application()
        editor = Driver(size=tuple(map(int, options.size.split("x"))))
        try:
            for name in states(editor, Path(scratch)):
                if name.startswith("!"):  # A state that passes.
                    QApplication.processEvents()
                else:
                    editor.settle()
                if name == "export":
                    editor.dialog().folder.setText("~/Pictures/Wedding/Export")
                if options.all or name in IN_THE_DOCS:
                    pixels = pixels_of(picture(editor, dialog_only=not options.all).toImage())
                    target = folder / f"{name.lstrip('!')}.jpg"
                    Image.fromarray(pixels).save(target, quality=82, subsampling=0, optimize=True)
                    print(target)
        finally:
            editor.close()


if __name__ == "__main__":
    main()
