"""Keeps the canvas showing the current photo: a stand-in at once, then the real pixels."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path

from cachetools import LRUCache
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QImage

from neuralpreset_app.color.picture import Pixels, Region
from neuralpreset_app.editing.grade import Grade, SavedEdit
from neuralpreset_app.editing.lightbox import Lightbox, OpenPhoto
from neuralpreset_app.editing.shoot import Frame
from neuralpreset_app.editing.viewport import Histogram, Viewport
from neuralpreset_app.editing.worker import Lane, Request, explain
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.folders import is_raw
from neuralpreset_app.gui.canvas import Canvas, Layer
from neuralpreset_app.gui.display import Display, to_image
from neuralpreset_app.gui.studio import Studio
from neuralpreset_app.gui.thumbnails import Thumbnails

_HISTOGRAM_MS = 50  # In a drag it follows at this pace, and leaves the time to the photo.


@dataclass(frozen=True)
class _Rendering:
    image: QImage
    region: Region
    grade: Grade | None
    sample: Pixels | None


@dataclass(frozen=True)
class _Order:
    photo: OpenPhoto
    frame: Frame
    view: Viewport
    display: Display
    clipping: bool

    @property
    def key(self) -> Hashable:
        """Equal for orders that give the same image."""
        grade, view = self.frame.saved.grade, (self.view, self.display, self.clipping)
        return self.photo, grade and tuple(vars(grade).values()), self.frame.saved.spread, view

    def render(self, lightbox: Lightbox) -> _Rendering:
        grade = lightbox.grade(self.frame, self.photo.analysis)
        pixels, region, sample = lightbox.view(
            self.photo, grade, self.view, self.display.space, self.clipping
        )
        return _Rendering(to_image(pixels), region, grade, sample)


class Previews(QObject):
    developed = Signal()
    """`photo` is now the current photo's full decode, or None while that is awaited."""
    measured = Signal(object)
    """The histogram of what is shown, or None."""
    graded = Signal()
    """The current edit has its numbers, Auto's among them."""

    def __init__(self, studio: Studio, canvas: Canvas, thumbnails: Thumbnails) -> None:
        super().__init__(studio)
        self._studio, self._session = studio, studio.session
        self._canvas, self._thumbnails = canvas, thumbnails
        self.photo: OpenPhoto | None = None
        self.shown: Frame | None = None
        """What the canvas holds, once it is more than a stand-in."""
        self._trial: SavedEdit | None = None
        self._viewport = canvas.viewport
        self._ready: LRUCache[Hashable, _Rendering] = LRUCache(5)
        self._serials, self._newest = count(), 0
        self._last_row, self._direction = 0, 1
        self._measuring: Request[Histogram] | None = None
        self._histogram_due = QTimer(self, singleShot=True, interval=_HISTOGRAM_MS)
        self._histogram_due.timeout.connect(self._ask_for_histogram)
        self._session.moved.connect(self._open)
        self._session.edited.connect(self._follow_edit)
        canvas.moved.connect(self._follow_viewport)
        studio.recalibrated.connect(self._render_all)
        thumbnails.arrived.connect(self._load_models_for_grid)
        studio.loaded.connect(self._render)
        studio.loaded.connect(self._normalize)
        studio.actions.connect({"clipping": self._render})

    @property
    def is_blank(self) -> bool:
        """Whether there is no photo, and none on its way."""
        return self._session.current is None or bool(self._canvas.problem)

    def try_on(self, trial: SavedEdit | None) -> None:
        """Show an edit that is not the photo's own, or with None its own again."""
        if trial is not self._trial:
            self._trial = trial
            self._render()

    def anticipate(self, edits: list[SavedEdit]) -> None:
        """Render the likeliest next edits while nothing else is to do."""
        studio, requests = self._studio, []
        view, clipping = Viewport(self._canvas.viewport.box), studio.actions["clipping"].isChecked()
        for saved in edits:
            if self.photo and self._canvas.isVisible():
                frame = replace(self._session.shoot.frame(self.photo.path), saved=saved)
                order = _Order(self.photo, frame, view, studio.display, clipping)
                if not self._ready.get(order.key):
                    work, done = partial(order.render, studio.lightbox), partial(self._keep, order)
                    requests.append(Request(Lane.RENDER, work, done, key=order.key, priority=6))
        studio.worker.submit_batch("anticipated", requests)

    def _open(self) -> None:
        studio, current = self._studio, self._session.current
        self.photo = studio.lightbox.opened(current) if current else None
        self._trial = self.shown = None
        self._ready.clear()
        if self.photo is None:
            self._canvas.clear()
            self.measured.emit(None)
        if current is None:
            self.developed.emit()
            return
        row = self._session.rows[current]
        self._last_row, self._direction = row, -1 if row < self._last_row else 1
        if self.photo:
            self._develop(self.photo)
            return
        self.developed.emit()
        if thumbnail := self._thumbnails.image(current):
            self._canvas.after = Layer(thumbnail)
        frame = self._session.shoot.frame(current)
        edge = max(self._canvas.viewport.box)
        work = partial(
            _stand_in,
            studio.lightbox,
            frame if studio.is_loaded else Frame(current),
            edge,
            studio.display,
        )
        done = partial(self._show_stand_in, current)
        if not self._session.in_grid:
            studio.worker.submit(
                Request(Lane.THUMBNAILS, work, done, lambda _: studio.load_models(), "stand-in", -2)
            )
        decode = partial(studio.lightbox.open, frame, Viewport(self._canvas.viewport.box))
        studio.worker.submit_batch("prefetch", [])
        studio.worker.submit(
            Request(Lane.PHOTOS, decode, self._develop, partial(self._fail, current), "current")
        )

    def _show_stand_in(self, photo: Path, image: QImage) -> None:
        if photo == self._session.current and self.shown is None and not self._canvas.problem:
            canvas = self._canvas
            canvas.after = Layer(image)
            waiting = self._session.saved.grade and not self._studio.is_loaded
            canvas.caption = (
                "Camera preview · developing the RAW…"
                if is_raw(photo)
                else "Loading the edit…"
                if waiting
                else ""
            )
            canvas.repaint()
        self._studio.load_models()

    def _load_models_for_grid(self) -> None:
        if self._session.in_grid:
            self._studio.load_models()

    def _fail(self, photo: Path, error: Exception) -> None:
        if photo == self._session.current:
            self._canvas.problem = (
                f"{photo.name}: {error.cause}" if isinstance(error, FileError) else explain(error)
            )
            self._canvas.update()
            self.developed.emit()
        self._studio.load_models()

    def _develop(self, photo: OpenPhoto) -> None:
        if photo.path == self._session.current:
            self.photo = photo
            self._render()
            self.developed.emit()
            self._normalize()
            self._prefetch()

    def _normalize(self) -> None:
        if self.photo and self._studio.is_loaded:
            frame = self._session.shoot.frame(self.photo.path)
            view = Viewport(self._canvas.viewport.box)
            work = partial(self._studio.lightbox.normalize, self.photo, frame, view)
            self._studio.worker.submit(Request(Lane.RENDER, work, key="normalize", priority=3))

    def _prefetch(self) -> None:
        row = self._last_row + self._direction
        if 0 <= row < len(self._session.shown) and not self._session.in_grid:
            frame = self._session.shoot.frame(self._session.shown[row])
            work = partial(self._studio.lightbox.open, frame, Viewport(self._canvas.viewport.box))
            # A photo that cannot be read says so when its turn comes.
            request = Request(Lane.PHOTOS, work, failed=lambda _: None, key=frame.photo, priority=2)
            self._studio.worker.submit_batch("prefetch", [request])

    def _follow_edit(self, photos: set[Path]) -> None:
        if self._session.current in photos:
            self._trial = None
            self._render()

    def _follow_viewport(self) -> None:
        resized = self._canvas.viewport.box != self._viewport.box
        self._viewport = self._canvas.viewport
        self._render(whole=resized)
        self._render(whole=resized, before=True)

    def _render_all(self) -> None:
        self._render()
        self._render(before=True)

    def _render(self, *, whole: bool = True, before: bool = False) -> None:
        studio, photo, viewport = self._studio, self.photo, self._canvas.viewport
        if photo is None or photo.path in self._session.shoot.unread or (before and not self.shown):
            return
        frame = Frame(photo.path) if before else self._session.shoot.frame(photo.path)
        if self._trial and not before:
            frame = replace(frame, saved=self._trial)
        if frame.saved.grade and not studio.is_loaded:
            return
        clipping = studio.actions["clipping"].isChecked() and not before
        for view in [Viewport(viewport.box)] * whole + [viewport] * bool(viewport.zoom):
            order = _Order(photo, frame, view, studio.display, clipping)
            show = partial(self._show, order, bool(self._trial), next(self._serials))
            done = partial(self._show_before, photo, view) if before else show
            if not before and (ready := self._ready.get(order.key)):
                done(ready)
            else:
                key, work = (before, view.zoom is None), partial(order.render, studio.lightbox)
                studio.worker.submit(Request(Lane.RENDER, work, done, key=key, priority=2 * before))

    def _keep(self, order: _Order, rendering: _Rendering) -> None:
        if order.photo is self.photo and order.view.zoom is None:
            self._ready[order.key] = rendering

    def _show(self, order: _Order, trial: bool, serial: int, rendering: _Rendering) -> None:
        canvas, photo, frame, view = self._canvas, order.photo, order.frame, order.view
        overtaken = serial < self._newest  # By one that was rendered ahead.
        if photo is not self.photo or overtaken or (view.zoom and self.shown is None):
            return
        if first := self.shown is None:
            canvas.clear()
        # The old detail stays until its successor comes, unless none will.
        canvas.after = _with(canvas.after, view, rendering, keep_detail=bool(canvas.viewport.zoom))
        canvas.photo_size, self.shown = photo.size, frame
        canvas.caption = f"Preview: {frame.saved.look_name}" if trial else ""
        canvas.repaint()
        if view.zoom is None:
            self._newest = serial
            self._keep(order, rendering)
            measure = self._studio.lightbox.histogram
            work = partial(measure, photo, rendering.grade, view, rendering.sample)
            done = partial(self._measure, photo)
            self._measuring = Request(Lane.RENDER, work, done, key="histogram", priority=1)
            if not self._histogram_due.isActive():
                self._histogram_due.start()
            if rendering.grade and not trial:
                self._session.finish(frame, rendering.grade)
                self.graded.emit()
            if first:
                self._render(whole=False)
                self._render(before=True)
        self._studio.load_models()

    def _show_before(self, photo: OpenPhoto, view: Viewport, rendering: _Rendering) -> None:
        canvas = self._canvas
        if photo is self.photo and self.shown and (canvas.before or not view.zoom):
            canvas.before = _with(canvas.before, view, rendering, keep_detail=True)
            if canvas.original or canvas.split is not None:
                canvas.update()

    def _ask_for_histogram(self) -> None:
        request, self._measuring = self._measuring, None
        if request:
            self._studio.worker.submit(request)

    def _measure(self, photo: OpenPhoto, histogram: object) -> None:
        if photo is self.photo:
            self.measured.emit(histogram)


def _with(layer: Layer | None, view: Viewport, rendering: _Rendering, keep_detail: bool) -> Layer:
    if layer and view.zoom:
        return replace(layer, detail=rendering.image, region=rendering.region)
    return (
        replace(layer, whole=rendering.image) if layer and keep_detail else Layer(rendering.image)
    )


def _stand_in(lightbox: Lightbox, frame: Frame, edge: int, display: Display) -> QImage:
    return display.from_srgb(lightbox.stand_in(frame, edge))
