"""Formatting and figures. Every number comes from a view."""
