"""Search over a user's own files: `course index`, `search` and `evaluate`."""
