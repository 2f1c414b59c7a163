"""Slow, obvious answers that share no code with the library."""
