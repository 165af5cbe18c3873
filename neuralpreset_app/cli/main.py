"""The `neuralpreset` command: a subcommand, or else the editor."""

import argparse
import glob
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from neuralpreset_app.cores import share_cores
from neuralpreset_app.errors import UserError

_COMMANDS = ("export", "preset", "video", "harmonize", "train")
_INTERRUPTED = 130


def launch() -> NoReturn:
    """The program. It leaves without tearing down numba or waiting for a cancelled decoder."""
    if sys.argv[1:2] != ["train"]:
        share_cores()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A file's name need not be printable.
    status = 1
    with suppress(BrokenPipeError):  # `head` has read all that it wants.
        status = main(with_wildcards_expanded(sys.argv[1:]) if sys.platform == "win32" else None)
        for stream in filter(None, (sys.stderr, sys.stdout)):
            stream.flush()
    os._exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line. The status is 0 for success, 1 for a failure and 2 for a wrong call."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments and (arguments[0] in _COMMANDS or arguments[0].startswith("-")):
            options = _parser(arguments[0]).parse_args(arguments)
            return int(options.run(options))
        return _open_editor([Path(argument) for argument in arguments])
    except UserError as error:
        print(f"neuralpreset: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED


def with_wildcards_expanded(arguments: Sequence[str]) -> list[str]:
    """Windows' shells leave `*` and `?` to the program. Brackets are part of a name there."""

    def matches(pattern: str) -> list[str]:
        return sorted(glob.glob(pattern.replace("[", "[[]")))  # noqa: PTH207

    return [
        name
        for argument in arguments
        for name in (("*" in argument or "?" in argument) and matches(argument)) or [argument]
    ]


def _parser(first: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="neuralpreset",
        usage="%(prog)s [PHOTO | FOLDER | FILE.npreset ...]\n       %(prog)s COMMAND ...",
        description="Give your photos the look of another. Without a command, opens the editor.",
    )
    if first not in _COMMANDS:
        from importlib.metadata import version

        parser.add_argument(
            "--version", action="version", version=f"%(prog)s {version(parser.prog)}"
        )
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", prog="neuralpreset", required=True
    )
    for name in [first] if first in _COMMANDS else _COMMANDS:
        import_module(f"neuralpreset_app.cli.{name}").add_commands(commands)
    return parser


def _open_editor(paths: list[Path]) -> int:
    for path in paths:
        if not path.exists():
            _parser("").error(f"{path} is neither a command, a file nor a folder")
    from neuralpreset_app.gui.app import run

    return run(paths)
