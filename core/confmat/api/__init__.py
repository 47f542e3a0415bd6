"""The Python API: arrays, frames and counts in; pandas tables out."""
