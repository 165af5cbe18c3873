"""Rescue presets (Neural Preset, section 5): the style is an ordinary, well-lit photo.

That photo is made up from a few numbers, so the presets rest on nobody's picture.
"""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np

from neuralpreset_app.color.looks import StyleLook
from neuralpreset_app.color.picture import quantize
from neuralpreset_app.editing.analysis import EVEN_STEPS
from neuralpreset_app.formats.npreset import Preset

_COUNT = 4096
# Medians over the training photos: the tone below which each share of the pixels lies, and the
# mean and deviation of the warm and green opponent channels in the mid-tones.
_SHARES = (0, 0.004, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 0.996, 1)
_TONES = (0, 0.03, 0.06, 0.14, 0.25, 0.41, 0.62, 0.77, 0.88, 0.94, 1)
_WARM, _GREEN = (0.035, 0.063), (0.001, 0.022)


def ordinary_photo(warmth: float = 1.0, color: float = 1.0) -> StyleLook:
    """The colours of the median photo; each argument scales one of its traits."""
    index = np.arange(_COUNT) + 0.5
    tones = np.interp(index / _COUNT, _SHARES, _TONES)
    # Irrational steps fill the plane evenly, and unlike a random generator never change.
    warm, green = (
        np.array([NormalDist(mean, deviation * color).inv_cdf(p) for p in index * step % 1])
        for (mean, deviation), step in zip(
            ((_WARM[0] * warmth, _WARM[1]), _GREEN), EVEN_STEPS, strict=True
        )
    )
    chroma = np.outer(warm, (1, 0, -1)) + np.outer(green, (-2 / 3, 4 / 3, -2 / 3))
    room = 2 * np.sqrt(tones * (1 - tones))
    colors = quantize(tones[:, None] + room[:, None] * chroma, np.uint8)
    return StyleLook(colors[np.lexsort(colors.T[::-1])])


def rescue_presets() -> Iterator[Preset]:
    """Auto first brings a photo within the style model's reach."""
    for name, tags, look, palette in (
        # A lifted shadow is full of colour noise. A reef is colourful, and its water stays blue.
        ("Low Light", "dark underexposed night", ordinary_photo(warmth=0.6, color=0.9), 0.5),
        ("Underwater", "diving blue green cast", ordinary_photo(warmth=0.2, color=1.5), 0.6),
        ("Haze", "dehaze fog flare flat", ordinary_photo(warmth=0.6), 0.25),
    ):
        yield Preset(name, look, tags=tuple(tags.split()), palette=palette, auto=True)
