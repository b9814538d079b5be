"""Things to play with, which run in the page."""
