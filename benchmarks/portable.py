"""How far a preset's result moves when the transfer model is replaced by another."""

from pathlib import Path

import cv2
import numpy as np

from benchmarks.looks_data import delta_e, parser, scaled, through, validation_looks, zipped_photos
from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.picture import Picture, Pixels
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.presets import preset_edit
from neuralpreset_app.editing.style import style_look
from neuralpreset_app.formats.npreset import read_preset
from neuralpreset_app.formats.photo import read_preview
from neuralpreset_app.paths import RESOURCES

FROZEN = Path(__file__).parents[1] / "tests/formats/frozen"


def frozen_results(engine: Engine) -> dict[str, Pixels]:
    """The sample photos in a row of small squares: untouched, and under a style and a table."""
    paths = sorted((RESOURCES / "samples").glob("*.jpg"))
    photos = [Picture(read_preview(path, 256)) for path in paths]
    table = TableLook(Lut(lattice(9) ** np.array([0.7, 0.9, 1.3], np.float32)))
    edits = {
        "untouched": Edit(),
        "style": preset_edit(read_preset(FROZEN / "style-v1.npreset")),
        "table": Edit(table),
    }

    def square(photo: Picture, edit: Edit) -> Pixels:
        result = engine.render(photo, engine.grade(analyze(photo), edit))
        return cv2.resize(result, (48, 48), interpolation=cv2.INTER_AREA)

    return {kind: np.hstack([square(p, edit) for p in photos]) for kind, edit in edits.items()}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("other", type=Path, help="weights from `neuralpreset train transfer`")
    arguments.add_argument("--freeze", action="store_true", help="keep its results for the tests")
    options = arguments.parse_args()
    engines = Engine("cpu"), Engine("cpu", weights=options.other)
    if options.freeze:
        results = frozen_results(engines[1])
        for kind in ("style", "table"):
            cv2.imwrite(str(FROZEN / f"{kind}-by-an-earlier-model.png"), results[kind][..., ::-1])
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
