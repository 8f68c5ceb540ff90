"""Users' code: their methods, matchers, measures and trackers.

This folder is the one place that finds it, loads it, knows its files, decides whether it may run,
and keeps it in a process of its own.
"""
