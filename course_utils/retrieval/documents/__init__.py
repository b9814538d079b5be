"""Search over a user's own files: `course index` and `course search`."""
