"""Deblurring as plain functions on arrays (sections 3.2 to 3.4 and 3.14)."""
