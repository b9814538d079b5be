"""Chapter 11: fine-tuning for labels, tags and answers, and what it has to beat."""
