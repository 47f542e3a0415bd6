"""95% intervals and tests. docs/uncertainty.md gives each method and its measured coverage."""
