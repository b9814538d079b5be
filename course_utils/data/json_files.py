"""Reading JSON that a user may have written, saved again or damaged."""

import json
import os
from typing import Any

from course_utils.data.text import TextFileError, read_text
from course_utils.support.limits import MOST_NESTING


def read_json(path: str | os.PathLike[str]) -> Any:
    return parse_json(read_text(path), path)


def parse_json(text: str | bytes, name: object) -> Any:
    """`json.loads`, with a limit on nesting that is the same in every Python."""
    try:
        level = [document := json.loads(text)]
        for _ in range(MOST_NESTING + 1):  # one level further in at each turn
            if not (nested := [x for x in level if isinstance(x, list | dict)]):
                return document
            level = []
            for outer in nested:
                level += outer.values() if isinstance(outer, dict) else outer
    except RecursionError:
        pass
    except ValueError as error:
        raise TextFileError(f"{name} is cut short or is not JSON: {error}.") from None
    raise TextFileError(f"{name} is nested over {MOST_NESTING} levels deep, the limit.")
