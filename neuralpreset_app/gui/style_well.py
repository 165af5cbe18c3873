"""Where the style photos lie. Dragging on one picks the part of it to learn from."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neuralpreset_app.color.picture import Picture, Region
from neuralpreset_app.gui import theme
from neuralpreset_app.gui.painting import (
    CENTER,
    draw_caption,
    draw_icon,
    draw_outline,
    draw_plate,
    draw_style,
    draw_text,
    fitted,
    fraction_of,
)
from neuralpreset_app.gui.widgets import tip

_LEAST_DRAG = 8


@dataclass(frozen=True)
class StylePhoto:
    name: str
    picture: Picture
    image: QImage
    content: Region
    """The photo without its borders."""
    chosen: Region | None = None

    @property
    def region(self) -> Region:
        return self.chosen or self.content


class StyleWell(QWidget):
    """Small in the side panel, and `large` beside the result."""

    clicked = Signal()
    framed = Signal(int, object)
    """A photo's place, and the region drawn on it or None for the automatic one."""
    removed = Signal(int)

    def __init__(self, *, large: bool = False) -> None:
        super().__init__()
        self.setAccessibleName("Style photos")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus if large else Qt.FocusPolicy.TabFocus)
        self.photos: Sequence[StylePhoto] = ()
        self._large, self._applied, self._busy = large, False, False
        self._hovered: int | None = None
        self._pressed: QPointF | None = None
        self._drawn: Region | None = None
        self.show_photos(())

    def show_photos(self, photos: Sequence[StylePhoto]) -> None:
        self.photos, self._hovered, self._pressed, self._drawn = photos, None, None, None
        self.setCursor(Qt.CursorShape.CrossCursor if photos else Qt.CursorShape.PointingHandCursor)
        hints = (
            "Click to apply this style.",
            "Drag a rectangle to learn from that part only.",
            "Double-click to use all of it again.",
        )
        self.setToolTip(tip(*hints) if photos else "The photo whose look you want")
        self.update()

    def show_applied(self, applied: bool) -> None:
        if applied != self._applied:
            self._applied = applied
            self.update()

    def show_busy(self, busy: bool) -> None:
        self._busy = busy
        self.update()

    def places(self) -> list[QRectF]:
        """Each photo's rectangle, in the grid that shows them largest."""
        margin, count = 14 if self._large else 5, len(self.photos)
        room = QRectF(self.rect()).adjusted(margin - 2, margin - 2, 2 - margin, 2 - margin)

        def grid(columns: int) -> list[QRectF]:
            width, height = room.width() / columns, room.height() / -(-count // columns)
            cells = (
                QRectF(n % columns * width + 2, n // columns * height + 2, width - 4, height - 4)
                for n in range(count)
            )
            return [
                fitted(photo.image, cell.translated(room.topLeft()))
                for photo, cell in zip(self.photos, cells, strict=True)
            ]

        grids = map(grid, range(1, count + 1))
        return max(
            grids, key=lambda places: sum(p.width() * p.height() for p in places), default=[]
        )

    def _under(self, point: QPointF) -> int | None:
        return next((n for n, place in enumerate(self.places()) if place.contains(point)), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            whole = QRectF(self.rect())
            draw_plate(
                painter,
                whole,
                theme.CANVAS if self._large else theme.FIELD,
                0 if self._large else 5,
            )
            for number, (photo, place) in enumerate(zip(self.photos, self.places(), strict=True)):
                hovered = number == self._hovered
                draw_style(painter, place, photo.image, (hovered and self._drawn) or photo.region)
                if hovered and not self._drawn:
                    draw_plate(painter, _cross(place), theme.tint(theme.LINE, 0.7), 9)
                    draw_icon(painter, _cross(place).center(), "close", theme.BRIGHT, 12)
                if self._large and not number:
                    draw_caption(painter, place.topLeft() + QPointF(10, 10), "Style")
            if self._busy:
                draw_plate(painter, whole, theme.tint(theme.FIELD, 0.8))
                draw_text(painter, whole, "Reading the style…", theme.TEXT, CENTER)
            elif not self.photos:
                self._paint_invitation(painter, whole)
            if not self._large and (self._applied or self.hasFocus()):
                draw_outline(
                    painter, whole, theme.BRIGHT if self.hasFocus() else theme.ACCENT, 2, 5
                )

    def _paint_invitation(self, painter: QPainter, whole: QRectF) -> None:
        draw_outline(painter, whole, theme.FAINT, 1, 5, dashed=True)
        draw_icon(painter, whole.center() - QPointF(0, 22), "image-plus", theme.DIM, 26)
        draw_text(
            painter, whole.translated(0, 8), "Drop a photo whose look you want", theme.TEXT, CENTER
        )
        draw_text(
            painter, whole.translated(0, 26), "or paste one, or click to choose", theme.DIM, CENTER
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._hovered = event.position(), self._under(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None:
            self._hovered = self._under(event.position())
        elif self._hovered is not None:
            place = self.places()[self._hovered]
            drawn = QRectF(self._pressed, event.position()).normalized() & place
            if min(drawn.width(), drawn.height()) >= _LEAST_DRAG:
                self._drawn = (
                    *fraction_of(place, drawn.topLeft()),
                    *fraction_of(place, drawn.bottomRight()),
                )
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, drawn, self._pressed, self._drawn = self._pressed, self._drawn, None, None
        if drawn:
            self.framed.emit(self._hovered, drawn)
        elif pressed is None:
            return
        elif self._hovered is not None and _cross(self.places()[self._hovered]).contains(pressed):
            self.removed.emit(self._hovered)
        else:
            self.clicked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (number := self._under(event.position())) is not None:
            self.framed.emit(number, None)

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.clicked.emit()
        else:
            super().keyPressEvent(event)


def _cross(photo: QRectF) -> QRectF:
    return QRectF(photo.right() - 21, photo.top() + 3, 18, 18)
