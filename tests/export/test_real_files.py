"""Files from real cameras and programs, against the results listed beside them."""

import re

import numpy as np
import pytest
from PIL import Image

from neuralpreset_app.color.convert import convert
from neuralpreset_app.errors import FileError
from neuralpreset_app.export.batch import Batch
from neuralpreset_app.export.recipe import SUFFIXES, Recipe
from neuralpreset_app.formats.folders import find_photos
from neuralpreset_app.formats.photo import decode_photo, read_photo, read_preview
from neuralpreset_app.formats.resize import resized
from tests.photo_files import difference, exiftool

SURVIVORS = "DateTimeOriginal Make Model LensModel Artist Copyright Subject Rating"


@pytest.fixture(scope="module")
def files(shared_data):
    return shared_data / "files"


def small(path, size=(24, 16)):
    return convert(resized(read_photo(path, 200), size))


def test_every_picture_opens_with_its_listed_size_and_mean_colour(files):
    listing = (files / "SOURCES.md").read_text("utf-8")
    rows = re.findall(
        r"^\| `(.+?)` \|.+?\| (\d+)×(\d+) \|.+?\|.+?\| ([\d ]*)", listing, re.MULTILINE
    )
    assert {files / row[0] for row in rows} == set(find_photos([files], True))
    for name, width, height, mean in rows:
        picture = read_photo(files / name)
        assert picture.pixels.shape == (int(height), int(width), 3), name
        if mean:
            assert difference(convert(picture).mean(axis=(0, 1)), mean.split()).max() <= 1.5, name


def test_a_cameras_adobe_rgb_red_is_red(files):
    pixels = convert(read_photo(files / "colour/adobergb_dcf_canon_350d.JPG"))
    assert difference(pixels[690:740, 700:750].mean(axis=(0, 1)), (204, 54, 49)).max() <= 1.5


def test_an_hdr_photo_looks_like_its_sdr_twin(files):
    hdr, sdr = files / "avif/hdr_pq_rec2020_10bit.avif", files / "jpeg/gainmap_camera_raw.jpg"
    assert difference(small(hdr), small(sdr)).mean() < 8


@pytest.mark.parametrize("name", ["canon_g2_colorchecker.CRW", "canon_6d_lossy_portrait.dng"])
def test_a_raw_is_close_to_its_preview(files, name):
    raw, preview = small(files / "raw" / name, (96, 96)), read_preview(files / "raw" / name, 96)
    assert difference(raw.mean(axis=(0, 1)), preview.mean(axis=(0, 1))).max() < 4


@pytest.mark.parametrize(
    "name",
    [
        "heic/iphone13pro_portrait_p3.HEIC",
        "raw/canon_6d_lossy.dng",
        "raw/kodak_dc120_nonsquare.KDC",
        "raw/nikon_d1.NEF",
        "tiff/rgb16_zip.tiff",
    ],
)
def test_a_file_that_lacks_its_last_tenth_is_refused(files, name):
    data = (files / name).read_bytes()
    with pytest.raises(FileError, match="partly copied"):
        decode_photo(data[: len(data) * 9 // 10], name)


def test_every_picture_exports_to_every_format_with_its_metadata(files, tmp_path):
    exports = []
    for kind in SUFFIXES:
        report = Batch([files], tmp_path, Recipe(kind, long_edge=64), recursive=True).run()
        assert not report.problems()
        exports += report.written.items()
    sources = find_photos([files], True)
    assert len(exports) == 4 * len(sources)
    originals = dict(zip(sources, exiftool(*sources), strict=True))
    for (source, path), tags in zip(exports, exiftool(*(p for _, p in exports)), strict=True):
        with Image.open(path) as image:
            assert np.asarray(image).shape[2] in (3, 4)
        assert (tags["ICC_Profile:ProfileDescription"], tags["EXIF:Orientation"]) == ("sRGB", 1)
        unwanted = r"GPS|:(City|Location|Country)|Thumbnail|MakerNotes|Interop|GainMap|MPF:"
        assert not [key for key in tags if re.search(unwanted, key)], path
        for key, value in originals[source].items():
            group, _, name = key.partition(":")
            if group in ("EXIF", "XMP") and name in SURVIVORS.split() and value:
                assert tags[key] == value, (path, key)
