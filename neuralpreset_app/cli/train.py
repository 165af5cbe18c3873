"""`neuralpreset train`, and its `transfer`."""

import argparse
from pathlib import Path

from neuralpreset_app.cli import train_correction
from neuralpreset_app.cli.numbers import between
from neuralpreset_app.errors import FileError
from neuralpreset_app.formats.atomic import make_folder, write_atomic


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
    parser.add_argument(
        "--encoder",
        choices=["statistics", "efficientnet-b0"],
        default="statistics",
        help="efficientnet-b0 is the paper's own system, for comparison only",
    )
    parser.add_argument(
        "--side", type=between(int, 64, 512), default=256, help="of EfficientNet's input, in pixels"
    )
    parser.add_argument(
        "--steps", type=between(int, 1, 10**8), help="default: 16000, or the paper's 32 epochs"
    )
    parser.add_argument(
        "--rate", type=between(float, 1e-6, 0.1), help="default: 0.001, or the paper's 0.0003"
    )
    parser.add_argument("--batch", type=between(int, 8, 4096), help="shoots a step; default: 64")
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
    make_folder(output.parent)
    checkpoints = [output.with_name(f"{output.name}.{stage}") for stage in ("priming", "progress")]
    train = _ours if options.encoder == "statistics" else _the_papers
    write_atomic(output, train(options, *checkpoints))
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)
    print(f"Wrote {output}")
    return 0


def _ours(options: argparse.Namespace, priming: Path, checkpoint: Path) -> bytes:
    from neuralpreset_app.color.devices import choose_device
    from neuralpreset_app.models.transfer import load_transfer_model
    from neuralpreset_app.training.loop import Schedule
    from neuralpreset_app.training.perturbations import load_looks
    from neuralpreset_app.training.photos import load_photos
    from neuralpreset_app.training.scenes import Scenes
    from neuralpreset_app.training.transfer import pack_transfer_model, primed_model, train_transfer
    from neuralpreset_app.training.transfer_loss import Emphasis

    device, steps = choose_device(options.device), options.steps or 16_000
    scenes, looks = Scenes(load_photos(options.photos)), load_looks(options.looks)
    if options.start:
        model = load_transfer_model(options.start)
    else:
        first = Schedule(-(-steps // 2), 2e-3, weight_decay=0.05, seed=options.seed)
        model = primed_model(scenes, looks, first, device, options.k, priming)
    schedule = Schedule(steps, options.rate or 1e-3, weight_decay=0.02, seed=options.seed)
    emphasis = Emphasis(consistency=0) if options.no_consistency else Emphasis()
    train_transfer(model, scenes, looks, schedule, emphasis, device, checkpoint, options.batch)
    return pack_transfer_model(model)


def _the_papers(options: argparse.Namespace, _: Path, checkpoint: Path) -> bytes:
    import torch

    from neuralpreset_app.color.devices import choose_device
    from neuralpreset_app.models.weights import pack_weights
    from neuralpreset_app.training import efficientnet, reference
    from neuralpreset_app.training.loop import Schedule
    from neuralpreset_app.training.perturbations import load_looks
    from neuralpreset_app.training.photos import load_photos

    torch.manual_seed(options.seed)
    if options.start:
        model = reference.load_reference(options.start)
    else:
        model = reference.ReferenceModel(options.k, options.side)
        model.encoder.load_state_dict(efficientnet.pretrained_weights())
    model.to(choose_device(options.device))
    photos, looks = load_photos(options.photos, int(model.side) * 3 // 2), load_looks(options.looks)
    steps = options.steps or -(-reference.EPOCHS * len(photos) // reference.BATCH)
    schedule = Schedule(steps, options.rate or reference.RATE, seed=options.seed, stepped=True)
    reference.train_reference(
        model,
        photos,
        looks,
        schedule,
        consistency=not options.no_consistency,
        checkpoint=checkpoint,
    )
    return pack_weights(model.state_dict(), {})
