"""Registering users' methods, matchers, measures, trackers and weights."""
