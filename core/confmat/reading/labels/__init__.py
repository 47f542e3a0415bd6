"""Which written values are the same class."""
