import io
import struct
import subprocess
import sys
import zlib
from contextlib import suppress

import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps, PngImagePlugin

from neuralpreset_app.color import icc
from neuralpreset_app.color.convert import convert
from neuralpreset_app.color.curves import LINEAR
from neuralpreset_app.color.picture import SRGB
from neuralpreset_app.color.spaces import ADOBE_RGB, DISPLAY_P3, SRGB_PRIMARIES, profile_of
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats import heif, jpeg, png, tiff
from neuralpreset_app.formats.photo import decode_photo, read_header, read_photo, read_preview
from tests.photo_files import difference, jpeg_bytes, save, scene

RAMP = np.arange(65536, dtype=np.uint16).reshape(256, 256, 1).repeat(3, axis=2)


def flat(*color):
    return np.full((16, 16, len(color)), color, np.uint8)


def avif_grid(tile, side, rows, columns):
    """The square AVIF `tile` repeated in a grid (ISO/IEC 23008-12), as large photos are."""

    def box(name, layout="", *values, rest=b""):
        content = struct.pack(f">{layout}", *values) + rest
        return struct.pack(">I4s", 8 + len(content), name) + content

    def found(name):
        start = tile.index(name) - 4
        return tile[start : start + int.from_bytes(tile[start : start + 4])]

    count, size = rows * columns, (columns * side, rows * side)
    grid, coded = struct.pack(">4B2H", 0, 0, rows - 1, columns - 1, *size), found(b"mdat")[8:]
    head = found(b"ftyp") + box(b"mdat", rest=grid + coded)
    entries = places = links = b""
    for item in range(1, count + 2):
        kind, data, size_property = (b"grid", grid, 1) if item == 1 else (b"av01", coded, 2)
        entries += box(b"infe", "B2xBH2x4sx", 2, item > 1, item, kind)
        places += struct.pack(">H2xHII", item, 1, head.index(data), len(data))
        links += struct.pack(">H4B", item, 3, size_property, 3, 4 if item > 1 else 0)
    properties = box(b"ispe", "4x2I", *size) + found(b"ispe") + found(b"colr") + found(b"av1C")
    parts = (
        found(b"hdlr"),
        box(b"pitm", "4xH", 1),
        box(b"iloc", "4xBxH", 0x44, count + 1, rest=places),
        box(b"iinf", "4xH", count + 1, rest=entries),
        box(b"iref", "4x", rest=box(b"dimg", f"{count + 2}H", 1, count, *range(2, count + 2))),
        box(
            b"iprp", rest=box(b"ipco", rest=properties) + box(b"ipma", "4xI", count + 1, rest=links)
        ),
    )
    return head + box(b"meta", "4x", rest=b"".join(parts))


