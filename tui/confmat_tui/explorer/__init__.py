"""The explorer: one state, and a folder for each view of it."""
