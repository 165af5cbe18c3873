"""The tags that say where a photo was taken."""

import re

_IPTC = {
    "City",
    "CountryCode",
    "CountryName",
    "LocationCode",
    "LocationName",
    "ProvinceState",
    "SubLocation",
}
# By name rather than by schema, since drones, phones and catalogues each have their own.
_XMP = re.compile(
    r"gps|latitude|longt?itude|altitude|location|^geo"
    r"|^(coverage|city|state|country.*|province.*|lat|lon)$",
    re.IGNORECASE,
)


def is_location(key: str) -> bool:
    """For an exiv2 key such as Xmp.photoshop.City. The photographer's address is not one."""
    family, group, name = key.split(".", 2)
    if family == "Exif":
        return group == "GPSInfo"
    if family == "Iptc":
        return name in _IPTC
    fields = (step.rpartition(":")[2].partition("[")[0] for step in name.split("/"))
    return any(_XMP.search(field) for field in fields)
