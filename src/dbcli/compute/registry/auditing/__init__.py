"""Auditing the registered data sets and methods."""
