"""The best-case Bayes error of classes on the line."""

from cantelli.model.class_sequences import ClassSequences, Sequences
from cantelli.model.labels import Priors
from cantelli.model.sequence import MomentSequence
from cantelli.proofs.best_case import BestCase
from cantelli.proofs.measure import Measure
from cantelli.proofs.overlap import bayes_error
from cantelli.univariate.atoms import any_atoms, root_polynomial, rounded
from cantelli.univariate.fixed import fixed_measures

_GOLDEN = (5**0.5 - 1) / 2


def best_case_bayes_error(sequences: Sequences, *, priors: Priors = None) -> BestCase:
    """The least Bayes error over all distributions with these moments, for any number of classes.

    A class whose moments allow more than one distribution can avoid all the others. So the
    least is 0, unless classes that have only one distribution share an atom.

    Parameters
    ----------
    sequences : a `MomentSequence` for each class, in a list or a mapping by label
    priors : numbers, a mapping by label, or "equal" (the default)

    Examples
    --------
    >>> float(best_case_bayes_error([[1, 0, 1, 0, 3], [1, 0, 1, 0, 3]]))
    0.0
    >>> coin, die = MomentSequence.from_samples([1, 2] * 6, 12), range(1, 7)
    >>> best_case_bayes_error([coin, MomentSequence.from_samples([*die, *die], 12)])
    BestCase(value=0.166667)
    """
    classes = ClassSequences(sequences, priors)
    measures = fixed_measures(classes.sequences)
    fixed = list(measures.values())
    value = bayes_error(fixed, classes.priors[list(measures)])

    taken = {point for each in fixed for point in each.points.tolist()}
    for index, each in enumerate(classes.sequences):
        if not each.fixing:
            measures[index] = _avoiding(each, taken, index)
            taken.update(measures[index].points.tolist())
    certificate = tuple(root_polynomial(s) if s.fixing else None for s in classes.sequences)
    return BestCase(value, certificate, tuple(measures[i] for i in sorted(measures)), classes)


def _avoiding(sequence: MomentSequence, taken: set[float], start: int) -> Measure:
    """No two turns share a point, so few can be spoilt; only rounding could spoil them all."""
    for attempt in range(1, 50):
        measure = rounded(any_atoms(sequence, (start + attempt) * _GOLDEN % 1), sequence)
        if taken.isdisjoint(measure.points.tolist()):
            break
    return measure
