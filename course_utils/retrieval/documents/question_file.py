"""A reader's questions, and the files of an index that answer each."""

import re
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from pathlib import PurePosixPath

from course_utils.data.model_files import Name
from course_utils.data.sheet import read_sheet
from course_utils.support.checks import InputError, each_text
from course_utils.support.folders import as_path
from course_utils.support.texts import plain

Questions = Name | Mapping[str, str | Iterable[str]]
Row = tuple[str, str, list[str]]  # where it is, the question, and its cells of files

QUESTION = re.compile(r"questions?|query|queries")
FILE = re.compile(
    r"(?:(?:right|relevant|correct|answer|expected)[ _-]?)?"
    r"(?:file|path)(?:[ _]?name)?(?:s|\(s\))?[ _]?\d*"
)
MOST_LISTED = 20


def read_answers(
    questions: Questions, files: Collection[str], folder: str
) -> dict[str, list[str]]:
    """Question -> its right files, by their names in the index. All must be there."""
    if isinstance(questions, Mapping):
        rows = [(repr(q), q, list(each_text(f))) for q, f in questions.items()]
    else:
        rows = _rows(questions)
    names, faults = _Names(files, folder), []
    answers: dict[str, dict[str, None]] = {}
    for where, question, cells in rows:
        try:
            right = [file for cell in cells for file in names.in_cell(cell)]
            if not (question.strip() and right):
                raise InputError(
                    f"it has no {'file' if question.strip() else 'question'}."
                )
            answers.setdefault(question, {}).update(dict.fromkeys(right))
        except InputError as error:
            faults.append(f"{where}: {error}")
    if faults:
        more = [f"and {len(faults) - MOST_LISTED} more."] * (len(faults) > MOST_LISTED)
        problem = "Nothing was scored, since some questions cannot be."
        raise InputError("\n  ".join([problem, *faults[:MOST_LISTED], *more]))
    if not answers:
        raise InputError("There are no questions to score.")
    return {question: list(right) for question, right in answers.items()}


def _rows(name: Name) -> list[Row]:
    def is_header(names: set[str]) -> bool:
        return all(any(map(kind.fullmatch, names)) for kind in (QUESTION, FILE))

    sheet = read_sheet(path := as_path(name), is_header, "question and file")
    headers = [plain(header) for header in sheet.names]
    question = next(n for n, header in enumerate(headers) if QUESTION.fullmatch(header))
    files = [n for n, header in enumerate(headers) if FILE.fullmatch(header)]
    for n, header in enumerate(headers):
        if n not in files and re.search("file|path", header):
            warnings.warn(
                f"The column {sheet.names[n]!r} was not read. If it holds right files, "
                "name it file.",
                stacklevel=2,
            )
    if not any(headers[files[-1] + 1 :]):  # then a second file may be in the next cell
        files += range(files[-1] + 1, max(map(len, sheet.lines)))
    return [
        (
            f"{path}, row {row + 1}",
            " ".join(sheet.get(row, question).split()),
            [sheet.get(row, column) for column in files],
        )
        for row in sheet.rows
    ]


class _Names:
    """The index's files, by each name that a person might give one."""

    def __init__(self, files: Collection[str], folder: str) -> None:
        self._files, self._folder = set(files), _loose(folder)
        self._by_ending: defaultdict[str, list[str]] = defaultdict(list)
        for file in sorted(files):
            steps = PurePosixPath(self._folder, _loose(file)).parts
            for n in range(len(steps)):
                self._by_ending[str(PurePosixPath(*steps[n:]))].append(file)

    def in_cell(self, cell: str) -> list[str]:
        if self._fitting(cell):  # a name may itself hold a semicolon
            return [self._one(cell)]
        names = filter(None, map(str.strip, re.split(r"[;|\r\n]", cell)))
        return [self._one(name) for name in names]

    def _fitting(self, name: str) -> list[str]:
        if name in self._files:
            return [name]
        whole = self._by_ending.get(str(PurePosixPath(self._folder, _loose(name))))
        return whole or self._by_ending.get(str(PurePosixPath(_loose(name))), [])

    def _one(self, name: str) -> str:
        if len(fitting := self._fitting(name)) == 1:
            return fitting[0]
        if fitting:
            raise InputError(f"{name!r} could be {fitting[0]!r} or {fitting[1]!r}.")
        near = get_close_matches(name, self._files, 1, cutoff=0.7)
        hint = f"Is it {near[0]!r}?" if near else "Did `course index` skip it?"
        if not (near or PurePosixPath(name).suffix):
            hint = "If it is a part of the question, put the question in quotes."
        if any(map(self._fitting, name.split(","))):
            hint = "Put a ; between two files."
        raise InputError(f"{name!r} is not in the index. {hint}")


def _loose(name: str) -> str:
    return unicodedata.normalize("NFC", name.replace("\\", "/")).casefold()
