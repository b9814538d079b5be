"""What the Makefile runs: installing the environment, and running the chapters."""
