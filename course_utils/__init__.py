"""Reference code for the course Text to Vectors.

The public names are those in the `__all__` of each subpackage.
"""

from pathlib import Path

__all__: list[str] = []

PACKAGE = Path(__file__).resolve().parent
