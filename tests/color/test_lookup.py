import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from neuralpreset_app.color import devices
from neuralpreset_app.color.lookup import footprint_of, lookup, relit_footprint
from neuralpreset_app.color.lookup_torch import lookup_on
from neuralpreset_app.color.picture import WHOLE, Picture, Preview, quantize, to_float
from neuralpreset_app.color.table import GainMap, Table, lattice
from neuralpreset_app.errors import UserError

DEPTHS = [np.uint8, np.uint16, np.float32]
DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]
IDENTITY = Table(lattice(33))


def noise(dtype, height=40, width=700, seed=0):
    return quantize(np.random.default_rng(seed).uniform(-0.1, 1.1, (height, width, 3)), dtype)


def rough_table(size=9, seed=1):
    return Table(np.random.default_rng(seed).uniform(0, 1, (size,) * 3 + (3,)).astype(np.float32))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_identity_table_returns_every_level(dtype):
    levels = np.arange(np.iinfo(dtype).max + 1, dtype=dtype)
    pixels = np.stack([levels, levels[::-1], np.roll(levels, 77)], -1).reshape(16, -1, 3)
    assert (lookup(IDENTITY, pixels) == pixels).all()


def test_a_processor_without_avx2_gives_the_same_pixels():
    script = (
        "import numpy as np; from neuralpreset_app.color.lookup import Table, lookup;"
        "from neuralpreset_app.color.table import lattice;"
        "table, pixels = Table(3 * lattice(2) - 1), np.arange(240, dtype='u1').reshape(2, 40, 3);"
        "print([lookup(table, pixels, dtype=kind).ravel().tolist() for kind in ('u1', 'u2')])"
    )
    plain = os.environ | {"NUMBA_CPU_NAME": "generic"}
    results = json.loads(subprocess.check_output([sys.executable, "-c", script], env=plain))
    levels = (3 * np.arange(240) - 255).clip(0, 255)
    assert results == [levels.tolist(), (257 * levels).tolist()]


def test_channels_keep_their_order():
    table = Table(lattice(4) * np.float32([1, 0.5, 0.25]))
    assert lookup(table, np.uint8([[[64, 128, 192]]])).tolist() == [[[64, 64, 48]]]


@pytest.mark.parametrize("size", [2, 17, 33])
def test_agrees_with_opencolorio(size):
    ocio = pytest.importorskip("PyOpenColorIO")
    table, pixels = rough_table(size), noise(np.float32)
    transform = ocio.Lut3DTransform(gridSize=size, interpolation=ocio.INTERP_TETRAHEDRAL)
    transform.setData(table.values.ravel())
    expected = pixels.copy()
    ocio.Config.CreateRaw().getProcessor(transform).getDefaultCPUProcessor().applyRGB(expected)
    assert abs(lookup(table, pixels) - expected).max() < 1e-5


@given(st.integers(2, 40), st.integers(0, 1000), st.integers(1, 1100))
def test_an_affine_map_is_exact_at_any_size(size, seed, width):
    matrix = np.random.default_rng(seed).normal(0, 0.6, (3, 3)).astype(np.float32)
    pixels = noise(np.float32, 2, width, seed)
    result = lookup(Table(lattice(size) @ matrix + 0.3), pixels)
    assert abs(result - (pixels @ matrix + 0.3).clip(0, 1)).max() < 1e-5


def test_floats_outside_the_range_cannot_read_outside_the_table():
    pixels = np.float32([[[np.nan, np.inf, -np.inf], [7, -3, 0.5]]])
    assert lookup(IDENTITY, pixels).tolist() == [[[0, 1, 0], [1, 0, 0.5]]]


def test_bands_threads_views_and_working_in_place_all_agree():
    table, pixels = rough_table(), noise(np.uint8, 401, 700)
    expected = lookup(table, pixels, threaded=False)
    with ThreadPoolExecutor(3) as pool:
        assert all((out == expected).all() for out in pool.map(lookup, [table] * 6, [pixels] * 6))
    assert (lookup(table, pixels[::-2, 5:]) == expected[::-2, 5:]).all()
    assert (lookup(table, pixels, out=pixels) == expected).all()


