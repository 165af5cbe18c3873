"""`neuralpreset export`."""

import argparse
import sys
import time
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from neuralpreset_app.cli.look_options import add_look_options, chosen_edit, with_amounts
from neuralpreset_app.errors import FileError, UserError
from neuralpreset_app.export.recipe import (
    BUILT_IN_RECIPES,
    DEPTHS,
    EXISTING,
    SPACES,
    SUFFIXES,
    Recipe,
    find_recipe,
    save_recipe,
)
from neuralpreset_app.export.template import FIELDS

if TYPE_CHECKING:
    from neuralpreset_app.editing.grade import SavedEdit
    from neuralpreset_app.export.batch import Batch
    from neuralpreset_app.export.report import Progress, Report

_LOG_SECONDS = 5
_OTHER_NAMES = {"jpg": "jpeg", "tif": "tiff", "p3": "display-p3"}


def add_commands(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "export",
        help="export photos, with a look or with their saved edits",
        description="Export photos. Without a look or --auto, each gets the edit that was saved "
        "with it, or is just converted. After an interruption, the same command goes on where it "
        "stopped.",
    )
    parser.add_argument("paths", type=Path, nargs="+", metavar="PHOTO|FOLDER")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("-r", "--recursive", action="store_true", help="walk and mirror subfolders")
    add_look_options(parser)

    add = parser.add_argument_group("files").add_argument
    built_in = ", ".join(f'"{name}"' for name in BUILT_IN_RECIPES)
    add("--recipe", metavar="NAME", help=f"start from {built_in} or a saved recipe")
    add("--format", type=_usual_name, choices=SUFFIXES, help="default: jpeg")
    add("--bits", type=int, choices=(8, 16), help="default: 16 for TIFF, else 8")
    add("--space", type=_usual_name, choices=SPACES, help="colour space; default: srgb")
    add("--quality", type=int, metavar="N", help="1 to 100, for JPEG and WebP; default: 92")
    add("--long-edge", type=int, metavar="PX", help="reduce to this size; never enlarges")
    names = ", ".join(f"{{{field}}}" for field in FIELDS)
    add("--name", dest="template", metavar="TEMPLATE", help=f"made of text and {names}")
    add(
        "--keep-location",
        action=argparse.BooleanOptionalAction,
        help="keep GPS, place names and maker notes, which are removed by default",
    )
    add("--existing", choices=EXISTING, help="where a name is taken; default: number the new file")
    add("--save-recipe", metavar="NAME", help="also save these file options as a new recipe")
    parser.set_defaults(run=_export)


def _export(options: argparse.Namespace) -> int:
    recipe = _recipe(options)
    edit, look_name = chosen_edit(options)
    if options.save_recipe:
        save_recipe(options.save_recipe, recipe)

    from neuralpreset_app.editing.sidecar import load_edit
    from neuralpreset_app.export.batch import Batch
    from neuralpreset_app.export.grading import Grading

    def saved_for(photo: Path) -> "SavedEdit | None":
        saved = load_edit(photo)
        if saved is None or saved.grade is None:
            return saved
        grade = replace(saved.grade, edit=with_amounts(saved.grade.edit, options))
        return replace(saved, grade=grade)

    grading = Grading(edit, look_name, engine=options.device, saved_for=saved_for)
    spare = [*(options.style or []), *filter(Path.is_file, [Path(options.preset or "")])]
    report = _run(
        Batch(
            options.paths, options.output, recipe, grading, recursive=options.recursive, spare=spare
        )
    )
    for line in report.problems():
        print(f"neuralpreset: {line}", file=sys.stderr)
    print(report.summary())
    if report.cancelled:
        raise KeyboardInterrupt  # The batch held it back until it had tidied up.
    return 1 if report.failed else 0


def _recipe(options: argparse.Namespace) -> Recipe:
    given = {field.name: getattr(options, field.name) for field in fields(Recipe)}
    given = {name: value for name, value in given.items() if value is not None}
    try:
        base = find_recipe(options.recipe) if options.recipe else Recipe()
        if base.bits not in DEPTHS[options.format or base.format]:
            base = replace(base, bits=None)
        return replace(base, **given)
    except FileError:
        raise
    except UserError as error:
        options.wrong_call(str(error))
        raise


def _run(batch: "Batch") -> "Report":
    from neuralpreset_app.progress import tqdm

    # A terminal gets a live bar, and a log a line now and then.
    bar = tqdm(total=1, bar_format="{bar} {desc}", leave=False, miniters=0, delay=0.3, disable=None)
    logged = time.monotonic()

    def show(progress: "Progress") -> None:
        nonlocal logged
        line = f"{progress.done} of {progress.total}"
        if progress.failed:
            line += f", {progress.failed} failed"
        if progress.seconds_left is not None:
            line += f", {tqdm.format_interval(progress.seconds_left)} left"
        if not bar.disable:
            bar.total, bar.desc = progress.total, line
            bar.update(progress.done - bar.n)
        elif time.monotonic() - logged > _LOG_SECONDS:
            print(line, file=sys.stderr)
            logged = time.monotonic()

    with bar:
        return batch.run(show)


def _usual_name(text: str) -> str:
    return _OTHER_NAMES.get(text.lower(), text.lower())
