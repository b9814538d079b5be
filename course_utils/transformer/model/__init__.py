"""Chapters 8 and 9: the transformer itself, and the heads that go on top of it."""
