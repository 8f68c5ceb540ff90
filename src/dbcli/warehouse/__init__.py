"""Immutable Parquet parts, the commits that list them, and the views over them."""
