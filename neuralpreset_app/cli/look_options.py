"""The options that choose a look and its amounts, for every command that applies one."""

import argparse
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from neuralpreset_app.cli.numbers import amount, percent
from neuralpreset_app.errors import FileError, UserError

if TYPE_CHECKING:
    from neuralpreset_app.color.picture import Region
    from neuralpreset_app.editing.edit import Edit

_AMOUNTS = {
    "strength": "how much of the look to apply",
    "palette": "0 copies only the style's grade; 100 repaints the photo in its colours",
    "tone": "how much of the look's brightness and contrast",
    "color": "how much of the look's colour",
}


def add_look_options(
    parser: argparse.ArgumentParser, *, required: bool = False, source: bool = True
) -> None:
    """With `required`, the call must give --style or --preset.

    Without `source` those two are left out, for a command that takes them as positionals.
    """
    group = parser.add_argument_group("look")
    parser.set_defaults(style=None, preset=None)
    if source:
        either = group.add_mutually_exclusive_group(required=required).add_argument
        meaning = "take the look from this photo; repeat it to blend several"
        either("--style", type=Path, action="append", metavar="PHOTO", help=meaning)
        either("--preset", help="a preset's name, or an .npreset, .cube or HaldCLUT file")
    group.add_argument(
        "--style-region",
        type=_region,
        action="append",
        metavar="L,T,R,B",
        help="use only this rectangle of the style photo, with its edges in percent from the top "
        "left; give it once, or once for each --style",
    )
    for name, meaning in _AMOUNTS.items():
        group.add_argument(f"--{name}", type=amount(name), metavar="PERCENT", help=meaning)
    group.add_argument(
        "--no-protect-skin",
        dest="protect_skin",
        action="store_false",
        default=None,
        help="let the look change skin as freely as everything else",
    )
    group.add_argument(
        "--keep-light",
        action="store_true",
        default=None,
        help="keep each photo's own darkness or cast under the look",
    )
    group.add_argument(
        "--adapt",
        action=argparse.BooleanOptionalAction,
        help="whether a LUT or table preset first evens out each photo's light",
    )
    group.add_argument("--auto", action="store_true", help="correct exposure and colour first")
    group.add_argument(
        "--auto-weights",
        type=Path,
        metavar="FILE",
        help="--auto with a model from `neuralpreset train correction`",
    )
    parser.add_argument(
        "--device", choices=("cpu", "cuda", "mps"), help="default: the best there is"
    )
    parser.set_defaults(wrong_call=parser.error)


def chosen_edit(options: argparse.Namespace) -> tuple["Edit | None", str]:
    """The edit that the options ask for, and its look's name. None without a look or Auto."""
    from neuralpreset_app.editing.edit import Correction, Edit

    styles, regions = options.style or [], options.style_region or []
    if regions and (not styles or len(regions) not in (1, len(styles))):
        options.wrong_call("give --style-region once, or once for each --style")
    if options.preset == "":
        options.wrong_call("the preset's name is empty")
    if options.adapt is not None and not options.preset:
        options.wrong_call("--adapt and --no-adapt need a --preset")
    if options.auto_weights and not options.auto_weights.is_file():
        raise FileError(options.auto_weights, "there is no such file of weights")

    auto = bool(options.auto or options.auto_weights)
    edit, name = Edit(correction=Correction(auto=auto, weights=options.auto_weights)), ""
    if styles:
        edit, name = _styled(edit, styles, regions), styles[0].stem
    elif options.preset:
        from neuralpreset_app.editing.library import Library
        from neuralpreset_app.editing.presets import preset_edit, with_adapt

        try:
            preset = Library().find(options.preset)
        except FileError:
            raise
        except UserError as error:
            options.wrong_call(str(error))
        preset = preset if options.adapt is None else with_adapt(preset, options.adapt)
        edit, name = preset_edit(preset, edit), preset.name
    elif not auto:
        return None, ""
    return with_amounts(edit, options), name


def with_amounts(edit: "Edit", options: argparse.Namespace) -> "Edit":
    """`edit` with those amounts and switches that the call gives; the others stay."""
    given = {name: getattr(options, name) for name in (*_AMOUNTS, "protect_skin", "keep_light")}
    return replace(edit, **{name: value for name, value in given.items() if value is not None})


def _styled(edit: "Edit", styles: list[Path], regions: list["Region"]) -> "Edit":
    from neuralpreset_app.editing.style import style_look
    from neuralpreset_app.formats.photo import read_photo

    each = regions * len(styles) if len(regions) == 1 else regions
    pictures = [read_photo(path) for path in styles]
    return replace(edit, look=style_look(pictures, each or None, styles))


def _region(text: str) -> "Region":
    with suppress(ValueError):
        left, top, right, bottom = map(percent(), text.split(","))
        if left < right and top < bottom:
            return left, top, right, bottom
    raise argparse.ArgumentTypeError(
        "needs the left, top, right and bottom edges in percent, such as 0,50,100,100"
    )
