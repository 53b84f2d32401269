"""The regression study that ships with the package, and how others extend it."""
