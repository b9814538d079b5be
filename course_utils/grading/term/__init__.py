"""All the weeks of a class at once."""
