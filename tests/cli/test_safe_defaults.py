import shutil
import subprocess

import pytest
from PIL import Image

from neuralpreset_app.cli.main import main


def run(*arguments):
    return main([*map(str, arguments)])


@pytest.fixture
def photo(tmp_path, samples):
    (tmp_path / "shoot").mkdir()
    Image.fromarray(samples["portrait"]).save(path := tmp_path / "shoot/a.jpg")
    return path


def test_overwriting_spares_the_style_photo(tmp_path, photo, samples):
    Image.fromarray(samples["sunset"]).save(style := tmp_path / "a.jpg")
    before = style.read_bytes()
    assert run("export", photo, "-o", tmp_path, "--style", style, "--existing", "overwrite") == 0
    assert style.read_bytes() == before
    assert (tmp_path / "a-2.jpg").exists()


def test_skipping_adds_nothing_the_second_time_beside_the_originals(photo):
    for _ in range(2):
        options = "--name", "{name}_web", "--existing", "skip"
        assert run("export", photo.parent, "-o", photo.parent, *options) == 0
    assert sorted(path.name for path in photo.parent.iterdir()) == ["a.jpg", "a_web.jpg"]


@pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")
def test_an_export_names_no_client_folder_or_place(tmp_path, photo):
    tags = "XMP-xmpMM:DerivedFromFilePath", "XMP-photoshop:History", "XMP-dc:Coverage"
    command = ["exiftool", "-q", *(f"-{tag}=/Clients/Smith" for tag in tags), photo]
    subprocess.run(command, check=True)
    assert photo.read_bytes().count(b"Smith") == 3
    assert run("export", photo, "-o", tmp_path / "out") == 0
    assert b"Smith" not in (tmp_path / "out/a.jpg").read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        ["export", "--preset", ""],
        ["export", "--preset", "No Such Look"],
        ["preset", "create", "--keep-light"],
    ],
)
def test_an_option_that_would_do_nothing_is_a_wrong_call(tmp_path, photo, command):
    with pytest.raises(SystemExit, match="2"):
        run(*command, photo, "-o", tmp_path / "x.npreset")
    assert not (tmp_path / "x.npreset").exists()
