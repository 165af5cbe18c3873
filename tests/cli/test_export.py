import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, JpegImagePlugin

from neuralpreset_app.cli.main import main
from neuralpreset_app.color.spaces import DISPLAY_P3, profile_of
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Correction, Edit, Sliders
from neuralpreset_app.editing.grade import SavedEdit
from neuralpreset_app.editing.sidecar import save_edit
from neuralpreset_app.formats.photo import read_photo
from tests.photo_files import difference, save, scene

WARM, COLD = (
    (scene(1) * np.array(gains)).astype(np.uint8) for gains in ((1, 0.7, 0.4), (0.4, 0.7, 1))
)


@pytest.fixture
def photo(tmp_path):
    return save(tmp_path / "shoot" / "a.png")


@pytest.fixture
def exported(photo, tmp_path):
    def run(*options):
        call = [
            "export",
            photo,
            "-o",
            tmp_path / "out",
            "--format",
            "png",
            "--existing",
            "overwrite",
        ]
        assert main([*map(str, [*call, "--device", "cpu", *options])]) == 0
        return read_photo(tmp_path / "out" / "a.png").pixels

    return run


def warmth(pixels):
    return pixels[..., 0].mean() - pixels[..., 2].mean()


def test_by_default_a_photo_becomes_a_full_jpeg_without_loading_the_engine(photo, tmp_path):
    script = (
        "import sys; from neuralpreset_app.cli.main import main; main(sys.argv[1:]);"
        "print({'torch', 'numba'} & {*sys.modules})"
    )
    call = [sys.executable, "-c", script, "export", photo.parent, "-o", tmp_path / "out"]
    assert subprocess.check_output(call, text=True).splitlines() == ["Exported 1 photo.", "set()"]
    with Image.open(tmp_path / "out" / "a.jpg") as image:
        assert (image.size, JpegImagePlugin.get_sampling(image)) == ((96, 64), 0)
        assert image.quantization[0][0] == 3  # 16 in the standard's table, at quality 92


def test_a_style_and_auto_load_neither_torch_nor_a_compiler_once_compiled(photo, tmp_path):
    script = (
        "import sys; from neuralpreset_app.cli.main import main; main(sys.argv[1:]);"
        "print({'torch', 'numba.np.arraymath'} & {*sys.modules})"
    )
    call = [sys.executable, "-c", script, "export", photo, "--style", photo, "--auto", "-o"]
    outputs = [subprocess.check_output([*call, tmp_path / name], text=True) for name in "ab"]
    assert outputs[1].splitlines() == ["Exported 1 photo.", "set()"]
    assert (tmp_path / "a/a.jpg").read_bytes() == (tmp_path / "b/a.jpg").read_bytes()


def test_the_program_leaves_nothing_on_stderr_when_all_went_well(photo, tmp_path):
    call = [sys.executable, "-m", "neuralpreset_app", "export", photo, "-o", tmp_path / "out"]
    run = subprocess.run(call, capture_output=True, text=True, check=True)
    assert (run.stdout, run.stderr) == ("Exported 1 photo.\n", "")


def test_a_style_or_a_part_of_it_gives_the_look(exported, tmp_path):
    style = save(tmp_path / "style.png", np.hstack([WARM, COLD]))
    options = ("--style", style, "--palette", "100", "--style-region")
    assert (
        warmth(exported(*options, "0,0,50,100"))
        > 20
        > -20
        > warmth(exported(*options, "50,0,100,100"))
    )
    assert np.array_equal(exported("--style", style, "--strength", "0"), scene())


def test_a_flat_style_is_refused_by_name(photo, tmp_path, capsys):
    style = save(tmp_path / "wall.png", np.full((40, 40, 3), 200, np.uint8))
    assert main(["export", str(photo), "-o", str(tmp_path / "out"), "--style", str(style)]) == 1
    assert "wall.png: this style is almost one flat tone" in capsys.readouterr().err


