"""The window: launch, a preset switch, and folders of 800 and 8,000 photos.

It runs in an X server of its own where Xvfb is installed, and off screen elsewhere.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, Qt, QTimer

from benchmarks.export import camera_photo
from neuralpreset_app.gui.app import application
from tests.editing.made_shoot import SAMPLES, START, add_camera_thumbnail, write_photo
from tests.gui.driver import Driver, files, wait_until

LAUNCH = """
import os, sys
from pathlib import Path
from neuralpreset_app.gui.app import application, open_window
app = application()
window = open_window([Path(sys.argv[1])])
canvas = window.canvas
canvas.painted.connect(lambda: canvas.after and (print(flush=True), os._exit(0)))
app.exec()
"""


@contextmanager
def screen() -> Iterator[None]:
    if not shutil.which("Xvfb"):
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        yield
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "2800x1700x24", "-nolisten", "tcp"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        os.environ.update(DISPLAY=f":{server.stdout.readline().strip()}", QT_QPA_PLATFORM="xcb")
        try:
            yield
        finally:
            server.terminate()


def make_folder(folder: Path, count: int, size: tuple[int, int]) -> Path:
    """Links to a few photos, whose capture times are not in the order of their names."""
    folder.mkdir()
    samples = sorted(SAMPLES.glob("*.jpg"))[: 2 if size[0] > 2000 else None]
    for number in range(count):
        photo = folder / f"IMG_{number:04}.jpg"
        if number < len(samples):
            pixels = camera_photo(samples[number], *size)
            add_camera_thumbnail(write_photo(photo, pixels, START + timedelta(hours=number)))
        else:
            photo.hardlink_to(folder / f"IMG_{number % len(samples):04}.jpg")
    return folder


def launch_seconds(folder: Path) -> float:
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", LAUNCH, folder], stdout=subprocess.PIPE) as editor:
        if not editor.stdout.readline():
            raise SystemExit("the editor did not start")
        return time.perf_counter() - start


def measure_switch(folder: Path, repeats: int) -> None:
    editor = Driver([folder], size=(2600, 1560)).settle()
    window, canvas, loop = editor.window, editor.canvas, QEventLoop()
    width, height = canvas.viewport.box
    window.resize(window.width() + 1920 - width, window.height() + 1280 - height)
    editor.settle()
    assert canvas.after.whole.size().toTuple() == (1920, 1280), canvas.after.whole.size()
    painted = []
    # This is sent when the canvas has been painted and flushed to the screen.
    window.previews.graded.connect(lambda: (painted.append(time.perf_counter()), loop.quit()))

    def report(name: str, events: list[Callable[[], object]]) -> None:
        times = []
        for event in events:
            editor.settle()
            painted.clear()
            start = time.perf_counter()
            event()
            if not painted:
                loop.exec()
            times.append(1000 * (painted[0] - start))
        print(f"{name}, to painted 1920x1280: {np.median(times):.1f} ms, at most {max(times):.1f}")

    report("next preset by key (rendered ahead)", [lambda: editor.press("Down")] * repeats)
    wall = editor.tiles
    rows = [3 * number % 20 for number in range(1, repeats + 1)]
    report(
        "any preset (not rendered ahead)",
        [lambda row=row: wall.chosen.emit(wall.entries[row]) for row in rows],
    )
    editor.drop(files(SAMPLES / "dandelions.jpg"), canvas)
    track = window.panel.sliders["palette"].track
    report("palette", [lambda: track.setValue(track.value() + 3)] * repeats)


def measure_folder(folder: Path, steps: int) -> None:
    editor = Driver(size=(1920, 1080)).settle()
    window, session, grid = editor.window, editor.session, editor.window.stage.grid
    editor.press("G")
    editor.settle()
    holds: dict[str, float] = {}
    last, peak, doing = time.perf_counter(), 0, "opening"

    def beat() -> None:
        nonlocal last
        now = time.perf_counter()
        holds[doing], last = max(holds.get(doing, 0), now - last), now

    def pause(seconds: float) -> None:
        end = time.perf_counter() + seconds
        wait_until(lambda: time.perf_counter() > end)

    def is_filled(has: Callable[[Path], object]) -> bool:
        photos = [session.shown[row] for row in grid.visible_rows()]
        return window.opening.folder == folder and all(map(has, photos))

    pulse = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    pulse.timeout.connect(beat)
    pulse.start()
    start = time.perf_counter()
    editor.drop(files(folder), grid)
    wait_until(lambda: is_filled(window.thumbnails.image))
    shown = time.perf_counter() - start
    wait_until(lambda: is_filled(window.thumbnails.is_fresh))
    filled, tiles = time.perf_counter() - start, len(grid.visible_rows())
    wait_until(lambda: not session.shoot.unread)
    read = time.perf_counter() - start
    editor.settle()

    doing = "scrolling"
    for _ in range(20):
        editor.press("PgDown")
        pause(0.03)
    doing = "syncing"
    for keys in ("Home", "E", "Down", "Ctrl+Shift+S", "Ctrl+Z", "Ctrl+Shift+Z"):
        editor.press(keys)
        pause(0.1)
    doing = "stepping"
    for _ in range(steps):
        editor.press("Right")
        wait_until(lambda: window.previews.shown is not None)
        peak = max(peak, psutil.Process().memory_info().rss)
    width, height = window.previews.photo.size
    held = ", ".join(f"{name} {1000 * seconds:.0f}" for name, seconds in holds.items())
    print(f"{len(session.shown):,} photos of {width * height / 1e6:.1f} MP:")
    print(f"  first screenful ({tiles} tiles) {shown:.2f} s, sharp after {filled:.2f} s")
    print(f"  all times and edits read after {read:.1f} s")
    print(f"  longest hold of the window's thread in ms: {held}")
    print(f"  peak memory in stepping through {steps} edited photos: {peak / 1e9:.2f} GB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--part", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.part:
        application()
        name, folder, count = options.part
        {"switch": measure_switch, "folder": measure_folder}[name](Path(folder), int(count))
        sys.stdout.flush()
        os._exit(0)  # Thousands of sidecars may still be on their way to a folder about to go.
    small, large = (1200, 800), (1920, 1280) if options.quick else (6000, 4000)
    sizes = (
        [(60, small, 10)]
        if options.quick
        else [(800, small, 500), (8000, small, 500), (800, large, 30)]
    )
    with tempfile.TemporaryDirectory() as scratch, screen():

        def run(name: str, folder: Path, count: int) -> None:
            os.environ["NEURALPRESET_HOME"] = tempfile.mkdtemp(dir=scratch)
            part = ["--part", name, folder, str(count)]
            subprocess.run([sys.executable, "-m", "benchmarks.window", *part], check=True)

        os.environ["NEURALPRESET_HOME"] = scratch
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # As the program sets it.
        few = make_folder(Path(scratch, "few"), 6, large)
        seconds = np.median([launch_seconds(few) for _ in range(1 if options.quick else 3)])
        print(f"launch to a painted photo ({large[0]}x{large[1]}): {seconds:.2f} s", flush=True)
        run("switch", few, 6 if options.quick else 14)
        for number, (count, size, steps) in enumerate(sizes):
            run("folder", make_folder(Path(scratch, str(number)), count, size), steps)


if __name__ == "__main__":
    main()
