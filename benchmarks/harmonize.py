"""Harmonisation beside MKL: an oval of a photo is given another look, and must get its own back."""

import cv2
import numpy as np

from benchmarks.looks_data import (
    delta_e,
    mkl,
    parser,
    scaled,
    through,
    validation_looks,
    zipped_photos,
)
from neuralpreset_app.color.picture import Picture, Pixels
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.harmonize import harmonize


def oval(photo: Pixels, rng: np.random.Generator) -> np.ndarray:
    size = np.array(photo.shape[1::-1])
    box = size * rng.uniform(0.35, 0.65, 2), size * rng.uniform(0.35, 0.6, 2), 0
    return cv2.ellipse(np.zeros(photo.shape[:2], np.uint8), box, 1, -1) > 0


def main() -> None:
    options, engine, rng = parser(__doc__).parse_args(), Engine("cpu"), np.random.default_rng(0)
    looks = [
        look for look in validation_looks(options.data) if np.ptp(look.cube, axis=-1).max() > 0.2
    ]
    errors = []
    for photo in zipped_photos(options.data / "photos/val.zip", every=20 if options.quick else 1):
        photo = scaled(photo, 0.5)
        mask, (own, other) = oval(photo, rng), rng.choice(len(looks), 2, replace=False)
        wanted = through(looks[own], photo)
        composite = np.where(mask[..., None], through(looks[other], photo), wanted)
        results = {
            "untouched": composite[mask],
            "MKL": mkl(composite[mask][None], composite[~mask][None]),
            "harmonize": harmonize(engine, Picture(composite), mask)[mask],
        }
        errors.append([delta_e(result, wanted[mask]) for result in results.values()])
    for method, error in zip(results, np.mean(errors, axis=0), strict=True):
        print(f"{method}: CIEDE2000 {error:.2f} on the foreground")


if __name__ == "__main__":
    main()