def test_a_style_photos_profile_is_applied(exported, tmp_path):
    wide = (DISPLAY_P3.from_srgb(np.float32(WARM / 255)) * 255).round().astype(np.uint8)
    styles = [
        save(tmp_path / "srgb.png", WARM),
        save(tmp_path / "p3.png", wide, icc_profile=profile_of(DISPLAY_P3)),
        save(tmp_path / "untagged.png", wide),
    ]
    plain, managed, dull = (exported("--style", style, "--palette", "100") for style in styles)
    assert difference(plain, managed).mean() < difference(plain, dull).mean() / 3


def test_a_black_and_white_style_is_never_passed_off_unchanged(exported, tmp_path):
    style = save(tmp_path / "grey.png", scene(1)[..., :1].repeat(3, axis=2))
    assert np.ptp(exported("--style", style), axis=2).mean() < np.ptp(scene(), axis=2).mean() / 4


def test_a_cube_is_applied_with_its_channels_in_order(exported, tmp_path):
    rows = (f"{r} {g / 2} {b / 4}" for b in (0, 1) for g in (0, 1) for r in (0, 1))
    (tmp_path / "a.cube").write_text("\n".join(["LUT_3D_SIZE 2", *rows]))
    pixels = exported("--preset", tmp_path / "a.cube", "--no-protect-skin")
    assert difference(pixels, scene() * (1, 0.5, 0.25)).max() <= 1


def test_without_a_look_the_saved_edit_is_applied(exported, photo, engine):
    assert np.array_equal(exported(), scene())
    darker = Edit(correction=Correction(offsets=Sliders(exposure=-1)))
    save_edit(photo, SavedEdit(engine.grade(analyze(read_photo(photo)), darker)))
    assert exported().mean() == pytest.approx(scene().mean() * 0.72, rel=0.05)


def test_a_bad_file_gives_status_one_and_the_others_are_written(photo, tmp_path, capsys):
    (photo.parent / "bad.jpg").write_text("not a photo")
    assert main(["export", str(photo.parent), "gone.jpg", "-o", str(tmp_path / "out")]) == 1
    errors = capsys.readouterr().err
    assert "bad.jpg: this is not a" in errors
    assert "gone.jpg: the file is not there" in errors
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.jpg"]


def test_unusable_weights_stop_the_batch_with_one_message(photo, tmp_path, capsys):
    call = ["export", photo, save(photo.with_name("b.png")), "-o", tmp_path / "out"]
    assert main([*map(str, call), "--auto-weights", str(photo)]) == 1
    assert capsys.readouterr().err.count("neuralpreset:") == 1


def test_a_folder_without_photos_is_an_error(tmp_path, capsys):
    assert main(["export", str(tmp_path), "-o", str(tmp_path / "out")]) == 1
    assert "no photos" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "options",
    [
        "--bits 16",
        "--quality 101",
        "--long-edge 0",
        "--strength 151",
        "--palette nan",
        "--name {nme}",
        "--recipe unknown",
        "--style a.jpg --preset b",
        "--style-region 0,0,50,50",
        "--style a.jpg --style-region 50,0,10,10",
    ],
)
def test_a_wrong_call_gives_status_two(photo, tmp_path, options):
    with pytest.raises(SystemExit) as exit_:
        main(["export", str(photo), "-o", str(tmp_path / "out"), *options.split()])
    assert exit_.value.code == 2
    assert not (tmp_path / "out").exists()


def test_a_recipe_is_saved_and_options_adjust_it(photo, tmp_path):
    call = ["export", str(photo), "-o", str(tmp_path / "out")]
    assert main([*call, *"--format TIF --bits 16 --long-edge 48 --save-recipe Lab".split()]) == 0  # noqa: SIM905
    assert main([*call, "--recipe", "lab", "--format", "webp"]) == 0
    assert read_photo(tmp_path / "out" / "a.webp").pixels.shape == (32, 48, 3)
