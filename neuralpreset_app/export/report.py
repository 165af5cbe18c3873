"""What a batch says while it runs, and at its end."""

from dataclasses import dataclass, field
from pathlib import Path

from neuralpreset_app.errors import FileError


@dataclass(frozen=True)
class Progress:
    done: int
    """Photos dealt with in any way, also by an earlier run of the same batch."""
    total: int
    failed: int = 0
    seconds_left: float | None = None
    """None until there is enough to go by."""


@dataclass
class Report:
    """Every file named here as exported is whole and on the disk. The keys are source photos."""

    total: int = 0
    written: dict[Path, Path] = field(default_factory=dict)
    resumed: dict[Path, Path] = field(default_factory=dict)
    """Exported by an earlier run that did not finish."""
    skipped: dict[Path, Path] = field(default_factory=dict)
    """Not exported, because this file was already there."""
    failed: dict[Path, FileError] = field(default_factory=dict)
    notes: dict[Path, list[str]] = field(default_factory=dict)
    """Exported, but without some of their metadata."""
    cancelled: bool = False

    @property
    def done(self) -> int:
        return len(self.written) + len(self.resumed) + len(self.skipped) + len(self.failed)

    def summary(self) -> str:
        """One sentence, such as "Exported 46 of 48 photos; 2 failed."."""
        exported = len(self.written) + len(self.resumed)
        share = f"{exported} of {self.total}" if exported < self.total else exported
        parts = [f"Exported {share} photo{'' if self.total == 1 else 's'}"]
        if self.resumed:
            parts[0] += f" ({len(self.resumed)} in an earlier run)"
        if self.skipped:
            parts.append(f"{len(self.skipped)} skipped as already there")
        if self.failed:
            parts.append(f"{len(self.failed)} failed")
        if self.cancelled:
            parts.append("cancelled, and the same export will go on from here")
        return "; ".join(parts) + "."

    def problems(self) -> list[str]:
        """A line for each failure and each note, naming the file and the cause."""
        lines = [
            str(error) if error.path == photo else f"{photo}: {error}"
            for photo, error in sorted(self.failed.items())
        ]
        return lines + [f"{photo}: {note}" for photo in self.notes for note in self.notes[photo]]
