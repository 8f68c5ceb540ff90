"""The studies, data sets and methods that a warehouse knows."""
