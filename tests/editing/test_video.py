import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from neuralpreset_app.color.looks import Lut, TableLook
from neuralpreset_app.color.table import lattice
from neuralpreset_app.editing.edit import Edit
from neuralpreset_app.editing.library import Library
from neuralpreset_app.editing.presets import preset_edit
from neuralpreset_app.editing.video import grade_video
from neuralpreset_app.errors import FileError

av = pytest.importorskip("av")
clips = pytest.importorskip("benchmarks.clips")

GAINS = np.array([1, 0.5, 0.25], np.float32)
SCALE = Edit(TableLook(Lut(lattice(2) * GAINS), adapt=False))
ORANGE = np.array([200, 120, 80])


@pytest.fixture
def graded(engine, tmp_path):
    def run(source, name="out.mp4", edit=SCALE):
        grade_video(engine, source, tmp_path / name, edit)
        return tmp_path / name

    return run


@pytest.fixture
def ffmpeg(tmp_path):
    """Makes a clip of one colour, as another program writes it."""
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")

    def run(name, options, size="64x48"):
        color = f"color=0x{bytes(ORANGE.tolist()).hex()}:size={size}:duration=0.4,format=rgb24"
        inputs = ["-f", "lavfi", "-i", color, "-f", "lavfi", "-i", "sine=duration=0.4"]
        command = ["ffmpeg", "-v", "error", *inputs, *options.split(), tmp_path / name]
        subprocess.run(command, check=True)
        return tmp_path / name

    return run


def timeline(path):
    with av.open(path) as container:
        frames = [(frame.time, frame.rotation) for frame in container.decode(video=0)]
        duration = container.duration
    with av.open(path) as container:
        packets = (packet for packet in container.demux(audio=0) if packet.size)
        return frames, duration, [(p.pts * p.time_base, bytes(p)) for p in packets]


def test_sound_uneven_timing_and_rotation_are_kept(graded, tmp_path):
    milliseconds = [0, 33, 67, 150, 183, 400, 433]
    frames = clips.pan("autumn", len(milliseconds))
    source = clips.write(tmp_path / "téléphone.MOV", frames, milliseconds, rotation=-90, sound=True)
    frames, duration, sound = timeline(graded(source))
    assert frames == [(time / 1000, -90) for time in milliseconds]
    assert len(sound) > 10
    assert (frames, duration, sound) == timeline(source)


BT709 = "-vf scale=out_color_matrix=bt709,setparams=colorspace=bt709 -colorspace bt709"


