"""What a photographer would reject, measured at the default settings on real pairs."""

from functools import cache

import numpy as np

from benchmarks import looks_data
from benchmarks.surrounds import SURROUNDS, compressed
from neuralpreset_app import transfer
from neuralpreset_app.color.lab import to_lab
from neuralpreset_app.color.picture import Picture, Pixels, to_float
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.engine import Engine
from neuralpreset_app.editing.style import style_look

# The Monk Skin Tone Scale (Ellis Monk and Google, CC BY 4.0), from lightest to darkest.
MONK = "f6ede4 f3e7db f7ead0 eadaba d7bd96 a07e56 825c43 604134 3a312a 292420"
MONK_TONES = np.frombuffer(bytes.fromhex(MONK), np.uint8).reshape(10, 3)

engine = cache(Engine)


def lab(pixels: Pixels) -> np.ndarray:
    return to_lab(to_float(pixels)).reshape(-1, 3)


def middle(pixels: Pixels) -> Pixels:
    """A ninth of the frame: cheeks and nose, in a portrait cropped to the head."""
    height, width = (side // 3 for side in pixels.shape[:2])
    return pixels[height + height // 4 : 2 * height + height // 4, width : 2 * width]


def with_face(scene: Pixels, tone: np.ndarray) -> Pixels:
    """The scene with a shaded patch of a skin tone in its middle."""
    photo = scene.copy()
    face = middle(photo)
    face[:] = (tone * np.linspace(0.94, 1.03, face.shape[1])[:, None]).round()
    return photo


def complexion_shift(photo: Pixels, result: Pixels) -> tuple[float, float]:
    """How far the middle's mean colour moved: in L*, and in degrees of hue."""
    before, after = (lab(middle(pixels)).mean(0) for pixels in (photo, result))
    turn = np.angle(complex(*after[1:]) / complex(*before[1:]), deg=True)
    return abs(after[0] - before[0]), abs(turn)


def new_clipping(photo: Pixels, result: Pixels) -> float:
    """Among near-white pixels, the percentage points by which the clipped ones grew."""
    white = photo.min(-1) >= 200
    return 100 * ((result[white].max(-1) >= 254).mean() - (photo[white].max(-1) >= 254).mean())


def slopes(photo: Pixels, style: Pixels) -> tuple[float, float]:
    """The table's least rise in L* between greys a lattice step apart, and its steepest slope."""
    grade = engine().grade(analyze(Picture(photo)), Edit(style_look([Picture(style)])))
    table = engine().table(grade).values.clip(0, 1)
    greys = to_lab(np.einsum("iiic->ic", table))[:, 0]
    steepest = max(abs(np.diff(table, axis=axis)).max() for axis in range(3))
    return np.diff(greys).min(), steepest * (len(table) - 1)


def report(name: str, values: list, limit: float | None = None) -> None:
    low, median, high, most = np.percentile(values, [5, 50, 95, 100])
    within = f"; {np.mean(np.array(values) <= limit):.0%} within {limit}" if limit else ""
    print(
        f"{name:42} 5% {low:5.1f}  median {median:5.1f}  95% {high:5.1f}  most {most:5.1f}{within}"
    )


def main() -> None:
    options = looks_data.parser(__doc__).parse_args()
    rng, each = np.random.default_rng(0), 1 if options.quick else 8

    def load(prefix: str = "") -> list[Pixels]:
        photos = looks_data.zipped_photos(options.data / "photos/val.zip", prefix)
        return [looks_data.scaled(photo, 0.5) for photo in photos]

    def some(items: list, count: int = each) -> list:
        return [items[index] for index in rng.choice(len(items), count, replace=False)]

    photos, portraits, snapshots = load(), load("pixabay"), load("coco")
    looks = looks_data.validation_looks(options.data)
    graded = [looks_data.through(*some(looks, 1), photo) for photo in photos]

    monk = [with_face(scene, tone) for tone in MONK_TONES for scene in some(snapshots, 2)]
    for name, faces, styles in (
        ("Portraits, snapshot as style", portraits, snapshots),
        ("Portraits, portrait as style", portraits, portraits),
        ("Portraits, any photo as style", portraits, photos),
        ("Monk tones, snapshot as style", monk, snapshots),
    ):
        shifts = [complexion_shift(p, transfer(p, s)) for p in faces for s in some(styles)]
        report(f"{name}: L*", [shift[0] for shift in shifts], 6)
        report(f"{name}: hue", [shift[1] for shift in shifts], 8)

    whites = [photo for photo in photos if (photo.min(-1) >= 200).mean() > 0.1]
    clipping = [new_clipping(p, transfer(p, s)) for p in whites for s in some(graded)]
    report("New clipping in whites, points", clipping, 2)

    pairs = list(zip(some(photos, 8 * each), some(graded, 8 * each), strict=True))
    for name, surround in SURROUNDS.items():
        errors = [
            looks_data.delta_e(transfer(p, compressed(surround(s)[0])), transfer(p, compressed(s)))
            for p, s in pairs
        ]
        report(f"Style in a {name}, CIEDE2000", errors, 1)

    means = [(photo, lab(photo).mean(0)) for photo in photos]
    for name, moody, measure in (
        ("Low key: change of mean L*", [p for p, m in means if m[0] < 25], lambda m: m[0]),
        ("High key: change of mean L*", [p for p, m in means if m[0] > 70], lambda m: m[0]),
        (
            "Coloured light: change of mean chroma",
            [p for p, m in means if np.hypot(*m[1:]) > 28],
            lambda m: np.hypot(*m[1:]),
        ),
    ):
        results = [(p, transfer(p, s)) for p in moody for s in some(snapshots)]
        report(name, [measure(lab(r).mean(0)) - measure(lab(p).mean(0)) for p, r in results])

    rises, steepest = zip(*(slopes(photo, style) for photo, style in pairs), strict=True)
    report("Least step along the grey axis, L*", rises)
    report("Steepest slope of the table", steepest)


if __name__ == "__main__":
    main()
