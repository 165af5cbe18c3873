"""What an exported file holds: its pixels, its profile and its metadata."""

import io

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

from neuralpreset_app.color.convert import convert
from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.spaces import DISPLAY_P3, profile_of
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.analysis import analyze
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.grade import SavedEdit
from neuralpreset_app.editing.sidecar import save_edit
from neuralpreset_app.export.batch import Batch
from neuralpreset_app.export.grading import Grading
from neuralpreset_app.export.recipe import SUFFIXES, Recipe
from neuralpreset_app.formats.photo import read_photo
from tests.photo_files import (
    camera_jpeg,
    difference,
    exiftool,
    save,
    save_dng,
    scene,
    sensor_light,
    tag,
)

FADED = Edit(TableLook(Lut(0.1 + 0.8 * lattice(17) ** 1.2), adapt=False))
KEPT = {
    "Exif.Image.Model": "EOS R6",
    "Exif.Image.Copyright": "© Bjørn <&>",
    "Exif.Photo.DateTimeOriginal": "2025:06:21 14:30:05",
    "Exif.Photo.ExposureTime": "1/250",
    "Exif.Photo.LensModel": "RF50mm F1.2",
    "Iptc.Envelope.CharacterSet": "\x1b%G",
    "Iptc.Application2.Keywords": ["wedding", "église"],
    "Xmp.xmp.Rating": "4",
}
PLACE = {
    "Exif.GPSInfo.GPSLatitude": "48/1 51/1 0/1",
    "Exif.Photo.MakerNote": " ".join(map(str, b"taken in Secretville")),
    "Iptc.Application2.City": "Secretville",
    "Xmp.photoshop.City": "Secretville",
    "Xmp.exif.GPSLongitude": "2,21.0E",
    "Xmp.iptc.Location": "Secretville chapel",
}


@pytest.fixture
def export(tmp_path):
    def run(source, grading=None, **options):
        report = Batch([source], tmp_path / "out", Recipe(**options), grading).run()
        assert not report.failed, report.problems()
        return report.written[source]

    return run


@pytest.mark.parametrize("bands", [3, 4])
def test_a_sixteen_bit_tiff_comes_back_bit_for_bit(tmp_path, export, bands):
    pixels = np.random.default_rng(0).integers(0, 65536, (701, 333, bands), np.uint16)
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric="rgb")
    assert np.array_equal(tifffile.imread(export(tmp_path / "a.tif", format="tiff")), pixels)
    png = cv2.imread(str(export(tmp_path / "a.tif", format="png", bits=16)), cv2.IMREAD_UNCHANGED)
    assert np.array_equal(png[..., [2, 1, 0, 3][:bands]], pixels)


def test_a_ramp_keeps_its_levels_under_a_look_and_does_not_band(tmp_path, export, engine):
    ramp = np.arange(65536, dtype=np.uint16).reshape(256, 256, 1).repeat(3, axis=2)
    tifffile.imwrite(tmp_path / "a.tif", ramp)
    grading = Grading(FADED, engine=engine)
    deep = tifffile.imread(export(tmp_path / "a.tif", grading, format="tiff"))[..., 1].ravel()
    assert len(np.unique(deep)) > 40_000
    shallow = tifffile.imread(export(tmp_path / "a.tif", grading, format="tiff", bits=8))
    assert difference(shallow[..., 1].ravel(), deep / 257).max() <= 0.51  # rounded once


def test_p3_keeps_its_colours_outside_srgb(tmp_path, export, engine):
    red = np.full((8, 8, 3), (255, 0, 0), np.uint8)
    source = save(tmp_path / "a.png", red, icc_profile=profile_of(DISPLAY_P3))
    faint = Grading(Edit(FADED.look, strength=0.01), engine=engine)
    for grading, slack in ((None, 0), (faint, 6)):
        with Image.open(export(source, grading, format="png", space="display-p3")) as image:
            assert difference(image, red).max() <= slack  # sRGB's red would be 234, 51, 35


@pytest.mark.parametrize("kind", SUFFIXES)
@pytest.mark.parametrize("space", ["srgb", "display-p3", "adobe-rgb"])
def test_another_program_sees_the_same_colours(tmp_path, export, kind, space):
    path = export(save(tmp_path / "a.png"), format=kind, space=space, bits=8, quality=100)
    with Image.open(path) as image:
        profile = io.BytesIO(image.info["icc_profile"])
        shown = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"))
    assert difference(shown, scene()).mean() < 1


