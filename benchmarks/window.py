"""The window with 24 MP photos: launch, presets, sliders, thumbnails, and dropping a style."""

import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import neuralpreset_app
from benchmarks.inputs import CAMERA, STYLE, photo_file, scratch_folder, shoot
from benchmarks.screen import PREVIEW, TimedEditor, in_new_editor, screen
from benchmarks.timing import is_quick, spread
from neuralpreset_app.paths import BUILT_IN_PRESETS, RESOURCES
from tests.gui.driver import files, wait_until

_LAUNCH = """
import os, sys
from neuralpreset_app.cli.main import launch
from neuralpreset_app.gui import app

def watched(paths, open_window=app.open_window):
    window = open_window(paths)
    window.canvas.painted.connect(lambda: window.canvas.after and print("photo", flush=True))
    window.studio.loaded.connect(lambda: (print("looks", flush=True), os._exit(0)))
    return window

app.open_window = watched
launch()
"""
_THUMBNAILS = 24


def launch_seconds(photos: Path, copy: Path) -> tuple[float, float]:
    """To the first painted photo, and until looks can be applied, for the package in `copy`."""
    caches = {"XDG_CACHE_HOME": str(copy / "cache"), "NUMBA_CACHE_DIR": str(copy / "kernels")}
    start, times = time.perf_counter(), {}
    command, environment = [sys.executable, "-c", _LAUNCH, photos], os.environ | caches
    with subprocess.Popen(command, cwd=copy, env=environment, stdout=subprocess.PIPE) as editor:
        for line in editor.stdout:
            times.setdefault(line.strip(), time.perf_counter() - start)
    return times[b"photo"], times[b"looks"]


def measure_launch(photos: Path, copy: Path, repeats: int) -> None:
    """The very first has no settings, no compiled kernels, and no byte code of our own."""
    for folder in Path(neuralpreset_app.__file__).parent, RESOURCES, BUILT_IN_PRESETS:
        shutil.copytree(folder, copy / folder.name, ignore=shutil.ignore_patterns("__pycache__"))
    first, *later = (launch_seconds(photos, copy) for _ in range(1 + repeats))
    for name, (photo, looks) in ("The very first launch", first), ("Launch", np.median(later, 0)):
        print(f"{name}: the photo after {photo:.2f} s, looks after {looks:.1f} s", flush=True)


def measure_responses(photos: Path, repeats: int) -> None:
    editor = TimedEditor([photos])
    assert editor.canvas.after.whole.size().toTuple() == PREVIEW
    count = len(editor.tiles.entries)

    def drag(name: str, step: int = 1, remark: str = "") -> None:
        """At a screen's 60 steps a second, with saving and the histogram going on in between."""
        track, times = editor.settle().window.panel.sliders[name].track, []
        for _ in range(repeats):
            due, move = time.perf_counter() + 1 / 60, partial(track.setValue, track.value() + step)
            times.append(editor.until_painted(move, settled=False))
            wait_until(lambda due=due: time.perf_counter() > due)
        print(f"  a step of {name}{remark}: {spread(times)}")

    keys = [partial(editor.press, "Down")] * min(repeats, 12)
    print(f"  the next preset by key, rendered ahead: {spread(map(editor.until_painted, keys))}")
    rows = [(len(keys) + 5 + 11 * n) % count for n in range(min(repeats, count))]
    clicks = [partial(editor.choose_preset, row) for row in rows]
    print(f"  any other preset: {spread(map(editor.until_painted, clicks))}")
    editor.until_painted(partial(editor.drop, files(STYLE), editor.canvas))
    for name in "palette", "strength", "exposure", "local_light":
        drag(name)
    print("  With Auto and local light on")
    editor.until_painted(editor.window.panel.auto.click)
    for name in "strength", "exposure", "local_light", "amount":
        drag(name, -1)
    editor.until_painted(partial(editor.window.panel.sliders["palette"].track.setValue, 100))
    drag("palette", -1, " from 100% down")
    editor.window.resize(editor.window.width(), 1700)  # Tall enough for so many.
    print(f"  {_THUMBNAILS} preset thumbnails: {spread(redraw(editor) for _ in range(5))}")


def redraw(editor: TimedEditor) -> float:
    """After a step of exposure, from the end of the pause that waits for the next step."""
    editor.tiles.scrollToTop()
    tiles, track = editor.settle().tiles, editor.window.panel.sliders["exposure"].track
    keys = [entry.key for entry in tiles.entries[:_THUMBNAILS]]
    old, pause = dict(tiles.images), editor.window.swatches.findChild(QTimer)
    assert len(old.keys() & keys) == _THUMBNAILS, "so many must be in view"
    editor.until_painted(partial(track.setValue, track.value() + 1))
    start = time.perf_counter() + pause.remainingTime() / 1000
    wait_until(lambda: all(tiles.images[key] is not old[key] for key in keys), seconds=20)
    QApplication.processEvents()
    return 1000 * (time.perf_counter() - start)


def measure_drop(photos: Path, styles: list[Path]) -> None:
    editor = TimedEditor([photos])
    drops = [partial(editor.drop, files(style), editor.canvas) for style in styles]
    print(f"Dropping a style photo, to the result: {spread(map(editor.until_painted, drops))}")


def main() -> None:
    quick = is_quick(__doc__)
    size, repeats = (PREVIEW, 4) if quick else (CAMERA, 40)
    with scratch_folder() as scratch, screen():
        measure_launch(shoot(scratch, "jpeg", size, 6), scratch / "copy", 1 if quick else 3)
        styles = [photo_file("jpeg", size, number) for number in range(1, 6)]
        in_new_editor(measure_drop, shoot(scratch, "jpeg", size, 1), styles)
        for kind in "jpeg", "raw":
            print(f"From an event to a painted 1920×1280 of a {kind.upper()}", flush=True)
            in_new_editor(measure_responses, shoot(scratch, kind, size, 1), repeats)


if __name__ == "__main__":
    main()
