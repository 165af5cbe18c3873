"""Export many photos. The window and the command line both run this."""

import copy
import logging
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from neuralpreset_app.editing.grade import SavedEdit
from neuralpreset_app.errors import FileError, UserError
from neuralpreset_app.export.admission import Admission, default_workers, spare_memory
from neuralpreset_app.export.develop import Opened, develop, memory_needed, open_for_export
from neuralpreset_app.export.grading import Grading
from neuralpreset_app.export.journal import (
    Journal,
    clear_abandoned_drafts,
    file_stamp,
    fingerprint,
    source_key,
)
from neuralpreset_app.export.plan import Job, plan, wanted_name
from neuralpreset_app.export.recipe import Recipe
from neuralpreset_app.export.report import Progress, Report
from neuralpreset_app.formats.atomic import Draft, WriteError, make_folder, reading, writing
from neuralpreset_app.formats.carried import Provenance
from neuralpreset_app.formats.folders import list_photos, without_twins
from neuralpreset_app.formats.photo import Header, read_header
from neuralpreset_app.formats.writing import Encoded
from neuralpreset_app.processes import process_mark

_POLL_SECONDS = 0.05
_EARLY_PHOTOS, _EARLY_BYTES = 24, 400 << 20


class _CancelledError(Exception):
    pass


