"""Resampling statistics: arrays in, arrays out."""
