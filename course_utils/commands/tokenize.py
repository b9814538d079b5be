"""`course tokenize`"""

import argparse
import json
import math
from dataclasses import asdict

from course_utils.commands import Commands, complain
from course_utils.data.text import TextFileError, hold


def add(commands: Commands) -> None:
    tokenize = commands.add_parser("tokenize", help="count the tokens of your own text")
    tokenize.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="text files (default, or -: standard input)",
    )
    tokenize.add_argument(
        "--tokenizer",
        action="append",
        metavar="NAME",
        help="a name or a saved file; may be repeated (default: o200k_base)",
    )
    tokenize.add_argument(
        "--price", type=_price, metavar="AMOUNT", help="the price of a million tokens"
    )
    form = tokenize.add_mutually_exclusive_group()
    form.add_argument("--show", action="store_true", help="colour the tokens")
    form.add_argument("--json", action="store_true", help="print a list of objects")
    tokenize.set_defaults(run=_tokenize)


def _price(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not an amount such as 2.50")


def _tokenize(options: argparse.Namespace) -> int:
    from course_utils.display.terminal import coloured, count_table  # slow imports
    from course_utils.tokenization import load_tokenizer
    from course_utils.tokenization.costs.file_counts import count_tokens, text_blocks

    tokenizers = {
        name: load_tokenizer(name) for name in options.tokenizer or ["o200k_base"]
    }
    counts, failed = [], False
    for file in options.files or ["-"]:
        try:
            blocks = text_blocks(file)
            for name, tokenizer in tokenizers.items():
                counts.append(
                    count_tokens(blocks, tokenizer, file, name, options.price)
                )
                if options.show:
                    tokens = tokenizer.tokenize(hold(blocks(), file))
                    print(f"{name}:\n{coloured(tokens)}\n")
        except TextFileError as error:
            complain(error)
            failed = True
    for count in counts:
        if count.unknown:
            complain(
                f"{count.tokenizer} loses a part of {count.file}: {count.unknown} of "
                "its tokens are the unknown token."
            )
    if options.json:
        print(json.dumps([asdict(count) for count in counts], indent=2))
    elif counts:
        print(count_table(counts))
    return failed
