"""A report in each of its forms. Every form escapes text for itself, and nothing else does."""
