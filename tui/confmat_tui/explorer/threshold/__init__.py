"""The Threshold view: the threshold and its curves."""
