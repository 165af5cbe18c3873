"""How many photos are in work at once: as many as the cores and the free memory allow."""

import threading

import psutil

from neuralpreset_app.cores import CORES

_SHARE_OF_FREE_MEMORY = 0.6
_MOST_WORKERS = 12


def default_workers() -> int:
    """One more than the cores, which stay busy while a photo waits for the disk."""
    return min(CORES + 1, _MOST_WORKERS)


def spare_memory() -> int:
    return int(psutil.virtual_memory().available * _SHARE_OF_FREE_MEMORY)


class Admission:
    """Lets photos in by their need of memory. One alone is always let in, however large."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._needs: list[int] = []
        self._changed = threading.Condition()

    def enter(self, need: int) -> None:
        def fits() -> bool:
            # Those inside are counted in full, since they may not have taken their memory yet.
            return len(self._needs) < self._workers and sum(self._needs) + need <= spare_memory()

        with self._changed:
            self._changed.wait_for(lambda: not self._needs or fits())
            self._needs.append(need)

    def leave(self, need: int) -> None:
        with self._changed:
            self._needs.remove(need)
            self._changed.notify()
