"""Chapter 9: ELMo, a word's vector at each layer, and probes that read from it."""
