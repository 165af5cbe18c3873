"""The screen's colour space, and pixels as images for it. All of this runs on the worker."""

import ctypes
import sys
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from PySide6.QtGui import QColorSpace, QColorTransform, QImage

from neuralpreset_app.color.picture import SRGB, OutputSpace, Picture, Pixels
from neuralpreset_app.color.spaces import display_space
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.bounded import read_bounded

_MOST_PROFILE_BYTES = 32 << 20


@dataclass(frozen=True)
class Display:
    """The canvas is rendered straight into `space`, so a wide screen shows a wide photo's colours.
    Small pictures are rendered in sRGB and converted."""

    space: OutputSpace = SRGB
    transform: QColorTransform | None = field(default=None, compare=False)

    def from_srgb(self, pixels: Pixels) -> QImage:
        image = to_image(pixels)
        if self.transform:
            image.applyColorTransform(self.transform)
        return image


def to_image(pixels: Pixels) -> QImage:
    """8-bit pixels in the layout of the window's own, so that painting them is a plain copy."""
    height, width = pixels.shape[:2]
    image = QImage(width, height, QImage.Format.Format_RGB32)
    memory = np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4)
    cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA, dst=memory)
    return image


def to_picture(image: QImage) -> Picture:
    """An image from the clipboard. Without a profile it is sRGB."""
    if image.colorSpace().isValid():
        image = image.convertedToColorSpace(QColorSpace(QColorSpace.NamedColorSpace.SRgb))
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    memory = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return Picture(memory[..., :3].copy(), alpha=memory[..., 3].copy())


def find_display(chosen: Path | None, platform: str, screen: int, window: int) -> Display:
    """The profile in the file `chosen`, or else the system's for the window's screen.

    macOS and Wayland convert the window's sRGB themselves, so there the system's is sRGB.
    """
    if chosen:
        profile = read_bounded(chosen, _MOST_PROFILE_BYTES, "display profile")
    elif platform == "xcb":
        profile = _x11_profile(screen)
    else:
        profile = _windows_profile(window) if sys.platform == "win32" else b""
    target = QColorSpace.fromIccProfile(profile) if profile else QColorSpace()
    if not target.isValidTarget() or target.colorModel() != QColorSpace.ColorModel.Rgb:
        if chosen:
            raise FileError(chosen, "this is not the ICC profile of a display")
        return Display()
    srgb = QColorSpace(QColorSpace.NamedColorSpace.SRgb)
    space = display_space(profile)
    return Display() if space == SRGB else Display(space, srgb.transformationToColorSpace(target))


def _windows_profile(window: int) -> bytes:
    from PIL import ImageCms, ImageWin

    profile = ImageCms.get_display_profile(ImageWin.HWND(window))
    return bytes(profile.tobytes()) if profile else b""


def _x11_profile(screen: int) -> bytes:
    """A property of the root window, by the "ICC Profiles in X" convention."""
    try:
        xlib = ctypes.CDLL("libX11.so.6")
    except OSError:
        return b""
    pointer, number = ctypes.c_void_p, ctypes.c_ulong
    xlib.XOpenDisplay.restype = pointer
    xlib.XDefaultRootWindow.restype = xlib.XInternAtom.restype = number
    if not (server := pointer(xlib.XOpenDisplay(None))):
        return b""
    try:
        name = f"_ICC_PROFILE_{screen}" if screen else "_ICC_PROFILE"
        atom = number(xlib.XInternAtom(server, name.encode(), False))
        kind, bits, length, rest, data = number(), ctypes.c_int(), number(), number(), pointer()
        xlib.XGetWindowProperty(
            *(server, number(xlib.XDefaultRootWindow(server)), atom),
            *(ctypes.c_long(0), ctypes.c_long(_MOST_PROFILE_BYTES // 4), False, number(0)),
            *map(ctypes.byref, (kind, bits, length, rest, data)),
        )
        profile = ctypes.string_at(data, length.value) if data and bits.value == 8 else b""
        xlib.XFree(data)
        return profile
    finally:
        xlib.XCloseDisplay(server)
