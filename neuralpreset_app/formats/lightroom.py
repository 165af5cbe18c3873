"""A look as a creative profile (.xmp) for Lightroom and Camera Raw, which cannot load a .cube.

The table is encoded as dng_big_table.cpp in Adobe's DNG SDK encodes an RGB table.
"""

import hashlib
import struct
import zlib
from xml.sax.saxutils import escape

import numpy as np

from neuralpreset_app.color.table import Table

PROFILE_SIZE = 32  # the most points an axis that the format allows

_DIGITS = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?`'|()[]{}@%$#"
_WRAPPER = """\
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""
   xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
   crs:PresetType="Look"
   crs:UUID="{uuid}"
   crs:SupportsAmount="True"
   crs:SupportsColor="True"
   crs:SupportsMonochrome="True"
   crs:SupportsHighDynamicRange="True"
   crs:SupportsNormalDynamicRange="True"
   crs:SupportsSceneReferred="True"
   crs:SupportsOutputReferred="True"
   crs:Version="14.3"
   crs:ProcessVersion="11.0"
   crs:ConvertToGrayscale="False"
   crs:RGBTable="{table_id}"
   crs:Table_{table_id}="{table}"
   crs:HasSettings="True">
   <crs:Name><rdf:Alt><rdf:li xml:lang="x-default">{name}</rdf:li></rdf:Alt></crs:Name>
   <crs:Group><rdf:Alt><rdf:li xml:lang="x-default">{group}</rdf:li></rdf:Alt></crs:Group>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
"""


def encode_profile(table: Table, name: str, group: str = "Neural Preset") -> bytes:
    """`table` is sRGB in and out, with at most PROFILE_SIZE points an axis."""
    payload = _payload(table)
    table_id = _md5(payload)
    return _WRAPPER.format(
        # Lightroom takes two profiles with one UUID for the same profile.
        uuid=_md5(f"{table_id}\n{name}\n{group}".encode()),
        table_id=table_id,
        table=_base85(struct.pack("<I", len(payload)) + zlib.compress(payload, 9)),
        name=escape(name),
        group=escape(group),
    ).encode()


def _payload(table: Table) -> bytes:
    size = len(table.values)
    if size > PROFILE_SIZE:
        raise ValueError(f"a profile holds at most {PROFILE_SIZE} points an axis, not {size}")
    ramp = (np.arange(size) * 65535 + size // 2) // (size - 1)
    identity = np.stack(np.meshgrid(ramp, ramp, ramp, indexing="ij"), axis=-1)
    offsets = (np.rint(table.values.clip(0, 1) * 65535).astype(np.int64) - identity) % 65536
    kind_version_dimensions = struct.pack("<4I", 1, 1, 3, size)
    srgb_clipped_from_0_to_200_percent = struct.pack("<3I2d", 0, 1, 0, 0.0, 2.0)
    samples: bytes = offsets.astype("<u2").tobytes()
    return kind_version_dimensions + samples + srgb_clipped_from_0_to_200_percent


def _base85(data: bytes) -> str:
    """Adobe's variant: little-endian words, least significant digit first, XML-safe digits."""
    padding = -len(data) % 4
    words = np.frombuffer(data + bytes(padding), "<u4").astype(np.int64)
    digits = (words[:, None] // 85 ** np.arange(5, dtype=np.int64) % 85).ravel()
    return np.frombuffer(_DIGITS, np.uint8)[digits[: len(digits) - padding]].tobytes().decode()


def _md5(data: bytes) -> str:
    return hashlib.md5(data, usedforsecurity=False).hexdigest().upper()
