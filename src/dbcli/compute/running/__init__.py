"""Carrying out pending cells on local or remote workers."""
