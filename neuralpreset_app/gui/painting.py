"""Drawing that the canvas, the lists and the style well share."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPixmap, QPixmapCache

from neuralpreset_app.color.picture import WHOLE, Region
from neuralpreset_app.gui import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
CENTER = Qt.AlignmentFlag.AlignCenter


def fitted(image: QImage, box: QRectF) -> QRectF:
    """The largest rectangle of the image's shape in the middle of `box`."""
    size = QSizeF(image.size()).scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
    place = QRectF(QPointF(), size)
    place.moveCenter(box.center())
    return QRectF(place.toRect())


def part_of(whole: QRectF, region: Region) -> QRectF:
    left, top, right, bottom = region
    x, y, width, height = whole.x(), whole.y(), whole.width(), whole.height()
    return QRectF(
        x + left * width, y + top * height, (right - left) * width, (bottom - top) * height
    )


def fraction_of(whole: QRectF, point: QPointF) -> tuple[float, float]:
    """Where a point lies in a rectangle, kept within 0..1."""
    x, y = (point.x() - whole.x()) / whole.width(), (point.y() - whole.y()) / whole.height()
    return min(max(x, 0), 1), min(max(y, 0), 1)


def draw_smoothly(painter: QPainter, place: QRectF, image: QImage) -> None:
    """QPainter's own scaling reads four pixels, and so makes a reduced photo gritty."""
    size = (place.size() * painter.device().devicePixelRatioF()).toSize()
    key, scaled = f"{image.cacheKey()} {size.width()} {size.height()}", QPixmap()
    if not QPixmapCache.find(key, scaled):
        scaled = QPixmap.fromImage(
            image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        )
        QPixmapCache.insert(key, scaled)
    painter.drawPixmap(place, scaled, QRectF(scaled.rect()))


def draw_style(painter: QPainter, place: QRectF, image: QImage, region: Region) -> None:
    """A style photo, dimmed where the look does not learn from it."""
    draw_smoothly(painter, place, image)
    if region != WHOLE:
        used = part_of(place, region)
        unused = QPainterPath()
        unused.addRect(place)
        unused.addRect(used)
        painter.fillPath(unused, theme.tint(theme.LINE, 0.7))
        draw_outline(painter, used, theme.BRIGHT, 1, 0)


def draw_outline(
    painter: QPainter, place: QRectF, color: str, width: float, radius: float, dashed: bool = False
) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    painter.setPen(QPen(QColor(color), width, style))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    half = width / 2
    painter.drawRoundedRect(place.adjusted(half, half, -half, -half), radius, radius)


def draw_plate(painter: QPainter, place: QRectF, color: QColor | str, radius: float = 4) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(color))
    painter.drawRoundedRect(place, radius, radius)


def draw_text(
    painter: QPainter, place: QRectF, text: str, color: str, align: Qt.AlignmentFlag = LEFT
) -> None:
    """One line, shortened to fit."""
    painter.setPen(QColor(color))
    line = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(place.width()))
    painter.drawText(place, align, line)


def draw_icon(painter: QPainter, center: QPointF, name: str, color: str, size: int = 14) -> None:
    corner = (center - QPointF(size / 2, size / 2)).toPoint()
    theme.icon(name, color, size).paint(painter, corner.x(), corner.y(), size, size)


def draw_caption(painter: QPainter, corner: QPointF, text: str, *, leftward: bool = False) -> None:
    """Words that stay legible over any photo."""
    width = painter.fontMetrics().horizontalAdvance(text) + 18
    place = QRectF(corner.x() - width * leftward, corner.y(), width, 22)
    draw_plate(painter, place, theme.tint(theme.LINE, 0.75))
    draw_text(painter, place, text, theme.BRIGHT, CENTER)
