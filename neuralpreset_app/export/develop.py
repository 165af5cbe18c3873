"""One photo's way from its file, through its edit, to the bytes of an export."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from neuralpreset_app.color.convert import convert
from neuralpreset_app.color.picture import SRGB, OutputSpace, Picture, Pixels
from neuralpreset_app.color.spaces import ADOBE_RGB, DISPLAY_P3, as_rgb
from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.editing.edit import Correction, Edit
from neuralpreset_app.editing.grade import Grade
from neuralpreset_app.export.recipe import Recipe
from neuralpreset_app.formats.carried import Provenance
from neuralpreset_app.formats.photo import Header, read_photo
from neuralpreset_app.formats.resize import fitted_size, quickly_resized
from neuralpreset_app.formats.writing import Encoded, check_fits, encode_photo

if TYPE_CHECKING:
    from neuralpreset_app.editing.engine import Engine

_OUTPUTS: dict[str, OutputSpace] = {"srgb": SRGB, "display-p3": DISPLAY_P3, "adobe-rgb": ADOBE_RGB}
# At the worst moment, with a second copy for a turn or a deeper export.
_BYTES_A_PIXEL = {"jpeg": 10, "raw": 24}
_WEBP_BYTES_A_PIXEL = 24
_LEAST_DECODED_EDGE = 1024
"""So that even for a tiny export, the analysis sees what it sees in the editor."""


class Opened(NamedTuple):
    picture: Picture
    size: tuple[int, int]
    """The export's width and height."""


def memory_needed(header: Header, recipe: Recipe) -> int:
    encoder = _WEBP_BYTES_A_PIXEL if recipe.format == "webp" and not recipe.long_edge else 0
    return header.size[0] * header.size[1] * (_BYTES_A_PIXEL.get(header.kind, 18) + encoder)


def changes_nothing(edit: Edit) -> bool:
    return edit.look is None and edit.correction == Correction()


def open_for_export(source: Path, header: Header, recipe: Recipe) -> Opened:
    size = fitted_size(header.size, recipe.long_edge)
    check_fits(source, recipe.format, size)
    edge = recipe.long_edge and max(recipe.long_edge, _LEAST_DECODED_EDGE)
    picture = read_photo(source, edge)
    height, width = picture.pixels.shape[:2]
    # A few RAW sensors, such as Fujifilm's diagonal ones, decode to another shape than they state.
    as_stated = abs(height * header.size[0] / width / header.size[1] - 1) < 0.01
    if recipe.long_edge is None or not as_stated:
        size = fitted_size((width, height), recipe.long_edge)
    return Opened(picture, size)


def develop(
    opened: Opened,
    grade: Grade | None,
    engine: Callable[[], Engine],
    recipe: Recipe,
    origin: Provenance,
    threaded: bool,
) -> Encoded:
    """Resize, look up and encode. The picture's pixels are written over where they can be."""
    picture = quickly_resized(opened.picture, opened.size, threaded)
    output, dtype = _OUTPUTS[recipe.space], np.dtype(f"uint{recipe.depth}")
    out = picture.pixels if picture.pixels.dtype == dtype else None
    if grade is not None:
        # Adobe RGB's curve is far steeper than sRGB's in the shadows, and needs more points there.
        size = max(grade.lattice_size(picture.space), 65 if output is ADOBE_RGB else 0)
        pixels = engine().render(
            picture,
            grade,
            output=output,
            size=size,
            dtype=dtype,
            out=out,
            threaded=threaded,
            steady=True,
        )
    elif as_rgb(picture.space):
        pixels = convert(picture, output, dtype, reuse=True)
    else:
        pixels = _unedited(picture, output, dtype.name, out, threaded)
    return encode_photo(pixels, picture.alpha, output, origin, recipe.format, recipe.quality)


def _unedited(
    picture: Picture, output: OutputSpace, dtype: str, out: Pixels | None, threaded: bool
) -> Pixels:
    """A RAW's or an HDR photo's own rendering, through the table that the editor shows too."""
    from neuralpreset_app.color.lookup import lookup

    space = picture.space
    table = Table(output.from_srgb(space.to_srgb(lattice(space.lattice_size))))
    return lookup(table, picture.pixels, dtype=dtype, out=out, threaded=threaded)


def describe_edit(edit: Edit) -> str:
    """The same for equal edits, from one run to the next."""
    return f"{replace(edit, look=None)} {edit.look and edit.look.digest}"
