"""The fuzzer's checks, on the files that it has found and on a few seeded ones."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzz.inputs import SEEDS, as_file, edited_photo
from fuzz.targets import check

FINDINGS = sorted((Path(__file__).parents[2] / "fuzz/findings").iterdir())
MODEL = re.compile(rb'"model": ?"\w+"')


@pytest.mark.parametrize("path", FINDINGS, ids=lambda path: path.name)
def test_a_finding_is_refused_or_usable(path):
    data = path.read_bytes()
    if path.suffix == ".npedit":  # Another model's numbers are set aside, which hides some faults.
        data = MODEL.sub(MODEL.search(edited_photo()[2])[0], data)
    check(path.suffix[1:], data)


@pytest.mark.parametrize("kind", SEEDS)
@given(data=st.data())
def test_a_damaged_file_is_refused_or_usable(kind, data):
    seed = data.draw(st.sampled_from(SEEDS[kind]))
    place, damage = data.draw(st.integers(0, len(seed))), data.draw(st.binary(max_size=8))
    check(kind, as_file(kind, seed[:place] + damage + seed[place + len(damage) :]))
