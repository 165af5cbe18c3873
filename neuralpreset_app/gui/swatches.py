"""Draws each visible preset on the current photo, whenever the canvas has nothing to wait for."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QImage

from neuralpreset_app.editing.changes import edit_of
from neuralpreset_app.editing.library import Entry
from neuralpreset_app.editing.lightbox import Lightbox, OpenPhoto
from neuralpreset_app.editing.shoot import Frame
from neuralpreset_app.editing.viewport import Size
from neuralpreset_app.editing.worker import Lane, Request
from neuralpreset_app.gui.display import Display
from neuralpreset_app.gui.presets import Presets
from neuralpreset_app.gui.previews import Previews
from neuralpreset_app.gui.studio import Studio

_SETTLE_MS = 60


class Swatches(QObject):
    def __init__(self, studio: Studio, previews: Previews, presets: Presets) -> None:
        super().__init__(studio)
        self._presets, tiles = presets, presets.wall.tiles
        self._studio, self._previews, self._tiles = studio, previews, tiles
        self._drawn: dict[str, Hashable] = {}
        """For each entry's key, all that its image was made from."""
        self._soon = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._soon.timeout.connect(self._request)
        for changed in (
            previews.developed,
            studio.session.marked,
            studio.loaded,
            studio.recalibrated,
            tiles.exposed,
            tiles.resized,
        ):
            changed.connect(self._soon.start)

    def _request(self) -> None:
        studio, photo, tiles = self._studio, self._previews.photo, self._tiles
        requests = []
        if self._previews.is_blank:
            self._drawn.clear()
            tiles.images.clear()
            tiles.viewport().update()
        if photo and studio.is_loaded:
            frame = studio.session.shoot.frame(photo.path)
            scaled = tiles.picture_size() * tiles.devicePixelRatioF()
            size, rows = (scaled.width(), scaled.height()), tiles.visible_rows()
            for entry in tiles.entries[rows.start : rows.stop + tiles.columns]:
                trial = replace(frame, saved=self._presets.trial(entry))
                edit = edit_of(trial.saved)
                source = entry.key, photo.path, edit, frame.saved.spread, size, studio.display
                if self._drawn.get(entry.key) != source:
                    work = partial(_swatch, studio.lightbox, photo, trial, size, studio.display)
                    done = partial(self._show, entry, source)
                    requests.append(Request(Lane.RENDER, work, done, key=source, priority=5))
            beside = [tiles.entries[tiles.row_after(by)] for by in (1, -1) if tiles.entries]
            self._previews.anticipate([self._presets.trial(entry) for entry in beside])
        studio.worker.submit_batch("swatches", requests)

    def _show(self, entry: Entry, source: Hashable, image: QImage) -> None:
        tiles = self._tiles
        self._drawn[entry.key], tiles.images[entry.key] = source, image
        for row in tiles.visible_rows():
            if tiles.entries[row].key == entry.key:
                tiles.update_row(row)


def _swatch(
    lightbox: Lightbox, photo: OpenPhoto, frame: Frame, size: Size, display: Display
) -> QImage:
    return display.from_srgb(lightbox.swatch(photo, frame, size))
