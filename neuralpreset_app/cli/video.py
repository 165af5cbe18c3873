"""`neuralpreset video`."""

import argparse
from pathlib import Path
from typing import Any

from neuralpreset_app.cli.look_options import add_look_options, chosen_edit


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "video",
        help="give a video a look",
        description="Give a video a look. Each shot is normalised as a whole; sound, timing and "
        "rotation are kept.",
    )
    parser.add_argument("source", type=Path, metavar="FILE")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help=".mp4, .mov, .mkv or .webm"
    )
    add_look_options(parser, required=True)
    parser.set_defaults(run=_video)


def _video(options: argparse.Namespace) -> int:
    edit, _ = chosen_edit(options)
    assert edit is not None

    from neuralpreset_app.editing.engine import Engine
    from neuralpreset_app.editing.video import grade_video
    from neuralpreset_app.progress import tqdm

    engine, layout = Engine(options.device), "{percentage:3.0f}% |{bar}| {remaining} left"
    with tqdm(total=1.0, bar_format=layout, leave=False, disable=None) as bar:
        shots = grade_video(
            engine, options.source, options.output, edit, lambda done: bar.update(done - bar.n)
        )
    print(f"Saved {options.output} ({len(shots)} shot{'s' * (len(shots) != 1)})")
    return 0
