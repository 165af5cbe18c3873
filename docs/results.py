"""Remake the picture of results in model.md: `python -m docs.results`."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from neuralpreset_app import transfer
from neuralpreset_app.paths import RESOURCES

CELL, GAP = (300, 200), 4


def sample(name: str) -> np.ndarray:
    return np.array(Image.open(RESOURCES / "samples" / f"{name}.jpg").convert("RGB"))


def main() -> None:
    styles = [sample(name) for name in ("dandelions", "sunset", "interior")]
    styles.append(np.array(Image.fromarray(sample("mountains")).convert("L").convert("RGB")))
    rows = [[None, *styles]]
    for photo in map(sample, ("portrait", "mountains", "autumn")):
        rows.append([photo, *(transfer(photo, style) for style in styles)])
    width, height = CELL[0] + GAP, CELL[1] + GAP
    sheet = Image.new("RGB", (width * len(rows[0]) - GAP, height * len(rows) - GAP), "#262626")
    for row, pictures in enumerate(rows):
        for column, pixels in enumerate(pictures):
            if pixels is not None:
                cell = ImageOps.fit(Image.fromarray(pixels), CELL, centering=(0.5, 0.2))
                sheet.paste(cell, (column * width, row * height))
    sheet.save(Path(__file__).parent / "images" / "results.jpg", quality=85)


if __name__ == "__main__":
    main()
