"""Exposure, pose estimation and trajectory errors (section 3.15): functions on arrays."""
