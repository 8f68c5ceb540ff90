"""Frames and trajectories for use outside the warehouse: exports, and a figure's images."""
