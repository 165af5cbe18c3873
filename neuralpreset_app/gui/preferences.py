"""What the window remembers between runs."""

import base64
import json
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from neuralpreset_app.errors import UserError
from neuralpreset_app.export.recipe import Recipe
from neuralpreset_app.formats.atomic import make_folder, write_atomic
from neuralpreset_app.paths import user_folder

MOST_RECENT = 8


class Preferences(BaseModel):
    model_config = ConfigDict(val_json_bytes="base64")

    recent: list[Path] = []
    last_photo: Path | None = None
    geometry: bytes = b""
    panel_widths: tuple[int, int] | None = None
    filmstrip_height: int | None = None
    grid: bool = False
    display_profile: Path | None = None
    auto_weights: Path | None = None
    export_recipe: str = ""
    custom_recipe: Recipe | None = None
    author: str = ""
    licence: str = ""

    @property
    def last_recipe(self) -> str | Recipe:
        return self.export_recipe or self.custom_recipe or ""

    def remember_recipe(self, name: str, recipe: Recipe) -> None:
        """Without a name, what leaks a place or replaces files must be asked for each time."""
        self.export_recipe = name
        self.custom_recipe = replace(recipe, keep_location=False, existing=Recipe.existing)

    def remember_folder(self, folder: Path) -> None:
        self.recent = [folder, *(known for known in self.recent if known != folder)][:MOST_RECENT]


def load_preferences() -> Preferences:
    """Nothing in them is worth an error: a missing or damaged file gives the defaults."""
    try:
        return Preferences.model_validate(json.loads(_file().read_bytes()))
    except OSError, ValueError, UserError:
        return Preferences()


def save_preferences(preferences: Preferences) -> None:
    # pydantic's own JSON refuses a path that is not valid Unicode, as from an old archive.
    stored = preferences.model_dump()
    make_folder(_file().parent)
    write_atomic(_file(), json.dumps(stored, indent=1, default=_as_text).encode(), replace=True)


def _as_text(value: bytes | Path) -> str:
    return base64.urlsafe_b64encode(value).decode() if isinstance(value, bytes) else str(value)


def _file() -> Path:
    return user_folder() / "window.json"
