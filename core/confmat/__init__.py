"""See what a classifier gets right and wrong."""
