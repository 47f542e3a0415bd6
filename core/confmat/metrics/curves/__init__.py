"""Scores beside the truth: sorted, ranked, and counted at every threshold."""
