"""The notebook that an instructor hands out, with their own changes."""
