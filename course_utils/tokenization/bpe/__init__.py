"""Chapter 2: byte pair encoding, from counting pairs to the tokenizers of GPT."""
