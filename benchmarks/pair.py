"""How closely a preset learned from a pair reproduces each validation look."""

from collections import defaultdict

import numpy as np

from benchmarks.looks_data import parser, psnr, scaled, through, validation_looks, zipped_photos
from neuralpreset_app.color.picture import Picture
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.pair import learn_pair

AFTERS = {
    "the same size": lambda after: after,
    "at 60% of the size": lambda after: scaled(after, 0.6),
    "cropped by 10% a side": lambda after: after[
        tuple(slice(n // 10, -n // 10) for n in after.shape[:2])
    ],
}


def main() -> None:
    options, engine = parser(__doc__).parse_args(), Engine("cpu")
    looks = validation_looks(options.data)[: 3 if options.quick else None]
    photos = zipped_photos(options.data / "photos/val.zip")
    scores = defaultdict(list)
    for number, look in enumerate(looks):
        before, kind = Picture(photos[number * 9 % len(photos)]), list(AFTERS)[number % len(AFTERS)]
        after = through(look, before.pixels)
        fit = learn_pair(engine, before, Picture(np.ascontiguousarray(AFTERS[kind](after))))
        result = engine.render(before, engine.grade(analyze(before), Edit(fit.look)))
        scores[kind].append(psnr(result, after))
    for kind, values in scores.items():
        summary = f"mean {np.mean(values):.1f} dB, worst {min(values):.1f} dB"
        print(f"after {kind}: {summary} ({len(values)} looks)")


if __name__ == "__main__":
    main()
