"""Undo and redo. A step holds the saved edits to put back, for one photo or for thousands."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path

from neuralpreset_app.editing.grade import SavedEdit

MOST_STEPS = 500


@dataclass(frozen=True)
class Step:
    name: str
    edits: Mapping[Path, SavedEdit]


class History:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._gesture: Hashable = None

    def record(self, name: str, before: Mapping[Path, SavedEdit], gesture: Hashable = None) -> None:
        """Changes in a row with the same `gesture`, such as one drag of a slider, are one step."""
        if gesture is None or gesture != self._gesture:
            self.done = [*self.done[1 - MOST_STEPS :], Step(name, before)]
        self._gesture = gesture
        self.undone.clear()

    def undo(self, present: Mapping[Path, SavedEdit]) -> Step:
        return self._swap(self.done, self.undone, present)

    def redo(self, present: Mapping[Path, SavedEdit]) -> Step:
        return self._swap(self.undone, self.done, present)

    def _swap(
        self, source: list[Step], target: list[Step], present: Mapping[Path, SavedEdit]
    ) -> Step:
        step, self._gesture = source.pop(), None
        target.append(Step(step.name, {photo: present[photo] for photo in step.edits}))
        return step
