"""Which files in a folder are photos, and which of them are the same photo."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from neuralpreset_app.formats.atomic import reading

_RAW_NAMES = """3fr ari arq arw bay bmq cap cine cr2 cr3 crw cs1 dc2 dcr dcs dng drf erf fff ia iiq
    k25 kc2 kdc mdc mef mos mrw nef nrw orf ori pef ptx pxn qtk raf raw rdc rw2 rwl sr2 srf srw sti
    x3f"""
RAW_SUFFIXES = frozenset(f".{name}" for name in _RAW_NAMES.split())
# What a camera saves beside a RAW of the same name.
_TWIN_SUFFIXES = frozenset({".jpg", ".jpeg", ".heic", ".heif", ".hif"})
PHOTO_SUFFIXES = (
    RAW_SUFFIXES
    | _TWIN_SUFFIXES
    | {".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".webp", ".avif"}
)
_SIDECAR_SUFFIXES = frozenset(
    {".npedit", ".xmp", ".aae", ".thm", ".pp3", ".arp", ".dop", ".cos", ".on1", ".acr"}
)
# Where a NAS, Windows or a Sony camera keeps thumbnails and deleted files, and the libraries of
# other programs, which macOS shows as single files and into which no sidecar may be written.
_SYSTEM_FOLDERS = re.compile(
    r"@eadir|@recycle|#recycle|#snapshot|\$recycle\.bin|__macosx|thmbnl"
    r"|.*\.(photoslibrary|aplibrary|lrdata|lrlibrary|cocatalog|fcpbundle|app)",
    re.IGNORECASE,
)


def is_raw(path: Path) -> bool:
    """By name alone. Reading a file goes by its content."""
    return path.suffix.lower() in RAW_SUFFIXES


def find_photos(
    paths: Iterable[Path], recursive: bool = False, *, avoid: Path | None = None
) -> list[Path]:
    """The photos among `paths` and inside those that are folders, each once, in name order.

    A RAW stands for its JPEG twin. A file named outright is returned whatever its extension, and
    even when missing, so that reading it can say what is wrong. The walk never enters `avoid`.
    """
    return without_twins(list(list_photos(paths, recursive, avoid=avoid)))


def list_photos(
    paths: Iterable[Path], recursive: bool = False, *, avoid: Path | None = None
) -> dict[Path, Path]:
    """Each photo file, twins too, with its subfolder below the folder in which it was found."""
    found: dict[str, tuple[Path, Path]] = {}
    for path in paths:
        if path.is_dir():
            visited = {os.path.realpath(folder) for folder in (path, avoid or path)}
            for photo in _walk(path, recursive, visited):
                found.setdefault(_place(photo), (photo, photo.parent.relative_to(path)))
        elif path.suffix.lower() not in _SIDECAR_SUFFIXES and not path.name.startswith("._"):
            found.setdefault(_place(path), (path, Path()))
    return dict(found.values())


def without_twins(photos: list[Path]) -> list[Path]:
    """Drop each JPEG or HEIF that has a RAW of the same name beside it in the list."""

    def shot(photo: Path) -> tuple[Path, str]:
        return photo.absolute().parent, photo.stem.casefold()

    raws = {shot(photo) for photo in photos if is_raw(photo)}
    return [p for p in photos if p.suffix.lower() not in _TWIN_SUFFIXES or shot(p) not in raws]


def _place(path: Path) -> str:
    return os.path.normcase(os.path.normpath(path.absolute()))


def _walk(folder: Path, recursive: bool, visited: set[str]) -> Iterator[Path]:
    with reading(folder), os.scandir(folder) as listing:
        entries = sorted((e for e in listing if not _hidden(e)), key=lambda e: _natural(e.name))
    subfolders = []
    for entry in entries:
        path = folder / entry.name
        if entry.is_dir():
            subfolders.append(path)
        elif path.suffix.lower() in PHOTO_SUFFIXES:
            yield path
    for subfolder in subfolders if recursive else ():
        real = os.path.realpath(subfolder)
        if real in visited or _SYSTEM_FOLDERS.fullmatch(subfolder.name):
            continue
        visited.add(real)
        if os.access(subfolder, os.R_OK | os.X_OK):
            yield from _walk(subfolder, recursive, visited)
        else:
            yield subfolder  # it fails when read, and so is reported without stopping the rest


def _hidden(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32" and (
        entry.stat(follow_symlinks=False).st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN
    ):
        return True
    return entry.name.startswith(".")


def _natural(name: str) -> tuple[list[str | int], str]:
    """IMG_9 before IMG_10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name
