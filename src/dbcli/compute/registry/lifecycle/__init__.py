"""What happens to a warehouse over time: runs, undo, imports, damage and new software."""
