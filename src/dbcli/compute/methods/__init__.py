"""What restores a frame: the built-in methods, and those that users bring."""
