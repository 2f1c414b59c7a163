"""Confidence limits: what a sample says of a population."""
