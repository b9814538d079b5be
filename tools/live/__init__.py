"""Making what runs in the reader's browser, from `web/` and its makers' packages."""
