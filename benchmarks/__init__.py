"""Timings as ratios from one run. docs/performance.md has the commands and the figures."""
