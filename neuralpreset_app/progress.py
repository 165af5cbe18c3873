"""Progress bars for the terminal."""

import threading

from tqdm import tqdm, trange

__all__ = ["tqdm", "trange"]

# Its own lock spans processes. That starts a second Python to track it, which warns as we leave.
tqdm.set_lock(threading.RLock())
