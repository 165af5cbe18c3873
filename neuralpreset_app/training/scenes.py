"""Scenes to train on, as samples of colour: crops of photos, with made-up faces and light."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.compiled import compiled
from neuralpreset_app.color.lab import to_lab
from neuralpreset_app.color.picture import Colors, Pixels, quantize, to_float
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.editing.analysis import EVEN_STEPS
from neuralpreset_app.editing.finishing import sure_skin
from neuralpreset_app.models.comparison import GOLDEN
from neuralpreset_app.models.tails import STEPS, tails_of

SEEN = 1536
"""Colours of each photo that the encoder sees. In a scene they are followed by its tails."""
OTHER_SCENE, SAME_SHOOT, SAME_FRAME = range(3)

Pair = NDArray[np.float64]
_COMPLEXIONS = np.array(
    [[44, 35, 31], [70, 50, 40], [105, 70, 52], [150, 105, 76], [195, 150, 118],
     [226, 186, 160], [246, 228, 212]]
)  # fmt: skip


class Scenes:
    """Photos, with portraits and deliberate light picked out, since both are scarce."""

    def __init__(self, photos: Sequence[Pixels]) -> None:
        self._photos = photos
        whole = np.zeros(2), np.ones(2), np.zeros(2), np.eye(3, dtype=np.float32)
        colors = to_float(np.stack([_sample(photo, *whole)[:128] for photo in photos]))
        self._skinned = np.argsort(-skin_share(colors).mean(1))[: 1 + len(photos) // 6]
        self._moody = np.argsort(-mood_of(colors))[: 1 + len(photos) // 8]

    def draw(self, relation: int, variations: Colors, rng: np.random.Generator) -> Pixels:
        """(3, n, 3): a scene, an unrelated one, and one in that relation to the first."""
        kind, picks = rng.random(), rng.integers(len(self._photos), size=3)
        if kind < 0.12:  # Other people in like colours must not be taken for the same shoot.
            picks = rng.choice(self._skinned, 3)
        elif kind < 0.24:
            picks[0] = rng.choice(self._moody)
        photo, other, third = (self._photos[index] for index in picks)
        if relation == SAME_SHOOT:
            size, place = rng.uniform(0.55, 0.85, 2), rng.beta(0.5, 0.5, 2)
            scene = _sample(photo, place * (1 - size), size, rng.random(2), variations[0])
            second = _sample(photo, (1 - place) * (1 - size), size, rng.random(2), variations[0])
        else:
            scene = _sample_crop(photo, variations[0], rng)
            second = scene if relation == SAME_FRAME else _sample_crop(third, variations[2], rng)
        scenes = np.stack([scene, _sample_crop(other, variations[1], rng), second])
        if kind > 0.94:
            shoot = [0] if relation == OTHER_SCENE else [0, 2]
            scenes[shoot] = (_at_night if kind > 0.97 else _in_colored_light)(scenes[shoot], rng)
        return scenes


def add_faces(scenes: Pixels, same_person: bool, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Put a face of any complexion into the first and the last scene. Returns where it is."""
    where = np.arange(SEEN) * GOLDEN % 1 < rng.uniform(0.04, 0.4)
    face = _face(int(where.sum()), rng)
    cover(scenes[0], where, face)
    cover(scenes[2], where, face if same_person else _face(len(face), rng))
    return where


def cover(scene: Pixels, where: NDArray[np.bool_], colors: Pixels) -> None:
    """Put an object's colours into a scene, and into its tails where they are the more extreme."""
    scene[:SEEN][where] = colors
    ranked = colors[colors.sum(-1).argsort()]
    for tail, own, sign in zip(
        np.split(scene[SEEN:], 2), (ranked, ranked[::-1]), (-1, 1), strict=True
    ):
        beyond = sign * (own[:STEPS].sum(-1, float) - tail.sum(-1, float)) > 0
        tail[beyond] = own[:STEPS][beyond]


def skin_share(colors: Colors) -> Colors:
    """`sure_skin` for (..., 3) colours."""
    return sure_skin(colors.reshape(-1, 3).T).reshape(colors.shape[:-1])


