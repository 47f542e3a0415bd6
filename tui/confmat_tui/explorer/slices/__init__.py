"""The Slices view: the same metrics for each value of a column."""
