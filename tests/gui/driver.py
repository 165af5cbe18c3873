"""Works the window as a user would: by mouse, key and drop events."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QToolButton

from neuralpreset_app.gui.app import open_window

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def wait_until(condition, seconds=120):
    """QTest.qWait would keep the interpreter from the worker."""
    loop, poll, deadline = QEventLoop(), QTimer(interval=3), time.monotonic() + seconds
    poll.timeout.connect(loop.quit)
    poll.start()
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the window never got there")
        loop.exec()


def files(*paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    return data


def pixels_of(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    memory = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return memory[..., :3].copy()


class Driver:
    def __init__(self, paths=(), size=(1280, 720)):
        self.window = open_window(list(paths))
        self.studio, self.session = self.window.studio, self.window.session
        self.canvas, self.tiles = self.window.canvas, self.window.presets.wall.tiles
        if size:
            self.window.resize(*size)
        self.activate()

    def activate(self):
        self.window.activateWindow()
        wait_until(self.window.isActiveWindow)

    def close(self):
        self.window.quit_now()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def settle(self):
        """Until nothing more is on its way, to the screen or to the disk."""
        studio, calm = self.studio, []

        def is_calm():
            timers = studio.findChildren(QTimer)
            idle = studio.worker.idle and studio.saver.idle and studio.is_loaded
            calm.append(idle and not any(timer.isActive() for timer in timers))
            return calm[-3:] == [True] * 3

        wait_until(is_calm)
        return self

    def press(self, *shortcuts):
        for shortcut in shortcuts:
            keys = QKeySequence(shortcut)[0]
            QTest.keyClick(self._focus(), keys.key(), keys.keyboardModifiers())

    def hold(self, key, down=True):
        (QTest.keyPress if down else QTest.keyRelease)(self._focus(), key)

    def type(self, text):
        QTest.keyClicks(self._focus(), text)

    def click(self, widget, point=None, modifier=PLAIN):
        QTest.mouseClick(widget, LEFT, modifier, point or widget.rect().center())

    def click_action(self, name):
        buttons = self.window.findChildren(QToolButton)
        self.click(next(b for b in buttons if b.defaultAction() is self.studio.actions[name]))

    def click_row(self, view, row, modifier=PLAIN):
        self.click(view.viewport(), self.place_of(view, row), modifier)

    def place_of(self, view, row):
        index = view.model().index(row, 0)
        view.scrollTo(index)
        return view.visualRect(index).center()

    def choose(self, choice, text):
        """From a drop-down list."""
        choice.showPopup()
        self.click_row(choice.view(), choice.findText(text, Qt.MatchFlag.MatchStartsWith))

    def drag(self, widget, start, end):
        QTest.mousePress(widget, LEFT, PLAIN, start)
        for step in (1, 2, 3):
            QTest.mouseMove(widget, start + (end - start) * step / 3)
        QTest.mouseRelease(widget, LEFT, PLAIN, end)

    def slide(self, name, along):
        """Drag a slider from its middle to this fraction of its track."""
        track = self.window.panel.sliders[name].track
        self.drag(track, track.rect().center(), QPoint(round(track.width() * along), 10))

    def hover_drop(self, data, widget, point=None):
        """Returns the title of the zone that would take it."""
        self._drop_point = widget.mapTo(self.window, point or widget.rect().center())
        offered = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        QApplication.sendEvent(
            self.window, QDragEnterEvent(QPointF(self._drop_point), offered, data, LEFT, PLAIN)
        )
        return self.window.overlay.active and self.window.overlay.active.title

    def drop(self, data, widget, point=None):
        title = self.hover_drop(data, widget, point)
        event = QDropEvent(QPointF(self._drop_point), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        QApplication.sendEvent(self.window, event)
        return title

    def dialog(self):
        """The one on top, once there is one."""

        def shown():
            return [d for d in self.window.findChildren(QDialog) if d.isVisible()]

        wait_until(shown)
        return shown()[-1]

    def answer_file_dialog(self, path):
        dialog = self.dialog()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.activate()

    def shown(self):
        """The pixels of the photo as the canvas paints it."""
        place = self.canvas.photo_rect().toRect() & self.canvas.rect()
        return pixels_of(self.canvas.grab(place).toImage())

    @property
    def notice(self):
        return self.studio.notices.text

    def _focus(self):
        return QApplication.focusWidget() or self.window
