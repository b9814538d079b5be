"""Real weights: finding a model's files, loading them, and saving our own."""