@pytest.mark.parametrize(
    ("source", "options", "target", "stored"),
    [
        ("a.mp4", f"{BT709} -pix_fmt yuv420p", "b.mov", ("h264", "yuv420p")),
        ("a.mts", "-pix_fmt yuv420p -c:v libx264 -c:a ac3", "b.mp4", ("h264", "yuv420p")),
        ("a.avi", "-c:v mjpeg -pix_fmt yuvj422p -c:a pcm_s16le", "b.mkv", ("h264", "yuvj422p")),
        ("a.mov", f"{BT709} -c:v prores -c:a pcm_s24le", "b.mov", ("prores", "yuv422p10le")),
        ("a.mkv", f"{BT709} -c:v ffv1 -pix_fmt yuv420p10le -an", "b.mp4", ("hevc", "yuv420p10le")),
        ("a.mov", "-c:v png", "b.mp4", ("h264", "yuv420p")),
        ("a.webm", "-pix_fmt yuv420p", "b.webm", ("vp9", "yuv420p")),
    ],
)
def test_each_kind_of_file_gets_the_right_colours(ffmpeg, graded, source, options, target, stored):
    result = graded(ffmpeg(source, options), target)
    with av.open(result) as container:
        context = container.streams.video[0].codec_context
        assert (context.codec.canonical_name, context.pix_fmt) == stored
    decode = ["ffmpeg", "-v", "error", "-i", result, "-sws_flags", "accurate_rnd+full_chroma_int"]
    decode += ["-fps_mode", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    data = subprocess.run(decode, check=True, capture_output=True).stdout
    frames = np.frombuffer(data, np.uint8).reshape(-1, 48 * 64, 3)
    assert len(frames) == 10
    assert frames.mean((0, 1)) == pytest.approx(ORANGE * GAINS, abs=3)


def test_odd_sizes_and_wide_pixels_are_kept(ffmpeg, graded):
    source = ffmpeg("a.mkv", "-c:v ffv1 -vf scale=63:47,setsar=4/3 -pix_fmt yuv420p -an")
    with av.open(graded(source)) as container:
        stream = container.streams.video[0]
        assert (stream.codec_context.width, stream.codec_context.height) == (63, 47)
        assert stream.sample_aspect_ratio * 3 == 4


def test_a_title_in_an_old_encoding_becomes_valid_text(ffmpeg, graded):
    source = ffmpeg("a.avi", "-c:v mjpeg -an -metadata title=cafe")
    source.write_bytes(source.read_bytes().replace(b"cafe", "café".encode("latin-1")))
    with av.open(graded(source, "b.mkv")) as container:
        assert container.metadata["title"] == "caf\ufffd"


def test_hdr_is_tone_mapped_and_the_place_left_out(ffmpeg, graded):
    tags = "-color_trc arib-std-b67 -color_primaries bt2020 -colorspace bt2020nc"
    grey = "-vf format=yuv420p10le,lutyuv=y=721:u=512:v=512"  # HLG's reference white, at 75%
    source = ffmpeg("a.mp4", f"{grey} {tags} -metadata location=+48.85+002.35/ -metadata title=Ana")
    with av.open(graded(source, edit=replace(SCALE, strength=0))) as container:
        frame = next(container.decode(video=0))
        assert (frame.color_trc, frame.color_primaries, frame.colorspace) == (1, 1, 1)
        assert container.metadata["title"] == "Ana"
        assert not any("location" in key for key in container.metadata)
        assert 205 < frame.to_ndarray(format="rgb24").mean() < 245


def test_a_look_is_steady_within_a_shot_and_starts_again_at_a_cut(engine, tmp_path):
    """A grey card stays in the corner, so that any change of the table shows on it."""
    shots = [clips.pan("autumn", 12, speed=6), clips.pan("interior", 12, light=(0.5, 0.4, 0.25))]
    for frame in shots[0] + shots[1]:
        frame[:8, :8] = 100
    edit = preset_edit(Library().find("Clean"))

    def card(name, frames):
        source, target = clips.write(tmp_path / f"{name}.mkv", frames), tmp_path / f"{name}2.mkv"
        return grade_video(engine, source, target, edit), clips.read(target)[:, 2, 2]

    cuts, cards = card("both", shots[0] + shots[1])
    assert cuts == [0, 12]
    assert (cards[:12] == cards[0]).all()
    assert (cards[12:] == card("second", shots[1])[1]).all()
    assert (cards[12] != cards[0]).any()


def test_flicker_is_that_of_a_fixed_lut(engine, tmp_path):
    adaptive, fixed = clips.flicker_beside_fixed_lut(engine, tmp_path, "mountains", frames=12)
    assert adaptive <= 1.1 * fixed


def test_cancelling_leaves_no_file(engine, tmp_path):
    source = clips.write(tmp_path / "a.mkv", clips.pan("autumn", 6))

    def cancel(done):
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        grade_video(engine, source, tmp_path / "b.mp4", SCALE, cancel)
    assert list(tmp_path.iterdir()) == [source]


def test_bad_files_are_named_and_nothing_is_written(graded, tmp_path):
    source = clips.write(tmp_path / "a.mkv", clips.pan("autumn", 50), sound=True)
    data = source.read_bytes()
    (tmp_path / "half.mkv").write_bytes(data[: len(data) // 2])
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mkv\n")
    files = set(tmp_path.iterdir())
    for given, target, cause in [
        ("half.mkv", "b.mp4", "half.mkv: it ends after"),
        ("list.mp4", "b.mp4", "list.mp4: not a video"),
        ("gone.mp4", "b.mp4", "gone.mp4: the file is not there"),
        ("a.mkv", "a.mkv", "a.mkv: .*already there"),
        ("a.mkv", "b.gif", "b.gif: .*must end in"),
        ("a.mkv", "b.webm", "b.webm: .*cannot hold the video's aac audio"),
        ("a.mkv", "no/b.mp4", "b.mp4: cannot be written"),
    ]:
        with pytest.raises(FileError, match=cause):
            graded(tmp_path / given, target)
    assert (set(tmp_path.iterdir()), source.read_bytes()) == (files, data)


def test_a_long_video_that_lacks_its_last_seconds_is_refused(graded, tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    source = tmp_path / "long.mkv"
    clip = ["-f", "lavfi", "-i", "testsrc=size=32x32:rate=1:duration=300", "-c:v", "ffv1"]
    subprocess.run(["ffmpeg", "-v", "error", *clip, source], check=True)
    source.write_bytes(source.read_bytes()[: int(source.stat().st_size * 0.985)])
    with pytest.raises(FileError, match="only partly copied"):
        graded(source, "out.mp4")


def test_a_drones_log_of_its_position_is_left_out_and_captions_stay(ffmpeg, graded, tmp_path):
    lines = ["F/2.8, ISO 100, GPS (2.3522, 48.8566, 19)", "[latitude: 48.8566]", "I do."]
    cues = (f"{n + 1}\n00:00:00,{n}00 --> 00:00:00,{n}90\n{s}\n" for n, s in enumerate(lines))
    (tmp_path / "log.srt").write_text("\n".join(cues))
    source = ffmpeg("a.mp4", f"-i {tmp_path / 'log.srt'} -pix_fmt yuv420p -c:s mov_text")
    assert source.read_bytes().count(b"48.8566") == 2
    written = graded(source).read_bytes()
    assert b"48.8566" not in written
    assert b"I do." in written
