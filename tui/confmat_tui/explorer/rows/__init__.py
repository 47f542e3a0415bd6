"""The rows behind a count: their table, one row in detail, and reviewing their labels."""