@pytest.mark.parametrize("kind", SUFFIXES)
def test_alpha_is_kept_or_else_laid_over_white(tmp_path, export, kind):
    pixels = np.full((64, 64, 4), (200, 0, 0, 255), np.uint8)
    pixels[:, 32:] = (0, 255, 0, 0)
    path = export(save(tmp_path / "a.png", pixels), format=kind, bits=8, long_edge=32, quality=100)
    with Image.open(path) as image:
        row = np.asarray(image)[16]
    if kind == "jpeg":
        assert difference(row[[0, -1]], [(200, 0, 0), (255, 255, 255)]).max() <= 2
    else:
        assert (row[0, 3], row[-1, 3]) == (255, 0)
        assert row[row[:, 3] > 8, 1].max() == 0  # the hidden green does not bleed in


@pytest.mark.parametrize(("edge", "size"), [(100, (67, 100)), (9999, (1401, 2103))])
def test_the_long_edge_is_exact_and_never_enlarges(tmp_path, export, edge, size):
    source = save(tmp_path / "a.jpg", scene(0, 2103, 1401), {"Exif.Image.Orientation": "6"})
    with Image.open(export(source, long_edge=edge)) as image:
        assert image.size == size


def test_the_export_is_what_the_editor_shows(tmp_path, export, engine):
    light = sensor_light()
    for source in (
        save(tmp_path / "a.jpg"),
        save_dng(tmp_path / "b.dng", light, camera_jpeg(light)),
    ):
        picture = read_photo(source)
        assert (
            difference(read_photo(export(source, format="png")).pixels, convert(picture)).max() <= 2
        )
        grade = engine.grade(analyze(picture), FADED)
        save_edit(source, SavedEdit(grade))
        exported = read_photo(export(source, Grading(engine=engine), format="png")).pixels
        assert np.array_equal(exported, engine.render(picture, grade, dtype=np.uint8))


@pytest.mark.parametrize("keep", [False, True])
def test_metadata_survives_and_location_only_on_request(tmp_path, export, keep):
    light = sensor_light()
    sources = [save(tmp_path / name, tags=KEPT | PLACE) for name in ("a.jpg", "b.tif", "c.png")]
    sources.append(tag(save_dng(tmp_path / "d.dng", light, camera_jpeg(light)), KEPT | PLACE))
    paths = [export(s, format=kind, keep_location=keep) for s in sources for kind in SUFFIXES]
    for path, tags in zip(paths, exiftool(*paths), strict=True):
        assert tags["EXIF:Model"] == "EOS R6"
        assert tags["EXIF:Copyright"] == "© Bjørn <&>"
        assert tags["EXIF:DateTimeOriginal"] == "2025:06:21 14:30:05"
        assert (tags["EXIF:ExposureTime"], tags["EXIF:LensModel"]) == (0.004, "RF50mm F1.2")
        assert tags["XMP:Subject" if path.suffix == ".webp" else "IPTC:Keywords"] == [
            "wedding",
            "église",
        ]
        assert tags["XMP:Rating"] == 4
        if keep:
            assert (tags["EXIF:GPSLatitude"], tags["XMP:City"]) == (48.85, "Secretville")
        else:
            assert not [key for key in tags if "GPS" in key or "City" in key or "Maker" in key]
            assert b"Secretville" not in path.read_bytes()


def test_stale_tags_do_not_reach_the_export(tmp_path, export):
    stale = {
        "Exif.Image.Orientation": "6",
        "Exif.Photo.ColorSpace": "65535",
        "Exif.Photo.PixelXDimension": "96",
        "Exif.Iop.InteroperabilityIndex": "R03",
        "Exif.Thumbnail.Compression": "6",
        "Xmp.tiff.Orientation": "6",
        "Xmp.photoshop.ICCProfile": "Adobe RGB (1998)",
        "Xmp.crs.Exposure2012": "+1.0",
    }
    (tags,) = exiftool(export(save(tmp_path / "a.jpg", tags=stale)))
    assert (tags["EXIF:Orientation"], tags["XMP:Orientation"]) == (1, 1)
    assert (tags["EXIF:ColorSpace"], tags["ICC_Profile:ProfileDescription"]) == (1, "sRGB")
    assert (tags["EXIF:ExifImageWidth"], tags["File:ImageWidth"]) == (64, 64)
    gone = {"EXIF:InteropIndex", "EXIF:Compression", "XMP:ICCProfileName", "XMP:Exposure2012"}
    assert not gone & set(tags)