def test_gain_lifts_grey_and_leaves_white():
    doubled = GainMap(np.float32([[[0, 2]]]))
    result = lookup(IDENTITY, np.float32([[[0.5] * 3, [1] * 3]]), gain=doubled)
    assert result[0, :, 0] == pytest.approx([2 / 3, 1])


def test_a_window_shows_its_own_part_of_the_gain():
    gain = GainMap(np.random.default_rng(2).uniform(0.3, 1.2, (5, 7, 2)).astype(np.float32))
    pixels = noise(np.float32, 40, 700)
    part = lookup(IDENTITY, pixels[10:30, 350:], gain=gain, window=(0.5, 0.25, 1, 0.75))
    assert abs(part - lookup(IDENTITY, pixels, gain=gain)[10:30, 350:]).max() < 1e-5


@pytest.mark.parametrize("source", DEPTHS)
@pytest.mark.parametrize("wanted", DEPTHS)
def test_no_width_reads_or_writes_past_its_row(source, wanted):
    for width in (1, 7, 8, 9, 255, 256, 257, 264):
        pixels, canvas = noise(source, 3, width), np.ones((5, width, 3), wanted)
        lookup(IDENTITY, pixels, out=canvas[1:4])
        step = 1 / 255 if wanted == np.uint8 else 1 / 65535
        assert abs(to_float(canvas[1:4]) - to_float(pixels)).max() < 0.52 * step
        assert (canvas[::4] == 1).all()


