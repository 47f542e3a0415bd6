"""From a file or a frame to counts: source, table, which column is which, labels."""
