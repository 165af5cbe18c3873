"""The processor's cores: how many there are, and the one pool that spreads a job over them."""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
"""Those that this process may use, which a container or `taskset` can make fewer than all."""

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_POOL = ThreadPoolExecutor(CORES, thread_name_prefix="lookup")


def on_all_cores[Part](work: Callable[[Part], object], parts: Sequence[Part]) -> None:
    """This thread takes parts too, so it never waits for a pool that is busy or slow to wake."""
    left = iter(parts)

    def take_parts() -> None:
        for part in left:
            work(part)

    others = [_POOL.submit(take_parts) for _ in range(min(CORES, len(parts)) - 1)]
    try:
        take_parts()
    finally:
        for other in others:
            if not other.cancel():
                other.result()


def share_cores() -> None:
    """For the program, before NumPy loads. The Python API leaves these settings to its caller."""
    # The matrices are tiny, and the pools of torch and BLAS would only spin against our own.
    # torch obeys MKL's setting even without MKL. OpenMP's own would slow LibRaw's demosaicing too.
    os.environ.setdefault("MKL_NUM_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    # By default a busy thread keeps the interpreter 5 ms each time another wants it.
    sys.setswitchinterval(0.0005)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # glibc would give each frame's memory back to the system, and fault it in again.
        mallopt(_M_ARENA_MAX, 1)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)
