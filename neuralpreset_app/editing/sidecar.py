"""A photo's saved edit: beside the photo or, where that is read-only, in the user's folder."""

import errno
import hashlib
import os
from functools import lru_cache
from pathlib import Path

from neuralpreset_app.editing.grade import (
    SavedEdit,
)
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.atomic import make_folder, reading, write_atomic, writing
from neuralpreset_app.formats.bounded import read_bounded
from neuralpreset_app.formats.metadata import read_info
from neuralpreset_app.paths import user_folder

SUFFIX = ".npedit"
_MOST_BYTES = 8 << 20
_READ_ONLY = {errno.EACCES, errno.EPERM, errno.EROFS}


def sidecar_of(photo: Path) -> Path:
    return photo.with_name(photo.name + SUFFIX)


def load_edit(photo: Path) -> SavedEdit | None:
    """None if the photo has no edit. FileError if it is damaged, or from a newer release."""
    if (path := _newest(photo)) is None:
        return None
    from neuralpreset_app.editing.edit_json import saved_from_json  # pydantic is slow to import.

    return saved_from_json(read_bounded(path, _MOST_BYTES, "sidecar"), path)


def save_edit(photo: Path, saved: SavedEdit) -> Path:
    """Returns where the edit went. A sidecar that cannot be read is never replaced."""
    from neuralpreset_app.editing.edit_json import saved_to_json

    load_edit(photo)
    beside = sidecar_of(photo)
    try:
        write_atomic(beside, saved_to_json(saved, beside), replace=True)
    except FileError as error:
        if getattr(error.__cause__, "errno", None) not in _READ_ONLY:
            raise
        make_folder(_refuge(photo.parent.absolute()))
        elsewhere = _elsewhere(photo)[0]
        write_atomic(elsewhere, saved_to_json(saved, elsewhere), replace=True)
        return elsewhere
    for outdated in _elsewhere(photo):
        with writing(outdated):
            outdated.unlink(missing_ok=True)
    return beside


def _elsewhere(photo: Path) -> list[Path]:
    """Where the edit of a photo in a read-only folder may be, with the place to write first.

    Every card is mounted at the same place and counts from IMG_0001, so the time of capture is part
    of the name. The first release left it out.
    """
    folder = _refuge(photo.parent.absolute())
    if not folder.is_dir():
        return []
    taken = read_info(photo).taken
    names = [f"{photo.name}.{taken:%Y%m%d%H%M%S}", photo.name] if taken else [photo.name]
    return [folder / (name + SUFFIX) for name in names]


def _refuge(folder: Path) -> Path:
    return user_folder() / "edits" / _folder_key(folder)


@lru_cache(maxsize=64)
def _folder_key(folder: Path) -> str:
    return hashlib.blake2b(os.fsencode(folder.resolve()), digest_size=12).hexdigest()


def _newest(photo: Path) -> Path | None:
    # os.path answers no for a name that is too long to have a sidecar, where Path would raise.
    present = filter(os.path.isfile, (*_elsewhere(photo), sidecar_of(photo)))
    with reading(sidecar_of(photo)):
        return max(present, key=os.path.getmtime, default=None)
