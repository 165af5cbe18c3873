"""The editor's occasional commands that need the engine. Each runs on a worker's thread."""

from dataclasses import replace
from pathlib import Path

from neuralpreset_app.color.looks import StyleLook, TableLook
from neuralpreset_app.color.picture import WHOLE, Picture, to_float
from neuralpreset_app.editing.changes import edit_of
from neuralpreset_app.editing.edit import Correction, Sliders
from neuralpreset_app.editing.grade import Grade
from neuralpreset_app.editing.lightbox import Lightbox, OpenPhoto
from neuralpreset_app.editing.look_export import export_look
from neuralpreset_app.editing.shoot import Frame
from neuralpreset_app.editing.style import style_look
from neuralpreset_app.formats.photo import read_photo

# The imports inside these functions are slow, and must wait until the first photo is painted.

_SPOT = 0.004
"""The eyedropper's radius, as a share of the photo's long edge."""


def white_balance_at(
    lightbox: Lightbox, photo: OpenPhoto, frame: Frame, x: float, y: float
) -> Sliders:
    """The offsets that make the spot at these fractions of the photo grey."""
    from neuralpreset_app.editing.auto import white_balance_for

    (width, height), radius = photo.size, max(1, round(max(photo.size) * _SPOT))
    column, row = min(int(x * width), width - 1), min(int(y * height), height - 1)
    spot = photo.picture.pixels[
        max(0, row - radius) : row + radius + 1, max(0, column - radius) : column + radius + 1
    ]
    color = photo.picture.space.to_srgb(to_float(spot).mean((0, 1))[None])[0]
    grade = lightbox.grade(frame, photo.analysis)
    return white_balance_for(
        color, grade.estimate if grade else None, edit_of(frame.saved).correction
    )


def check_weights(path: Path) -> None:
    """Raises FileError unless Auto can use this file."""
    from neuralpreset_app.editing.auto import Corrector

    Corrector(path)


def look_of(lightbox: Lightbox, frame: Frame) -> StyleLook:
    """A photo, as edited, as a style."""
    picture = lightbox.sketch(frame.photo, 512).picture
    return style_look([Picture(lightbox.render(picture, lightbox.finish(frame)))], [WHOLE])


def look_of_pair(lightbox: Lightbox, before: Path, after: Path) -> tuple[TableLook, bool]:
    """The look that turns one into the other, and whether it does so closely."""
    from neuralpreset_app.editing.pair import CLOSE_PSNR, learn_pair

    fit = learn_pair(lightbox.engine(), read_photo(before), read_photo(after))
    return fit.look, fit.psnr >= CLOSE_PSNR


def export_look_of(
    lightbox: Lightbox, frame: Frame, path: Path, name: str, *, neutral: bool
) -> bool:
    """Write the edit as a table, for this photo or a neutral one. True if local light is lost."""
    engine, edit = lightbox.engine(), edit_of(frame.saved)
    if neutral:
        grade = engine.grade(None, replace(edit, correction=Correction()))
    else:
        grade = lightbox.finish(frame) or Grade(edit)
    export_look(engine, grade, path, name, replace=True)
    return grade.gain is not None
