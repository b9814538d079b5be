"""Helpers that the other subpackages share. None of them is public."""

__all__: list[str] = []
