"""Reading TOML that a user has written."""

import tomllib
from pathlib import Path
from typing import Any

from course_utils.data.text import TextFileError, read_text


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise TextFileError(f"{path} is not valid TOML: {error}") from None
