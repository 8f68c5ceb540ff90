"""Registering data sets, with their exposures, stretches and ground truth."""
