"""Helpers that the other subpackages share, and that no chapter teaches."""

__all__: list[str] = []
