import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def user_home(tmp_path_factory, monkeypatch):
    """An empty folder in place of the user's own presets and settings."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("NEURALPRESET_HOME", str(home))
    return home


@pytest.fixture(scope="session")
def shared_data():
    """Real photos and other programs' files, whose licences keep them out of the repository."""
    if not SHARED_DATA.is_dir():
        pytest.skip("needs the test data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def engine():
    from neuralpreset_app.editing.engine import Engine

    return Engine("cpu")


@pytest.fixture(scope="session")
def samples():
    """The shipped sample photos by name, as uint8 sRGB of at most 480 pixels a side."""
    import numpy as np
    from PIL import Image, ImageOps

    from neuralpreset_app.paths import RESOURCES

    return {
        path.stem: np.array(ImageOps.contain(Image.open(path).convert("RGB"), (480, 480)))
        for path in sorted((RESOURCES / "samples").glob("*.jpg"))
    }
