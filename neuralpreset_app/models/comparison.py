"""How a result's colours lie beside a style's, as seen from some of the result's own colours.

Two frames of one shoot hold the same colours in other amounts. So matching their histograms errs,
while moving each cluster of colours onto the nearest one in the style does not. Both are measured.
"""

import numpy as np

from neuralpreset_app.color.compiled import compiled
from neuralpreset_app.color.picture import Colors
from neuralpreset_app.cores import on_all_cores

_RADII = 2.5, 6.0, 14.4
"""Of the neighbourhoods, in units near CIELAB's."""
_BINS, _EXTENT = 96, 60
_AXES = np.array(
    [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 1, 1], [0, 1, -1], [1, 1, 0], [1, -1, 0], [1, 0, 1],
     [1, 0, -1]], np.float32,
)  # fmt: skip
_AXES /= np.linalg.norm(_AXES, axis=1, keepdims=True)

GOLDEN = 0.6180339887
_INTERLEAVED = np.array([int("00".join(f"{level:b}"), 2) for level in range(64)], np.uint32)
"""Each level with two zeros between its bits, for Morton's order."""

_PAIRS_A_PART = 48
_NEARBY = 8 * len(_RADII)
FEATURES = _NEARBY + 12

_compiled = compiled(fastmath=True, error_model="numpy")


def representatives(colors: Colors, count: int) -> Colors:
    """(photos, count, 3) of (photos, n, 3) colours, of which any first few stand for them all.

    Even steps along a curve that fills the colour cube have far less noise than a random sample.
    """
    levels = _INTERLEAVED[(colors.clip(0, 1) * 63).astype(np.uint8)]
    along = levels[..., 1] << 2 | levels[..., 0] << 1 | levels[..., 2]
    steps = (np.argsort(np.argsort(np.arange(count) * GOLDEN % 1)) + 0.5) / count
    chosen = along.argsort()[:, (steps * colors.shape[1]).astype(np.intp)]
    return np.take_along_axis(colors, chosen[..., None], 1)


def compare(results: Colors, styles: Colors, count: int) -> Colors:
    """(pairs, count, FEATURES) for the first `count` of each result's (pairs, n, 3) colours."""
    features = np.zeros((len(results), count, FEATURES), np.float32)
    results, styles = (np.ascontiguousarray(each, np.float32) for each in (results, styles))
    parts = [slice(at, at + _PAIRS_A_PART) for at in range(0, len(results), _PAIRS_A_PART)]
    on_all_cores(lambda part: _compare(results[part], styles[part], features[part]), parts)
    return features


@_compiled
def _compare(results: Colors, styles: Colors, features: Colors) -> None:
    for pair in range(len(results)):
        own, wanted = _opponents(results[pair]), _opponents(styles[pair])
        for i in range(features.shape[1]):
            row, color = features[pair, i], (own[0, i], own[1, i], own[2, i])
            for scale in range(len(_RADII)):
                here = _mean_shift(color, own, _RADII[scale], 1)
                there = _mean_shift(color, wanted, _RADII[scale], 0)
                for j in range(4):
                    row[8 * scale + j], row[8 * scale + 4 + j] = here[j], 1.5 * (there[j] - here[j])
            for j in range(3):
                row[_NEARBY + j] = color[j] / 20
        for axis in range(len(_AXES)):
            _match_ranks(own, wanted, axis, features[pair])


@_compiled
def _opponents(colors: Colors) -> Colors:
    """(3, n) planes in which like distances look about alike, within `_EXTENT` of zero."""
    zero, one = np.float32(0), np.float32(1)
    planes = np.empty((3, len(colors)), np.float32)
    for i in range(len(colors)):
        r, g = min(max(colors[i, 0], zero), one), min(max(colors[i, 1], zero), one)
        b = min(max(colors[i, 2], zero), one)
        warmth, green = np.float32(95) * (r - b), np.float32(75) * (g + g - r - b)
        squeeze = one / (one + np.sqrt(warmth * warmth + green * green) / np.float32(80))
        planes[0, i] = np.float32(18) * r + np.float32(45) * g + np.float32(7) * b - np.float32(35)
        planes[1, i], planes[2, i] = warmth * squeeze, green * squeeze
    return planes


@_compiled
def _mean_shift(
    color: tuple[np.float32, np.float32, np.float32], planes: Colors, radius: float, itself: int
) -> tuple[float, float, float, float]:
    """The way to the mean of the colours nearby, and how many they are."""
    one, falloff, count = np.float32(1), np.float32(0.25 / radius**2), planes.shape[1]
    mass = x = y = z = np.float32(0)
    for j in range(count):
        dx, dy, dz = planes[0, j] - color[0], planes[1, j] - color[1], planes[2, j] - color[2]
        weight = one / (one + falloff * (dx * dx + dy * dy + dz * dz))
        weight *= weight
        weight *= weight
        mass, x, y, z = mass + weight, x + weight * dx, y + weight * dy, z + weight * dz
    share = (mass - itself) / count + 0.003
    scale = 1.5 / (share * count * radius)
    return x * scale, y * scale, z * scale, np.log(np.float32(share)) / 2 + 1.5


@_compiled
def _match_ranks(own: Colors, wanted: Colors, axis: int, rows: Colors) -> None:
    """Add how far histogram matching along one axis would move each colour."""
    places, below = _cumulative(own, axis)
    _, wanted_below = _cumulative(wanted, axis)
    for i in range(len(rows)):
        cell = int(places[i])
        rank = below[cell] + (places[i] - cell) * (below[cell + 1] - below[cell])
        while cell > 0 and wanted_below[cell] >= rank:
            cell -= 1
        while cell < _BINS - 1 and wanted_below[cell + 1] < rank:
            cell += 1
        within = (rank - wanted_below[cell]) / (wanted_below[cell + 1] - wanted_below[cell])
        move = (cell + within - places[i]) * (2 * _EXTENT / _BINS) / 8
        for j in range(3):
            rows[i, _NEARBY + 3 + j] += move * _AXES[axis, j] / 3
        if axis < 3:
            rows[i, _NEARBY + 6 + axis], rows[i, _NEARBY + 9 + axis] = move, 2 * rank - 1


@_compiled
def _cumulative(planes: Colors, axis: int) -> tuple[Colors, Colors]:
    """Each colour's place along an axis, in bins, and the share of them below each bin."""
    a, b, c = _AXES[axis, 0], _AXES[axis, 1], _AXES[axis, 2]
    places, counts = np.empty(planes.shape[1], np.float32), np.zeros(_BINS + 1, np.float32)
    for i in range(len(places)):
        along = a * planes[0, i] + b * planes[1, i] + c * planes[2, i]
        places[i] = min(max((along / _EXTENT + 1) * (_BINS / 2), 1.0), _BINS - 1.0)
        cell = int(places[i] + 0.5)
        beyond = places[i] + 0.5 - cell
        counts[cell] += 1 - beyond
        counts[cell + 1] += beyond
    below, total = 0.0, len(places) + 1e-3 * len(counts)
    for cell in range(len(counts)):
        below += counts[cell] + 1e-3
        counts[cell] = below / total
    return places, counts
