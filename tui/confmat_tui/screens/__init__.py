"""The screens outside the explorer: start, files, columns and saving."""
