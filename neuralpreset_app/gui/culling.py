"""Stepping through photos, rating, flagging and filtering them."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton, QWidget

from neuralpreset_app.editing.shoot import Filter, Flag
from neuralpreset_app.gui import theme
from neuralpreset_app.gui.painting import draw_icon
from neuralpreset_app.gui.studio import Studio
from neuralpreset_app.gui.widgets import Choice

_RATINGS = {
    "Any rating": range(6),
    **{f"{'★' * stars}{' or more' * (stars < 5)}": range(stars, 6) for stars in range(1, 6)},
    "Unrated": range(1),
}
_FLAGS: dict[str, tuple[Flag, ...]] = {
    "Any flag": Filter().flags,
    "Picked": ("pick",),
    "Not rejected": ("pick", None),
    "Unflagged": (None,),
    "Rejected": ("reject",),
}
_STAR = 16


class Stars(QWidget):
    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Rating")
        self.setToolTip("Rating  (0 to 5)")
        self.setFixedSize(5 * _STAR, 24)
        self.stars = 0

    def show_stars(self, stars: int) -> None:
        if stars != self.stars:
            self.stars = stars
            self.setAccessibleDescription(f"{stars} of 5 stars")
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        stars = min(int(event.position().x()) // _STAR + 1, 5)
        self.clicked.emit(0 if stars == self.stars else stars)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for star in range(5):
                look = ("star", theme.TEXT) if star < self.stars else ("star-outline", theme.FAINT)
                draw_icon(
                    painter,
                    QPointF((star + 0.5) * _STAR, QRectF(self.rect()).center().y()),
                    *look,
                    _STAR,
                )


class Culling:
    def __init__(self, studio: Studio) -> None:
        self._session = session = studio.session
        actions = studio.actions
        self.stars = Stars()
        self.by_rating = Choice("Filter by rating", dict.fromkeys(_RATINGS))
        self.by_flag = Choice("Filter by flag", dict.fromkeys(_FLAGS))
        self.flags: dict[Flag, QToolButton] = {}
        for flag in ("pick", "reject"):
            action = actions[flag]
            toggle = self.flags[flag] = QToolButton()
            toggle.setCheckable(True)
            toggle.setIcon(action.icon())
            toggle.setToolTip(action.toolTip())
            toggle.setAccessibleName(action.text())
            toggle.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            toggle.clicked.connect(partial(self._toggle_flag, flag))
        self.stars.clicked.connect(self._rate)
        for choice in (self.by_rating, self.by_flag):
            choice.activated.connect(self._filter)
            studio.opened.connect(partial(choice.setCurrentIndex, 0))
        session.moved.connect(self._refresh)
        session.marked.connect(self._refresh)
        actions.connect(
            {
                "previous": partial(session.step, -1),
                "next": partial(session.step, 1),
                "select_previous": partial(session.step, -1, extend=True),
                "select_next": partial(session.step, 1, extend=True),
                "select_all": lambda: session.select(session.shown),
                "select_one": lambda: session.select([session.current] if session.current else []),
                "pick": partial(self._flag, "pick"),
                "reject": partial(self._flag, "reject"),
                "unflag": partial(self._flag, None),
                **{f"rate_{stars}": partial(self._rate, stars) for stars in range(6)},
            }
        )

    def _toggle_flag(self, flag: Flag, _checked: bool = False) -> None:
        """For a button, which also takes a flag off. The keys P and X only ever set one."""
        current = self._session.current
        self._flag(None if current and self._session.shoot.flag(current) == flag else flag)

    def _rate(self, stars: int) -> None:
        self._session.change(
            "Rating", self._session.targets(), partial(self._session.shoot.rated, stars=stars)
        )

    def _flag(self, flag: Flag) -> None:
        self._session.change(
            "Flag", self._session.targets(), partial(self._session.shoot.flagged, flag=flag)
        )
        self._refresh()

    def _filter(self) -> None:
        self._session.show_only(
            Filter(_RATINGS[self.by_rating.currentText()], _FLAGS[self.by_flag.currentText()])
        )

    def _refresh(self) -> None:
        shoot, photo = self._session.shoot, self._session.current
        self.stars.show_stars(shoot.rating(photo) if photo else 0)
        for flag, toggle in self.flags.items():
            toggle.setEnabled(photo is not None)
            toggle.setChecked(photo is not None and shoot.flag(photo) == flag)