def save_heic(path, pixels, **options):
    mode = "RGB;16" if pixels.dtype == np.uint16 else "RGB"
    size = pixels.shape[1], pixels.shape[0]
    pillow_heif.from_bytes(mode, size, pixels.tobytes()).save(path, quality=95, **options)
    return path


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp"])
def test_every_orientation_opens_upright(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = save(tmp_path / f"a{suffix}", exif=exif)
    with Image.open(path) as image:
        expected = ImageOps.exif_transpose(image)
    assert difference(read_photo(path).pixels, expected).max() <= 1
    assert read_header(path).size == expected.size


def test_a_heic_turned_by_its_container_and_by_exif_is_turned_once(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    path = save_heic(tmp_path / "a.heic", scene(), exif=exif.tobytes())
    assert difference(read_photo(path).pixels, np.rot90(scene(), -1)).mean() < 2


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_a_wide_gamut_photo_is_not_dull(tmp_path, suffix):
    options = {"icc_profile": profile_of(DISPLAY_P3), "lossless": True}
    path = save(tmp_path / f"a{suffix}", flat(200, 100, 50), **options)
    assert difference(read_preview(path, 8), (215, 93, 31)).max() <= 2


def test_a_cameras_adobe_rgb_mark_counts_unless_there_is_a_profile(tmp_path):
    mark = {"Exif.Photo.ColorSpace": "65535", "Exif.Iop.InteroperabilityIndex": "R03"}
    assert read_photo(save(tmp_path / "a.jpg", tags=mark)).space == ADOBE_RGB
    converted = save(tmp_path / "b.jpg", tags=mark, icc_profile=profile_of(SRGB))
    assert read_photo(converted).space == SRGB


def test_a_broken_profile_does_not_cost_the_photo(tmp_path):
    path = save(tmp_path / "a.jpg", icc_profile=profile_of(DISPLAY_P3)[:200])
    assert difference(convert(read_photo(path)), scene()).mean() < 1


def test_sixteen_bits_open_exactly(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", RAMP, byteorder=">", compression="zlib")
    tifffile.imwrite(tmp_path / "grey.tif", RAMP[..., 0], bigtiff=True)
    cv2.imwrite(str(tmp_path / "a.png"), RAMP)
    for path in tmp_path.iterdir():
        assert np.array_equal(read_photo(path).pixels, RAMP), path


def test_linear_light_is_encoded_without_losing_its_shadows(tmp_path):
    light = np.float32([[0, 1e-5, 0.18, 1, 7, np.nan]])[..., None].repeat(3, axis=2)
    profile = icc.write_profile("Linear", np.array(SRGB_PRIMARIES), LINEAR)
    tifffile.imwrite(tmp_path / "a.tif", light, photometric="rgb", iccprofile=profile)
    picture = read_photo(tmp_path / "a.tif")
    assert picture.space == SRGB
    assert picture.pixels[0, :, 0].tolist() == pytest.approx([0, 8, 30235, 65535, 65535, 0], abs=2)


def test_a_pngs_gamma_is_honoured(tmp_path):
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", (100_000).to_bytes(4))
    path = save(tmp_path / "a.png", flat(128, 128, 128), pnginfo=chunks)
    assert read_preview(path, 4)[0, 0].tolist() == [188] * 3


def test_cmyk_and_lab_open_in_their_colours(tmp_path):
    Image.new("CMYK", (16, 16), (0, 255, 255, 0)).save(tmp_path / "red.jpg")
    red, green, blue = read_preview(tmp_path / "red.jpg", 4)[0, 0]
    assert red > 200 > 70 > max(green, blue)
    tifffile.imwrite(tmp_path / "grey.tif", flat(128, 0, 0), photometric="cielab")
    assert difference(read_preview(tmp_path / "grey.tif", 4), 119).max() <= 1  # L* of 50
    deep = np.full((4, 4, 4), (32768, 0, 0, 40000), np.uint16)
    tifffile.imwrite(tmp_path / "deep.tif", deep, photometric="cielab", extrasamples=["unassalpha"])
    picture = read_photo(tmp_path / "deep.tif")
    assert (convert(picture)[0, 0].tolist(), picture.alpha[0, 0]) == ([119] * 3, 40000)


@pytest.mark.parametrize("options", [{}, {"byteorder": ">"}, {"bigtiff": True}])
@pytest.mark.parametrize("color", [(10, 20, 30), (100,)])
@pytest.mark.parametrize(
    ("meanings", "alpha"),
    [((2,), 50), ((0,), None), ((0, 0), None), ((0, 2), 51), ((0, 0, 0, 0, 2), 54)],
)
def test_an_extra_channel_is_transparency_only_where_the_file_says_so(
    tmp_path, options, color, meanings, alpha
):
    """In TIFF 6.0's ExtraSamples, 2 is alpha. Photoshop writes 0 for each saved selection."""
    tifffile.imwrite(
        tmp_path / "a.tif",
        flat(*color, *range(50, 50 + len(meanings))),
        photometric="rgb" if len(color) == 3 else "minisblack",
        planarconfig="contig",
        extrasamples=meanings,
        **options,
    )
    picture = read_photo(tmp_path / "a.tif")
    assert (picture.pixels == color).all()
    assert (None if picture.alpha is None else picture.alpha[0, 0]) == alpha


def test_deep_cmyk_with_photoshops_transparency_is_not_passed_off_as_blank(tmp_path):
    red = np.full((4, 4, 5), (0, 65535, 65535, 0, 65535), np.uint16)
    options = {"photometric": "separated", "planarconfig": "contig", "extrasamples": ["assocalpha"]}
    tifffile.imwrite(tmp_path / "a.tif", red, **options)
    with pytest.raises(FileError, match="16-bit CMYK with transparency"):
        read_photo(tmp_path / "a.tif")


@pytest.mark.parametrize(("dtype", "most"), [("u1", 255), ("u2", 65535), ("i2", 32767), ("f4", 1)])
def test_a_tiff_that_counts_from_white_is_no_negative(tmp_path, dtype, most):
    values = (np.array([[0, 0.2, 1]]) * most).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", values, photometric="miniswhite")
    assert convert(read_photo(tmp_path / "a.tif"))[0, :, 0].tolist() == [255, 204, 0]


def test_a_ycbcr_tiff_keeps_its_profile(tmp_path):
    photo = Image.fromarray(flat(200, 100, 50)).convert("YCbCr")
    photo.save(tmp_path / "a.tif", icc_profile=profile_of(DISPLAY_P3))
    assert difference(read_preview(tmp_path / "a.tif", 8), (215, 93, 31)).max() <= 3


@pytest.mark.parametrize("premultiplied", [False, True])
def test_a_half_transparent_avif_is_not_darkened(tmp_path, premultiplied):
    path = save(tmp_path / "a.avif", flat(200, 100, 50, 128), alpha_premultiplied=premultiplied)
    assert difference(read_photo(path).pixels, (200, 100, 50)).max() <= 3


def test_an_avif_of_many_tiles_opens(tmp_path):
    tile = save(tmp_path / "tile.avif", scene(0, 64, 64), quality=95).read_bytes()
    (tmp_path / "a.avif").write_bytes(avif_grid(tile, 64, rows=17, columns=16))
    assert (
        difference(read_photo(tmp_path / "a.avif").pixels[-64:, -64:], scene(0, 64, 64)).mean() < 2
    )


def test_a_ten_bit_hdr_heic_is_tone_mapped(tmp_path):
    codes = {"color_primaries": 9, "transfer_characteristics": 16, "matrix_coefficients": 9}
    bright = np.full((64, 64, 3), 0.58 * 65535, np.uint16)  # reference white, and 148 read as sRGB
    path = save_heic(tmp_path / "a.hif", bright, full_range_flag=1, **codes)
    assert read_photo(path).pixels.dtype == np.uint16
    assert 210 < read_preview(path, 8).mean() < 250


@pytest.mark.parametrize("name", ["a.PNG", "a.NEF", "no extension", "Hochzeit é 写真 [1].jpg"])
def test_the_name_does_not_change_the_picture(tmp_path, name):
    for clean in (save(tmp_path / "clean.jpg"), save(tmp_path / "clean.png")):
        (tmp_path / name).write_bytes(clean.read_bytes())
        assert np.array_equal(read_photo(tmp_path / name).pixels, read_photo(clean).pixels)
        assert np.array_equal(
            decode_photo(clean.read_bytes(), name).pixels, read_photo(clean).pixels
        )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_a_name_in_an_old_encoding_opens(tmp_path):
    assert np.array_equal(read_photo(save(tmp_path / "caf\udce9.png")).pixels, scene())


def test_a_changed_file_is_read_afresh(tmp_path):
    for seed in (1, 2):
        assert np.array_equal(read_photo(save(tmp_path / "a.png", scene(seed))).pixels, scene(seed))


def test_a_jpeg_is_decoded_smaller_but_never_too_small(tmp_path):
    path = save(tmp_path / "a.jpg", scene(0, 803, 601))
    widths = [read_photo(path, edge).pixels.shape[1] for edge in (50, 200, 201, 402, None)]
    assert widths == [101, 201, 402, 803, 803]


@pytest.mark.parametrize(
    ("name", "rest"),
    [(name, b"") for name in ("a.jpg", "progressive.jpg", "a.png", "a.webp", "a.avif", "a.tif")]
    # Windows gives a file its full length before it copies into it.
    + [(name, b"\0") for name in ("a.jpg", "progressive.jpg", "a.png")],
)
def test_a_half_copied_photo_is_refused(tmp_path, name, rest):
    path = save(tmp_path / name, scene(0, 400, 300), progressive="prog" in name)
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 2 // 3] + rest * (len(data) // 3))
    with pytest.raises(FileError, match=rf"{name}: .*partly copied"):
        read_photo(path)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("rest", [b"", b"\0"])
def test_a_jpeg_cut_anywhere_is_refused_or_whole(tmp_path, progressive, rest):
    data = save(tmp_path / "a.jpg", scene(0, 32, 24), progressive=progressive).read_bytes()
    expected, opened = decode_photo(data, "whole").pixels, []
    for lost in range(1, len(data)):
        with suppress(FileError):
            assert np.array_equal(decode_photo(data[:-lost] + rest * lost, "cut").pixels, expected)
            opened.append(lost)
    assert opened == ([] if progressive or rest else [1, 2])  # The end marker has two bytes.


def test_missing_tiles_are_not_passed_off_as_black(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", scene(), tile=(16, 16), compression="zlib")
    save_heic(tmp_path / "a.heic", scene(0, 256, 256), tile_size=64)
    for path in tmp_path.iterdir():
        assert read_photo(path).pixels.min() > 0
        path.write_bytes(path.read_bytes()[:-500])
        with pytest.raises(FileError, match="partly copied"):
            read_photo(path)


@given(st.binary(max_size=60))
def test_a_heic_is_cut_short_only_if_its_picture_data_is(trailer):
    whole = b"\0\0\0\x08ftyp\0\0\0\x0cmdat1234"
    assert not heif.is_cut_short(whole + trailer)
    assert heif.is_cut_short(whole[:-1])


def test_stray_bytes_between_a_jpegs_segments_are_harmless():
    data = jpeg_bytes(scene())
    odd = data.replace(b"\xff\xda", b"\0\0\0\xff\xda", 1)
    assert np.array_equal(decode_photo(odd, "odd").pixels, decode_photo(data, "plain").pixels)
    for rest in b"", bytes(20_000):
        with pytest.raises(FileError, match="partly copied"):
            decode_photo(odd[:-200] + rest, "odd")


def test_a_raws_preview_with_stray_bytes_still_takes_the_raws_turn_and_space():
    odd = jpeg_bytes(scene()).replace(b"\xff\xda", b"\0\0\0\xff\xda", 1)
    picture = jpeg.decode(io.BytesIO(odd), untagged=ADOBE_RGB, orientation=6)
    assert picture.space == ADOBE_RGB
    assert difference(picture.pixels, np.rot90(scene(), -1)).mean() < 3


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"<html>" * 99, "not a JPEG")])
def test_what_is_no_photo_is_named_with_the_cause(tmp_path, content, cause):
    (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(FileError, match=rf"a\.jpg: .*{cause}"):
        read_photo(tmp_path / "a.jpg")


def test_a_photo_past_the_limit_is_refused_from_its_header(tmp_path):
    data = bytearray(jpeg_bytes(scene()))
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 30000, 30000)
    (tmp_path / "a.jpg").write_bytes(data)
    data = bytearray(save(tmp_path / "a.png").read_bytes())
    struct.pack_into(">II", data, 16, 30000, 30000)
    struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    for path in tmp_path.iterdir():
        with pytest.raises(FileError, match=r"30000 × 30000 .* limit of 420 MP"):
            read_photo(path)


@given(
    st.sampled_from([b"II*\0\x08\0\0\0", b"MM\0*\0\0\0\x08", b"II+\0", b""]), st.binary(max_size=80)
)
def test_any_tiff_directory_gets_an_answer(start, rest):
    stream = io.BytesIO(start + rest)
    assert tiff.holds_raw(stream) in (True, False)
    assert isinstance(tiff.alpha_place(stream), int | None)


@given(st.integers(0, 300_000), st.lists(st.integers(0, 100_000), min_size=8, max_size=8))
def test_any_png_gamma_and_primaries_give_finite_colours(gamma, points):
    chunks = struct.pack(">8xI4sI4xI4s8I4x", 4, b"gAMA", gamma, 32, b"cHRM", *points)
    space = png.declared_space(io.BytesIO(chunks)) or SRGB
    assert np.isfinite(space.to_srgb(np.float32([[0, 0.5, 1]]))).all()


def test_a_preview_needs_neither_torch_nor_numba(tmp_path):
    path = save(tmp_path / "a.jpg", icc_profile=profile_of(ADOBE_RGB))
    script = (
        "import sys, pathlib; from neuralpreset_app.formats.photo import read_preview;"
        "preview = read_preview(pathlib.Path(sys.argv[1]), 48);"
        "print(preview.shape, {'torch', 'numba'} & {*sys.modules})"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert printed.strip() == "(32, 48, 3) set()"
