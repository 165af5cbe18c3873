"""The filmstrip and the grid: two views of the session's photos."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QWheelEvent
from PySide6.QtWidgets import QApplication, QListView

from neuralpreset_app.gui import theme
from neuralpreset_app.gui.painting import (
    CENTER,
    draw_icon,
    draw_outline,
    draw_plate,
    draw_smoothly,
    draw_text,
    fitted,
)
from neuralpreset_app.gui.session import Session
from neuralpreset_app.gui.thumbnails import Thumbnails
from neuralpreset_app.gui.tiles import State, Tiles
from neuralpreset_app.gui.widgets import tip

_FOOT = 18
_STAR = 11


class PhotoList(Tiles):
    def __init__(self, session: Session, thumbnails: Thumbnails, *, grid: bool) -> None:
        super().__init__("Grid" if grid else "Filmstrip", session.names, wrap=grid)
        self._session, self._thumbnails = session, thumbnails
        self.setObjectName("photos")
        self.setFont(theme.font(11))
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setSelectionModel(session.selection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        thumbnails.serve(self)
        # Painting all tiles takes milliseconds, which a new preview should not have to wait for.
        soon = QTimer(self, singleShot=True, interval=30)
        soon.timeout.connect(self.viewport().update)
        session.marked.connect(lambda: soon.isActive() or soon.start())
        session.listed.connect(self._follow_list)
        session.moved.connect(self.reveal_current)

    def _follow_list(self) -> None:
        self.empty_text = "No photo passes the filter."
        self.reveal_current()

    def reveal_current(self) -> None:
        """From the keyboard with its neighbours, so that what comes next can be seen."""
        if QApplication.mouseButtons() == Qt.MouseButton.NoButton:
            current = self.currentIndex()
            for beside in (0,) if self.isWrapping() else (-1, 1, 0):
                self.scrollTo(current.siblingAtRow(current.row() + beside))

    def tile_size(self, room: QSize) -> QSize:
        if not self.isWrapping():
            return QSize(round((room.height() - _FOOT) * 1.42), room.height())
        width = (room.width() - 1) // max(
            1, round(room.width() / min(170 + room.width() // 24, 260))
        )
        return QSize(width, round(width * 0.72) + 2 * _FOOT)

    def tile_tip(self, row: int) -> str:
        shoot, photo = self._session.shoot, self._session.shown[row]
        taken, finding = shoot.info(photo).taken, self._session.findings.get(photo)
        return tip(
            photo.name,
            f"{taken:%Y-%m-%d %H:%M:%S}" if taken else "",
            shoot.saved(photo).look_name,
            *(finding.reasons if finding else ()),
            shoot.damaged.get(photo, ""),
            self._thumbnails.problems.get(photo, ""),
        )

    def paint_tile(self, painter: QPainter, place: QRectF, row: int, state: State) -> None:
        session, photo, grid = self._session, self._session.shown[row], self.isWrapping()
        selected, current = State.State_Selected in state, photo == session.current
        card = place.adjusted(3, 4, -1, -1) if grid else place.adjusted(3, 4, 0, 0)
        draw_plate(painter, card, theme.HOVER if selected else theme.PANEL)
        if current:
            draw_outline(painter, card, theme.TEXT, 1, 4)
        room = card.adjusted(5, _FOOT + 2 if grid else 5, -5, -_FOOT)
        if image := self._thumbnails.image(photo):
            painter.setOpacity(0.3 if session.shoot.flag(photo) == "reject" else 1)
            draw_smoothly(painter, fitted(image, room), image)
            painter.setOpacity(1)
        elif photo in self._thumbnails.problems:
            draw_icon(painter, room.center(), "image-broken-variant", theme.FAINT, 28)
        if grid:
            head = QRectF(card.left() + 6, card.top() + 2, card.width() - 12, _FOOT - 2)
            draw_text(painter, head, photo.name, theme.BRIGHT if selected else theme.DIM)
        finding = session.findings.get(photo)
        if finding and grid:
            light = f"Light {finding.group + 1}"
            draw_text(
                painter, card.adjusted(0, card.height() - _FOOT, 0, 0), light, theme.DIM, CENTER
            )
        if finding and finding.reasons:
            self._paint_reason(painter, room, finding.reasons[0].removesuffix(" than its group"))
        self._paint_marks(painter, QRectF(room.left(), room.bottom(), room.width(), _FOOT), row)

    def _paint_reason(self, painter: QPainter, room: QRectF, reason: str) -> None:
        words = self.fontMetrics().horizontalAdvance(reason) + 6 if self.isWrapping() else 0
        badge = QRectF(room.left() + 3, room.bottom() - 21, min(room.width() - 6, 20 + words), 18)
        draw_plate(painter, badge, theme.tint(theme.LINE, 0.85), 3)
        draw_icon(
            painter, QPointF(badge.left() + 10, badge.center().y()), "alert", theme.WARNING, 12
        )
        if words:
            draw_text(painter, badge.adjusted(20, 0, 0, 0), reason, theme.BRIGHT)

    def _paint_marks(self, painter: QPainter, foot: QRectF, row: int) -> None:
        shoot, photo = self._session.shoot, self._session.shown[row]
        middle, saved = foot.center().y(), shoot.saved(photo)
        for star in range(shoot.rating(photo)):
            draw_icon(
                painter,
                QPointF(foot.left() + 5 + star * (_STAR - 1), middle),
                "star",
                theme.TEXT,
                _STAR,
            )
        marks = [
            mark
            for mark, present in (
                (("alert", theme.WARNING), photo in shoot.damaged),
                (("lock" if saved.spread == "lock" else "tune-variant", theme.DIM), saved.grade),
                (("flag", theme.BRIGHT), shoot.flag(photo) == "pick"),
                (("flag-remove", theme.DANGER), shoot.flag(photo) == "reject"),
            )
            if present
        ]
        for place, (name, color) in enumerate(marks):
            draw_icon(painter, QPointF(foot.right() - 6 - place * 14, middle), name, color, 12)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.isWrapping():
            super().wheelEvent(event)
        else:
            bar, turn = self.horizontalScrollBar(), event.angleDelta()
            bar.setValue(bar.value() - turn.x() - turn.y())
