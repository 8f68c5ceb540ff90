"""Data set layouts and image decoding: files in, pairs and sequences with digests out."""
