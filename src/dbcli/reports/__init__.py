"""Formats and draws what the views hold. It computes nothing, and reads no image file."""
