"""Where a model's errors gather. `find.find_causes` takes the steps in order; docs/why.md gives the method."""
