"""The decoder here follows the format's description and shares no code with the writer."""

import hashlib
import re
import string
import struct
import zlib
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuralpreset_app.color.table import Table, lattice
from neuralpreset_app.formats.lightroom import encode_profile

CRS = "{http://ns.adobe.com/camera-raw-settings/1.0/}"
RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
ALPHABET = string.digits + string.ascii_letters + ".-:+=^!/*?`'|()[]{}@%$#"


def description(profile):
    return ElementTree.fromstring(profile).find(f"{RDF}RDF/{RDF}Description")


def decode(profile):
    settings = description(profile).attrib
    table_id = settings[f"{CRS}RGBTable"]
    text, packed = settings[f"{CRS}Table_{table_id}"], bytearray()
    for start in range(0, len(text), 5):
        group = text[start : start + 5]
        number = sum(ALPHABET.index(digit) * 85**place for place, digit in enumerate(group))
        packed += number.to_bytes(4, "little")[: len(group) - 1]
    payload = zlib.decompress(packed[4:])
    assert len(payload) == int.from_bytes(packed[:4], "little")
    assert hashlib.md5(payload).hexdigest().upper() == table_id

    *kind, n = struct.unpack_from("<4I", payload)
    assert kind == [1, 1, 3]
    assert struct.unpack("<3I2d", payload[16 + 6 * n**3 :]) == (0, 1, 0, 0, 2)
    samples, values = struct.iter_unpack("<3H", payload[16:-28]), np.empty((n, n, n, 3))
    for node, sample in zip(product(range(n), repeat=3), samples, strict=True):
        identity = [(i * 65535 + n // 2) // (n - 1) for i in node]
        values[node] = [(s + i) % 65536 / 65535 for s, i in zip(sample, identity, strict=True)]
    return values


def test_the_full_table_decodes_to_the_look():
    values = lattice(32)[..., ::-1] * np.array([1.2, 0.5, 0.25], np.float32) - 0.02
    decoded = decode(encode_profile(Table(values), "Swap"))
    assert np.abs(decoded - values.clip(0, 1)).max() < 1e-5


@given(st.integers(2, 5), st.integers(0, 1000))
def test_tables_of_every_packed_length_decode(size, seed):
    values = np.random.default_rng(seed).random((size, size, size, 3), np.float32)
    assert np.abs(decode(encode_profile(Table(values), "Noise")) - values).max() < 1e-5


@pytest.mark.parametrize("name", ['<b>x</b> & "y"', "Été {name}"])
def test_a_name_stays_text(name):
    look = description(encode_profile(Table(lattice(2)), name))
    assert look.findtext(f"{CRS}Name/{RDF}Alt/{RDF}li") == name
    assert look.get(f"{CRS}PresetType") == "Look"
    assert re.fullmatch("[0-9A-F]{32}", look.get(f"{CRS}UUID"))


def test_two_names_for_one_table_are_two_profiles():
    first, second = (description(encode_profile(Table(lattice(2)), name)) for name in "ab")
    assert first.get(f"{CRS}UUID") != second.get(f"{CRS}UUID")
