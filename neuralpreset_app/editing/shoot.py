"""A folder of photos as the editor holds it in memory: order, ratings, flags and edits."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from neuralpreset_app.editing.bursts import burst_leaders
from neuralpreset_app.editing.grade import SavedEdit
from neuralpreset_app.formats.metadata import PhotoInfo

Flag = Literal["pick", "reject"] | None
UNEDITED = SavedEdit()
_UNKNOWN = PhotoInfo()
_REJECTED_IN_XMP = -1


@dataclass(frozen=True)
class Record:
    """What was read of one photo when its folder was opened."""

    photo: Path
    info: PhotoInfo
    saved: SavedEdit | None
    damage: str = ""
    """Why its sidecar cannot be used."""


@dataclass(frozen=True)
class Frame:
    """A photo with all that decides how it is rendered, fit to hand to another thread."""

    photo: Path
    saved: SavedEdit = UNEDITED
    leader: Path | None = None
    """The first frame of its burst."""


@dataclass(frozen=True)
class Filter:
    stars: range = range(6)
    flags: tuple[Flag, ...] = ("pick", "reject", None)


class Shoot:
    """The photos are listed at once. Their records arrive afterwards, those in view first."""

    def __init__(self, photos: Iterable[Path] = ()) -> None:
        self.photos = list(photos)
        self.unread = dict.fromkeys(self.photos)
        self.edits: dict[Path, SavedEdit] = {}
        self.infos: dict[Path, PhotoInfo] = {}
        self.damaged: dict[Path, str] = {}
        self.leaders: dict[Path, Path] = {}

    def take_in(self, records: Iterable[Record]) -> None:
        for record in records:
            if record.photo in self.unread:
                del self.unread[record.photo]
                self.edits[record.photo] = record.saved or UNEDITED
                self.infos[record.photo] = record.info
                if record.damage:
                    self.damaged[record.photo] = record.damage

    def snapshot(self) -> "Shoot":
        """A copy for another thread, which later edits leave as it is."""
        frozen = copy.copy(self)
        frozen.edits = dict(self.edits)
        return frozen

    def info(self, photo: Path) -> PhotoInfo:
        return self.infos.get(photo, _UNKNOWN)

    def saved(self, photo: Path) -> SavedEdit:
        return self.edits.get(photo, UNEDITED)

    def frame(self, photo: Path) -> Frame:
        return Frame(photo, self.saved(photo), self.leaders.get(photo))

    def rating(self, photo: Path) -> int:
        """Ours, or else the one that another program left."""
        rating = self.saved(photo).rating
        return max(self.info(photo).rating or 0, 0) if rating is None else rating

    def flag(self, photo: Path) -> Flag:
        return "reject" if self._rejected_elsewhere(photo) else self.saved(photo).flag

    def rated(self, photo: Path, stars: int) -> SavedEdit:
        return replace(self.saved(photo), rating=stars, flag=self.flag(photo))

    def flagged(self, photo: Path, flag: Flag) -> SavedEdit:
        # XMP keeps a rejection in the rating, so only a rating of ours can lift it.
        saved = self.saved(photo)
        return replace(
            saved, flag=flag, rating=0 if self._rejected_elsewhere(photo) else saved.rating
        )

    def passing(self, photos: Iterable[Path], rule: Filter) -> list[Path]:
        if rule == Filter():
            return list(photos)
        return [p for p in photos if self.rating(p) in rule.stars and self.flag(p) in rule.flags]

    def _rejected_elsewhere(self, photo: Path) -> bool:
        saved = self.saved(photo)
        return saved.rating is None and self.info(photo).rating == _REJECTED_IN_XMP


def arrange(
    photos: list[Path], infos: dict[Path, PhotoInfo]
) -> tuple[list[Path], dict[Path, Path]]:
    """The photos by capture time, those without one last and as they came; and their bursts."""
    ordered = sorted(photos, key=lambda photo: infos[photo].taken or datetime.max)
    return ordered, burst_leaders((photo, infos[photo]) for photo in ordered)
