import cv2
import numpy as np
import pytest

from neuralpreset_app.editing.shots import FRAME_SIZE, find_shots
from neuralpreset_app.paths import RESOURCES


def pan(name, frames, speed=1, light=1.0):
    """A window of a third of a sample photo that moves by `speed` of 480 pixels a frame."""
    photo = cv2.imread(str(RESOURCES / f"samples/{name}.jpg"), cv2.IMREAD_REDUCED_COLOR_2)
    photo = cv2.resize(photo, (480, 270), interpolation=cv2.INTER_AREA).astype(np.float32) / 255
    windows = (photo[90:180, n * speed : n * speed + 160] * light for n in range(frames))
    return [cv2.resize(window, FRAME_SIZE, interpolation=cv2.INTER_AREA) for window in windows]


def starts(frames):
    return [shot.start for shot in find_shots(frames)]


@pytest.mark.parametrize("light", [1.0, 0.2])
def test_cuts_are_found_by_day_and_by_night(light):
    lengths = {"autumn": 20, "sunset": 6, "mountains": 15, "interior": 2}
    frames = [frame for name, n in lengths.items() for frame in pan(name, n, 2, light)]
    assert starts(frames) == [0, 20, 26, 41]


def test_a_jump_within_one_scene_is_a_cut():
    frames = pan("interior", 200)
    assert starts(frames[:20] + frames[180:]) == [0, 20]


@pytest.mark.parametrize("name", ["autumn", "interior", "dandelions"])
def test_a_fast_pan_is_one_shot(name):
    assert starts(pan(name, 20, speed=16)) == [0]


@pytest.mark.parametrize("length", [1, 3])
def test_a_flash_is_no_cut(length):
    frames = pan("interior", 30)
    frames[12 : 12 + length] = [(2.5 * frame).clip(0, 1) for frame in frames[12 : 12 + length]]
    assert starts(frames) == [0]


def test_a_long_shot_is_sampled_from_end_to_end_in_bounded_room():
    ramp = (np.full((*FRAME_SIZE[::-1], 3), n / 500, np.float32) for n in range(500))
    (shot,) = find_shots(ramp)
    assert len(shot.sample) <= 32 * FRAME_SIZE[1]
    assert shot.sample.mean() == pytest.approx(0.5, abs=0.02)


def test_letterbox_bars_are_left_out_of_the_sample():
    frame = np.pad(np.full((24, 64, 3), 0.4, np.float32), ((6, 6), (0, 0), (0, 0)))
    (shot,) = find_shots([frame] * 3)
    assert shot.sample.min() == pytest.approx(0.4)


def test_one_frame_is_a_shot_and_none_is_none():
    assert (starts(pan("autumn", 1)), starts([])) == ([0], [])
