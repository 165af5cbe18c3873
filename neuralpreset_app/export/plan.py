"""Every name of a batch, settled before the first file is written."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from neuralpreset_app.export.recipe import Recipe
from neuralpreset_app.export.template import fields_in, fill_template
from neuralpreset_app.formats.metadata import read_info


@dataclass(frozen=True)
class Job:
    source: Path
    target: Path
    action: str = "write"
    """write, overwrite, skip (a file is in the way) or done (by an earlier, broken run)."""


def wanted_name(
    photo: Path, number: int, total: int, recipe: Recipe, look: Callable[[], str]
) -> str:
    """What the template calls photo `number` of `total`. It reads only what the template uses."""
    fields = fields_in(recipe.template)
    values = {
        "name": photo.stem,
        "number": str(number).zfill(max(3, len(str(total)))),
        "folder": photo.absolute().parent.name,
        "look": (look() if "look" in fields else "") or "original",
    }
    if fields & {"date", "time"}:
        taken = read_info(photo).taken or _modified(photo)
        values |= {"date": taken.date().isoformat(), "time": f"{taken:%H%M%S}"}
    return fill_template(recipe.template, values) + recipe.suffix


def plan(
    wanted: Mapping[Path, Path],
    existing: str,
    originals: Collection[Path],
    done: Mapping[Path, Path],
) -> list[Job]:
    """A target of its own for each source in `wanted`, in the same order.

    Names that differ only in case are the same name, as they are on most disks. No file in a folder
    that holds one of the `originals` is ever replaced. Sources in `done` keep their targets, and
    the others then get the names that they would have had in an unbroken run.
    """
    real = {folder: os.path.realpath(folder) for folder in {t.parent for t in wanted.values()}}
    sources = defaultdict(set)
    for original in originals:
        for path in (original.parent.resolve() / original.name, Path(os.path.realpath(original))):
            sources[_identity(path.parent)].add(_folded(path.name))

    present: dict[str, dict[str, str]] = {}
    taken: dict[str, set[str]] = {}
    for folder in real.values():
        present[folder] = {_folded(name): name for name in _listing(folder)}
        own = sources.get(_identity(Path(folder)), set())
        keep_all = existing == "number" or (existing == "overwrite" and own)
        taken[_folded(folder)] = taken.get(_folded(folder), set()) | own
        taken[_folded(folder)] |= set(present[folder]) if keep_all else set()

    jobs = {source: Job(source, target, "done") for source, target in done.items()}
    for target in done.values():
        taken.setdefault(_folded(os.path.realpath(target.parent)), set()).add(_folded(target.name))

    if existing == "skip":
        # Beside the originals, an earlier run's exports turn up as sources. Both are left alone.
        by_path = {os.path.realpath(source): source for source in wanted}
        for source, target in wanted.items():
            earlier = by_path.get(os.path.realpath(target), source)
            if earlier != source:
                jobs.setdefault(source, Job(source, target, "skip"))
                jobs.setdefault(earlier, Job(earlier, earlier, "skip"))

    def claim(source: Path, target: Path) -> bool:
        folder, name = real[target.parent], _folded(target.name)
        if name in taken[_folded(folder)]:
            return False
        taken[_folded(folder)].add(name)
        there = present[folder].get(name)
        jobs[source] = (
            Job(source, target.with_name(there), existing) if there else Job(source, target)
        )
        return True

    # First whoever can have the plain name, so that a real "a-2" is not displaced by a second "a".
    left = [source for source in wanted if source not in jobs and not claim(source, wanted[source])]
    numbered: dict[Path, Iterator[Path]] = {}
    for source in left:
        for target in numbered.setdefault(wanted[source], _numbered(wanted[source])):
            if claim(source, target):
                break
    return [jobs[source] for source in wanted]


def _numbered(target: Path) -> Iterator[Path]:
    return (target.with_stem(f"{target.stem}-{number}") for number in count(2))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _identity(folder: Path) -> object:
    """The same for one folder by whichever spelling or mount it is reached."""
    with suppress(OSError):
        if (status := folder.stat()).st_ino:
            return status.st_dev, status.st_ino
    return _folded(str(folder))


def _listing(folder: str) -> list[str]:
    try:
        return sorted(path.name for path in Path(folder).iterdir())
    except OSError:
        return []


def _modified(photo: Path) -> datetime:
    try:
        return datetime.fromtimestamp(photo.stat().st_mtime)
    except OSError, ValueError, OverflowError:
        return datetime(1970, 1, 1)
