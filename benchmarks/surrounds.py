"""A photo as people grab it. Each surround returns the pixels, and the photo's box within them."""

import io
from functools import partial

import numpy as np
from PIL import Image, ImageDraw


def compressed(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=85)
    return np.array(Image.open(file))


def screenshot(photo, ground, ink):
    """The photo as a post in an app: a name above it, icons and a caption below."""
    height, width = photo.shape[:2]
    page = Image.new("RGB", (width, height + 400), ground)
    page.paste(Image.fromarray(photo), (0, 130))
    draw = ImageDraw.Draw(page)
    draw.ellipse((12, 80, 52, 120), "#c13584")
    for top in 14, 90, height + 190, height + 215, height + 240:
        draw.text((64, top), "golden hour with the two of them, 12:45", ink, font_size=16)
    for left in range(14, 140, 44):
        draw.ellipse((left, height + 142, left + 26, height + 168), outline=ink, width=2)
    return np.array(page), (0, 130, width, 130 + height)


def framed(photo, above, beside, level):
    height, width = photo.shape[:2]
    padded = np.pad(photo, ((above, above), (beside, beside), (0, 0)), constant_values=level)
    return padded, (beside, above, beside + width, above + height)


SURROUNDS = {
    "border": partial(framed, above=21, beside=21, level=255),
    "letterbox": partial(framed, above=60, beside=0, level=0),
    "pillarbox": partial(framed, above=0, beside=150, level=16),
    "light app": partial(screenshot, ground="white", ink="black"),
    "dark app": partial(screenshot, ground="#121212", ink="white"),
}
