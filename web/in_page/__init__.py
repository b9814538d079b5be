"""The Python that runs in the page, around the package's own checker."""
