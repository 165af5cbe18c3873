"""Profiles made of tables (scanners, printers, some displays), run by Little CMS in libvips."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neuralpreset_app.color.icc import ProfileError
from neuralpreset_app.color.picture import Colors, quantize, to_float
from neuralpreset_app.color.srgb import from_linear, to_linear


@dataclass(frozen=True)
class TableSpace:
    """An RGB profile's tables as a colour space and an output space; relative colorimetric."""

    profile: bytes
    lattice_size: int = 65

    def to_srgb(self, colors: Colors) -> Colors:
        def run(image: Any) -> Any:
            return image.icc_import(pcs="xyz", embedded=True).colourspace("scrgb")

        light = self._through(quantize(colors, np.uint16), "rgb16", run)
        return np.asarray(from_linear(light), np.float32)

    def from_srgb(self, colors: Colors) -> Colors:
        def run(image: Any) -> Any:
            return image.colourspace("xyz").icc_export(pcs="xyz", depth=16)

        return to_float(self._through(np.asarray(to_linear(colors), np.float32), "scrgb", run))

    def _through(self, values: Any, interpretation: str, run: Any) -> Any:
        import pyvips

        row = np.ascontiguousarray(values).reshape(1, -1, 3)
        image = pyvips.Image.new_from_array(row, interpretation=interpretation).copy()
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", self.profile)
        try:
            return run(image).numpy().reshape(values.shape)
        except pyvips.Error as error:
            raise ProfileError("its tables cannot be used") from error
