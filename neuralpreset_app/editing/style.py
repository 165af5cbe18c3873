"""From style photos to a look: find the photo inside a screenshot, and keep only its colours."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from neuralpreset_app.color.looks import StyleLook
from neuralpreset_app.color.picture import Picture, Pixels, Region, quantize, white_level
from neuralpreset_app.color.srgb import LUMA
from neuralpreset_app.editing.analysis import SAMPLED, analyze, color_sample
from neuralpreset_app.errors import UserError

_LEAST_RANGE = 0.06
"""Of luma, between a style's darkest and lightest hundredth."""
_LINES, _ALONG = 800, 160
"""At most so many lines of a picture are searched for a border, at so many points each."""
_SAME = 4
"""Levels of 255 by which a flat colour varies after JPEG compression."""


def style_look(
    pictures: Sequence[Picture],
    regions: Sequence[Region | None] | None = None,
    names: Sequence[object] = (),
) -> StyleLook:
    """One look from the chosen region of each photo; by default, all but its borders.

    A refusal gives the photos' `names`.
    """
    if not pictures:
        raise UserError("a look needs at least one style photo")
    samples = []
    for picture, region in zip(pictures, regions or [None] * len(pictures), strict=True):
        part = _crop(region or content_region(picture), *picture.pixels.shape[:2])
        thumbnail = analyze(Picture(picture.pixels[part], picture.space)).thumbnail
        sample = color_sample(thumbnail, max(1, SAMPLED // len(pictures)))
        if picture.alpha is not None:
            sample = sample[color_sample(picture.alpha[part], len(sample)).ravel() > 0]
        samples.append(sample)
    colors = quantize(np.concatenate(samples), np.uint8)
    if not len(colors) or np.ptp(np.quantile(colors @ LUMA, [0.01, 0.99])) < 255 * _LEAST_RANGE:
        named = f"{', '.join(map(str, names))}: " if names else ""
        raise UserError(
            f"{named}this style is almost one flat tone, so it has no look to learn; "
            "choose a photo, or a part of one, with both shadows and highlights"
        )
    return StyleLook(colors[np.lexsort(colors.T[::-1])])


def content_region(picture: Picture) -> Region:
    """The photo without borders, letterbox bars, or an app's bars with their text and icons."""
    pixels = picture.pixels
    height, width = pixels.shape[:2]
    top, bottom, left, right = 0, height, 0, width
    for _ in range(3):  # A border may lie inside an app's bars, and those inside a frame.
        before = top, bottom, left, right
        top, bottom = (top + end for end in _content_lines(pixels[top:bottom, left:right]))
        columns = pixels[top:bottom, left:right].swapaxes(0, 1)
        left, right = (left + end for end in _content_lines(columns))
        if (top, bottom, left, right) == before:
            break
    return left / width, top / height, right / width, bottom / height


def _crop(region: Region, height: int, width: int) -> tuple[slice, slice]:
    left, top, right, bottom = region
    if not (0 <= left < right <= 1 and 0 <= top < bottom <= 1):
        raise UserError("the chosen part of the style photo must be a rectangle inside it")
    top, left = min(round(top * height), height - 1), min(round(left * width), width - 1)
    rows = slice(top, max(round(bottom * height), top + 1))
    return rows, slice(left, max(round(right * width), left + 1))


def _content_lines(pixels: Pixels) -> tuple[int, int]:
    """The first line of the photo, and the one after its last."""
    count, length = pixels.shape[:2]
    step = -(-count // _LINES)
    sampled = pixels[::step, :: -(-length // _ALONG)].transpose(2, 0, 1)
    lines = np.ascontiguousarray(sampled, np.float32) * np.float32(255 / white_level(pixels.dtype))
    start, last = _bar_depth(lines), _bar_depth(lines[:, ::-1])
    if start and not last:
        last = _twin_depth(lines[:, ::-1], lines[:, :start])
    elif last and not start:
        start = _twin_depth(lines, lines[:, -last:])
    end = lines.shape[1] - last
    if end - start < max(8, lines.shape[1] // 5):
        return 0, count
    return start * step, count if end == lines.shape[1] else (end - 1) * step + 1


def _twin_depth(lines: NDArray[np.float32], bar: NDArray[np.float32]) -> int:
    """The depth of a bar that is like the opposite `bar`, but melts into a dark or pale photo."""
    depth, color = bar.shape[1], np.median(bar, axis=(1, 2))[:, None, None]
    plain = (abs(lines - color).max(0) <= 1).mean(1)
    if (abs(bar[:, 2:-2] - color) <= 4 * _SAME).all():  # Letterbox bars are equally deep.
        return depth if plain[:depth].mean() > 0.8 else 0
    # An app's are not. This one ends at its last empty line.
    mostly_empty = np.cumsum(plain) > 0.7 * np.arange(1, len(plain) + 1)
    reach = len(plain) if mostly_empty.all() else mostly_empty.argmin()
    empty = np.flatnonzero(plain[:reach] > 0.9)
    return int(empty[-1]) + 1 if len(empty) else 0


def _bar_depth(lines: NDArray[np.float32]) -> int:
    """How many of the first (3, n, points) lines are a bar: mostly flat, up to a straight edge."""
    count = lines.shape[1]
    if count < 12:
        return 0
    ground = np.sort(lines, axis=2)[:, :, lines.shape[2] // 2, None]
    uneven = abs(lines - ground).max(0)
    flat_so_far = np.cumsum((uneven <= _SAME).mean(1)) / np.arange(1, count + 1)
    # An edge that was resized or compressed is spread over two lines.
    beyond = abs(lines[:, 2:] - ground[:, :-2]).max(0)
    for tolerance in (4 * _SAME, _SAME, 0.5):
        before, after = (uneven[:-2] > tolerance).mean(1), (beyond > tolerance).mean(1)
        # A backdrop meets its subject little by little, and a bar all at once.
        is_edge = (flat_so_far[:-2] > 0.6) & (before < 0.3) & (after > before + 0.45)
        for line in np.flatnonzero(is_edge).tolist():
            bar = lines[:, max(0, line - 40) : line + 1]
            color = np.median(bar, axis=(1, 2))[:, None, None]
            # A sky is flat too, but it darkens from line to line.
            is_level = (abs(bar - color).max(0) <= 1).mean() > (0.45 if line > 16 else 0.25)
            inside = abs(lines[:, line + 1 : line + 4 + count // 16] - color).max(0)
            covered = (inside > tolerance).mean(1)
            # Text and icons end after a few lines, and a photo does not.
            if is_level and covered[1:].min() > 0.35:
                return int(line + 2 + (covered[0] < 0.9 * covered[1]))  # One more, to be sure.
    return 0