def mood_of(colors: Colors) -> Colors:
    """For (scenes, n, 3), how far each is a night, a high key or a coloured light, from 0 to 1."""
    lab = to_lab(colors).mean(1)
    lightness, cast = lab[:, 0], np.hypot(lab[:, 1], lab[:, 2] - 4)
    extremes = (30 - lightness) / 9, (lightness - 66) / 9, (cast - 16) / 12
    mood: Colors = np.max(extremes, axis=0).clip(0, 1)
    return mood


def draw_variations(count: int, rng: np.random.Generator) -> Colors:
    """Matrices that keep greys and nudge colours, so that photos cannot be learned by heart."""
    saturating = rng.normal(0, 0.08, (count, 1, 1)) * (np.eye(3) - LUMA[:, None])
    mixing = rng.normal(0, 0.07, (count, 3, 3)) + saturating
    variations: Colors = (np.eye(3) + mixing - mixing.mean(1, keepdims=True)).astype(np.float32)
    return variations


def _face(count: int, rng: np.random.Generator) -> Pixels:
    lower, within = divmod(rng.uniform(0, len(_COMPLEXIONS) - 1), 1)
    darker, paler = _COMPLEXIONS[int(lower) : int(lower) + 2]
    tone = darker + within * (paler - darker)
    tone = tone.mean() + (tone - tone.mean()) * rng.uniform(0.55, 1.25)
    tone[1] += np.ptp(tone) * rng.normal(0.04, 0.1)
    roundness = rng.uniform(0.1, 1)
    shade = 1 + roundness * (0.2 - rng.gamma(3, 0.07, (count, 1)))
    colors = tone * shade + roundness * rng.normal(0, 2.5, (count, 3))
    return quantize((colors / 255).astype(np.float32), np.uint8)


def _at_night(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Darkness around lights that stay bright, unlike underexposure."""
    colors, power = to_float(pixels), np.float32(rng.uniform(1, 3.5))
    return quantize(colors * (0.03 + 0.97 * colors.max(-1, keepdims=True) ** power), np.uint8)


def _in_colored_light(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """A lamp, a gel or a low sun: a far stronger cast than a wrong white balance gives."""
    hue = rng.normal(0.5, 0.3) if rng.random() < 0.5 else rng.uniform(0, 2 * np.pi)
    stops = rng.uniform(0.35, 0.8) * np.cos(hue - np.arange(3) * 2 * np.pi / 3)
    gains = 2 ** (stops - 0.7 * stops.max())
    colors = to_float(pixels)
    # What is brightest in the frame stays nearer to white.
    paling = np.float32(rng.uniform(0, 0.8)) * colors.min(-1, keepdims=True) ** 3
    return quantize(colors * (gains + paling * (1 - gains)), np.uint8)


def _sample_crop(photo: Pixels, variation: Colors, rng: np.random.Generator) -> Pixels:
    size = np.minimum(rng.uniform(0.55, 1.3, 2), 1)
    return _sample(photo, rng.random(2) * (1 - size), size, rng.random(2), variation)


@compiled(fastmath=True)
def _sample(photo: Pixels, corner: Pair, size: Pair, start: Pair, mixing: Colors) -> Pixels:
    """Points of a crop by Roberts' R2 sequence, so that any first few are even, then its tails."""
    top, left = int(corner[0] * photo.shape[0]), int(corner[1] * photo.shape[1])
    height, width = max(1, int(size[0] * photo.shape[0])), max(1, int(size[1] * photo.shape[1]))
    crop = photo[top : top + height, left : left + width]
    colors = np.empty((SEEN + 2 * STEPS, 3), np.float32)
    colors[SEEN:] = 255 * tails_of(crop)
    for i in range(SEEN):
        down, across = start[0] + i * EVEN_STEPS[0], start[1] + i * EVEN_STEPS[1]
        row, column = int((down - int(down)) * height), int((across - int(across)) * width)
        for channel in range(3):
            colors[i, channel] = crop[row, column, channel]
    mixed = np.empty(colors.shape, np.uint8)
    for i in range(len(colors)):
        r, g, b = colors[i, 0], colors[i, 1], colors[i, 2]
        for channel in range(3):
            value = r * mixing[0, channel] + g * mixing[1, channel] + b * mixing[2, channel]
            mixed[i, channel] = min(max(value + 0.5, 0), 255)
    return mixed
