"""The editor under a stopwatch, in an X server of its own where Xvfb is installed."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEventLoop, QTimer

from neuralpreset_app.cores import share_cores
from neuralpreset_app.gui.app import application
from tests.gui.driver import Driver

PREVIEW = 1920, 1280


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


def in_new_editor(measure: Callable[..., None], *arguments: object) -> None:
    """Call `measure` in a process of its own, with the program's settings for threads."""
    environment = os.environ.copy()
    share_cores()
    process = multiprocessing.get_context("spawn").Process(target=_call, args=(measure, arguments))
    process.start()
    os.environ.clear()
    os.environ.update(environment)
    process.join()
    if process.exitcode:
        raise SystemExit(f"{measure.__name__} failed")


def _call(measure: Callable[..., None], arguments: tuple) -> None:
    share_cores()
    application()
    measure(*arguments)
    sys.stdout.flush()
    os._exit(0)  # Thousands of sidecars may still be on their way to a folder about to go.


class TimedEditor(Driver):
    """With room for a preview of 1920×1280."""

    def __init__(self, paths: list) -> None:
        super().__init__(paths, size=(2600, 1560))
        window, (width, height) = self.settle().window, self.canvas.viewport.box
        window.resize(window.width() + PREVIEW[0] - width, window.height() + PREVIEW[1] - height)
        assert self.settle().canvas.viewport.box == PREVIEW, self.canvas.viewport.box
        self._painted, self._loop = [], QEventLoop()
        # This is sent when the canvas has been painted and flushed to the screen.
        window.previews.graded.connect(self._note_painting)
        self._patience = QTimer(singleShot=True, interval=30_000, timeout=self._loop.quit)

    def until_painted(self, event: Callable[[], object], *, settled: bool = True) -> float:
        """Milliseconds from an event that changes the edit to its painted preview."""
        if settled:
            self.settle()
        self._painted.clear()
        self._patience.start()
        start = time.perf_counter()
        event()
        if not self._painted:
            self._loop.exec()
        return 1000 * (self._painted[0] - start)

    def choose_preset(self, row: int) -> None:
        self.tiles.chosen.emit(self.tiles.entries[row])

    def _note_painting(self) -> None:
        self._painted.append(time.perf_counter())
        self._loop.quit()
