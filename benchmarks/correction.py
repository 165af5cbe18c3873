"""Auto on one core: the shipped predictor against the unpruned one, and a slider step."""

import argparse
from dataclasses import replace

import numpy as np
from PIL import Image

from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.analysis import THUMBNAIL_EDGE, shrink
from neuralpreset_app.editing.auto import Corrector, correct_colors, estimate_with, gain_map
from neuralpreset_app.editing.edit import Correction, Sliders
from neuralpreset_app.models.predictor import Predictor, inputs_of
from neuralpreset_app.models.view import view_of
from neuralpreset_app.paths import RESOURCES
from neuralpreset_app.training.correction_scores import fastest, latencies


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a smoke run")
    repeats = 5 if parser.parse_args().quick else 500

    thumbnail = shrink(np.array(Image.open(RESOURCES / "samples/mountains.jpg")), THUMBNAIL_EDGE)
    # A dense network takes the same time whatever its weights, so the unpruned one needs none.
    unpruned, shipped = Predictor(), Corrector().model
    networks = latencies([unpruned, shipped], inputs_of(view_of(thumbnail)[None]), repeats)
    estimate = estimate_with(shipped, thumbnail)
    moved = replace(Correction(auto=True), offsets=Sliders(*[0.2] * 8))
    *wholes, table, gain = fastest(
        [
            lambda: estimate_with(unpruned, thumbnail),
            lambda: estimate_with(shipped, thumbnail),
            lambda: correct_colors(lattice(33), estimate, moved),
            lambda: gain_map(thumbnail, estimate, moved),
        ],
        repeats,
    )
    for name, (slow, fast) in {
        "Predictor": networks,
        "With sampling and statistics": wholes,
    }.items():
        print(
            f"{name}: {fast * 1e3:.2f} ms; unpruned {slow * 1e3:.2f} ms ({slow / fast:.2f} times)"
        )
    print(f"Every global filter on a 33³ lattice: {table * 1e3:.2f} ms")
    print(f"Local light's gain map: {gain * 1e3:.2f} ms")


if __name__ == "__main__":
    main()
