"""libvips, loaded on first use, and the way between its images and NumPy's arrays."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = Any
"""A `pyvips.Image`, whose methods are made at run time."""


@cache
def vips() -> Any:
    import pyvips

    # Its cache would hold whole photos, and return an old picture after a file has changed.
    pyvips.cache_set_max(0)
    logging.getLogger("pyvips").setLevel(logging.ERROR)  # remarks on every odd tag
    return pyvips


@contextmanager
def loaded(file: str | bytes, loader: str, **options: Any) -> Iterator[Image]:
    """Reads the header only. The pixels can be read once, top to bottom, inside the block."""
    sources = vips().Source
    source = sources.new_from_file(file) if isinstance(file, str) else sources.new_from_memory(file)
    yield getattr(vips().Image, f"{loader}load_source")(source, access="sequential", **options)


def field(image: Image, name: str) -> Any:
    return image.get(name) if image.get_typeof(name) else None


def to_array(image: Image) -> NDArray[Any]:
    """(height, width, bands) of a uchar or ushort image, without a second copy."""
    values = np.frombuffer(image.write_to_memory(), {"uchar": "u1", "ushort": "u2"}[image.format])
    return values.reshape(image.height, image.width, image.bands)


def from_array(values: NDArray[Any]) -> Image:
    """An image that shares the memory of (height, width[, bands]) uint8 or uint16 values."""
    height, width, bands = np.atleast_3d(values).shape
    kind, meaning = ("uchar", "srgb") if values.dtype == np.uint8 else ("ushort", "rgb16")
    memory = np.ascontiguousarray(values).reshape(-1).data
    image = vips().Image.new_from_memory(memory, width, height, bands, kind)
    return image.copy(interpretation=meaning)
