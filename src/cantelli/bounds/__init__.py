"""The worst-case functions: whiten, solve, and map the proof back."""
