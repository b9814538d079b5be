"""Slides, figures and a PDF, all cut from the built pages of the book."""
