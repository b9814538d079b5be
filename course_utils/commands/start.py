"""`course start`"""

import argparse
from pathlib import Path

from course_utils.book import write_notebooks
from course_utils.commands import Commands, count
from course_utils.support.texts import harmless


def add(commands: Commands) -> None:
    start = commands.add_parser("start", help="copy the notebooks to a folder of yours")
    start.epilog = "A file that is there already is never replaced."
    start.add_argument("folder", type=Path, metavar="DIR")
    start.set_defaults(run=_start)


def _start(options: argparse.Namespace) -> int:
    written, kept = write_notebooks(options.folder)
    for path in kept:
        print(harmless(f"Kept {path}, which differs from the course's."))
    if kept:
        print("For a fresh copy of one, rename it and run this again.")
    print(harmless(f"Wrote {count(len(written), 'file')} in {options.folder}."))
    print("In JupyterLab, begin with chapters/01_text_to_tokens.ipynb.")
    return 0
