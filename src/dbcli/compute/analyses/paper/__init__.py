"""The statistics that only the paper's tables read."""
