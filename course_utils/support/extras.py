"""Saying what to install, for a job that needs one of the package's extras."""

from importlib import import_module

from course_utils.support.checks import InputError

EXTRAS = {
    "documents": "docutils mammoth pypdfium2",
    "postgres": 'pgvector "psycopg[binary]"',
}


class MissingExtra(InputError):
    """A library is not installed. The message says how to get it."""


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        try:
            import_module(module)
        except ImportError:
            raise MissingExtra(
                f"That needs {module}, of the extra [{extra}]. Run: pip install "
                f"{EXTRAS[extra]}"
            ) from None
