"""The measures that only the paper's experiments take."""
