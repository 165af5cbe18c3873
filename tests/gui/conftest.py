import shutil
import threading
from datetime import timedelta

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication

from neuralpreset_app.gui.app import application
from tests.editing.made_shoot import START, framed, write_photo
from tests.gui.driver import Driver


@pytest.fixture(scope="session")
def themed(qapp):
    return application()


@pytest.fixture
def launch(themed, qtbot):
    """Opens editors. A test fails if a thread or a window outlives them, or if a slot raises."""
    threads, editors = set(threading.enumerate()), []

    def launch(*paths, settle=True):
        if editors:
            editors.pop().close()
        editors.append(Driver(paths))
        return editors[-1].settle() if settle else editors[-1]

    yield launch
    for editor in editors:
        editor.close()
    QApplication.clipboard().clear()
    # The lookup's pool and the command line's progress bar belong to the process.
    leaked = [
        t.name
        for t in set(threading.enumerate()) - threads
        if not t.name.startswith(("lookup", "tqdm"))
    ]
    assert not leaked
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture(scope="session")
def _originals(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("originals"), np.random.default_rng(0)
    for number, name in enumerate(("mountains", "autumn", "portrait", "sunset")):
        pixels = framed(name, random, 360 if number else 1200)
        write_photo(folder / f"{'abcd'[number]}.jpg", pixels, START + timedelta(minutes=number))
    write_photo(folder / "style.jpeg", framed("dandelions", random, 300))
    return folder


@pytest.fixture
def folder(_originals, tmp_path):
    """a.jpg, 1200 pixels wide, and the smaller b, c and d, a minute apart."""
    return shutil.copytree(
        _originals, tmp_path / "Šhoot & co", ignore=shutil.ignore_patterns("style*")
    )


@pytest.fixture
def style(_originals):
    return _originals / "style.jpeg"


@pytest.fixture
def editor(launch, folder):
    return launch(folder)
