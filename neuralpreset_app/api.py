"""The editor's work on arrays. Imports wait for the first call, so the package loads at once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from neuralpreset_app.color.picture import Picture, Pixels, Region
    from neuralpreset_app.editing.edit import Edit
    from neuralpreset_app.editing.engine import Engine


def transfer(
    photo: Pixels,
    style: Pixels | Sequence[Pixels],
    strength: float = 1.0,
    palette: float | None = None,
    *,
    tone: float = 1.0,
    color: float = 1.0,
    protect_skin: bool = True,
    keep_light: bool = False,
    region: Region | None = None,
) -> Pixels:
    """`photo` in the look of one style photo, or of a list of them.

    `strength`, `tone` and `color` run from 0 to 1.5. `palette` runs from 0, the style's grade
    alone, to 1, its very colours; None is the editor's default. `region` is the part of each style
    photo to learn from, as (left, top, right, bottom) in 0..1; by default, all but its borders.
    """
    from neuralpreset_app.editing.edit import DEFAULT_PALETTE, Edit
    from neuralpreset_app.editing.style import style_look

    styles = [
        _picture(each, "style") for each in (style if isinstance(style, Sequence) else [style])
    ]
    look = style_look(styles, [region] * len(styles))
    palette = DEFAULT_PALETTE if palette is None else palette
    return _edited(photo, Edit(look, strength, palette, tone, color, protect_skin, keep_light))


def correct(photo: Pixels, amount: float = 1.0) -> Pixels:
    """`photo` after the editor's Auto: exposure, white balance, tone and local light."""
    from neuralpreset_app.editing.edit import Correction, Edit

    return _edited(photo, Edit(correction=Correction(auto=True, amount=amount)))


def harmonize(photo: Pixels, mask: Pixels, strength: float = 1.0) -> Pixels:
    """`photo` with the part where the (height, width) `mask` is white in the look of the rest."""
    from neuralpreset_app.editing import harmonize as harmonization

    return harmonization.harmonize(_engine(), _picture(photo, "photo"), mask, strength)


@cache
def _engine() -> Engine:
    from neuralpreset_app.editing.engine import Engine

    return Engine()


def _edited(photo: Pixels, edit: Edit) -> Pixels:
    from neuralpreset_app.editing.analysis import analyze

    picture = _picture(photo, "photo")
    return _engine().render(picture, _engine().grade(analyze(picture), edit))


def _picture(pixels: Pixels, name: str) -> Picture:
    import numpy as np

    from neuralpreset_app.color.picture import Picture

    pixels = np.asarray(pixels)
    if pixels.dtype not in (np.uint8, np.uint16, np.float32):
        raise TypeError(f"{name} must be uint8, uint16 or float32, not {pixels.dtype}")
    if pixels.ndim != 3 or pixels.shape[2] != 3 or not pixels.size:
        raise ValueError(f"{name} must have the shape (height, width, 3), not {pixels.shape}")
    return Picture(pixels)
