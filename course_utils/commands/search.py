"""`course index`, `course search` and `course evaluate`"""

import argparse
import json
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING

from course_utils.commands import Commands, complain, complain_of_files, count
from course_utils.support.checks import InputError, check_counts
from course_utils.support.progress import Progress, no_progress
from course_utils.support.texts import harmless

if TYPE_CHECKING:
    from course_utils.retrieval import Match

METHODS = ["bm25", "dense", "hybrid", "rerank"]
INDEX = "a file, or postgresql://USER@HOST/DATABASE"
MOVED = "where the index's model is, if it has moved"


def add(commands: Commands) -> None:
    index = commands.add_parser("index", help="make a folder of your files searchable")
    index.epilog = "Run it again after a change or a stop: only new text is embedded."
    index.add_argument(
        "folder",
        metavar="FOLDER",
        help="of text, Markdown, reST, HTML, PDF, Word, notebook and source files",
    )
    index.add_argument("--out", required=True, metavar="INDEX", help=INDEX)
    index.add_argument(
        "--model",
        metavar="NAME",
        help="a hub name or a folder (default: the index's own, or e5-small-v2)",
    )
    for kind in ("query", "passage"):
        index.add_argument(
            f"--{kind}-prefix",
            metavar="TEXT",
            help=f"to put before each {kind} (default: the model's own)",
        )
    index.add_argument(
        "--rebuild", action="store_true", help="start again, as for another model"
    )
    index.set_defaults(run=_index)

    search = commands.add_parser("search", help="find the best passages of an index")
    search.usage = "%(prog)s [options] INDEX [QUERY ...]"
    search.add_argument("index", metavar="INDEX", help=INDEX)
    # With nargs="*", a query could not come after an option.
    search.add_argument(
        "query",
        nargs="+",
        metavar="QUERY",
        help="with none, it asks for one after another",
    ).required = False
    search.add_argument(
        "-k", "--top", type=int, default=5, metavar="N", help="passages (default: 5)"
    )
    search.add_argument(
        "--method", choices=METHODS, default="dense", help="(default: dense)"
    )
    search.add_argument("--model", metavar="NAME", help=MOVED)
    search.add_argument("--json", action="store_true", help="print a list of objects")
    search.set_defaults(run=_search)

    evaluate = commands.add_parser("evaluate", help="score searches on your questions")
    evaluate.add_argument("index", metavar="INDEX", help=INDEX)
    evaluate.add_argument(
        "questions",
        metavar="QUESTIONS.csv",
        help="with the columns question and file; put ; between two right files",
    )
    evaluate.add_argument(
        "--method",
        choices=METHODS,
        action="append",
        help="may be repeated (default: all)",
    )
    evaluate.add_argument("--model", metavar="NAME", help=MOVED)
    evaluate.add_argument("--json", action="store_true", help="print an object")
    evaluate.set_defaults(run=_evaluate)


def _index(options: argparse.Namespace) -> int:
    from course_utils.retrieval import index_folder

    prompts = {"query": options.query_prefix, "document": options.passage_prefix}
    report = index_folder(
        options.folder,
        options.out,
        options.model,
        rebuild=options.rebuild,
        prompts={kind: text for kind, text in prompts.items() if text is not None},
        progress=_bar("Embedding tokens"),
    )
    complain_of_files("skipped", report.skipped)
    complain_of_files("note", report.notices)
    files = count(report.files, "file")
    resumed = f"{report.resumed:,} kept from a stopped run, " * bool(report.resumed)
    print(
        f"Indexed {count(report.passages, 'passage')} of {files}: "
        f"{report.embedded:,} embedded, {resumed}{report.dropped:,} dropped, "
        f"{count(len(report.skipped), 'file')} skipped."
    )
    return 0


def _search(options: argparse.Namespace) -> int:
    from course_utils.retrieval.documents.searching import Searcher  # with no torch

    check_counts(k=options.top)
    failed = False
    with Searcher(options.index, options.model) as searcher:
        for query in [" ".join(options.query)] if options.query else _queries():
            try:
                matches = searcher.search(query, options.top, options.method)
            except InputError as error:
                complain(error)
                matches, failed = [], True
                if options.query or not options.json:
                    continue
            if options.json:  # at the prompt, one line for each query
                indent = 2 if options.query else None
                print(json.dumps(list(map(asdict, matches)), indent=indent), flush=True)
            else:
                shown = "\n".join(map(_shown, matches))
                print(shown or "No passage has a word of that query.\n", flush=True)
    return failed


def _queries() -> Iterator[str]:
    """Each line of standard input, with a prompt if a person is typing them."""
    if is_typed := sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401 (it gives `input` the arrow keys)
        print("Type a query, and Enter. An empty line ends.", file=sys.stderr)
    with suppress(EOFError, KeyboardInterrupt):
        while (query := input("search> " * is_typed)).strip() or not is_typed:
            if query.strip():
                yield query


def _shown(match: "Match") -> str:
    digits = 3 if 0 < match.score < 0.04 else 2  # fusion's votes are all so small
    lines = [f"{match.score:.{digits}f}  {match.file}, {match.place}"]
    if match.headings:
        lines += textwrap.wrap(f"[{' > '.join(match.headings)}]", 74)
    lines += textwrap.wrap(" ".join(match.text.split()), 74)
    return "\n      ".join(harmless(line, keep="") for line in lines) + "\n"


def _evaluate(options: argparse.Namespace) -> int:
    from course_utils.retrieval.documents.evaluation import evaluate_index
    from course_utils.retrieval.documents.evaluation_report import as_document

    result = evaluate_index(
        options.index,
        options.questions,
        options.method or METHODS,
        model=options.model,
        progress=no_progress if options.json else _bar("Questions"),
    )
    print(json.dumps(as_document(result), indent=2) if options.json else result)
    return 0


def _bar(label: str) -> Progress:
    if not sys.stdout.isatty():
        return no_progress
    from course_utils.display import progress_bar

    return progress_bar(label)
