"""Panels, tables, grids, charts, dialogs, keys and jobs. Nothing here knows what a confusion matrix is."""
