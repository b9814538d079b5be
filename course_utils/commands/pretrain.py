"""`course pretrain`"""

import argparse
from pathlib import Path

from course_utils.commands import Commands
from course_utils.support.folders import as_path


def add(commands: Commands) -> None:
    pretrain = commands.add_parser("pretrain", help="pretrain a BERT from nothing")
    pretrain.epilog = "To go on with a run that was stopped, repeat its command."
    pretrain.add_argument(
        "texts",
        nargs="*",
        metavar="TEXT",
        help="files, folders or corpus parts (default: speeches wikipedia boolq)",
    )
    pretrain.add_argument(
        "--out", type=Path, required=True, metavar="FOLDER", help="for the model"
    )
    choices = {
        "--size": (["tiny", "mini", "small", "base", "large"], "from 2 layers to 24"),
        "--positions": (
            ["rope", "learned", "alibi", "sinusoids"],
            "learned is the standard BERT, which opens in transformers",
        ),
        "--precision": (
            ["auto", "float32", "bfloat16", "float16"],
            "auto is mixed on a GPU",
        ),
    }
    for flag, (names, meaning) in choices.items():
        pretrain.add_argument(
            flag,
            choices=names,
            default=names[0],
            help=f"{meaning} (default: %(default)s)",
        )
    numbers: dict[str, tuple[float, str]] = {
        "--steps": (1_200, "training steps"),
        "--batch-size": (32, "examples a step, over all processes"),
        "--length": (32, "tokens an example"),
        "--vocab-size": (4_096, "the most tokens to learn"),
        "--mask-rate": (0.15, "the share of tokens to be guessed"),
        "--dropout": (0.0, "worth raising if the text is read many times over"),
        "--seed": (0, "for the weights and the examples"),
        "--save-every": (250, "steps between checkpoints"),
    }
    for flag, (default, meaning) in numbers.items():
        pretrain.add_argument(
            flag,
            type=type(default),
            default=default,
            metavar="N",
            help=f"{meaning} (default: %(default)s)",
        )
    pretrain.add_argument(
        "--learning-rate", type=float, metavar="N", help="(default: 0.256 / the width)"
    )
    pretrain.set_defaults(run=_pretrain)


def _pretrain(options: argparse.Namespace) -> int:
    from course_utils.transformer import Recipe  # brings torch
    from course_utils.transformer.pretraining.job import run_job, sized

    config = sized(
        options.size,
        vocab_size=options.vocab_size,
        positions=options.positions,
        rope_base=100 if options.length <= 64 else 10_000,
        max_length=max(512, options.length),
        dropout=options.dropout,
    )
    rate = options.learning_rate
    recipe = Recipe(
        steps=options.steps,
        batch_size=options.batch_size,
        length=options.length,
        learning_rate=0.256 / config.width if rate is None else rate,
        mask_rate=options.mask_rate,
        seed=options.seed,
    )
    run_job(
        options.texts,
        as_path(options.out),
        config,
        recipe,
        precision=options.precision,
        save_every=options.save_every,
        say=lambda message: print(message, flush=True),
    )
    return 0
