"""The histogram, with a warning triangle at each end."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from neuralpreset_app.editing.viewport import HIGHLIGHT_WARNING, SHADOW_WARNING, Histogram
from neuralpreset_app.gui import theme
from neuralpreset_app.gui.painting import draw_plate
from neuralpreset_app.gui.widgets import tip

_NOTICEABLE = 0.001  # A glint or two is no reason to warn.
_CHANNELS = ("#6c1c1a", "#144f20", "#122a58")  # Added together they make a grey.
_BINS = 128


class HistogramView(QWidget):
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Histogram")
        self.setFixedHeight(76)
        self.histogram: Histogram | None = None
        self._outlines: list[QPolygonF] = []

    def show_histogram(self, histogram: Histogram | None) -> None:
        self.histogram, self._outlines = histogram, []
        if histogram:
            counts = histogram.counts.reshape(3, _BINS, -1).sum(axis=2)
            # A spike at either end, or a plain sky, must not flatten everything else.
            tallest = max(float(np.quantile(counts[:, 1:-1], 0.98)) * 1.15, 1.0)
            for heights in np.minimum(counts / tallest, 1).tolist():
                points = [QPointF(n / (_BINS - 1), 1 - y) for n, y in enumerate(heights)]
                self._outlines.append(QPolygonF([QPointF(0, 1), *points, QPointF(1, 1)]))
            ends = (
                f"Black: {histogram.shadows:.1%}.  Clipped highlights: {histogram.highlights:.1%}."
            )
            self.setToolTip(tip(ends, "Click to show them on the photo."))
            self.setAccessibleDescription(ends)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_plate(painter, QRectF(self.rect()), theme.FIELD)
            if not self.histogram:
                return
            for x, share, color in (
                (10, self.histogram.shadows, SHADOW_WARNING),
                (self.width() - 10, self.histogram.highlights, HIGHLIGHT_WARNING),
            ):
                painter.setBrush(QColor(*color) if share > _NOTICEABLE else QColor(theme.HOVER))
                painter.drawPolygon([QPointF(x, 4), QPointF(x + 4.5, 11), QPointF(x - 4.5, 11)])
            painter.translate(4, 14)
            painter.scale(self.width() - 8, self.height() - 18)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Plus)
            painter.setPen(Qt.PenStyle.NoPen)
            for outline, channel in zip(self._outlines, _CHANNELS, strict=True):
                painter.setBrush(QColor(channel))
                painter.drawPolygon(outline)
