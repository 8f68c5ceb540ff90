"""The paper's kernels, direction estimators and solvers."""
