"""An edit together with the numbers that render it, so that rendering needs no model."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal

from neuralpreset_app.color.looks import Content
from neuralpreset_app.color.picture import Colors, ColorSpace
from neuralpreset_app.color.table import GainMap
from neuralpreset_app.editing.edit import Correction, Edit, Sliders

STYLE_LATTICE = 45
"""Points an axis that can follow a firm hold on skin."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """What Auto found for a photo."""

    sliders: Sliders
    remainder: Colors
    """The settings of the filters that have no slider."""
    local: Colors
    """(rows, columns): where the local light goes."""
    weights: str = ""
    """The user's own weights that made it, if any."""


@dataclass(frozen=True, eq=False)
class ColorMap(Content):
    """The four matrices of one DNCM: (3, k), (k,), (k, k) and (k, 3)."""

    p: Colors
    b: Colors
    t: Colors
    q: Colors


@dataclass(frozen=True, eq=False)
class Normalization(Content):
    """nDNCM for one photo, at palette 0 and at palette 1."""

    neutral: ColorMap
    full: ColorMap
    code: Colors
    """The encoder's view of the photo, which means something only to `model`."""
    model: str
    is_grey: bool
    made_for: str
    """The setting of Auto under which the photo was encoded."""


@dataclass(frozen=True, eq=False)
class Stylization:
    """sDNCM for one style, photo and palette."""

    map: ColorMap
    reach: float
    """The share of the change that is applied: 0 for a photo that already is its style."""
    toning: Colors | None
    """For a monochrome style, (n, 3): what it adds to evenly spaced greys."""
    made_for: str
    hold: float
    """How firmly skin is protected: less under a style that shows the photo's own scene."""
    leeway: float
    """How far it may move even so."""
    own_light: float
    """The share of the normaliser's change to its lightness that is taken back."""


@dataclass(frozen=True, eq=False)
class Grade:
    """`Engine.grade` fills in whichever numbers the edit needs."""

    edit: Edit
    estimate: Estimate | None = None
    gain: GainMap | None = None
    normalization: Normalization | None = None
    stylization: Stylization | None = None
    stops: float = 0.0
    """Exposure before all else, which brings a frame level with the one that it follows."""

    def lattice_size(self, space: ColorSpace) -> int:
        """The points an axis that its table needs, for a photo in `space`."""
        bends = self.stylization is not None and self.stylization.leeway < 1
        return max(self.edit.lattice_size(space), STYLE_LATTICE if bends else 0)

    @property
    def before_look(self) -> Hashable:
        """Equal for grades that correct and normalise colours alike. Local light is no colour."""
        correction = self.edit.correction
        correction = replace(correction, offsets=replace(correction.offsets, local_light=0))
        return self.stops, self.estimate, correction, self.normalization, self.edit.keep_light

    @property
    def colors(self) -> Hashable:
        """Equal for grades that have the same table."""
        return self.before_look, replace(self.edit, correction=Correction()), self.stylization

    @property
    def sliders(self) -> Sliders:
        """Where the correction panel's sliders stand."""
        correction = self.edit.correction
        if self.estimate is None or not correction.auto:
            return correction.offsets
        return correction.offsets.plus(self.estimate.sliders, correction.amount)


@dataclass(frozen=True)
class SavedEdit:
    """All that is kept of a photo's editing."""

    grade: Grade | None = None
    rating: int | None = None
    flag: Literal["pick", "reject"] | None = None
    look_name: str = ""
    spread: Literal["adapt", "lock"] = "adapt"
