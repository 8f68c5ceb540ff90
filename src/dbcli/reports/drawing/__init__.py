"""Kinds of figure, from rows to files."""
