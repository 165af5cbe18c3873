"""Compiling a kernel with numba, whose cache on disk may save time but must never stop the work."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime.nrt import rtsys


def compiled[Kernel: Callable[..., Any]](**options: Any) -> Callable[[Kernel], Kernel]:
    """As `njit(nogil=True, cache=True, **options)`."""

    def decorate(function: Kernel) -> Kernel:
        dispatcher: Any = njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # neither the installation nor the home can be written to
            dispatcher._cache = _ForgivingCache(function)
        return cast(Kernel, dispatcher)

    return decorate


class _ForgivingCache(FunctionCache):
    """numba's own raises on a full disk, and at every start once a power cut has emptied a file."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            # numba's own first imports all of its compiler, which takes longer than most jobs.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        with suppress(OSError):
            self.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)
