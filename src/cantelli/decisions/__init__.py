"""From bounds to decisions: cut-offs, ROC curves, tolerable drift and ranked features."""
