"""Checks of a warehouse's data."""
