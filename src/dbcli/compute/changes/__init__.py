"""The commands that change a warehouse and compute nothing."""
