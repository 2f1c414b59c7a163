"""The worst-case Bayes error of classes on the line."""

from collections.abc import Iterator, Sequence

import numpy as np

from cantelli.model.arrays import Floats
from cantelli.model.class_sequences import ClassSequences, Sequences
from cantelli.model.errors import InputError, ProofError
from cantelli.model.labels import Priors, guessing_error
from cantelli.model.polynomial import Polynomial
from cantelli.model.sequence import MomentSequence
from cantelli.proofs.bound import BayesBound
from cantelli.proofs.measure import Measure
from cantelli.proofs.randomized_rule import Risk
from cantelli.proofs.sequence_bayes_claim import SequenceBayesClaim
from cantelli.solvers.sharing import worst_overlap
from cantelli.univariate.atoms import any_atoms, rounded
from cantelli.univariate.fixed import fixed_measures
from cantelli.univariate.overlapping import overlapping_measures
from cantelli.univariate.profile import search_grid
from cantelli.univariate.risks import FixedClass, FreeClass

# The solver and the check both go through every set of classes.
MOST_CLASSES = 10


def worst_case_bayes_error(
    sequences: Sequences, *, priors: Priors = None
) -> BayesBound[Polynomial, Measure]:
    """The largest Bayes error over all distributions with these moments, for up to 10 classes.

    Parameters
    ----------
    sequences : a `MomentSequence` for each class, in a list or a mapping by label
        Their orders and supports may differ.
    priors : numbers, a mapping by label, or "equal" (the default)

    Examples
    --------
    Four moments of N(0, 1) and N(1, 1):

    >>> normal = [1, 0, 1, 0, 3]
    >>> worst_case_bayes_error([MomentSequence(normal, center=mean) for mean in (0, 1)])
    BayesBound(upper=0.366079)
    """
    classes = ClassSequences(sequences, priors)
    if len(classes.labels) > MOST_CLASSES:
        raise InputError(
            f"the worst case from moment sequences takes up to {MOST_CLASSES} classes; "
            f"got {len(classes.labels)}."
        )
    claim = SequenceBayesClaim(classes)
    solution = _Overlap(claim)
    per_class = solution.means(solution.certificate())
    return BayesBound(float(classes.priors @ per_class), claim, solution, per_class, classes)


class _Overlap:
    def __init__(self, claim: SequenceBayesClaim) -> None:
        self._classes = classes = claim.classes
        fixed = fixed_measures(classes.sequences)
        self._present = {
            i: FixedClass(each, prior, fixed[i]) if i in fixed else FreeClass(each, prior)
            for i, (each, prior) in enumerate(zip(classes.sequences, classes.priors, strict=True))
            if prior
        }
        grid = _grid(classes.sequences, [each.points for each in fixed.values()])
        self._shares, self._multipliers = worst_overlap(list(self._present.values()), grid)

        # The solver works in floating point, so only an exact check can accept its answer.
        commonest = int(classes.priors.argmax())
        guessing = float(guessing_error(classes.priors))
        self._risks = tuple(Polynomial([int(i != commonest)]) for i in range(len(classes.labels)))
        for risks in self._ever_safer_risks():
            if classes.priors @ self.means(risks) >= guessing:
                break
            try:
                claim.certified(risks)
            except ProofError:
                continue
            self._risks = risks
            break

    def _ever_safer_risks(self) -> Iterator[tuple[Polynomial, ...]]:
        matrices = [matrix for own in self._multipliers for matrix in own]
        value = sum(np.trace(matrix) for matrix in matrices)
        size = sum(len(matrix) for matrix in matrices)
        for slack in (10.0 ** np.arange(-9, 2, 0.5)).tolist():
            risks = [Polynomial([1])] * len(self._classes.labels)
            for (index, each), own in zip(self._present.items(), self._multipliers, strict=True):
                lifted = [matrix + slack * value / size * np.eye(len(matrix)) for matrix in own]
                risks[index] = each.risk(lifted, slack)
            yield tuple(risks)

    def means(self, risks: tuple[Polynomial, ...]) -> Floats:
        return np.array(
            list(map(MomentSequence.most_expectation, self._classes.sequences, risks, strict=True))
        )

    def certificate(self) -> tuple[Polynomial, ...]:
        return self._risks

    def risks(self) -> tuple[Risk, ...]:
        return tuple(map(_on_support, self._risks, self._classes.sequences, strict=True))

    def witness(self) -> tuple[Measure, ...]:
        overlapping = overlapping_measures(list(self._present.values()), self._shares)
        witnesses = dict(zip(self._present, overlapping, strict=True))
        return tuple(
            witnesses.get(index) or rounded(any_atoms(each), each)
            for index, each in enumerate(self._classes.sequences)
        )

    def limit(self, confidence: float, fixed_rule: bool) -> None:
        return None


def _grid(sequences: Sequence[MomentSequence], atoms: list[Floats]) -> Floats:
    """Candidates for the shares' points. Two supports may meet in a sliver, which needs its own."""
    ends = np.unique([float(end) for each in sequences for end in each.ends])
    count = max(each.order for each in sequences) + 2
    between = (
        ends[:-1, None]
        + np.diff(ends)[:, None] * np.sin(np.linspace(0, np.pi / 2, count + 2)[1:-1]) ** 2
    )
    return np.unique(np.concatenate([search_grid(sequences), between.ravel(), *atoms]))


def _on_support(risk: Polynomial, sequence: MomentSequence) -> Risk:
    """Where a class can't be, its polynomial means nothing, and it need never be picked."""
    low, high = sequence.float_support
    return lambda rows: np.where((low <= rows) & (rows <= high), risk(rows), 1.0)
