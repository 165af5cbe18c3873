"""Small pieces from which the panels are built. Text in them is never taken for markup."""

import html
from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListView,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)
from superqt import QElidingLabel, QToggleSwitch
from superqt.switch import QStyleOptionToggleSwitch

from neuralpreset_app.gui import theme

Part = QWidget | QLayout | None
"""What goes in a row or a column. None is a stretch."""

_ARROWS = {Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down}


def label(text: str = "", style: str = "", *, wrap: bool = False) -> QLabel:
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    widget.setObjectName(style)
    widget.setWordWrap(wrap)
    return widget


def eliding_label(style: str = "") -> QLabel:
    """For names, which may be of any length."""
    widget: QLabel = QElidingLabel()
    widget.setObjectName(style)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    return widget


def tip(*lines: str) -> str:
    """A tooltip that shows these lines as they are. Qt would guess whether they are HTML."""
    return "<qt>" + "<br>".join(html.escape(line) for line in lines if line) + "</qt>"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def button(action: QAction, style: str = "") -> QToolButton:
    """A bare icon, or with a style of `labeled`, `filled` or `primary` the action's short text."""
    widget = QToolButton()
    widget.setObjectName(style)
    widget.setDefaultAction(action)
    widget.setAccessibleName(action.text().replace("&", "").rstrip("…"))
    widget.setIconSize(QSize(18, 18))
    # A click must leave the arrow keys with the photos; Tab still reaches everything.
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if style:
        styles = Qt.ToolButtonStyle
        plain = action.icon().isNull()
        widget.setToolButtonStyle(
            styles.ToolButtonTextOnly if plain else styles.ToolButtonTextBesideIcon
        )
    return widget


def claims_keys(event: QEvent, *others: Qt.Key) -> bool:
    """Keep the arrows, and `others`, from the window's shortcuts for the widget in focus."""
    claimed = (
        isinstance(event, QKeyEvent)
        and event.type() == QEvent.Type.ShortcutOverride
        and (event.key() in _ARROWS or event.key() in others)
    )
    if claimed:
        event.accept()
    return claimed


class Choice(QComboBox):
    """A drop-down list of (text, value) pairs."""

    def __init__(self, name: str, choices: dict[str, object] | None = None) -> None:
        super().__init__(maxVisibleItems=16)
        self.setAccessibleName(name)
        self.setToolTip(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setView(QListView())
        for text, value in (choices or {}).items():
            self.addItem(text, value)

    def choose(self, value: object) -> None:
        self.setCurrentIndex(max(0, self.findData(value)))

    def event(self, event: QEvent) -> bool:
        return claims_keys(event) or super().event(event)


class Switch(QToggleSwitch):
    def __init__(self, text: str, explanation: str = "") -> None:
        super().__init__(text)
        self.setAccessibleName(text)
        self.setToolTip(tip(explanation or text))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAnimationDuration(0)
        for name, value in {
            "onColor": QColor(theme.ACCENT),
            "offColor": QColor(theme.FAINT),
            "handleColor": QColor(theme.BRIGHT),
            "switchWidth": 24,
            "switchHeight": 14,
            "handleSize": 10,
        }.items():
            self.setProperty(name, value)
        super().setChecked(False)
        self.setFixedHeight(20)

    def setChecked(self, checked: bool) -> None:
        if checked != self.isChecked():  # superqt would lay it out and paint it again.
            super().setChecked(checked)

    def initStyleOption(self, option: QStyleOptionToggleSwitch) -> None:
        super().initStyleOption(option)
        option.margin = 0  # superqt moves the switch down by it, off the line of its text.

    def drawText(self, painter: QPainter, rect: QRectF, option: QStyleOptionToggleSwitch) -> None:
        super().drawText(painter, rect.translated(4, 0), option)

    def drawHandle(self, painter: QPainter, rect: QRectF, option: QStyleOptionToggleSwitch) -> None:
        option.handle_color = QColor(theme.BRIGHT if self.isEnabled() else theme.FAINT)
        super().drawHandle(painter, rect, option)
        if self.hasFocus():
            painter.setPen(QColor(theme.BRIGHT))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)


def rule() -> QFrame:
    line = QFrame()
    line.setObjectName("rule")
    line.setFixedHeight(1)
    return line


def row(*parts: Part, spacing: int = 6, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 6, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def boxed(layout: QLayout, style: str = "") -> QFrame:
    frame = QFrame()
    frame.setObjectName(style)
    frame.setLayout(layout)
    return frame


def _filled(
    layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: tuple[int, int]
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            eliding = isinstance(part, QElidingLabel) and isinstance(layout, QHBoxLayout)
            layout.addWidget(part, int(eliding))
    return layout


def chain_tabs(*parts: QWidget) -> None:
    """Tab runs through the controls as they are laid out, not in the order they were made."""

    def in_order(item: QWidget | QLayout) -> Iterator[QWidget]:
        if isinstance(item, QLayout):
            for each in filter(None, map(item.itemAt, range(item.count()))):
                if inner := each.widget() or each.layout():
                    yield from in_order(inner)
        elif item.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield item
        elif layout := item.layout():
            yield from in_order(layout)
        else:
            for child in item.findChildren(
                QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly
            ):
                yield from in_order(child)

    for first, second in pairwise(widget for part in parts for widget in in_order(part)):
        QWidget.setTabOrder(first, second)
