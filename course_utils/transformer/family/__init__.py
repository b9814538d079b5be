"""Chapter 12: what each of BERT's relatives does differently."""
