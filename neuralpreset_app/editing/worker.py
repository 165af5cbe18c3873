"""Background work for the window: immutable requests, of which the newest wins."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import Any

from neuralpreset_app.cores import CORES
from neuralpreset_app.errors import UserError

_BACKGROUND = 5
_THUMBNAIL_THREADS = min(max(CORES - 1, 1), 4)  # One core is left to the window.


class Lane(Enum):
    """Slow kinds of work have lanes of their own, so that a RAW that takes seconds to decode never
    stands between a slider and its preview. All but THUMBNAILS run one request at a time."""

    RENDER = auto()
    PHOTOS = auto()
    THUMBNAILS = auto()
    FOLDER = auto()
    FILES = auto()
    CHORES = auto()
    EXPORT = auto()


@dataclass(frozen=True)
class Request[Result]:
    """`work` runs on the lane's thread and must touch only immutable values or thread-safe ones.
    `done` or `failed` is then called on the window's thread."""

    lane: Lane
    work: Callable[[], Result]
    done: Callable[[Result], object] | None = None
    failed: Callable[[Exception], object] | None = None
    key: Hashable = None
    """A request replaces a waiting one with the same key. None replaces nothing."""
    priority: int = 0
    """Lower goes first; equals go in the order of arrival."""


class Worker:
    """`deliver` must have its argument called on the window's thread. `report` gets the failures
    of requests that name no handler. No failure stops a lane."""

    def __init__(
        self, deliver: Callable[[Callable[[], None]], None], report: Callable[[Exception], object]
    ) -> None:
        self._deliver, self._report = deliver, report
        self._lock = threading.Lock()
        self._wake = {lane: threading.Condition(self._lock) for lane in Lane}
        self._waiting: dict[Lane, dict[Hashable, Request[Any]]] = {lane: {} for lane in Lane}
        self._underway: list[Hashable] = []
        self._batches: dict[str, list[Request[Any]]] = {}
        self._closed = False
        self._threads = [
            threading.Thread(target=self._serve, args=(lane,), name=f"worker-{lane.name.lower()}")
            for lane in Lane
            for _ in range(_THUMBNAIL_THREADS if lane is Lane.THUMBNAILS else 1)
        ]
        for thread in self._threads:
            thread.daemon = True
            thread.start()

    @property
    def idle(self) -> bool:
        """Whether every request has been run and answered."""
        with self._lock:
            return not self._underway and not any(self._waiting.values())

    def submit(self, request: Request[Any]) -> None:
        with self._lock:
            self._enqueue(request)

    def submit_batch(self, name: str, requests: Iterable[Request[Any]]) -> None:
        """Replace all that still waits of the last batch of this name, as when a list scrolls.

        Here a key stands for its result, so a request that is already under way is not repeated.
        """
        with self._lock:
            for stale in self._batches.get(name, ()):
                self._waiting[stale.lane].pop(stale.key, None)
            self._batches[name] = [r for r in requests if r.key not in self._underway]
            for request in self._batches[name]:
                self._enqueue(request)

    def close(self) -> None:
        """Wait for what is running and for the FILES lane, which writes; drop the rest."""
        with self._lock:
            self._closed = True
            for lane, wake in self._wake.items():
                if lane is not Lane.FILES:
                    self._waiting[lane].clear()
                wake.notify_all()
        for thread in self._threads:
            thread.join()

    def _enqueue(self, request: Request[Any]) -> None:
        if not self._closed:
            self._waiting[request.lane][object() if request.key is None else request.key] = request
            self._wake[request.lane].notify()

    def _serve(self, lane: Lane) -> None:
        if sys.platform == "linux" and lane is not Lane.RENDER:
            # Or on two cores the window waits its turn. Other systems favour its thread anyway.
            os.nice(_BACKGROUND)  # On Linux this is for the calling thread alone.
        waiting = self._waiting[lane]
        while True:
            with self._lock:
                self._wake[lane].wait_for(lambda: waiting or self._closed)
                if not waiting:
                    return
                key = min(waiting, key=lambda key: waiting[key].priority)
                request = waiting.pop(key)
                self._underway.append(key)
            self._run(key, request)

    def _run(self, key: Hashable, request: Request[Any]) -> None:
        try:
            answer = partial(self._answer, key, request.done, request.work())
        except Exception as error:
            if not isinstance(error, UserError):
                logging.getLogger(__name__).exception("A background request failed")
            # A traceback would keep the failed request's pixels alive.
            error = error.with_traceback(None)
            answer = partial(self._answer, key, request.failed or self._report, error)
        self._deliver(answer)

    def _answer(self, key: Hashable, handler: Callable[[Any], object] | None, value: Any) -> None:
        with self._lock:
            self._underway.remove(key)
        if handler and not self._closed:
            handler(value)


def explain(error: Exception) -> str:
    """Any failure, in a sentence for the user."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Close other programs and try again."
    return f"Something went wrong ({type(error).__name__}: {error}). Your edits are safe."
