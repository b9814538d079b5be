"""Chapter 3: WordPiece, the tokenizer of BERT."""
