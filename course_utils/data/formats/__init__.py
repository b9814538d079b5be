"""Reading a user's documents, for `course index` and `course tokenize`."""
