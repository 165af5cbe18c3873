"""Tell the files of a process that still runs from those that a killed one left behind."""

import re

import psutil


def process_mark() -> str:
    """Names this process in a file's name, even once its number has been reused."""
    process = psutil.Process()
    return f"{process.pid}_{process.create_time():.0f}"


def is_running(mark: str) -> bool:
    """False too for any text that is no `process_mark`."""
    try:
        pid, started = map(int, re.split("[_-]", mark))
        process = psutil.Process(pid)
        # Linux derives the time from the clock, which is adjusted now and then.
        same = abs(process.create_time() - started) < 2
        return bool(same and process.status() != psutil.STATUS_ZOMBIE)
    except ValueError, OverflowError, psutil.Error:
        return False
