"""Timings of every public function and command. Run them with ``python -m benchmarks``."""
