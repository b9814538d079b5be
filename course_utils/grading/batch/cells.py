"""What can be told of a cell without running it."""

import ast
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from course_utils.grading.definitions import IMPORTS, definitions, gather, parse

DEFINITION = re.compile(
    r"^(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*=(?!=)|(?:from \S+ )?import (.*))", re.M
)
LONGEST_PARSED = 5_000  # characters; no cell that is handed out comes near it
MOST_SHOWN = 10_000  # characters of one answer
PICTURE = "# A picture"  # how a cell starts that only draws


@dataclass(frozen=True)
class Cell:
    number: int  # among all of the notebook's cells, from 1; 0 if the grader added it
    source: str

    def defines(self) -> set[str]:
        """By its look, since the cells that matter most here are the broken ones."""
        found = " ".join(map("".join, DEFINITION.findall(self.source)))
        return set(re.findall(r"\w+", found))


def in_running_order(cells: Sequence[Cell], handed_out: Sequence[str]) -> list[Cell]:
    """The course's untouched cells first, so that none can undo the student's own.

    Thus a starter that was copied or moved below the answer does no harm. The cell
    that starts the exercise holds the imports, and is put back if it is gone. Our
    pictures are left out, to save their time and memory.
    """
    forms = {cell: _form(cell.source) for cell in cells}
    present = {form: cell for cell, form in forms.items()}
    theirs = {_form(source): source for source in handed_out}
    first = [
        present.get(form, Cell(0, source))
        for form, source in theirs.items()
        if form in present or "start_exercise(" in source
        if not source.startswith(PICTURE)
    ]
    own = [cell for cell in cells if forms[cell] not in theirs]
    return [cell for cell in [*first, *own] if cell.source.strip()]


def came_too_early(cell: Cell, error: str, later: Sequence[Cell]) -> bool:
    """Whether it lacked a name that a later cell gives, and would replace none."""
    if not (missing := re.search(r"NameError: name '(\w+)'", error)):
        return False
    given = {name for other in later for name in other.defines()}
    return missing[1] in given and not cell.defines() & given


def names_needed(name: str, cells: Sequence[Cell]) -> set[str]:
    """The name, the names in the cells that define it, and so on."""
    names, waiting = {name}, {cell: cell.defines() for cell in cells}
    while found := [cell for cell, defined in waiting.items() if defined & names]:
        for cell in found:
            names.update(re.findall(r"\w+", cell.source))
            del waiting[cell]
    return names


def own_code(names: Collection[str], cells: Sequence[Cell]) -> dict[str, str]:
    """Each answer with its helpers, but without the imports and the other answers."""
    # A cell that cannot be taken apart is shown whole, if it has the last word.
    last = {name: cell for cell in cells for name in cell.defines() & {*names}}
    code = {name: cell.source for name, cell in last.items()}
    sources = {
        cell: re.sub(r"(?m)^(?=[%!])", "# ", cell.source)
        for cell in cells
        if len(cell.source) <= 4 * LONGEST_PARSED
    }
    with suppress(ValueError, RecursionError, MemoryError):
        known = definitions(sources.values())
        helpers = {
            name: one
            for name, one in known.items()
            if name not in names and not one.source.startswith(IMPORTS)
        }
        for name, cell in last.items():
            if name in known and known[name].source in sources.get(cell, ""):
                code[name] = gather(helpers | {name: known[name]}, [name])
    return {name: source.strip()[:MOST_SHOWN] for name, source in code.items()}


def _form(source: str) -> str:
    """The same for two cells that differ only in comments and layout."""
    if len(source) > LONGEST_PARSED:
        return source
    try:
        return ast.dump(parse(source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source
