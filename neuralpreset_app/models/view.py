"""What the correction predictor sees of a photo: a few of its pixels, and their statistics.

A view is (3, side² + 2 × CELLS²) colours: a square grid of pixels, then the brightest pixel of each
cell of a coarse grid, then the darkest. A glint or a shadow too small for the grid is often the
best clue to exposure and white balance. As all of them are real pixels, a fault can be put on a
view instead of on the photo, which is what makes training cheap.
"""

from functools import lru_cache
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.srgb import LUMA

Floats = NDArray[np.float32]

SIDE = 160
CELLS = 12
EXTREMES = 2 * CELLS**2
STATISTICS_SIDE = 32

_GRID_LEVELS = (0.01, 0.04, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.96, 0.99)
_TAIL_LEVELS = (0.0, 0.015, 0.05, 0.15, 0.4)
_CHROMA_LEVELS = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
_WARMTH_BINS = np.array([-0.8, -0.45, -0.25, -0.11, 0, 0.11, 0.25, 0.45, 0.8], np.float32)
_GREEN_BINS = np.array([-0.15, -0.05, 0, 0.05, 0.15], np.float32)
BLACK = np.float32(0.008)
"""Two levels of 255, added before a logarithm so that noise near black has no colour."""


def view_of(photo: NDArray[Any], side: int = SIDE) -> NDArray[Any]:
    """The view of an (height, width, 3) photo of any size, in the photo's own type."""
    return pixels_at(photo, places_of(photo, side))


def pixels_at(photo: NDArray[Any], places: NDArray[np.intp]) -> NDArray[Any]:
    return np.ascontiguousarray(photo.reshape(-1, 3).take(places, axis=0).T)


