import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.cube import MAX_CUBE_BYTES, decode_cube, encode_cube, read_cube

PROBE = np.array([0.25, 0.5, 0.75], np.float32)
# Multiplies red, green and blue by 1, 0.5 and 0.25. Red changes fastest.
ROWS = "".join(f"{r} {g} {b}\n" for b in (0, 0.25) for g in (0, 0.5) for r in (0, 1))
SCALE = 'TITLE "Scale"\nLUT_3D_SIZE 2\n' + ROWS


def probe(text):
    data = text if isinstance(text, bytes) else text.encode()
    return decode_cube(data, Path("look.cube")).apply(PROBE)


def test_other_programs_files_give_their_listed_values(shared_data):
    listing = (shared_data / "files/SOURCES.md").read_text(encoding="utf-8")
    listed = dict(re.findall(r"^\| `cube/(\S+)` .*\| ([-\d. ]+) \|$", listing, re.MULTILINE))
    assert set(listed) == {path.name for path in (shared_data / "files/cube").iterdir()}
    for name, values in listed.items():
        result = read_cube(shared_data / "files/cube" / name).apply(PROBE)
        assert result == pytest.approx([float(v) for v in values.split()], abs=1e-4), name


@pytest.mark.parametrize(
    "text",
    [
        SCALE,
        "\ufeff" + SCALE.replace("\n", "\r\n"),
        SCALE.replace("\n", "\r"),
        SCALE.replace("\n", "  \n\n\t").replace(" 0", "\t0"),
        SCALE.lower().rstrip(),
        "# 电影\n" + SCALE.replace("SIZE 2", "SIZE 2 # corners only\nLUT_IN_VIDEO_RANGE"),
        "# café\n".encode("latin-1") + SCALE.encode(),
        SCALE.replace("0.25", "2.5E-01").replace("0.5", "+.5"),
    ],
)
def test_red_changes_fastest_however_the_file_was_saved(text):
    assert probe(text) == pytest.approx([0.25, 0.25, 0.1875])


def test_a_domain_scales_each_channel_and_clamps():
    text = "LUT_3D_SIZE 2\nDOMAIN_MIN -0.75 0 0\nDOMAIN_MAX 1.25 2 0.5\n" + ROWS
    assert probe(text) == pytest.approx([0.5, 0.125, 0.25])


def test_a_shaper_comes_before_the_cube_each_with_its_range():
    header = "LUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 4\n"
    assert probe(header + "4 4 4\n0 0 0\n" + ROWS) == pytest.approx([0.875, 0.375, 0.15625])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SCALE.replace("1 0.5 0\n", "1 0,5 0\n"), "line 6: expected 3 number.*0,5"),
        (SCALE.replace("1 0.5 0\n", "1 0.5\n"), "line 6: expected 3"),
        (SCALE.replace("1 0.5 0\n", "1 nan 0\n"), "line 6: expected 3"),
        (SCALE.replace("1 0.5 0\n", ""), "line 9: the file ends after 7 of 8 rows"),
        (SCALE + "1 1 1\n", "line 11: more than the 8 rows"),
        ("LUT_3D_SIZE 100000\n", "line 1: LUT_3D_SIZE must be .* 2 to 144"),
        ("LUT_3D_SIZE 2\nLUT_3D_SIZE 3\n", "line 2: a second"),
        ("<html>\n", "line 1: .*is this a .cube"),
        ("LUT_2D_SIZE 2\n", "line 1: 'LUT_2D_SIZE' is neither"),
        ("DOMAIN_MAX 1 0 1\n" + SCALE, "must end above its start"),
        ("", "not a .cube"),
    ],
)
def test_a_fault_is_named_with_its_line(text, cause):
    with pytest.raises(FileError, match=f"look.cube: .*{cause}"):
        probe(text)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.cube").open("wb") as file:
        file.truncate(MAX_CUBE_BYTES + 1)
    with pytest.raises(FileError, match="too large"):
        read_cube(tmp_path / "huge.cube")


def test_a_written_cube_is_plain_ascii_with_red_fastest():
    table = Table(lattice(2) * np.array([1.2, 0.5, -0.25], np.float32))
    lines = encode_cube(table, "Été\nLUT_1D_SIZE 2").decode("ascii").split("\n")
    assert [line for line in lines if not line.startswith("#")][:4] == [
        "LUT_3D_SIZE 2",
        "0.000000 0.000000 0.000000",
        "1.000000 0.000000 0.000000",
        "0.000000 0.500000 0.000000",
    ]


@given(arrays(np.float32, (3, 3, 3, 3), elements=st.floats(0, 1, width=32)), st.text())
def test_any_table_comes_back_to_six_decimals(values, name):
    lut = decode_cube(encode_cube(Table(values), name), Path("look.cube"))
    assert np.abs(lut.cube - values).max() < 1e-6
