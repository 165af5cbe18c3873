"""`neuralpreset train`, and its `transfer`."""

import argparse
from pathlib import Path

from neuralpreset_app.cli import train_correction
from neuralpreset_app.cli.numbers import between
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.atomic import write_atomic, writing


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    train = commands.add_parser("train", help="train or prune the models")
    models = train.add_subparsers(metavar="MODEL", required=True)
    parser = models.add_parser(
        "transfer",
        help="train the model that learns a look from a photo",
        description="Train colour transfer. Progress is saved beside the output every minute, "
        "and the same command goes on from there.",
    )
    parser.add_argument(
        "photos", type=Path, nargs="+", metavar="PHOTOS", help="folders or zips of good photos"
    )
    parser.add_argument(
        "--looks",
        type=Path,
        nargs="+",
        required=True,
        metavar="SOURCE",
        help="folders of .cube files, or .npz banks of looks",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE.safetensors")
    parser.add_argument("--steps", type=between(int, 1, 10**8), default=12_000)
    parser.add_argument("--rate", type=between(float, 1e-6, 0.1), default=2e-3)
    parser.add_argument("--seed", type=between(int, 0, 2**32), default=0)
    parser.add_argument("--start", type=Path, metavar="FILE", help="train this model further")
    parser.add_argument("-k", type=between(int, 2, 64), default=16, help="the size of DNCM's T")
    parser.add_argument(
        "--no-consistency", action="store_true", help="leave out the paper's consistency loss"
    )
    parser.add_argument("--device", choices=["cpu", "cuda", "mps"])
    parser.set_defaults(run=_transfer)
    train_correction.add_commands(models)


def _transfer(options: argparse.Namespace) -> int:
    output: Path = options.output
    if output.exists():
        raise FileError(output, "already exists; choose another name")
    with writing(output):
        output.parent.mkdir(parents=True, exist_ok=True)

    from neuralpreset_app.models.transfer import load_transfer_model
    from neuralpreset_app.models.weights import choose_device
    from neuralpreset_app.training.loop import Schedule
    from neuralpreset_app.training.perturbations import load_looks
    from neuralpreset_app.training.photos import load_photos
    from neuralpreset_app.training.transfer import pack_transfer_model, train_transfer
    from neuralpreset_app.training.transfer_loss import Emphasis

    device, checkpoint = choose_device(options.device), output.with_name(f"{output.name}.progress")
    model = train_transfer(
        load_photos(options.photos),
        load_looks(options.looks),
        Schedule(options.steps, options.rate, weight_decay=0.02, seed=options.seed),
        device,
        k=options.k,
        emphasis=Emphasis(consistency=0) if options.no_consistency else None,
        start=options.start and load_transfer_model(options.start),
        checkpoint=checkpoint,
    )
    write_atomic(output, pack_transfer_model(model))
    checkpoint.unlink()
    print(f"Wrote {output}")
    return 0
