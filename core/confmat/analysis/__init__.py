"""Ways to look at an evaluation: filters, merged classes, rows, slices, comparisons and what-ifs."""
