"""Which rows are independent of each other, and how many independent rows a sample is worth.

The independent *unit* (a cluster, in survey sampling) is a subject, a row with its `copies` and
`near_copies`, or a block of rows whose order shows `runs`. `clusters` decides it once. A unit then
stays in one fold and is resampled whole, and `design` gives the effective sample size.
"""
