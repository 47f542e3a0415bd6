"""Reads and checks lesson files."""
