"""The Matrix view: the confusion matrix, its metrics and the findings."""
