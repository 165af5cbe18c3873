"""What a drop will do, shown over the window before the button is let go."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QMimeData, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neuralpreset_app.gui import theme
from neuralpreset_app.gui.painting import CENTER, draw_icon, draw_outline, draw_plate, draw_text

_ENCODED = ("image/png", "image/jpeg", "image/tiff", "image/webp", "image/avif")


@dataclass(frozen=True)
class Cargo:
    """What is dragged or pasted: files, or a picture from a browser, or only a link to one."""

    paths: tuple[Path, ...] = ()
    has_picture: bool = False
    has_link: bool = False

    @classmethod
    def of(cls, data: QMimeData) -> Cargo:
        paths = tuple(Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile())
        picture = data.hasImage() or any(map(data.hasFormat, _ENCODED))
        return cls(paths, picture, data.hasUrls() and not paths)


def picture_in(data: QMimeData) -> bytes | QImage:
    """The file's own bytes where they are offered, since they keep its colour profile."""
    for kind in _ENCODED:
        if encoded := bytes(data.data(kind).data()):
            return encoded
    return QImage(data.imageData() or QImage())


@dataclass(frozen=True)
class Zone:
    place: QRectF
    icon: str
    title: str
    take: Callable[[QMimeData], object]


class DropOverlay(QWidget):
    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.zones: list[Zone] = []
        self.active: Zone | None = None
        self.hide()

    def offer(self, zones: list[Zone]) -> None:
        self.zones, self.active = zones, None
        self.setGeometry(self.window().rect())
        self.setVisible(bool(zones))
        self.raise_()

    def point_at(self, point: QPointF) -> Zone | None:
        """Outside every zone the first one holds, so that no drop is lost."""
        inside = (zone for zone in reversed(self.zones) if zone.place.contains(point))
        zone = next(inside, next(iter(self.zones), None))
        if zone is not self.active:
            self.active = zone
            self.update()
        return zone

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.tint(theme.LINE, 0.45))
            for zone in self.zones:
                active, place = zone is self.active, zone.place.adjusted(3, 3, -3, -3)
                color = theme.ACCENT if active else theme.DIM
                draw_plate(
                    painter, place, theme.tint(theme.CANVAS, 0.8 if place.height() > 300 else 1), 8
                )
                draw_outline(painter, place, color, 1 + active, 8, dashed=not active)
                draw_icon(painter, place.center() - QPointF(0, 14), zone.icon, color, 28)
                painter.setFont(theme.font(16 if place.width() > 300 else 12, bold=True))
                words = theme.BRIGHT if active else theme.DIM
                draw_text(painter, place.translated(0, 18), zone.title, words, CENTER)
