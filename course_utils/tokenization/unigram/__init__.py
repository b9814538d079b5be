"""Chapter 3: Unigram, the tokenizer of T5."""
