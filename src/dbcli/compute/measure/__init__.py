"""Scores of a candidate against its reference, as plain functions on arrays."""
