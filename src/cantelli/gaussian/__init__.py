"""The same questions, answered for Gaussian classes."""
