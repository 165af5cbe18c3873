"""The installed program, in a window of an X server of its own, worked with xdotool."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageGrab

from neuralpreset_app.editing.sidecar import load_edit
from tests.editing.made_shoot import write_photo


@pytest.fixture
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def eventually(condition):
    deadline = time.monotonic() + 180
    while not (met := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return met


def test_keys_and_clicks_edit_the_photo_and_a_kill_loses_nothing(screen, folder):
    environment = os.environ | {"DISPLAY": screen, "QT_QPA_PLATFORM": "xcb"}

    def xdotool(words):
        done = subprocess.run(
            ["xdotool", *words.split()], env=environment, capture_output=True, text=True
        )
        return done.stdout.strip()

    def canvas():
        return np.asarray(ImageGrab.grab((400, 200, 880, 480), xdisplay=screen)).astype(int)

    with subprocess.Popen(
        [sys.executable, "-m", "neuralpreset_app", folder], env=environment
    ) as editor:
        try:
            window = eventually(lambda: xdotool(r"search --onlyvisible --name Neural.Preset$"))
            xdotool(f"windowfocus --sync {window}")
            eventually(lambda: canvas().std() > 20)
            plain = canvas()
            xdotool("mousemove 190 455 click 1 mousemove 640 50 key 4 p")
            eventually(lambda: abs(canvas() - plain).mean() > 4)
            xdotool("keydown backslash")
            eventually(lambda: abs(canvas() - plain).mean() < 3)
            xdotool("keyup backslash")
            eventually(lambda: abs(canvas() - plain).mean() > 4)
            xdotool("key ctrl+shift+s")
            eventually(lambda: all(map(load_edit, folder.glob("*.jpg"))))
        finally:
            editor.kill()
    first = load_edit(folder / "a.jpg")
    assert (first.rating, first.flag) == (4, "pick")
    assert load_edit(folder / "d.jpg").grade.edit == first.grade.edit


def test_the_first_photo_is_painted_before_torch_or_numba_is_imported(folder):
    script = """
import os, sys
from pathlib import Path
from neuralpreset_app.gui.app import application, open_window
app = application()
window = open_window([Path(sys.argv[1])])
def painted():
    canvas = window.canvas
    if canvas.after:
        print(sorted({"torch", "numba"} & set(sys.modules)), flush=True)
        os._exit(0)
window.canvas.painted.connect(painted)
app.exec()
"""
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    said = subprocess.run(
        [sys.executable, "-c", script, folder],
        env=environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert said.stdout == "[]\n"


def test_a_dense_screen_gets_a_pixel_for_each_of_its_own(tmp_path):
    script = """
import sys
from pathlib import Path
from neuralpreset_app.gui.app import application
from tests.gui.driver import Driver, wait_until
app = application()
editor = Driver([Path(sys.argv[1])])
editor.studio.load_models = lambda: None
wait_until(lambda: editor.canvas.photo_size)
editor.canvas.grab().save(sys.argv[2])
editor.close()
"""
    stripes = np.tile(np.uint8([[[0] * 3, [255] * 3]]), (800, 600, 1))
    command = [
        sys.executable,
        "-c",
        script,
        write_photo(tmp_path / "in.png", stripes),
        tmp_path / "out.png",
    ]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "QT_SCALE_FACTOR": "2"}
    subprocess.run(command, env=environment, check=True, timeout=120, cwd=Path(__file__).parents[2])
    shown = np.asarray(Image.open(tmp_path / "out.png").convert("L"))
    assert [(shown == level).sum() for level in (0, 255)] == [800 * 600] * 2
