"""Errors whose messages are written for photographers."""

from pathlib import Path


class UserError(Exception):
    """Something that the user can put right. Interfaces show its message, never a traceback."""


class FileError(UserError):
    """A file that cannot be read or written, and why."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = Path(path)
        self.cause = cause
