"""`course tokenize`"""

import argparse
import json
import math
from dataclasses import asdict

from course_utils.commands import Commands, complain, complain_of_files
from course_utils.data.text import TextFileError, hold
from course_utils.support.checks import InputError
from course_utils.support.folders import as_path
from course_utils.support.texts import harmless


def add(commands: Commands) -> None:
    tokenize = commands.add_parser("tokenize", help="count the tokens of your own text")
    tokenize.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="text, PDF, Word, HTML, or a folder (default, or -: standard input)",
    )
    tokenize.add_argument(
        "--tokenizer",
        action="append",
        metavar="NAME",
        help="a name, a folder or a file; may be repeated (default: o200k_base)",
    )
    tokenize.add_argument(
        "--price", type=_price, metavar="AMOUNT", help="the price of a million tokens"
    )
    tokenize.add_argument(
        "--raw", action="store_true", help="count a web page's or notebook's markup too"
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
    from course_utils.tokenization.costs.file_counts import (
        count_tokens,
        text_blocks,
        total,
    )

    tokenizers = {
        name: load_tokenizer(name) for name in options.tokenizer or ["o200k_base"]
    }
    counts, failed = [], False
    files = _files(options.files or ["-"])
    for file, is_named in files:
        try:
            blocks = text_blocks(file, options.raw)
            for name, tokenizer in tokenizers.items():
                counts.append(
                    count_tokens(blocks, tokenizer, file, name, options.price)
                )
                if options.show:
                    tokens = tokenizer.tokenize(hold(blocks(), file))
                    print(f"{name}:\n{coloured(tokens)}\n")
        except TextFileError as error:
            if is_named:
                complain(error)
                failed = True
            else:
                complain_of_files("skipped", [str(error)])
    if not (counts or failed):
        raise InputError("There is no file to count.")
    for count in counts:
        if count.unknown:
            file = harmless(count.file, keep="")
            complain(
                f"{count.tokenizer} loses a part of {file}: {count.unknown} of "
                "its tokens are the unknown token."
            )
    if options.json:
        print(json.dumps([asdict(count) for count in counts], indent=2))
    elif counts:
        if not all(is_named for _, is_named in files):
            counts += [
                total([c for c in counts if c.tokenizer == n]) for n in tokenizers
            ]
        print(count_table(counts))
    return failed


def _files(names: list[str]) -> list[tuple[str, bool]]:
    """Each file, and whether it was named itself, and not found in a folder."""
    from course_utils.data.formats.reading import list_documents

    files = []
    for name in names:
        if name != "-" and as_path(name).is_dir():
            paths, others = list_documents(as_path(name))
            complain_of_files("skipped", others)
            files += [(str(path), False) for path in paths]
        else:
            files.append((name, True))
    return files
