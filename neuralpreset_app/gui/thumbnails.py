"""Thumbnails with their edits, made for what is in view and forgotten when long out of it."""

from functools import partial
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from neuralpreset_app.editing.lightbox import Lightbox
from neuralpreset_app.editing.shoot import Frame
from neuralpreset_app.editing.worker import Lane, Request, explain
from neuralpreset_app.formats.photo import read_stand_in
from neuralpreset_app.gui.display import Display
from neuralpreset_app.gui.studio import Studio
from neuralpreset_app.gui.tiles import Tiles

_MOST_BYTES = 200 << 20
_AHEAD = 8
_AFTER_EDIT_MS = 80  # The canvas comes first, and a drag changes the edit many times a second.


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, studio: Studio) -> None:
        super().__init__(studio)
        self._studio, self._session = studio, studio.session
        self._lists: list[Tiles] = []
        self._images: LRUCache[Path, QImage] = LRUCache(_MOST_BYTES, QImage.sizeInBytes)
        self._fresh: set[Path] = set()
        self._without_stand_in: set[Path] = set()
        self._asked: dict[Path, object] = {}
        """A token for each photo, withdrawn when its edit changes."""
        self.problems: dict[Path, str] = {}
        self._soon = QTimer(self, singleShot=True, interval=_AFTER_EDIT_MS)
        self._soon.timeout.connect(self.request)
        self._session.edited.connect(self._outdate)
        self._session.listed.connect(self.request)
        studio.opened.connect(self._forget)
        studio.recalibrated.connect(self._forget)
        studio.loaded.connect(self.request)

    def serve(self, tiles: Tiles) -> None:
        self._lists.append(tiles)
        tiles.exposed.connect(self.request)

    def image(self, photo: Path) -> QImage | None:
        return self._images.get(photo)

    def is_fresh(self, photo: Path) -> bool:
        return photo in self._fresh and photo in self._images

    def request(self) -> None:
        session, studio, requests = self._session, self._studio, list[Request[Any]]()
        photos: list[Path] = []
        for tiles in self._lists:
            if rows := tiles.visible_rows():
                photos += session.shown[rows.start : rows.stop + _AHEAD]
        session.hurry(photos)
        edge = 512 if any(tiles.devicePixelRatio() >= 1.5 for tiles in self._lists) else 320
        for photo in photos:
            if photo not in self._images and photo not in self._without_stand_in:
                read = partial(_stand_in, photo, studio.display)
                keep = partial(self._keep_stand_in, photo)
                requests.append(Request(Lane.THUMBNAILS, read, keep, key=("stand-in", photo)))
        for photo in photos:
            if self.is_fresh(photo) or photo in self.problems or photo in session.shoot.unread:
                continue
            frame, token = session.shoot.frame(photo), self._asked.setdefault(photo, object())
            if frame.saved.grade and not studio.is_loaded:
                # Until the models are there, the photo as it was shot is better than a gap.
                if photo in self._images:
                    continue
                frame, token = Frame(photo), None
            work = partial(_thumbnail, studio.lightbox, frame, edge, studio.display)
            done, failed = partial(self._keep, photo, token), partial(self._give_up, photo)
            requests.append(Request(Lane.THUMBNAILS, work, done, failed, key=(photo, token)))
        studio.worker.submit_batch("thumbnails", requests)

    def _keep(self, photo: Path, token: object, image: QImage) -> None:
        if self.is_fresh(photo):
            return  # A newer one, on another thread, was quicker.
        self._images[photo] = image
        if token and self._asked.get(photo) is token:
            self._fresh.add(photo)
        self._repaint(photo)
        self.arrived.emit()

    def _keep_stand_in(self, photo: Path, image: QImage | None) -> None:
        if image is None:
            self._without_stand_in.add(photo)
        elif photo not in self._images:
            self._keep(photo, None, image)

    def _give_up(self, photo: Path, error: Exception) -> None:
        self.problems[photo] = explain(error)
        self._repaint(photo)

    def _repaint(self, photo: Path) -> None:
        if photo in self._session.rows:
            for tiles in self._lists:
                tiles.update_row(self._session.rows[photo])

    def _outdate(self, photos: set[Path]) -> None:
        known = photos & self._asked.keys()
        self._fresh -= known
        for photo in known:
            del self._asked[photo]
            self.problems.pop(photo, None)
        if known or photos == {self._session.current}:
            self._soon.start(_AFTER_EDIT_MS)
        elif not self._soon.isActive():
            self._soon.start(0)

    def _forget(self) -> None:
        for known in self._images, self._fresh, self._without_stand_in, self._asked, self.problems:
            known.clear()
        self._soon.start(0)


def _stand_in(photo: Path, display: Display) -> QImage | None:
    pixels = read_stand_in(photo)
    return None if pixels is None else display.from_srgb(pixels)


def _thumbnail(lightbox: Lightbox, frame: Frame, edge: int, display: Display) -> QImage:
    return display.from_srgb(lightbox.thumbnail(frame, edge))
