"""What a study asks for: one content-keyed cell for each result."""
