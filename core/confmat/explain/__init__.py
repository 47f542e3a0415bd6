"""Notes and findings: counts in, sentences out."""
