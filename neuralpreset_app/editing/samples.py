"""The sample photos. They are edited as copies, so that no sidecar lands among installed files."""

from pathlib import Path

from neuralpreset_app.formats.atomic import write_atomic, writing
from neuralpreset_app.paths import RESOURCES, user_folder


def copy_samples() -> Path:
    """The user's own folder of samples, with whatever was missing from it put back."""
    folder = user_folder() / "Sample photos"
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    for sample in (RESOURCES / "samples").iterdir():
        if sample.suffix in (".jpg", ".md") and not (folder / sample.name).exists():
            write_atomic(folder / sample.name, sample.read_bytes())
    return folder
