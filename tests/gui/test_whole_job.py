"""The main job and the seven steps of a wedding, through mouse, key and drop events."""

import threading

import numpy as np
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from neuralpreset_app.cli.main import main
from neuralpreset_app.editing import lightbox, rendering
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.sidecar import load_edit
from tests.editing.made_shoot import make_shoot
from tests.gui.driver import files


def apart(first, second):
    return np.abs(first.astype(float) - second).mean()


def test_photo_is_encoded_and_normalized_only_when_opened(launch, folder, style, monkeypatch):
    calls = []

    def watch(owner, name):
        original = getattr(owner, name)

        def watched(*arguments, **options):
            calls.append((name, threading.current_thread()))
            return original(*arguments, **options)

        monkeypatch.setattr(owner, name, watched)

    for owner, name in (
        (Engine, "_encode"),
        (rendering, "normalize"),
        (rendering, "stylize"),
        (lightbox, "read_photo"),
        (lightbox, "analyze"),
    ):
        watch(owner, name)
    editor = launch(folder)
    opening = len(calls)
    assert {"_encode", "normalize", "read_photo"} <= {name for name, _ in calls}

    editor.drop(files(style), editor.canvas)
    seen = [editor.settle().shown()]
    for along in (0.7, 1.0):
        editor.slide("palette", along)
        seen.append(editor.settle().shown())
    assert editor.session.edit.palette == 1
    for _ in range(10):
        editor.press("Down")
        seen.append(editor.settle().shown())

    assert len({pixels.tobytes() for pixels in seen}) == 13
    # The one encoding is the style's.
    assert [name for name, _ in calls[opening:] if name != "stylize"] == ["_encode"]
    assert threading.main_thread() not in {thread for _, thread in calls}


def test_a_wedding_in_seven_steps(launch, tmp_path, folder, style):
    groups, spoiled = make_shoot(
        tmp_path / "wedding", (["mountains"], ["autumn"], ["autumn"]), each=9
    )
    first = groups[0][0] = groups[0][0].rename(groups[0][0].with_name("zzz.jpg"))
    photos = [photo for group in groups for photo in group]
    originals = [photo.read_bytes() for photo in photos]
    editor = launch(folder)
    window, session, canvas = editor.window, editor.session, editor.canvas

    # 1. Open.
    assert editor.drop(files(first.parent), canvas) == "Open to edit"
    editor.settle()
    assert session.shown == photos
    assert session.current == first
    assert window.windowTitle() == "wedding – Neural Preset"

    # 2. Cull.
    editor.press("5", "P", "Right", "X", "Right", "3", "P", "U")
    editor.choose(window.culling.by_rating, "★★★ or")
    assert session.shown == [photos[0], photos[2]]
    editor.choose(window.culling.by_flag, "Picked")
    assert session.shown == [first]
    editor.choose(window.culling.by_rating, "Any")
    editor.choose(window.culling.by_flag, "Not rejected")
    editor.activate()
    assert session.current == first

    # 3. Choose a look.
    plain = editor.settle().shown()
    QTest.mouseMove(editor.tiles.viewport(), editor.place_of(editor.tiles, 3))
    assert apart(editor.settle().shown(), plain) > 2
    assert session.edit.look is None
    QTest.mouseMove(canvas)
    assert apart(editor.settle().shown(), plain) == 0
    assert editor.drop(files(style), canvas) == "Use as the style"
    styled = editor.settle().shown()
    assert apart(styled, plain) > 2

    # 4. Judge it. Captions lie along the top.
    editor.hold(Qt.Key.Key_Backslash)
    assert apart(editor.shown()[40:], plain[40:]) == 0
    editor.hold(Qt.Key.Key_Backslash, down=False)
    assert apart(editor.shown(), styled) == 0
    editor.press("Y")
    editor.drag(canvas, canvas.rect().center(), canvas.rect().center() + QPoint(60, 0))
    split = editor.shown()
    assert (
        apart(split[40:, :160], plain[40:, :160]) == apart(split[40:, 200:], styled[40:, 200:]) == 0
    )
    editor.press("Y")

    # 5. Spread it.
    editor.click(window.spreading.sync_button)
    look = session.edit.look
    editor.press("Ctrl+Z")
    assert [photo for photo in photos if session.shoot.saved(photo).grade] == [first]
    editor.press("Ctrl+Shift+Z")
    editor.settle()
    kept = [photo for photo in photos if photo != photos[1]]
    assert all(load_edit(photo).grade.edit.look == look for photo in kept)
    assert (load_edit(photos[1]).grade, load_edit(photos[1]).flag, load_edit(photos[2]).rating) == (
        None,
        "reject",
        3,
    )

    # 6. Review.
    editor.click_action("review")
    editor.settle()
    assert len(window.reviewing.review.groups) == 3
    assert set(spoiled) & set(kept) <= set(session.shown[:10])
    editor.press("Return")
    assert canvas.isVisible()
    editor.press("R")

    # 7. Export, and edit meanwhile.
    editor.press("Ctrl+E")
    dialog = editor.settle().dialog()
    editor.choose(dialog.format, "PNG")
    editor.click(dialog.ok)
    editor.activate()
    assert window.exporting.running
    editor.press("1")
    editor.settle()
    assert editor.notice == "Exported 26 photos."
    exports = first.parent / "Export"
    assert sorted(path.stem for path in exports.iterdir()) == sorted(photo.stem for photo in kept)
    assert apart(np.asarray(Image.open(exports / "zzz.png")), styled) == 0
    assert load_edit(session.current).rating == 1
    assert [photo.read_bytes() for photo in photos] == originals

    assert main(["export", str(first), "-o", str(tmp_path / "cli"), "--format", "png"]) == 0
    assert apart(np.asarray(Image.open(tmp_path / "cli" / "zzz.png")), styled) == 0
