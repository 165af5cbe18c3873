"""A list of equal tiles that costs only what is visible: the filmstrip, grid and preset wall.

The model is Qt's own list of names. One written in Python would be called for each of thousands
of rows at every layout, each time waiting for the interpreter that the worker also wants.
"""

from PySide6.QtCore import (
    QEvent,
    QModelIndex,
    QPersistentModelIndex,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QHelpEvent, QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from neuralpreset_app.gui import theme
from neuralpreset_app.gui.painting import CENTER

Index = QModelIndex | QPersistentModelIndex
State = QStyle.StateFlag


class _Delegate(QStyledItemDelegate):
    def __init__(self, tiles: Tiles) -> None:
        super().__init__(tiles)
        self._tiles = tiles

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        painter.save()
        self._tiles.paint_tile(painter, QRectF(option.rect), index.row(), option.state)
        painter.restore()

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._tiles.gridSize()


class Tiles(QListView):
    exposed = Signal()
    """Other rows have come into view."""
    resized = Signal()

    def __init__(self, name: str, model: QStringListModel, *, wrap: bool) -> None:
        super().__init__(uniformItemSizes=True)
        self.setAccessibleName(name)
        self.setMouseTracking(True)
        self.empty_text = ""
        self._exposed = range(0)
        self.setModel(model)
        self.setItemDelegate(_Delegate(self))
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(wrap)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        on, off = Qt.ScrollBarPolicy.ScrollBarAlwaysOn, Qt.ScrollBarPolicy.ScrollBarAlwaysOff
        self.setVerticalScrollBarPolicy(on if wrap else off)
        self.setHorizontalScrollBarPolicy(off if wrap else on)
        self.setGridSize(QSize(100, 100))

    def tile_size(self, room: QSize) -> QSize:
        raise NotImplementedError

    def paint_tile(self, painter: QPainter, place: QRectF, row: int, state: State) -> None:
        raise NotImplementedError

    def tile_tip(self, row: int) -> str:
        raise NotImplementedError

    @property
    def columns(self) -> int:
        return max(1, self.viewport().width() // self.gridSize().width())

    def visible_rows(self) -> range:
        if not self.isVisible():
            return range(0)
        tile, room = self.gridSize(), self.viewport().size()
        if self.isWrapping():
            top = self.verticalScrollBar().value()
            first, last = top // tile.height(), (top + room.height() - 1) // tile.height()
            first, end = first * self.columns, (last + 1) * self.columns
        else:
            left = self.horizontalScrollBar().value()
            first, end = left // tile.width(), (left + room.width() - 1) // tile.width() + 1
        return range(first, min(end, self.model().rowCount()))

    def update_row(self, row: int) -> None:
        self.update(self.model().index(row, 0))

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here, not the start of a name."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.doubleClicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            row = self.indexAt(event.pos()).row()
            QToolTip.showText(event.globalPos(), self.tile_tip(row) if row >= 0 else "", self)
            return True
        return super().viewportEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        size = self.tile_size(self.viewport().size())
        if size != self.gridSize():
            self.setGridSize(size)
            self.doItemsLayout()
            self.resized.emit()
        super().resizeEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        for bar in (self.verticalScrollBar(), self.horizontalScrollBar()):
            bar.setSingleStep(30)
            bar.setEnabled(bar.maximum() > 0)  # It keeps its room, so that tiles keep their size.

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            with QPainter(self.viewport()) as painter:
                painter.setPen(theme.tint(theme.DIM, 1))
                painter.drawText(self.viewport().rect(), CENTER, self.empty_text)
        if (rows := self.visible_rows()) != self._exposed:
            self._exposed = rows
            self.exposed.emit()
