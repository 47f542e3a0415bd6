"""Matrices that are already counted, found in a grid of cells."""
