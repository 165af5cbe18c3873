"""The right-hand panel: histogram, the look's amounts, and the correction sliders."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from neuralpreset_app.color.looks import StyleLook
from neuralpreset_app.editing.changes import automatic_sliders
from neuralpreset_app.editing.edit import MOST, Correction, Edit, Sliders
from neuralpreset_app.editing.tools import check_weights, white_balance_at
from neuralpreset_app.editing.worker import Lane, Request
from neuralpreset_app.gui.canvas import Canvas
from neuralpreset_app.gui.dialogs import choose_files, file_filter
from neuralpreset_app.gui.histogram import HistogramView
from neuralpreset_app.gui.previews import Previews
from neuralpreset_app.gui.slider import Scale, Slider
from neuralpreset_app.gui.studio import Studio
from neuralpreset_app.gui.widgets import (
    Switch,
    boxed,
    button,
    column,
    eliding_label,
    label,
    row,
    rule,
)

_LOOK = {
    "strength": Scale("Strength", "How much of the look is applied.", 0, MOST["strength"]),
    "palette": Scale(
        "Palette",
        "At 0 only the style's grade is copied; at 100 its very colours.",
        0,
        MOST["palette"],
    ),
    "tone": Scale(
        "Tone", "How much of the look's lightness and contrast is applied.", 0, MOST["tone"]
    ),
    "color": Scale("Colour", "How much of the look's colour is applied.", 0, MOST["color"]),
}
_AUTO = {
    "amount": Scale("Auto amount", "How far Auto moves the sliders below.", 0, 1),
    "remainder": Scale("Fine tuning", "Auto's small change of colour that no slider shows.", 0, 1),
}
_CORRECTION = {
    "exposure": Scale("Exposure", "In stops.", -7, 7, stops=True),
    "temperature": Scale("Temperature", "Cooler or warmer.", ends=("#4f7fc4", "#c9a94e")),
    "tint": Scale("Tint", "Greener or more magenta.", ends=("#58a063", "#b263ad")),
    "contrast": Scale("Contrast", "Flatter or punchier."),
    "highlights": Scale("Highlights", "Recover or brighten the lightest tones."),
    "shadows": Scale("Shadows", "Deepen or open the darkest tones."),
    "saturation": Scale("Saturation", "Paler or richer colours."),
    "local_light": Scale("Local light", "Lighten dark areas and keep their texture."),
}
_SWITCHES = {"protect_skin": "Protect Skin", "keep_light": "Keep This Light"}


class Panel(QWidget):
    def __init__(self, studio: Studio, previews: Previews, canvas: Canvas) -> None:
        super().__init__()
        self._studio, self._session = studio, studio.session
        self._previews, self._canvas = previews, canvas
        self._drags = 0
        actions = studio.actions
        self.histogram, self.look_name = HistogramView(), eliding_label("dim")
        self.sliders = {
            name: Slider(scale) for name, scale in (_LOOK | _AUTO | _CORRECTION).items()
        }
        self.switches = {
            "protect_skin": Switch(
                "Protect skin", "Keep complexions as they are, whatever the style."
            ),
            "keep_light": Switch(
                "Keep this light",
                "For a frame whose darkness or colour is deliberate.  (K)",
            ),
        }
        self.auto = Switch("Auto", "Correct exposure and colour, by moving these sliders.  (A)")
        self._weights = eliding_label("dim")
        look = column(
            row(
                label("Look", "heading"), self.look_name, button(actions["remove_look"]), spacing=8
            ),
            *(self.sliders[name] for name in _LOOK),
            row(
                self.switches["protect_skin"],
                None,
                self.switches["keep_light"],
                spacing=0,
                margins=(0, 3),
            ),
            spacing=2,
            margins=(12, 4),
        )
        correction = column(
            row(
                label("Correction", "heading"),
                self._weights,
                self.auto,
                button(actions["eyedropper"]),
                spacing=6,
            ),
            *(self.sliders[name] for name in _AUTO | _CORRECTION),
            spacing=2,
            margins=(12, 4),
        )
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setWidget(boxed(column(look, rule(), correction, None, spacing=0), "panel"))
        top = column(self.histogram)
        top.setContentsMargins(12, 10, 12, 2)
        self.setLayout(column(top, scroller, spacing=0))

        for name, slider in self.sliders.items():
            slider.moved.connect(partial(self._move, name))
            slider.reset.connect(partial(self._reset, name))
            slider.track.sliderPressed.connect(self._begin_drag)
        for name, switch in self.switches.items():
            switch.clicked.connect(partial(lambda name, *_: self._toggle(name), name))
        self.auto.clicked.connect(self._toggle_auto)
        self.histogram.clicked.connect(actions["clipping"].trigger)
        previews.measured.connect(self.histogram.show_histogram)
        for changed in (self._session.moved, self._session.marked, previews.graded):
            changed.connect(self._refresh)
        canvas.picked.connect(self._pick_white)
        actions["eyedropper"].toggled.connect(canvas.start_picking)
        actions.connect(
            {
                "auto": self._toggle_auto,
                "keep_light": partial(self._toggle, "keep_light"),
                "choose_weights": self._choose_weights,
                "shipped_weights": partial(self._use_weights, None),
            }
        )
        self._refresh()

    def _refresh(self) -> None:
        saved, edit = self._session.saved, self._session.edit
        correction, has_look = edit.correction, edit.look is not None
        self.setEnabled(self._session.current is not None)
        locked = " · locked" * (saved.spread == "lock")
        self.look_name.setText((saved.look_name or "Unnamed") + locked if has_look else "None")
        shown = saved.grade.sliders if saved.grade else Sliders()
        for names, values in ((_LOOK, edit), (_AUTO, correction), (_CORRECTION, shown)):
            for name in names:
                self.sliders[name].show_value(getattr(values, name))
        for name in _LOOK:
            self.sliders[name].setEnabled(
                isinstance(edit.look, StyleLook) if name == "palette" else has_look
            )
        for name in _AUTO:
            self.sliders[name].setEnabled(correction.auto)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(edit, name))
        self.auto.setChecked(correction.auto)
        self._weights.setText(
            correction.weights.stem if correction.auto and correction.weights else ""
        )

    def _begin_drag(self) -> None:
        self._drags += 1

    def _move(self, name: str, value: float) -> None:
        if name in _CORRECTION:
            value -= getattr(automatic_sliders(self._session.saved), name)
        self._set(name, value)

    def _reset(self, name: str) -> None:
        """Back to where Auto put it. The click that began the double click is part of this step."""
        at_rest = Edit() if name in _LOOK else Correction() if name in _AUTO else Sliders()
        self._set(name, getattr(at_rest, name))

    def _set(self, name: str, value: float) -> None:
        def adjusted(edit: Edit) -> Edit:
            correction, change = edit.correction, {name: value}
            if name in _LOOK:
                return replace(edit, **change)  # type: ignore[arg-type]
            if name in _AUTO:
                return replace(edit, correction=replace(correction, **change))  # type: ignore[arg-type]
            return _with_offsets(replace(correction.offsets, **change), edit)

        self._session.adjust(
            (_LOOK | _AUTO | _CORRECTION)[name].name, adjusted, (name, self._drags)
        )

    def _toggle(self, name: str) -> None:
        change = {name: not getattr(self._session.edit, name)}
        self._session.adjust(_SWITCHES[name], lambda edit: replace(edit, **change), several=True)  # type: ignore[arg-type]

    def _toggle_auto(self) -> None:
        self._set_auto(not self._session.edit.correction.auto)

    def _set_auto(self, auto: bool) -> None:
        weights = self._studio.preferences.auto_weights if auto else None

        def adjusted(edit: Edit) -> Edit:
            return replace(edit, correction=replace(edit.correction, auto=auto, weights=weights))

        self._session.adjust("Auto", adjusted, several=True)

    def _choose_weights(self) -> None:
        def check(paths: list[Path]) -> None:
            work = partial(check_weights, paths[0])
            self._studio.worker.submit(
                Request(Lane.PHOTOS, work, lambda _: self._use_weights(paths[0]))
            )

        choose_files(
            self.window(),
            "Weights for Auto",
            file_filter("Weights", [".safetensors"]),
            check,
            several=False,
        )

    def _use_weights(self, weights: Path | None) -> None:
        self._studio.preferences.auto_weights = weights
        self._studio.remember()
        self._set_auto(True)
        self._studio.notices.tell(
            f"From now on Auto uses {weights.name if weights else 'its built-in weights'}."
        )

    def _pick_white(self, x: float, y: float) -> None:
        def use(offsets: Sliders) -> None:
            if self._session.current == frame.photo:
                self._session.adjust("White Balance", partial(_with_offsets, offsets))

        if photo := self._previews.photo:
            frame = self._session.shoot.frame(photo.path)
            work = partial(white_balance_at, self._studio.lightbox, photo, frame, x, y)
            self._studio.worker.submit(Request(Lane.RENDER, work, use))
            self._studio.actions["eyedropper"].setChecked(False)


def _with_offsets(offsets: Sliders, edit: Edit) -> Edit:
    return replace(edit, correction=replace(edit.correction, offsets=offsets))