def test_sidecars_give_their_keywords_and_rating_but_not_their_location(tmp_path, export):
    source = save(tmp_path / "a.jpg", tags={"Xmp.dc.subject": "old", "Xmp.xmp.Rating": "1"})
    (tmp_path / "a.xmp").write_text(
        """<x:xmpmeta xmlns:x="adobe:ns:meta/">
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
          xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0"
          xmlns:e="http://iptc.org/std/Iptc4xmpExt/2008-02-29/">
        <dc:subject><rdf:Bag><rdf:li>bride</rdf:li><rdf:li>groom</rdf:li></rdf:Bag></dc:subject>
        <e:LocationShown><rdf:Bag><rdf:li e:Sublocation="Secretville"/></rdf:Bag></e:LocationShown>
        </rdf:Description></rdf:RDF></x:xmpmeta>"""
    )
    save_edit(source, SavedEdit(None, rating=5))
    path = export(source)
    (tags,) = exiftool(path)
    assert (tags["XMP:Subject"], tags["XMP:Rating"]) == (["bride", "groom"], 5)
    assert b"Secretville" not in path.read_bytes()
    assert b"hdrgm" not in path.read_bytes()


@pytest.mark.parametrize(
    ("prefix", "address", "names"),
    [
        ("drone-dji", "http://www.dji.com/drone-dji/1.0/", "LRFTargetLat LRFTargetLon GpsLatitude"),
        ("cell", "http://developer.sonyericsson.com/cell/1.0/", "cellid lac cgi mcc"),
        ("dwc", "http://rs.tdwg.org/dwc/index.htm", "locality verbatimCoordinates footprintWKT"),
    ],
)
def test_a_drones_target_a_phones_mast_and_a_naturalists_site_are_locations(
    tmp_path, export, prefix, address, names
):
    fields = " ".join(f'{prefix}:{name}="48.858222"' for name in names.split())
    packet = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
        <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
        <rdf:Description xmlns:{prefix}="{address}" {fields}/></rdf:RDF></x:xmpmeta>"""
    source = save(tmp_path / "a.jpg", xmp=packet.encode())
    assert b"48.858222" not in export(source).read_bytes()
    assert export(source, keep_location=True).read_bytes().count(b"48.858222") == len(names.split())


def test_an_old_latin_caption_reaches_a_webp(tmp_path, export):
    source = save(tmp_path / "a.jpg", tags={"Iptc.Application2.Caption": "Cafe a Zurich"})
    source.write_bytes(source.read_bytes().replace(b"Cafe a Zurich", b"Caf\xe9 \xe0 Z\xfcrich"))
    assert exiftool(export(source, format="webp"))[0]["XMP:Description"] == "Café à Zürich"


def test_a_damaged_xmp_sidecar_is_mentioned(tmp_path):
    (tmp_path / "a.xmp").write_text(
        '<?xml version="1.0"?>\n<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf'
    )
    report = Batch([save(tmp_path / "a.jpg")], tmp_path / "out").run()
    assert report.written
    assert "a.xmp could not be read" in report.problems()[0]


def test_xmp_too_large_for_a_jpeg_loses_only_its_largest_part_and_says_so(tmp_path):
    tags = {"Xmp.photoshop.Instructions": "step " * 20_000, "Xmp.dc.subject": "bride"}
    source = save(tmp_path / "a.tif", tags=tags)
    report = Batch([source], tmp_path / "out").run()
    assert "photoshop.Instructions was left out" in report.problems()[0]
    assert exiftool(report.written[source])[0]["XMP:Subject"] == "bride"


def test_a_photo_whose_only_xmp_is_too_large_is_still_exported(tmp_path, export):
    source = save(tmp_path / "a.tif", tags={"Xmp.photoshop.Instructions": "step " * 20_000})
    assert b"step step" not in export(source).read_bytes()
