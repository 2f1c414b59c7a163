"""What a Bayes certificate proves, in exact arithmetic and over every set of classes."""

import itertools
from fractions import Fraction

import numpy as np

exact = np.vectorize(Fraction, otypes=[object])


def proved(certificates, classes, lift):
    """Their mean, once they are scaled so that any m of them sum to at least m - 1.

    Each diagonal is first raised by the share ``lift``. Any such choice gives a true bound.
    """
    axes, mean, forms = exact(certificates[0].axes), 0, []
    for each, moments, prior in zip(certificates, classes.moments, classes.priors, strict=True):
        matrix = exact(each.matrix + lift * np.diag(np.abs(each.matrix.diagonal())))
        assert least(matrix) >= 0
        spread = axes @ exact(moments.whitening.factor)
        mean += Fraction(prior) * (np.sum(spread * (matrix[:-1, :-1] @ spread)) + matrix[-1, -1])
        move = exact(np.eye(len(matrix)))
        move[:-1, -1] = -axes @ exact(moments.mean)
        forms.append(move.T @ matrix @ move)
    sizes = range(2, len(forms) + 1)
    sets = itertools.chain.from_iterable(itertools.combinations(forms, size) for size in sizes)
    return float(mean * max((len(each) - 1) / least(sum(each)) for each in sets))


def least(matrix):
    """The minimum of ``(u, 1)' matrix (u, 1)``, by eliminating one u at a time."""
    while len(matrix) > 1:
        pivot, row = matrix[0, 0], matrix[0, 1:]
        assert pivot > 0 or (pivot == 0 and not row.any())
        matrix = matrix[1:, 1:] - np.outer(row, row) / (pivot or 1)
    return matrix[0, 0]