@pytest.mark.parametrize(("value", "level"), [(np.nan, 0), (np.inf, 1), (1e12, 1), (-1e12, 0)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_wild_table_clips(value, level, dtype):
    table = Table(np.full((2, 2, 2, 3), value, np.float32))
    assert (to_float(lookup(table, noise(dtype, 2, 20))) == level).all()


@given(st.integers(2, 40), st.integers(0, 1000), st.sampled_from(DEPTHS), st.booleans())
def test_a_table_filled_only_in_the_footprint_gives_the_same_pixels(size, seed, dtype, lit):
    table, pixels = rough_table(size, seed), noise(dtype, 3, 21, seed)
    gain = GainMap(np.float32([[[0.2, 1.4], [-0.3, 0.9]]] * 2)) if lit else None
    footprint = footprint_of(Picture(pixels), size, gain)
    sparse = Table(footprint.of(table.values), footprint)
    assert len(footprint.nodes) <= 8 * (pixels.size // 3 + 1)
    expected = lookup(table, pixels, gain=gain, dtype=np.float32)
    assert abs(lookup(sparse, pixels, gain=gain, dtype=np.float32) - expected).max() < 1e-5


@given(st.integers(2, 70), st.integers(0, 1000), st.sampled_from(DEPTHS), st.booleans())
def test_eight_bits_are_the_rounded_float_result_at_any_size(size, seed, dtype, lit):
    table, pixels = Table(3 * rough_table(size, seed).values - 1), noise(dtype, 3, 41, seed)
    gain = GainMap(np.float32([[[0.2, 1.4], [-0.9, 0.9]]] * 2)) if lit else None
    footprint = footprint_of(Picture(pixels), size, gain)
    exact = 255 * lookup(table, pixels, gain=gain, dtype=np.float32)
    for each in table, Table(footprint.of(table.values), footprint):
        assert abs(lookup(each, pixels, gain=gain, dtype=np.uint8) - exact).max() < 0.6


@given(st.integers(2, 65), st.integers(0, 1000), st.sampled_from(DEPTHS), st.floats(0, 12))
def test_a_relit_footprint_holds_every_node_that_its_gain_needs(size, seed, dtype, wildness):
    rng = np.random.default_rng(seed)
    preview = Preview(quantize(rng.uniform(0, 1.05, (3, 5, 3)) ** rng.uniform(1, 5), dtype))
    gain = GainMap(np.float32([0, 1] + wildness * rng.uniform(-1, 1, (3, 4, 2))))
    table, footprint = rough_table(size, seed), relit_footprint(preview, size, gain)
    render = partial(lookup, pixels=preview.pixels, gain=gain, dtype=np.float32)
    assert abs(render(Table(footprint.of(table.values), footprint)) - render(table)).max() < 1e-5


def test_a_preview_finds_its_footprint_again_only_when_its_light_changes():
    grey = Preview(np.full((8, 8, 3), 0.4, np.float32))
    plain, tripled = footprint_of(grey, 3, None), GainMap(np.float32([[[0, 3]]]))
    assert footprint_of(grey, 3, None) is plain
    assert plain.nodes.tolist() == [0, 1, 3, 4, 9, 10, 12, 13]
    assert footprint_of(grey, 3, tripled).nodes.tolist() == [13, 14, 16, 17, 22, 23, 25, 26]


@pytest.mark.parametrize(
    ("gpu_seconds", "named", "steady", "expected"),
    [
        (1, False, False, "cccgggggg"),
        (3, False, False, "cccgggccc"),
        (1, False, True, "ccccccccc"),
        (3, True, True, "ggggggggg"),
    ],
)
def test_each_job_goes_to_the_faster_device(monkeypatch, gpu_seconds, named, steady, expected):
    ran = []
    clock = SimpleNamespace(perf_counter=lambda: 2 * ran.count("c") + gpu_seconds * ran.count("g"))
    monkeypatch.setattr(devices, "time", clock)
    monkeypatch.setattr(devices, "lookup", lambda *_, **__: ran.append("c"))
    monkeypatch.setattr(devices, "_look_up_on", lambda *a: a[-1].size > 999 and ran.append("g"))
    monkeypatch.setattr(devices, "choose_device", lambda *_: "cuda")
    both, pixels = devices.Devices("cuda" if named else None), np.zeros((1000, 1000, 3))
    for _ in expected:
        both.look_up(IDENTITY, Picture(pixels), None, WHOLE, pixels, steady=steady)
    both.look_up(IDENTITY, Picture(pixels[:99]), None, WHOLE, pixels[:99])
    assert "".join(ran) == expected + "c"


def test_a_missing_device_is_refused_and_none_is_sought_without_a_driver(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(UserError, match="no mps device"):
        devices.choose_device("mps")
    for has_driver, expected in (True, "cuda"), (False, "cpu"):
        monkeypatch.setattr(devices, "_may_have_gpu", partial(bool, has_driver))
        assert devices.choose_device() == expected
    assert devices.choose_device("cuda") == "cuda"


@pytest.mark.parametrize("device", DEVICES)
def test_a_preview_stays_on_the_device_unchanged(device, monkeypatch):
    monkeypatch.setattr("neuralpreset_app.color.lookup_torch._TILE", 10_000)
    pixels = noise(np.float32)
    preview, out = Preview(pixels.copy()), np.empty_like(pixels)
    lookup_on(device, rough_table(), preview, out=out)
    preview.pixels[:] = 0  # If it were sent again, the result would be black.
    assert abs(lookup_on(device, IDENTITY, preview, out=out) - pixels).max() < 1e-5


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", DEPTHS)
@pytest.mark.parametrize("gain", [None, GainMap(np.float32([[[0.2, 1.4], [-0.3, 0.9]]] * 2))])
def test_torch_path_agrees_with_the_kernel(device, dtype, gain, monkeypatch):
    monkeypatch.setattr("neuralpreset_app.color.lookup_torch._TILE", 10_000)
    table, pixels = rough_table(), noise(dtype)
    out = np.empty_like(pixels)
    result = lookup_on(device, table, Picture(pixels), gain=gain, out=out)
    step = 1 / 255 if dtype == np.uint8 else 1 / 65535
    assert abs(to_float(result) - to_float(lookup(table, pixels, gain=gain))).max() <= step * 1.01
