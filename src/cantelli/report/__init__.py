"""Finished figures, put into words and tables."""
