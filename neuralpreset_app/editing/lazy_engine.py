"""The engine, started by whichever thread first needs it, since numba is slow to import."""

import gc
import threading
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from neuralpreset_app.editing.engine import Engine


class LazyEngine:
    """Call it for the engine. `given` is one to share, or the device for a new one."""

    def __init__(self, given: "Engine | str | None" = None) -> None:
        self._engine = given
        self._starting = threading.Lock()

    @property
    def is_started(self) -> bool:
        return not isinstance(self._engine, str | None)

    def __call__(self) -> "Engine":
        with self._starting:
            if self._engine is None or isinstance(self._engine, str):
                self._engine = _imported()(self._engine)
            return self._engine


@cache
def _imported() -> "type[Engine]":
    """The collector would walk numba's objects again and again, and find nothing to free."""
    gc.disable()
    try:
        from neuralpreset_app.editing.engine import Engine
    finally:
        gc.freeze()
        gc.enable()
    return Engine
