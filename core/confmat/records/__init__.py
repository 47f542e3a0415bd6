"""Finished numbers as typed records: what a report shows, writes as JSON, and reads back from a saved report."""

SCHEMA = 1
"""The version of the JSON report. Keys may be added to it, but none may change its meaning."""