class Batch:
    """One run of an export of photos and folders into `folder`; by default with their saved edits.

    If an earlier run with the same recipe and edit was killed, was cancelled or could not write,
    this one goes on from there. With `recursive`, subfolders are walked and mirrored. The files
    in `spare`, such as style photos, are as safe from being replaced as the photos are.
    """

    def __init__(
        self,
        paths: Iterable[Path],
        folder: Path,
        recipe: Recipe | None = None,
        grading: Grading | None = None,
        *,
        recursive: bool = False,
        spare: Iterable[Path] = (),
        workers: int | None = None,
        cancel: threading.Event | None = None,
    ) -> None:
        self.folder, self.recipe = folder, recipe or Recipe()
        self._paths, self._recursive, self._spare = list(paths), recursive, list(spare)
        self._grading = grading or Grading()
        self._workers = workers or default_workers()
        self._cancel = cancel or threading.Event()
        settings = replace(self.recipe, existing="number"), self._grading.describe(None)
        self._journal = Journal(folder, repr(settings))
        self._owner = process_mark()
        self._lock = threading.Lock()
        self._report = Report()
        self._drafts: set[Draft] = set()
        self._finish_times: list[float] = []
        self._conductor = ThreadPoolExecutor(1, "export")

    def run(self, on_progress: Callable[[Progress], object] = lambda _: None) -> Report:
        """Blocks until the end, and calls `on_progress` on this same thread.

        A photo that fails is listed in the report. `UserError` means that none could be exported.
        A decoder cannot be interrupted, so after a cancel some threads may outlive this call by
        seconds. They write nothing more; `join` waits for them.
        """
        work, shown = self._conductor.submit(self._conduct), Progress(0, 0)
        try:
            while not self._cancel.is_set():
                ended = wait([work], _POLL_SECONDS).done
                if (progress := self._progress()).total and progress != shown:
                    on_progress(shown := progress)
                if ended:
                    with suppress(_CancelledError):
                        work.result()
                    break
        except KeyboardInterrupt:
            self.cancel()
        except BaseException:
            self.cancel()
            raise
        finally:
            self._conductor.shutdown(wait=work.done())
        return self._close()

    def cancel(self) -> None:
        """From any thread."""
        self._cancel.set()

    def join(self) -> None:
        self._conductor.shutdown()

    def _close(self) -> Report:
        with self._lock:
            for draft in self._drafts:
                draft.discard()
            report = copy.copy(self._report)
        report.cancelled = self._cancel.is_set() and not 0 < report.total == report.done
        if not report.cancelled and not any(
            isinstance(e, WriteError) for e in report.failed.values()
        ):
            self._journal.remove()
        return report

    def _progress(self) -> Progress:
        with self._lock:
            report, times = self._report, self._finish_times
            # From the first photo on, so that loading the models does not count.
            known = len(times) > self._workers
            pace = (times[-1] - times[0]) / (len(times) - 1) if known else None
            left = None if pace is None else pace * (report.total - report.done)
            return Progress(report.done, report.total, len(report.failed), left)

    def _conduct(self) -> None:
        jobs = self._plan()
        early = self._open_while_engine_loads(jobs) if jobs and self._grading.edit else {}
        admission = Admission(self._workers)
        with ThreadPoolExecutor(self._workers, "export") as pool:
            for job in jobs:
                self._check_cancel()
                with self._failing_alone(job):
                    header = read_header(job.source)
                    admission.enter(need := memory_needed(header, self.recipe))
                    work = pool.submit(self._export, job, header, early, len(jobs) == 1)
                    work.add_done_callback(partial(lambda n, _: admission.leave(n), need))

    def _plan(self) -> list[Job]:
        finished = self._journal.finished()
        found = list_photos(self._paths, self._recursive, avoid=self.folder)
        # When exporting into the photos' own folder, an earlier run's exports are not new photos.
        exports = {os.path.realpath(entry.target) for entry in finished.values()}
        originals = [photo for photo in found if os.path.realpath(photo) not in exports]
        if not (photos := without_twins(originals)):
            hint = "" if self._recursive else "; subfolders are only searched on request"
            raise UserError(f"there are no photos in {', '.join(map(str, self._paths))}{hint}")
        self._check_folder()

        wanted, done = {}, {}
        for number, photo in enumerate(photos, 1):
            self._check_cancel()
            look = partial(self._grading.look_name, photo)
            name = wanted_name(photo, number, len(photos), self.recipe, look)
            wanted[photo] = self.folder / found[photo] / name
            with suppress(FileError):
                entry = finished.pop(source_key(photo), None)
                if entry and entry.state == self._state(photo, self._grading.saved(photo)):
                    done[photo] = entry.target
        clear_abandoned_drafts({self.folder} | {target.parent for target in wanted.values()})
        jobs = plan(wanted, self.recipe.existing, originals + self._spare, done)
        with self._lock:
            self._check_cancel()
            self._report.total, self._report.resumed = len(jobs), done
            self._report.skipped = {job.source: job.target for job in jobs if job.action == "skip"}
        return [job for job in jobs if job.action not in ("done", "skip")]

    def _check_folder(self) -> None:
        """Fail now, rather than once for each photo."""
        probe = Draft(self.folder / "probe", self._owner)
        with writing(self.folder):
            if self.folder.is_file():
                raise WriteError(self.folder, "this is a file, not a folder")
            make_folder(self.folder)
            probe.hidden.touch()
        probe.discard()

    def _state(self, photo: Path, saved: SavedEdit | None) -> str:
        with reading(photo):
            return fingerprint(f"{file_stamp(photo)} {self._grading.describe(saved)}")

    def _open_while_engine_loads(self, jobs: list[Job]) -> dict[Job, Opened]:
        """Loading the engine keeps one core busy. Another decodes the first photos."""
        early: dict[Job, Opened] = {}
        room = min(_EARLY_BYTES, spare_memory() // 4)
        with ThreadPoolExecutor(1, "export") as loader:
            loading = loader.submit(self._grading.prepare)
            for job in jobs[:_EARLY_PHOTOS]:
                if loading.done() or self._cancel.is_set():
                    break
                with suppress(Exception):  # it will fail again in its turn, and be reported then
                    header = read_header(job.source)
                    if memory_needed(header, self.recipe) > room + _EARLY_BYTES // 2:
                        break
                    early[job] = open_for_export(job.source, header, self.recipe)
                    room -= early[job].picture.pixels.nbytes
            loading.result()
        return early

    def _export(self, job: Job, header: Header, early: dict[Job, Opened], alone: bool) -> None:
        with self._failing_alone(job):
            self._check_cancel()
            saved = self._grading.saved(job.source)
            state = self._state(job.source, saved)
            opened = early.pop(job, None) or open_for_export(job.source, header, self.recipe)
            self._check_cancel()
            grade = self._grading.grade(job.source, opened.picture, saved)
            origin = Provenance(
                job.source, self.recipe.keep_location, saved.rating if saved else None
            )
            encoded = develop(opened, grade, self._grading.engine, self.recipe, origin, alone)
            self._write(job, encoded, state)

    def _write(self, job: Job, encoded: Encoded, state: str) -> None:
        draft = Draft(job.target, self._owner)
        with self._lock:
            self._check_cancel()
            self._drafts.add(draft)
        try:
            make_folder(job.target.parent)
            with draft.open() as stream:
                encoded.write(stream)
            with self._lock:  # so that the report of a cancelled batch is exactly what is on disk
                self._check_cancel()
                self._journal.record(job.source, state, draft)
                draft.publish(replace=job.action == "overwrite")
                self._report.written[job.source] = job.target
                self._finish_times.append(time.monotonic())
                if encoded.notes:
                    self._report.notes[job.source] = encoded.notes
        finally:
            draft.discard()
            with self._lock:
                self._drafts.discard(draft)

    def _check_cancel(self) -> None:
        if self._cancel.is_set():
            raise _CancelledError

    @contextmanager
    def _failing_alone(self, job: Job) -> Iterator[None]:
        """Whatever goes wrong with one photo is reported, and the others go on."""
        try:
            yield
            return
        except _CancelledError:
            return
        except FileError as error:
            # A new error, because a traceback would keep the photo's pixels alive.
            failure = (WriteError if isinstance(error, WriteError) else FileError)(
                error.path, error.cause
            )
        except UserError as error:
            failure = FileError(job.source, str(error))
        except MemoryError:
            failure = FileError(job.source, "there is not enough free memory to export it")
        except Exception as error:
            logging.getLogger(__name__).debug("%s failed", job.source, exc_info=True)
            failure = FileError(job.source, f"unexpected {type(error).__name__}: {error}")
        with self._lock:
            if not self._cancel.is_set():
                self._report.failed[job.source] = failure
