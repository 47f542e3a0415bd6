"""The five views of the explorer."""
