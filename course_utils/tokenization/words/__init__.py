"""Chapter 1: a token for each word, and how many words a text needs."""
