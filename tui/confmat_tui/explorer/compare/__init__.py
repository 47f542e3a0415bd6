"""The Compare view: a table of models, and what changed between two of them."""
