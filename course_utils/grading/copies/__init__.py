"""Pairs of answers that are alike enough for a person to look at."""
