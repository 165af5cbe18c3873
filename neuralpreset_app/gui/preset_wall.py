"""The wall of presets, each drawn on the current photo."""

from PySide6.QtCore import (
    QEvent,
    QMimeData,
    QPoint,
    QPointF,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    QUrl,
    Signal,
)
from PySide6.QtGui import QColor, QDrag, QImage, QKeyEvent, QMouseEvent, QPainter, QPixmap
from PySide6.QtWidgets import QApplication, QLineEdit, QListView, QWidget

from neuralpreset_app.color.looks import Look
from neuralpreset_app.editing.library import Entry
from neuralpreset_app.gui import theme
from neuralpreset_app.gui.actions import Actions
from neuralpreset_app.gui.painting import draw_icon, draw_outline, draw_plate, draw_text
from neuralpreset_app.gui.tiles import State, Tiles
from neuralpreset_app.gui.widgets import Choice, button, claims_keys, column, label, row, tip

_LEAST_WIDTH = 112
_GAP = 4
_CAPTION = 22


class PresetTiles(Tiles):
    chosen = Signal(Entry)
    hovered = Signal(object)
    """An entry, or None when the pointer leaves."""
    starred = Signal(Entry)

    def __init__(self) -> None:
        self._names = QStringListModel()
        super().__init__("Presets", self._names, wrap=True)
        self.entries: list[Entry] = []
        self.images: dict[str, QImage] = {}
        """By the entry's key."""
        self._applied: Look | None = None
        self._hovered: Entry | None = None
        self._pressed: QPoint | None = None
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setFont(theme.font(11))

    def show_entries(self, entries: list[Entry]) -> None:
        self.entries, names = entries, [entry.preset.name for entry in entries]
        if names != self._names.stringList():
            self._names.setStringList(names)
        self.viewport().update()
        self.exposed.emit()

    def show_applied(self, look: Look | None) -> None:
        if look != self._applied:
            for number, entry in enumerate(self.entries):
                if entry.preset.look in (look, self._applied):
                    self.update_row(number)
            self._applied = look

    def step(self, by: int) -> None:
        """Choose the preset that lies this far from the one in use."""
        if self.entries:
            self._choose(self.row_after(by))

    def row_after(self, steps: int) -> int:
        same = [n for n, entry in enumerate(self.entries) if entry.preset.look == self._applied]
        current = self.currentIndex().row()  # Tells apart two presets of one look.
        start = current if current in same else next(iter(same), None)
        return 0 if start is None else min(max(start + steps, 0), len(self.entries) - 1)

    def entry_at(self, point: QPoint) -> Entry | None:
        number = self.indexAt(point).row()
        return self.entries[number] if number >= 0 else None

    def shared(self, entry: Entry) -> QMimeData:
        """What a drag carries out of the window: the preset's own file."""
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(entry.path)])
        return data

    def picture_size(self) -> QSize:
        return self.gridSize() - QSize(2 * _GAP, _GAP + _CAPTION)

    def tile_size(self, room: QSize) -> QSize:
        width = (room.width() - 1) // max(
            1, min(room.width() // _LEAST_WIDTH, 2 + room.width() // 480)
        )
        return QSize(width, (width - 2 * _GAP) * 2 // 3 + _GAP + _CAPTION)

    def tile_tip(self, row: int) -> str:
        entry = self.entries[row]
        credit = " · ".join(filter(None, (entry.preset.author, entry.preset.licence)))
        return tip(f"{entry.preset.name} · {entry.group}", credit, ", ".join(entry.preset.tags))

    def paint_tile(self, painter: QPainter, place: QRectF, row: int, state: State) -> None:
        entry = self.entries[row]
        picture = place.adjusted(_GAP, _GAP, -_GAP, -_CAPTION)
        if image := self.images.get(entry.key):
            painter.drawImage(picture, image)
        else:
            painter.fillRect(picture, QColor(theme.FIELD))
        applied, hovered = entry.preset.look == self._applied, entry is self._hovered
        if applied or hovered or State.State_HasFocus in state:
            edge = picture.adjusted(-3, -3, 3, 3) if applied else picture
            draw_outline(
                painter, edge, theme.ACCENT if applied else theme.TEXT, 1 + applied, 3 * applied
            )
        caption = QRectF(picture.left(), picture.bottom() + 2, picture.width(), _CAPTION - 4)
        draw_text(
            painter, caption, entry.preset.name, theme.BRIGHT if applied or hovered else theme.DIM
        )
        if entry.favorite or hovered:
            heart = _heart(place)
            draw_plate(painter, heart, theme.tint(theme.LINE, 0.6), 10)
            draw_icon(
                painter,
                heart.center(),
                "heart" if entry.favorite else "heart-outline",
                theme.BRIGHT,
                12,
            )

    def event(self, event: QEvent) -> bool:
        return claims_keys(event) or super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = Qt.Key
        steps = {
            keys.Key_Left: -1,
            keys.Key_Right: 1,
            keys.Key_Up: -self.columns,
            keys.Key_Down: self.columns,
        }
        if by := steps.get(keys(event.key())):
            self.step(by)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        left = event.button() == Qt.MouseButton.LeftButton
        self._pressed = event.position().toPoint() if left else None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed is None:
            self._hover(self.entry_at(point))
        elif (point - self._pressed).manhattanLength() > QApplication.startDragDistance():
            entry, self._pressed = self.entry_at(self._pressed), None
            if entry:
                drag = QDrag(self)
                drag.setMimeData(self.shared(entry))
                drag.setPixmap(QPixmap.fromImage(self.images.get(entry.key, QImage())))
                drag.exec(Qt.DropAction.CopyAction)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed is not None and (index := self.indexAt(pressed)).isValid():
            if _heart(QRectF(self.visualRect(index))).contains(QPointF(pressed)):
                self.starred.emit(self.entries[index.row()])
            else:
                self._choose(index.row())

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def _choose(self, row: int) -> None:
        self.chosen.emit(self.entries[row])
        self.setCurrentIndex(self._names.index(row))

    def _hover(self, entry: Entry | None) -> None:
        if entry is not self._hovered:
            self._hovered = entry
            self.hovered.emit(entry)
            self.viewport().update()


def _heart(tile: QRectF) -> QRectF:
    return QRectF(tile.right() - _GAP - 23, tile.top() + _GAP + 3, 20, 20)


class PresetWall(QWidget):
    """The tiles under a search field and a choice of group."""

    def __init__(self, actions: Actions) -> None:
        super().__init__()
        self._entries: list[Entry] = []
        self.search = QLineEdit(placeholderText="Search")
        self.search.setAccessibleName("Search presets")
        self.search.addAction(
            theme.icon("magnify", theme.DIM), QLineEdit.ActionPosition.LeadingPosition
        )
        self.search.setToolTip("Search names, groups, authors and tags")
        self.group = Choice("Group of presets")
        self.group.setFixedWidth(118)
        self.tiles = PresetTiles()
        heading = row(
            label("Presets", "heading"),
            None,
            button(actions["import_presets"]),
            button(actions["save_preset"]),
            spacing=0,
        )
        top = column(heading, row(self.search, self.group), spacing=4, margins=(12, 4))
        tiles = row(self.tiles)
        tiles.setContentsMargins(8, 0, 0, 0)
        self.setLayout(column(top, tiles, spacing=0))
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self.search.clearFocus)
        self.group.activated.connect(self._filter)

    def show_entries(self, entries: list[Entry]) -> None:
        self._entries, chosen = entries, self.group.currentData()
        self.group.clear()
        self.group.addItem("All presets", "")
        self.group.addItem("Favourites", True)
        for group in dict.fromkeys(entry.group for entry in entries):
            self.group.addItem(group, f"/{group}")
        self.group.choose(chosen)
        self._filter()

    def reveal(self, entry: Entry) -> None:
        self.search.clear()
        self.group.setCurrentIndex(0)
        self._filter()
        for number, shown in enumerate(self.tiles.entries):
            if shown.key == entry.key:
                self.tiles.scrollTo(self.tiles.model().index(number, 0))

    def _filter(self) -> None:
        group, words = self.group.currentData(), self.search.text()
        self.tiles.empty_text = (
            "No preset matches."
            if words
            else "Click a preset's heart\nto keep it here."
            if group is True
            else ""
        )
        self.tiles.show_entries(
            [
                entry
                for entry in self._entries
                if (entry.favorite if group is True else group in ("", f"/{entry.group}"))
                and entry.matches(words)
            ]
        )
