"""Video through PyAV: frames are decoded and encoded again, and everything else is copied."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from neuralpreset_app.color.hdr import coded_space
from neuralpreset_app.color.picture import SRGB
from neuralpreset_app.color.ycbcr import BT601, BT709, BT2020, Planes, YCbCr
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.atomic import atomic_file, reading

CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska", ".webm": "webm"}

# Playlists and the like are left out: they would make FFmpeg open other files and addresses.
_READABLE = "mov,matroska,avi,mpegts,mpeg,mxf,flv,asf,dv"
_ENCODER_OPTIONS = {
    "libx264": {"crf": "17", "preset": "fast"},
    "libx265": {"crf": "18", "preset": "fast", "x265-params": "log-level=error"},
    "libvpx-vp9": {"crf": "22", "b": "0", "cpu-used": "4", "row-mt": "1"},
    "prores_ks": {"profile": "hq"},
    "ffv1": {"level": "3"},
}
# Code points of ITU-T H.273, and FFmpeg's two ranges.
_MATRICES = {1: BT709, 5: BT601, 6: BT601, 9: BT2020}
_REC709, _LIMITED, _FULL = 1, 1, 2
_FIRST_HD_HEIGHT = 720
# Drones and dashboard cameras log their position as subtitles.
_POSITION = re.compile(rb"(GPS|latitude|longt?itude)[ :(\[]*-?\d+\.\d", re.IGNORECASE)


class Video:
    """A video file, and how its frames will be graded and stored in `target`. Raises FileError."""

    def __init__(self, source: Path, target: Path) -> None:
        self.source, self.target = source, target
        if target.suffix.lower() not in CONTAINERS:
            raise FileError(target, f"a video's name must end in one of {', '.join(CONTAINERS)}")
        self._container = CONTAINERS[target.suffix.lower()]
        with self._opened() as (container, stream):
            first = next(container.decode(stream), None)
            if first is None:
                raise FileError(source, "the video has no frames")
            self._start = Fraction(max(container.start_time or 0, 0), av.time_base)
            self.seconds = (container.duration or 0) / av.time_base
            self._choose_encoding(stream, first)
            with av.open(_Nowhere(), "w", self._container) as trial:
                self._add_streams(container, stream, trial)

    def frames(self) -> Iterator[tuple[float, Planes]]:
        """Each frame's time in seconds and its planes, which must not be written to."""
        with self._opened() as (container, stream):
            for item in self._walk(container, stream):
                if isinstance(item, av.VideoFrame):
                    yield item.time or 0.0, self._planes(item)

    def write(self, grade: Callable[[float, Planes, Planes], None]) -> None:
        """Write the target, whole or not at all. `grade(time, planes, out)` fills each frame."""
        with (
            atomic_file(self.target) as file,
            self._opened() as (container, stream),
            av.open(file, "w", self._container) as output,
        ):
            encoder, copies = self._add_streams(container, stream, output)
            for item in self._walk(container, stream):
                if isinstance(item, av.VideoFrame):
                    graded = av.VideoFrame(*self._size, self._format)
                    grade(item.time or 0.0, self._planes(item), self._planes(graded))
                    graded.pts, graded.duration = item.pts, item.duration
                    graded.time_base = item.time_base
                    self._tag(graded)  # ProRes takes its tags from the frames.
                    with self._storing():
                        output.mux(encoder.encode(graded))
                elif item.stream.index in copies and not _tells_place(item):
                    item.stream = copies[item.stream.index]
                    with self._storing():
                        output.mux(item)
            with self._storing():
                output.mux(encoder.encode())

    @contextmanager
    def _storing(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            cause = f"cannot be written in this format ({error.strerror}); try .mkv"
            raise FileError(self.target, cause) from error

    @contextmanager
    def _opened(self) -> Iterator[tuple[InputContainer, VideoStream]]:
        with reading(self.source):
            file = self.source.open("rb")
        options = {"format_whitelist": _READABLE}
        try:
            with file, av.open(file, "r", options=options) as container:
                moving = [
                    s
                    for s in container.streams.video
                    if not s.disposition & Disposition.attached_pic
                ]
                if not moving or moving[0].codec_context is None:
                    raise FileError(self.source, "it holds no video that can be decoded")
                moving[0].codec_context.thread_type = "AUTO"
                yield container, moving[0]
        except av.FFmpegError as error:
            cause = f"not a video, or a damaged one ({error.strerror})"
            raise FileError(self.source, cause) from error

    def _walk(self, container: InputContainer, stream: VideoStream) -> Iterator[Any]:
        """The video's frames and the other streams' packets, with time counted from the start."""
        step = round(1 / ((stream.guessed_rate or 25) * (stream.time_base or 1))) or 1
        last, reached = None, 0.0
        for packet in container.demux():
            shift = round(self._start / packet.time_base)
            if packet.pts is not None:
                end = (packet.pts + (packet.duration or 0)) * packet.time_base
                reached = max(reached, float(end))
            if packet.stream_index == stream.index:
                for frame in stream.decode(packet):
                    # Old containers give some frames no time, or times out of order.
                    pts = None if frame.pts is None else frame.pts - shift
                    if pts is None or (last is not None and pts <= last):
                        pts = 0 if last is None else last + step
                    frame = self._in_working_format(frame)
                    frame.pts, frame.time_base, last = pts, stream.time_base, pts
                    yield frame
            elif packet.size and packet.pts is not None:
                packet.pts -= shift
                packet.dts = None if packet.dts is None else packet.dts - shift
                yield packet
        # These two state their length. For the others it may be an estimate from the bit rate.
        share = 1 if container.format.name.startswith(("mov", "matroska")) else 0.98
        if reached and reached < share * self.seconds - 1:
            ends = f"{reached:.1f} of {self.seconds:.1f} seconds"
            raise FileError(self.source, f"it ends after {ends}; it may be only partly copied")

    def _choose_encoding(self, stream: VideoStream, first: av.VideoFrame) -> None:
        """Keep the source's size, depth, subsampling and range, and its codec if it is common."""
        layout, self._size = first.format, (first.width, first.height)
        bits = 8 if layout.components[0].bits <= 8 else 10
        codec = stream.codec_context.codec.canonical_name
        self._encoder = {
            (codec, "webm"): "libvpx-vp9",
            ("prores", "mov"): "prores_ks",
            ("ffv1", "matroska"): "ffv1",
        }.get((codec, self._container), "libx265" if codec == "hevc" or bits > 8 else "libx264")
        sampling = next((s for s in ("422", "444") if s in layout.name), "420")
        if self._encoder == "prores_ks":
            sampling, bits = "422", 10
        elif first.width % 2 or first.height % 2:
            sampling = "444"
        self._format = f"yuv{sampling}p" + ("10le" if bits > 8 else "")

        full = not layout.is_rgb and (first.color_range == _FULL or "yuvj" in layout.name)
        # Players take an untagged video for BT.709 from HD up, and for BT.601 below.
        untagged = BT709 if first.height >= _FIRST_HD_HEIGHT or layout.is_rgb else BT601
        rgb = coded_space(first.color_primaries, first.color_trc)
        self.space = YCbCr(_MATRICES.get(first.colorspace, untagged), full, bits, rgb)
        self._tags = first.colorspace, first.color_primaries, first.color_trc
        self.output = self.space
        if rgb != SRGB or layout.is_rgb:
            self.output, self._tags = YCbCr(BT709, full, bits), (_REC709,) * 3
        turn = first.side_data.get("DISPLAYMATRIX")
        self._display_matrix = np.frombuffer(bytes(turn), np.int32).tolist() if turn else None

    def _in_working_format(self, frame: av.VideoFrame) -> av.VideoFrame:
        name = frame.format.name.replace("yuvj", "yuv")
        if name == self._format and (frame.width, frame.height) == self._size:
            return frame
        return frame.reformat(
            *self._size,
            self._format,
            dst_colorspace="ITU709" if frame.format.is_rgb else None,
            dst_color_range=_FULL if self.space.full_range else _LIMITED,
        )

    def _tag(self, tagged: av.VideoFrame | av.VideoCodecContext) -> None:
        tagged.colorspace, tagged.color_primaries, tagged.color_trc = self._tags
        tagged.color_range = _FULL if self.output.full_range else _LIMITED

    def _planes(self, frame: av.VideoFrame) -> Planes:
        dtype = np.uint8 if self.space.bits == 8 else np.uint16
        return [
            np.frombuffer(memoryview(plane), dtype).reshape(plane.height, -1)[:, : plane.width]
            for plane in frame.planes
        ]

    def _add_streams(
        self, container: InputContainer, stream: VideoStream, output: OutputContainer
    ) -> tuple[VideoStream, dict[int, Stream]]:
        encoder = output.add_stream(self._encoder, stream.guessed_rate)
        assert isinstance(encoder, VideoStream)
        context = encoder.codec_context
        context.options = dict(_ENCODER_OPTIONS[self._encoder])
        (context.width, context.height), context.pix_fmt = self._size, self._format
        context.time_base = encoder.time_base = stream.time_base or Fraction(1, 90_000)
        self._tag(context)
        context.thread_type = "AUTO"
        if stream.sample_aspect_ratio:
            context.sample_aspect_ratio = stream.sample_aspect_ratio
        if self._encoder == "libx265" and self._container != "matroska":
            context.codec_tag = "hvc1"  # Apple's players refuse FFmpeg's default.
        encoder.set_display_matrix(self._display_matrix)
        output.metadata.update(_kept_metadata(container.metadata))
        encoder.metadata.update(_kept_metadata(stream.metadata))

        return encoder, self._add_copies(container, output)

    def _add_copies(self, container: InputContainer, output: OutputContainer) -> dict[int, Stream]:
        """All sound, and those subtitles that the target can hold."""
        copies: dict[int, Stream] = {}
        for other in (*container.streams.audio, *container.streams.subtitles):
            if other.codec_context is None:  # A phone's spatial sound, beside an ordinary track.
                continue
            try:
                copy = copies[other.index] = output.add_stream_from_template(other)
                copy.metadata.update(_kept_metadata(other.metadata))
            except ValueError:
                if other.type == "audio":
                    sound = f"the video's {other.codec_context.codec.canonical_name} audio"
                    cause = f"this kind of file cannot hold {sound}; try .mov or .mkv"
                    raise FileError(self.target, cause) from None
        return copies


class _Nowhere:
    """A file that keeps nothing, for trying out an output before the long work starts."""

    def write(self, data: bytes) -> int:
        return len(data)


def _tells_place(packet: Any) -> bool:
    return packet.stream.type == "subtitle" and bool(_POSITION.search(bytes(packet)))


def _kept_metadata(metadata: dict[str, str]) -> dict[str, str]:
    """As for photos, the place is left out. So is whatever describes the old encoding."""
    kept = ("title", "artist", "comment", "copyright", "creation_time", "language", "timecode")
    return {
        key.lower(): value.encode(errors="surrogateescape").decode(errors="replace")
        for key, value in metadata.items()
        if key.lower() in kept
    }
