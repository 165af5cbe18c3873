"""`neuralpreset train correction` and `neuralpreset train prune`."""

import argparse
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from neuralpreset_app.cli.numbers import between
from neuralpreset_app.errors import FileError, UserError
from neuralpreset_app.formats.atomic import make_folder, write_atomic

if TYPE_CHECKING:
    from neuralpreset_app.training.correction_data import Lessons, Pair

_STRATEGIES = ("magnitude", "channel", "latency", "paper")
_HELD_BACK = 10
_TEST_CASES = 400


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    correction = commands.add_parser(
        "correction",
        help="train the model behind Auto",
        description="Train Auto on good photos with made-up faults, or on your own retouching.",
    )
    _add_shared(correction)
    result = correction.add_mutually_exclusive_group(required=True)
    result.add_argument("-o", "--output", type=Path, metavar="FILE.safetensors")
    result.add_argument(
        "--folds",
        type=between(int, 2, 20),
        help="instead of saving a model, cross-validate on the pairs in this many folds",
    )
    correction.add_argument(
        "--start",
        type=Path,
        metavar="FILE",
        help="fine-tune this model (default: the shipped one for pairs, a new one for photos)",
    )
    correction.add_argument(
        "--checkpoints", type=Path, metavar="FOLDER", help="save progress here, and resume from it"
    )
    correction.set_defaults(run=_train, parser=correction)

    prune = commands.add_parser(
        "prune",
        help="prune the model behind Auto, and compare the strategies",
        description="Write the pruned models, tables of their quality and cost, and a plot.",
    )
    _add_shared(prune)
    prune.add_argument("-o", "--output", type=Path, metavar="FOLDER", required=True)
    prune.add_argument(
        "--model", type=Path, metavar="FILE", help="the unpruned model (default: train one first)"
    )
    prune.add_argument(
        "--validation",
        type=Path,
        nargs="+",
        metavar="SOURCE",
        help="the photos or pairs to measure on (default: every tenth, held back from training)",
    )
    prune.add_argument("--strategies", nargs="+", choices=_STRATEGIES, default=_STRATEGIES)
    prune.add_argument(
        "--levels",
        type=between(int, 1, 80),
        nargs="+",
        default=[30, 50, 60],
        metavar="PERCENT",
        help="shares of the parameters to remove (default: 30 50 60)",
    )
    prune.set_defaults(run=_prune, parser=prune)


def _add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "photos", type=Path, nargs="*", metavar="PHOTOS", help="folders or zips of good photos"
    )
    parser.add_argument(
        "--pairs",
        type=Path,
        nargs="+",
        metavar="SOURCE",
        help="instead: folders or zips that hold before/ and after/, with photos of the same names",
    )
    parser.add_argument(
        "--favour",
        nargs="+",
        default=[],
        metavar="PATTERN",
        help="draw photos with such names three times as often, for example 'portfolio*'",
    )
    parser.add_argument(
        "--effort",
        type=between(float, 0.0001, 1000),
        default=1.0,
        help="multiplies the examples and steps (default: 1)",
    )
    parser.add_argument("--seed", type=between(int, 0, 2**32), default=0)
    parser.add_argument("--device", choices=["cpu", "cuda", "mps"])


def _train(options: argparse.Namespace) -> int:
    _check_sources(options)
    if options.folds and not options.pairs:
        options.parser.error("--folds needs --pairs")
    if options.output:
        if options.output.exists():
            raise FileError(options.output, "already exists; choose another name")
        make_folder(options.output.parent)
    if options.checkpoints:
        make_folder(options.checkpoints)

    from neuralpreset_app.color.devices import choose_device
    from neuralpreset_app.editing.auto import SHIPPED_WEIGHTS
    from neuralpreset_app.models.predictor import load_predictor, pack_predictor
    from neuralpreset_app.training import correction
    from neuralpreset_app.training.correction_data import load_pairs
    from neuralpreset_app.training.correction_scores import cross_validate

    device = choose_device(options.device)
    start_file = options.start or (SHIPPED_WEIGHTS if options.pairs else None)
    start = load_predictor(start_file) if start_file else None
    further = correction.RETOUCHING if options.pairs else correction.FINE_TUNING
    plan = (further if start else correction.FROM_SCRATCH).times(options.effort)
    if options.folds and start:
        pairs = load_pairs(options.pairs)
        scores = cross_validate(pairs, options.folds, plan, start, options.seed, device)
        print(f"Mean PSNR of {len(pairs)} pairs, each held out of its fold's training:")
        for name, score in scores.items():
            print(f"  {name}: {score:.2f} dB")
        return 0
    lessons, _ = _lessons(options, hold_back=False)
    trainer = correction.Trainer(lessons, plan.pool, options.seed, device)
    write_atomic(options.output, pack_predictor(trainer.follow(plan, start, options.checkpoints)))
    print(f"Wrote {options.output}")
    return 0