def places_of(photo: NDArray[Any], side: int) -> NDArray[np.intp]:
    """Where a view's colours are among the photo's pixels, counted row by row."""
    height, width = photo.shape[:2]
    pixels = photo.reshape(-1, 3)
    # Cells of equal size that leave no pixel out; a few are read twice.
    rows, columns = (_spread(size, -(-size // CELLS) * CELLS) for size in (height, width))
    places = (rows[:, None] * width + columns).reshape(CELLS, len(rows) // CELLS, CELLS, -1)
    places = places.swapaxes(1, 2).reshape(CELLS**2, -1)
    brightness = (pixels[:, 0].astype(np.float32) + pixels[:, 1] + pixels[:, 2]).take(places)
    cells = np.arange(CELLS**2)
    grid = _spread(height, side)[:, None] * width + _spread(width, side)
    chosen = grid.ravel(), places[cells, brightness.argmax(1)], places[cells, brightness.argmin(1)]
    return np.concatenate(chosen)


def side_of(count: int) -> int:
    """The side of the grid in a view of `count` colours."""
    return isqrt(count - EXTREMES)


@lru_cache(maxsize=8)
def positions(side: int) -> Floats:
    """(2, colours) x and y of a view's colours, from -1 to 1."""

    def centers(count: int) -> Floats:
        axis = (np.arange(count, dtype=np.float32) + 0.5) / count * 2 - 1
        return np.stack(np.meshgrid(axis, axis)).reshape(2, -1)

    return np.concatenate([centers(side), centers(CELLS), centers(CELLS)], axis=1)


def grid_of(views: Floats) -> Floats:
    """(batch, 3, side, side) pictures."""
    side = side_of(views.shape[-1])
    return views[..., :-EXTREMES].reshape(-1, 3, side, side)


def white_of(brightness: Floats) -> Floats:
    """The level that counts as a photo's own white, from (..., n) brightnesses."""
    return _levels(brightness, (0.98,))


def statistics_of(views: Floats) -> Floats:
    """(batch, STATISTICS) numbers about the tones and colours of views in 0..1."""
    stride = max(1, side_of(views.shape[-1]) // STATISTICS_SIDE)
    picture = grid_of(views)[..., stride // 2 :: stride, stride // 2 :: stride]
    grid = picture.reshape(len(views), 3, -1)
    brightest, darkest = np.split(views[..., -EXTREMES:], 2, axis=-1)
    parts = [
        *_tones(grid, brightest, darkest),
        *_colors(grid, brightest),
        _edge_colors(picture),
        _center(grid),
    ]
    return np.concatenate([part.reshape(len(views), -1) for part in parts], axis=1)


def _tones(grid: Floats, brightest: Floats, darkest: Floats) -> list[Floats]:
    """Each channel's levels, split into brightness, brightness beside white, and colour."""
    levels = np.concatenate(
        [
            _levels(darkest, _TAIL_LEVELS),
            _levels(grid, _GRID_LEVELS),
            _levels(brightest, tuple(1 - level for level in reversed(_TAIL_LEVELS))),
        ],
        axis=-1,
    )
    logs = np.log(levels + BLACK)
    mean, white = logs.mean(1), levels[..., -1:]
    # Clipped highlights leave a plateau at a channel's top, wherever a fault has moved it.
    plateau = (1 - (white - brightest) / (0.03 * white + BLACK)).clip(0, 1).mean(-1)
    return [
        levels.mean(1),
        mean[:, :-1] - mean[:, -1:],
        mean[:, -1:],
        _opponents(logs),
        _opponents(logs[..., :-1] - logs[..., -1:]),
        white,
        np.sqrt(plateau),
        np.log(1.01 - white),
    ]


def _colors(grid: Floats, brightest: Floats) -> list[Floats]:
    """How colours are spread: by saturation, by tone, and over the plane of casts."""
    parts = []
    for colors in (grid, brightest):
        chroma = _opponents(np.log(colors + BLACK))
        saturation = 1 - (colors.min(1) + BLACK) / (colors.max(1) + BLACK)
        parts += [_levels(chroma, _CHROMA_LEVELS), _levels(saturation, (0, *_CHROMA_LEVELS, 1))]
        tone = LUMA @ colors + BLACK
        tone /= tone.max(-1, keepdims=True)
        squared = np.square(tone)
        eighth = np.square(np.square(squared))
        weights = np.stack([tone * (1 - tone), squared, eighth, np.square(np.square(eighth))], -1)
        parts.append(chroma @ weights / (weights.sum(1, keepdims=True) + 1e-3))
        if colors is grid:
            warmth, green = _shares(chroma[:, 0], _WARMTH_BINS), _shares(chroma[:, 1], _GREEN_BINS)
            counts = (warmth * tone[:, None]) @ green.swapaxes(1, 2)
            parts.append(np.sqrt(counts / tone.sum(-1)[:, None, None]))
    return parts


def _edge_colors(picture: Floats) -> Floats:
    """The grey-edge estimate of the light: the mean colour of differences between neighbours."""
    edges = np.abs(picture[..., 1:, 1:] - picture[..., :-1, :-1]).reshape(len(picture), 3, -1)
    squared = np.square(edges)
    norms = [edges.mean(-1), np.sqrt(squared.mean(-1)), np.square(squared).mean(-1) ** 0.25]
    logs = np.log(np.stack(norms, -1) + np.float32(1e-3))
    return np.concatenate([_opponents(logs), logs.mean(1, keepdims=True)], axis=1)


def _center(grid: Floats) -> Floats:
    """How much lighter the middle is than the whole. A retoucher exposes for the subject."""
    tones, weights = LUMA @ grid, _center_weights(isqrt(grid.shape[-1]))
    relative = tones / (tones.mean(-1, keepdims=True) + np.float32(0.02))
    return np.concatenate([relative @ weights, np.log(tones + np.float32(0.03)) @ weights], axis=1)


@lru_cache(maxsize=8)
def _center_weights(side: int) -> Floats:
    """A wide spot and a narrow one, scaled so that `Predictor` can take them as they are."""
    distances = np.square(positions(side)[:, :-EXTREMES]).sum(0)
    spots = np.exp(np.outer(distances, [-3, -10]))
    return np.asarray((spots / spots.sum(0) - 1 / side**2) * [48, 24], np.float32)


def _opponents(logs: Floats) -> Floats:
    """(batch, 3, n) to (batch, 2, n): warmth and greenness."""
    red, green, blue = logs.swapaxes(0, 1)
    return np.stack([red - blue, green - (red + blue) / 2], axis=1)


def _shares(values: Floats, centers: Floats) -> Floats:
    """(batch, bins, n) linear membership of bins, so that the histogram has no jumps."""
    past = ((values[:, None] - centers[:-1, None]) / np.diff(centers)[:, None]).clip(0, 1)
    return np.concatenate([1 - past[:, :1], past[:, :-1] - past[:, 1:], past[:, -1:]], axis=1)


def _levels(values: Floats, levels: tuple[float, ...]) -> Floats:
    """Quantiles along the last axis. A vectorised sort is far quicker than `np.quantile`."""
    ranks = np.rint(np.array(levels) * (values.shape[-1] - 1)).astype(np.intp)
    return np.sort(values, axis=-1)[..., ranks]


def _spread(size: int, count: int) -> NDArray[np.intp]:
    return ((np.arange(count) + 0.5) * size / count).astype(np.intp)


STATISTICS = statistics_of(np.zeros((1, 3, 4 + EXTREMES), np.float32)).shape[1]
