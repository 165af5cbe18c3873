"""What all parts of the window share: the worker, the engine's front, the session and settings."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow

from neuralpreset_app.editing.lightbox import Lightbox
from neuralpreset_app.editing.saving import Saver
from neuralpreset_app.editing.worker import Lane, Request, Worker
from neuralpreset_app.gui.actions import Actions
from neuralpreset_app.gui.dialogs import choose_files, file_filter
from neuralpreset_app.gui.display import Display, find_display
from neuralpreset_app.gui.notices import Notices
from neuralpreset_app.gui.preferences import Preferences, save_preferences
from neuralpreset_app.gui.session import Session


class Studio(QObject):
    opened = Signal()
    """Another shoot is about to be shown."""
    loaded = Signal()
    """The models are ready."""
    recalibrated = Signal()
    """The display's colour space is another."""
    _posted = Signal(object)

    def __init__(self, window: QMainWindow, preferences: Preferences) -> None:
        super().__init__(window)
        self.window, self.preferences = window, preferences
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self.actions, self.notices, self.display = Actions(window), Notices(), Display()
        self.worker = Worker(self.post, self.notices.report)
        self.saver = Saver(self._warn_from_afar)
        self.lightbox = Lightbox(self._warn_from_afar)
        self.session = Session(self, self.worker, self.saver, self.notices)
        self.is_loaded = self._is_loading = False
        self.actions.connect(
            {
                "choose_display": self._choose_display,
                "system_display": lambda: self._calibrate(None),
            }
        )

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: have this called on the window's."""
        self._posted.emit(call)

    def load_models(self) -> None:
        """Importing numba holds the interpreter, so the first photo goes before."""
        if not self._is_loading:
            self._is_loading = True
            self.worker.submit(Request(Lane.CHORES, self._load, self._announce, priority=-1))

    def remember(self) -> None:
        work = partial(save_preferences, self.preferences.model_copy(deep=True))
        self.worker.submit(Request(Lane.FILES, work, key="preferences"))

    def calibrate(self) -> None:
        self._calibrate(self.preferences.display_profile)

    def close(self) -> None:
        self.worker.close()
        self.saver.close()

    def _call(self, call: Callable[[], object]) -> None:
        call()

    def _warn_from_afar(self, text: str) -> None:
        self.post(partial(self.notices.warn, text))

    def _load(self) -> None:
        self.lightbox.warm_up()
        # Each full collection would otherwise walk numba's objects, with the window held meanwhile.
        gc.freeze()

    def _wake_gpu(self) -> None:
        self.lightbox.wake_gpu()
        gc.freeze()

    def _announce(self, _: None) -> None:
        self.is_loaded = True
        self.loaded.emit()
        self.worker.submit(Request(Lane.CHORES, self._wake_gpu))

    def _choose_display(self) -> None:
        kinds = file_filter("ICC profiles", (".icc", ".icm"))
        choose_files(
            self.window,
            "Display Profile",
            kinds,
            lambda paths: self._calibrate(paths[0]),
            several=False,
        )

    def _calibrate(self, profile: Path | None) -> None:
        def use(display: Display) -> None:
            self.preferences.display_profile = profile
            if display != self.display:
                self.display = display
                self.recalibrated.emit()

        screen = QGuiApplication.screens().index(self.window.screen())
        work = partial(
            find_display, profile, QGuiApplication.platformName(), screen, int(self.window.winId())
        )
        self.worker.submit(Request(Lane.FILES, work, use, key="display"))
