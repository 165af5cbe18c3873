"""How far a preset's result moves when the transfer model is replaced by another."""

from pathlib import Path

import numpy as np

from benchmarks.looks_data import delta_e, parser, scaled, through, validation_looks, zipped_photos
from neuralpreset_app.color.looks import TableLook
from neuralpreset_app.color.picture import Picture
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.style import style_look


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("other", type=Path, help="weights from `neuralpreset train transfer`")
    options = arguments.parse_args()
    engines = Engine("cpu"), Engine("cpu", weights=options.other)
    photos = [scaled(photo, 0.5) for photo in zipped_photos(options.data / "photos/val.zip")]
    looks = validation_looks(options.data)[: 5 if options.quick else None]
    rows = []
    for number, look in enumerate(looks):
        photo = Picture(photos[number * 9 % len(photos)])
        style = style_look([Picture(through(look, photos[(number * 9 + 101) % len(photos)]))])
        edits = {
            "table preset": Edit(TableLook(look)),
            "style preset": Edit(style),
            "style preset at palette 0": Edit(style, palette=0),
            "style preset at palette 100%": Edit(style, palette=1),
        }
        rows.append(
            [
                delta_e(*(e.render(photo, e.grade(analyze(photo), edit)) for e in engines))
                for edit in edits.values()
            ]
        )
    for name, errors in zip(edits, np.transpose(rows), strict=True):
        print(f"{name}: mean CIEDE2000 {errors.mean():.2f}, worst {errors.max():.2f}")


if __name__ == "__main__":
    main()
