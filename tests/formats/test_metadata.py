from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuralpreset_app.formats.metadata import PhotoInfo, _date, _number, read_info
from tests.photo_files import save

SIDECAR = """<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="-1"/>
</rdf:RDF></x:xmpmeta>
"""


def test_capture_time_exposure_and_rating_are_read(tmp_path):
    tags = {
        "Exif.Image.Model": "EOS R6",
        "Exif.Photo.DateTimeOriginal": "2025:06:21 14:30:05",
        "Exif.Photo.SubSecTimeOriginal": "07",
        "Exif.Photo.ExposureTime": "1/250",
        "Exif.Photo.FNumber": "28/10",
        "Exif.Photo.ISOSpeedRatings": "800",
        "Xmp.xmp.Rating": "4",
    }
    taken = datetime(2025, 6, 21, 14, 30, 5, 70_000)
    expected = PhotoInfo(taken, 4, "EOS R6", iso=800, shutter=0.004, aperture=2.8)
    assert read_info(save(tmp_path / "a.jpg", tags=tags)) == expected


@pytest.mark.parametrize("name", ["a.xmp", "a.XMP", "a.jpg.xmp"])
@pytest.mark.parametrize(
    "content",
    [SIDECAR, "\ufeff" + SIDECAR.replace("\n", "\r\n"), "\n\n" + SIDECAR.partition("\n")[2]],
    ids=["clean", "BOM and CRLF", "blank lines"],
)
def test_a_sidecars_rating_outranks_the_photos(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert read_info(save(tmp_path / "a.jpg", tags={"Xmp.xmp.Rating": "4"})).rating == -1


def test_missing_damaged_and_undated_files_say_nothing(tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("no photo")
    save(tmp_path / "unset.jpg", tags={"Exif.Photo.DateTimeOriginal": "0000:00:00 00:00:00"})
    for name in ("missing.jpg", "empty.jpg", "text.jpg", "unset.jpg"):
        assert read_info(tmp_path / name) == PhotoInfo()


@given(st.datetimes(datetime(1000, 1, 1)), st.text("0123456789/.-: x"))
def test_dates_are_read_in_both_spellings_and_other_text_never_raises(moment, noise):
    assert _date(moment.isoformat() + "+02:00") == _date(f"{moment:%Y:%m:%d %H:%M:%S.%f}") == moment
    assert isinstance(_number(noise), float | None)
    assert isinstance(_date(noise), datetime | None)
