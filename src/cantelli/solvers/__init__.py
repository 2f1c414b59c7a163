"""The algorithms, one a file, on plain whitened arrays."""
