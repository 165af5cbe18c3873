import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from neuralpreset_app.color.looks import Lut, StyleLook, TableLook
from neuralpreset_app.errors import FileError, UserError
from neuralpreset_app.formats import npreset
from neuralpreset_app.formats.npreset import (
    Preset,
    decode_preset,
    encode_preset,
    read_preset,
    write_preset,
)

FROZEN = Path(__file__).parent / "frozen"
GREYS = StyleLook(np.array([[0, 0, 0], [128, 128, 128]], np.uint8))
CUBE = {"kind": "table", "cube": {"size": 2, "domain": [[0, 0, 0], [1, 1, 1]]}}


def zipped(members=None, method=zipfile.ZIP_DEFLATED, **changes):
    """A file written from the specification alone."""
    look = {"kind": "style", "size": 2}
    fields = {"format": "npreset", "version": 1, "name": "Grey", "look": look} | changes
    members = {"preset.json": json.dumps(fields), "colors.u8": GREYS.colors.tobytes()} | (
        members or {}
    )
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def decode(data):
    return decode_preset(data, Path("look.npreset"))


def test_every_format_version_has_frozen_files():
    versions = range(1, npreset.VERSION + 1)
    wanted = {f"{kind}-v{n}.npreset" for kind in ("style", "table") for n in versions}
    assert wanted <= {path.name for path in FROZEN.iterdir()}


def test_a_version_1_table_still_reads():
    preset = read_preset(FROZEN / "table-v1.npreset")
    assert (preset.name, preset.group, preset.author) == ("Été <b>x</b>", "Film", "A. Photographer")
    assert (preset.licence, preset.tags) == ("CC0-1.0", ("warm", "matte"))
    assert (preset.strength, preset.tone, preset.color, preset.auto) == (0.8, 0.9, 1.1, True)
    assert not preset.look.adapt
    # Curves that halve over 0..2, then a cube that scales by 1, 0.5 and 0.25.
    result = preset.look.lut.apply(np.array([0.5, 1, 1.5], np.float32))
    assert result == pytest.approx([0.25, 0.25, 0.1875])


def test_a_version_1_style_still_reads():
    preset = read_preset(FROZEN / "style-v1.npreset")
    assert (preset.name, preset.palette, preset.look.colors.shape) == ("Frozen", 0.25, (4096, 3))


def test_the_least_file_of_the_specification_reads_with_defaults():
    assert decode(zipped(added_later=[1])) == Preset("Grey", GREYS)


def test_json_saved_by_a_windows_editor_reads():
    with zipfile.ZipFile(io.BytesIO(zipped())) as archive:
        text = b"\xef\xbb\xbf" + archive.read("preset.json").replace(b", ", b",\r\n")
    assert decode(zipped({"preset.json": text})) == Preset("Grey", GREYS)


texts = st.text(max_size=40)
numbers = st.floats(-4, 4, width=32)
looks = st.one_of(
    st.builds(StyleLook, arrays(np.uint8, (5, 3))),
    st.builds(
        TableLook,
        st.builds(
            Lut,
            arrays(np.float32, (2, 2, 2, 3), elements=numbers),
            st.none() | arrays(np.float32, (4, 3), elements=numbers),
        ),
        st.booleans(),
    ),
)


@given(looks, texts, texts, st.floats(0, 1.5), st.none() | st.floats(0, 1))
def test_any_preset_comes_back_exactly(look, name, author, strength, palette):
    preset = Preset(f"a{name}", look, author=author, strength=strength, palette=palette)
    assert decode(encode_preset(preset)) == preset


def test_the_largest_style_preset_is_under_64_kb_and_holds_only_colours():
    colors = np.random.default_rng(0).integers(0, 256, (npreset.MAX_STYLE_COLORS, 3), np.uint8)
    data = encode_preset(Preset("Client", StyleLook(colors)))
    assert len(data) < 64_000
    assert zipfile.ZipFile(io.BytesIO(data)).namelist() == ["preset.json", "colors.u8"]


def test_names_stay_text_but_cannot_steer_a_terminal():
    assert decode(zipped(name="../<b>x</b>")).name == "../<b>x</b>"
    assert decode(zipped(name="a\x1b[2J\nb")).name == "a [2J b"
    with pytest.raises(UserError, match="name: cannot be empty"):
        Preset(" \n", GREYS)


REFUSALS = {
    "damaged, or is no zip": zipped()[:100],
    "made by a newer Neural Preset .format 2": zipped(version=2, look="a new kind"),
    "version": zipped(version="1"),
    "format": zipped(format="other"),
    "preset.json: Invalid JSON": zipped({"preset.json": "[" * 5000}),
    "preset.json is too large": zipped({"preset.json": " " * 100_000}),
    "name: String should have at most 200": zipped(name="x" * 201),
    "strength": zipped(strength=float("nan")),
    "palette": zipped(palette=2),
    "colors.u8 is cut short": zipped({"colors.u8": b"123"}),
    "colors.u8 is too large": zipped({"colors.u8": bytes(10_000_000)}),
    "another method than Deflate": zipped(method=zipfile.ZIP_BZIP2),
    "colors.u8 is damaged": zipped(method=zipfile.ZIP_STORED).replace(b"\x80\x80", b"\x80\x81"),
    "cube.f32 is missing": zipped(look=CUBE),
    "no colours": zipped({"cube.f32": np.full(24, np.nan, "<f4").tobytes()}, look=CUBE),
    "size.*144": zipped(look=CUBE | {"cube": CUBE["cube"] | {"size": 145}}),
    "domain": zipped(look=CUBE | {"cube": {"size": 2, "domain": [[0, 0, 0], [1, 0, 1]]}}),
    "neither curves nor a cube": zipped(look={"kind": "table"}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(cause):
    with pytest.raises(FileError, match=f"look.npreset: .*{cause}"):
        decode(REFUSALS[cause])


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.npreset").open("wb") as file:
        file.truncate(npreset.MAX_FILE_BYTES + 1)
    with pytest.raises(FileError, match="too large for a preset"):
        read_preset(tmp_path / "huge.npreset")


def test_writing_never_replaces_a_file(tmp_path):
    write_preset(tmp_path / "a.npreset", Preset("First", GREYS))
    with pytest.raises(FileError, match="already there"):
        write_preset(tmp_path / "a.npreset", Preset("Second", GREYS))
    assert read_preset(tmp_path / "a.npreset").name == "First"