def _prune(options: argparse.Namespace) -> int:
    _check_sources(options)
    if not (find_spec("matplotlib") and find_spec("skimage")):
        raise UserError("the report needs two more packages: pip install matplotlib scikit-image")
    make_folder(options.output)
    if any(options.output.iterdir()):
        raise FileError(options.output, "is not empty; choose another folder")

    from neuralpreset_app.color.devices import choose_device
    from neuralpreset_app.models.predictor import load_predictor, pack_predictor
    from neuralpreset_app.training import correction, pruning, pruning_report
    from neuralpreset_app.training.correction_data import load_pairs
    from neuralpreset_app.training.correction_scores import spoiled_pairs
    from neuralpreset_app.training.photos import load_photos

    device = choose_device(options.device)
    base = load_predictor(options.model) if options.model else None
    lessons, tests = _lessons(options, hold_back=not options.validation)
    if options.validation and options.pairs:
        tests = load_pairs(options.validation)
    elif options.validation:
        tests = spoiled_pairs(load_photos(options.validation, 256), _cases(options), options.seed)
    plan = (pruning.RECOVERY if base else correction.FROM_SCRATCH).times(options.effort)
    trainer = correction.Trainer(lessons, plan.pool, options.seed, device)
    if base is None:
        base = trainer.follow(plan)
        write_atomic(options.output / "unpruned.safetensors", pack_predictor(base))

    models = {(pruning_report.BASE, 0.0): base}
    levels = [percent / 100 for percent in set(options.levels)]
    recovery = pruning.RECOVERY.times(options.effort)
    for name in dict.fromkeys(options.strategies):
        strategy = pruning.STRATEGIES[name]
        for level, model in pruning.prune_gradually(base, strategy, levels, trainer, recovery):
            path = options.output / f"{name}-{level * 100:.0f}.safetensors"
            write_atomic(path, pack_predictor(model))
            models[name, level] = model
    rows = pruning_report.measure(models, tests)
    write_atomic(options.output / "tables.md", pruning_report.tables(rows).encode())
    write_atomic(options.output / "pruning.png", pruning_report.plot(rows))
    print(pruning_report.tables(rows))
    return 0


def _lessons(options: argparse.Namespace, hold_back: bool) -> "tuple[Lessons, list[Pair]]":
    """What to learn from, and the pairs that were held back from it for measuring."""
    from neuralpreset_app.training import correction_data as data
    from neuralpreset_app.training.correction_scores import spoiled_pairs
    from neuralpreset_app.training.photos import load_photos

    held = slice(None, None, _HELD_BACK) if hold_back else slice(0)
    if options.pairs:
        pairs = data.load_pairs(options.pairs)
        tests = pairs[held]
        del pairs[held]
        return data.RetouchedPairs(pairs), tests
    photos, weights = (
        load_photos(options.photos),
        data.favor_weights(options.photos, options.favour),
    )
    tests = spoiled_pairs(photos[held], _cases(options), options.seed) if hold_back else []
    del photos[held], weights[held]
    return data.SpoiledPhotos(photos, weights), tests


def _cases(options: argparse.Namespace) -> int:
    return max(4, round(_TEST_CASES * min(1, float(options.effort))))


def _check_sources(options: argparse.Namespace) -> None:
    if bool(options.photos) == bool(options.pairs):
        options.parser.error("give either folders of good photos or --pairs")
