"""`course index` and `course search`"""

import argparse
import json
import textwrap
from dataclasses import asdict

from course_utils.commands import Commands, complain, count
from course_utils.support.texts import harmless


def add(commands: Commands) -> None:
    index = commands.add_parser("index", help="make a folder of your files searchable")
    index.epilog = "Run it again after a change: only new text is embedded."
    index.add_argument("folder", metavar="FOLDER", help="of .txt, .md and .ipynb files")
    index.add_argument("--out", required=True, metavar="INDEX", help="a file to write")
    index.add_argument(
        "--model",
        metavar="NAME",
        help="a hub name or a folder (default: the index's own, or all-MiniLM-L6-v2)",
    )
    index.add_argument(
        "--rebuild", action="store_true", help="start again, as for another model"
    )
    index.set_defaults(run=_index)

    search = commands.add_parser("search", help="find the best passages of an index")
    search.add_argument("index", metavar="INDEX")
    search.add_argument("query", nargs="+", metavar="QUERY")
    search.add_argument(
        "-k", "--top", type=int, default=5, metavar="N", help="passages (default: 5)"
    )
    search.add_argument(
        "--model", metavar="NAME", help="where the index's model is, if it has moved"
    )
    search.add_argument("--json", action="store_true", help="print a list of objects")
    search.set_defaults(run=_search)


def _index(options: argparse.Namespace) -> int:
    from course_utils.display import progress_bar
    from course_utils.retrieval import index_folder

    report = index_folder(
        options.folder,
        options.out,
        options.model,
        rebuild=options.rebuild,
        progress=progress_bar("Embedding tokens"),
    )
    for reason in report.skipped:
        complain(f"skipped: {reason}")
    files = count(report.files, "file")
    print(
        f"Indexed {count(report.passages, 'passage')} of {files}: "
        f"{report.embedded:,} embedded, {report.dropped:,} dropped, "
        f"{count(len(report.skipped), 'file')} skipped."
    )
    return 0


def _search(options: argparse.Namespace) -> int:
    from course_utils.retrieval import search_index

    query = " ".join(options.query)
    matches = search_index(options.index, query, options.top, options.model)
    if options.json:
        print(json.dumps([asdict(match) for match in matches], indent=2))
        return 0
    for match in matches:
        text = textwrap.indent(textwrap.fill(" ".join(match.text.split()), 74), " " * 6)
        print(harmless(f"{match.score:.2f}  {match.file}, {match.place}\n{text}\n"))
    return 0
