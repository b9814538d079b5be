"""From files that were handed in to their marks."""
