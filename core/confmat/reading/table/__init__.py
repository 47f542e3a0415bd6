"""The table that every format ends in, and the DuckDB workspace that scans it."""
