"""The inputs: moments, quadratics and rules, checked once and then trusted."""
