"""A short job with an installed Neural Preset, in a home of its own and far from the checkout."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from PIL import Image

from contents import ROOT
from neuralpreset_app.color.srgb import to_linear
from tests.photo_files import save_dng

SAMPLES = ROOT / "resources" / "samples"
LINUX = sys.platform == "linux"
PATIENCE = 600  # seconds


class Trial:
    """`without_python` leaves nothing on the path and, under root, runs as `nobody`."""

    def __init__(self, scratch: Path, *, without_python: bool = False) -> None:
        self.scratch, self._frozen = scratch, without_python
        self._home = scratch / "home"
        self._as: dict[str, Any] = {}
        self._environment = {"HOME": str(self._home), "PATH": "", "LANG": "C.UTF-8"}
        self._user = self._home / ".local" / "share" / "neuralpreset"
        self._cache = self._home / ".cache" / "neuralpreset"
        if not LINUX:  # There, the user's folders do not follow HOME.
            self._environment = {**os.environ, "PATH": "", "NEURALPRESET_HOME": str(self._user)}
            self._cache = self._user / "cache"
        _write_photos(self._home)
        if without_python and LINUX and os.geteuid() == 0:
            self._as = {"user": "nobody", "group": 65534, "extra_groups": []}
            scratch.chmod(0o755)
            for path in self._home, *self._home.rglob("*"):
                shutil.chown(path, "nobody")

    def install(self, script: Path) -> Path:
        """Run the Linux archive's install.sh, and return the command that it made."""
        self._run(script, PATH=os.defpath)
        shared = self._user.parent
        subprocess.run(
            ["desktop-file-validate", shared / "applications/neuralpreset.desktop"], check=True
        )
        assert "application/x-npreset:*.npreset" in (shared / "mime/globs2").read_text()
        assert "x-npreset=neuralpreset" in (shared / "applications/mimeinfo.cache").read_text()
        return self._home / ".local" / "bin" / "neuralpreset"

    def try_program(self, command: Path, editor: Path | None = None) -> None:
        assert "Golden Hour" in self._run(command, "preset", "list")
        self._run(command, "preset", "create", "style.jpg", "-o", "Trial.npreset")
        # This is the job that loads torch.
        self._run(command, "preset", "from-pair", "style.jpg", "style.jpg", "-o", "Pair.npreset")
        self._export(command)
        if self._frozen:
            self._keep_kernels(command)
            self._grade_video(command)
        self._edit(editor or command)
        print(f"{command.name} exported a RAW, a HEIC and a JPEG, and opened its window.")

    def _export(self, command: Path) -> None:
        """It must give the pixels that the checkout gives."""
        job = ["export", "shoot", "--preset", "Trial.npreset", "--auto", "--format", "png", "-o"]
        self._run(command, *job, "out")
        checkout = [sys.executable, "-m", "neuralpreset_app", *job, self.scratch / "expected"]
        own = {"PYTHONPATH": str(ROOT), "NEURALPRESET_HOME": str(self.scratch / "checkout")}
        subprocess.run(checkout, cwd=self._home, env=os.environ | own, check=True)
        for name in "raw.png", "heic.png", "jpeg é.png":
            made, expected = (
                np.asarray(Image.open(folder / name), float)
                for folder in (self._home / "out", self.scratch / "expected")
            )
            assert expected.std() > 10
            assert np.abs(made - expected).mean() < 0.5, name

    def _keep_kernels(self, command: Path) -> None:
        """They are compiled once, whatever folder the command is run from."""

        def compiled() -> dict[Path, int]:
            return {path: path.stat().st_mtime_ns for path in self._home.rglob("*.nbc")}

        before = compiled()
        assert before
        assert all(path.is_relative_to(self._cache) for path in before)
        job = ["export", ".", "--preset", "../Trial.npreset", "--auto", "--format", "png"]
        self._run(command, *job, "-o", "../again", folder="shoot")
        assert compiled() == before

    def _grade_video(self, command: Path) -> None:
        self._run(command, "video", "clip.mp4", "-o", "graded.mp4", "--preset", "Trial.npreset")
        assert (self._home / "graded.mp4").stat().st_size > 1000

    def _edit(self, editor: Path) -> None:
        """Open the shoot and a preset, as a double click does. On Linux, press Auto too."""
        log = self.scratch / "editor.log"
        with _screen() as screen, log.open("w") as said:
            call = self._call(**screen) | {"stdout": said, "stderr": said}
            with subprocess.Popen([editor, "shoot", "Trial.npreset"], **call) as process:

                def wait(what: str, met: Callable[[], object]) -> None:
                    deadline = time.monotonic() + PATIENCE
                    while not met():
                        alive = process.poll() is None and time.monotonic() < deadline
                        assert alive, f"No {what}. The editor said:\n{log.read_text()}"
                        time.sleep(0.3)

                try:
                    wait("open folder", (self._user / "window.json").exists)
                    wait("installed preset", lambda: [*self._user.glob("presets/*.npreset")])
                    if LINUX:
                        focus = "search --onlyvisible --name Neural.Preset$ windowfocus --sync"
                        wait("window", lambda: _xdotool(focus, screen))
                        _xdotool("key a", screen)
                        wait("saved edit", lambda: [*self._home.glob("shoot/*.npedit")])
                        _xdotool("key ctrl+q", screen)
                        assert process.wait(PATIENCE) == 0
                finally:
                    process.kill()
        assert "Traceback" not in log.read_text(), log.read_text()

    def _run(self, *command: str | Path, folder: str = "", **environment: str) -> str:
        call = self._call(folder, **environment)
        done = subprocess.run(command, capture_output=True, timeout=PATIENCE, **call)
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        return str(done.stdout.decode(errors="replace"))

    def _call(self, folder: str = "", **environment: str) -> dict[str, Any]:
        return {"cwd": self._home / folder, "env": self._environment | environment, **self._as}


def _write_photos(home: Path) -> None:
    import av

    shoot = home / "shoot"
    shoot.mkdir(parents=True)
    shutil.copy(SAMPLES / "sunset.jpg", home / "style.jpg")
    shutil.copy(SAMPLES / "portrait.jpg", shoot / "jpeg é.jpg")
    photo = Image.open(SAMPLES / "mountains.jpg").resize((720, 480))
    pillow_heif.from_pillow(photo).save(shoot / "heic.HEIC")
    save_dng(shoot / "raw.dng", to_linear(np.asarray(photo) / 255) / 2)
    with av.open(home / "clip.mp4", "w") as clip:
        stream = clip.add_stream("mpeg4", 25, width=720, height=480)
        for frame in [av.VideoFrame.from_image(photo) for _ in range(3)] + [None]:
            clip.mux(stream.encode(frame))


@contextmanager
def _screen() -> Iterator[dict[str, str]]:
    """On Linux a virtual screen, as the environment that names it. Elsewhere, the real one."""
    if not LINUX:
        yield {}
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield {"DISPLAY": f":{server.stdout.readline().strip()}"}
        finally:
            server.terminate()


def _xdotool(words: str, screen: dict[str, str]) -> bool:
    return subprocess.run(["xdotool", *words.split()], env=os.environ | screen).returncode == 0
