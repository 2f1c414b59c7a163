"""Bounds, certificates, witnesses and their checks. Nothing here uses a solver."""
