"""Worst cases that carry their proof."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, cast

from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.class_sequences import ClassSequences
from cantelli.model.errors import InputError, ProofError
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.checks import Span
from cantelli.proofs.overlap import shared_masses
from cantelli.proofs.randomized_rule import RandomizedRule, Risk
from cantelli.proofs.witness import Witness

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_SUMMING = 1e-12
_TRACE = 1e-4

NEEDS_COUNTS = (
    "a limit needs the number of rows behind the moments: "
    "pass count= to Moments, or counts= to ClassMoments. A MomentSequence has no limit."
)


class Claim[C, W](Protocol):
    """The inputs of a problem, which judge a proof."""

    def certified(self, certificate: C) -> Sequence[Span]: ...
    def attained(self, witness: W) -> Span: ...


class Solution[C, W](Protocol):
    """A solver's state, from which the costly parts are built when they are asked for."""

    def certificate(self) -> C: ...
    def witness(self) -> W: ...
    def limit(self, confidence: float, fixed_rule: bool) -> float | None: ...


class BayesSolution[C, W](Solution[tuple[C, ...], tuple[W, ...]], Protocol):
    def risks(self) -> tuple[Risk, ...]: ...


@dataclass(frozen=True, eq=False, repr=False)
class Bound[C, W]:
    """The worst case over all distributions with given moments, between `lower` and `upper`.

    ``float(bound)`` is `upper`, the safe side. All else is computed on first use.
    """

    upper: float
    claim: Claim[C, W]
    solution: Solution[C, W]

    @cached_property
    def certificate(self) -> C:
        """The polynomial whose mean is `upper`; for an error, one for each class."""
        return self.solution.certificate()

    @cached_property
    def witness(self) -> W:
        """The distribution that attains `lower`; for an error, one for each class."""
        return self.solution.witness()

    @cached_property
    def lower(self) -> float:
        """What the witness attains."""
        return self._lower(self.claim.attained(self.witness))

    def verify(self) -> bool:
        """Recheck the proof against the inputs. Return True, or raise `ProofError`."""
        self._check_upper(self.claim.certified(self.certificate))
        least, most = attained = self.claim.attained(self.witness)
        vars(self).setdefault("lower", self._lower(attained))  # so `lower` needn't check again
        if not least * (1 - _SUMMING) <= self.lower <= min(most * (1 + _SUMMING), self.upper):
            raise ProofError(
                f"lower is {self.lower!r} and upper is {self.upper!r}, "
                f"but the witness attains {least!r}."
            )
        return True

    def limit(self, confidence: float = 0.95, *, fixed_rule: bool = False) -> float:
        """An approximate upper confidence limit for the population, from moments with counts.

        It holds for all rules at once, so it is crude below 100 rows a feature. Pass
        ``fixed_rule=True`` for a far tighter one, if a two-class rule is linear and was
        chosen without these rows. With the rows at hand, `audit` is tighter still.
        """
        limit = self.solution.limit(confidence, fixed_rule)
        if limit is None:
            raise InputError(NEEDS_COUNTS)
        return max(limit, self.upper)

    def _lower(self, attained: Span) -> float:
        return min(attained.most, self.upper)

    def _check_upper(self, means: Sequence[Span]) -> None:
        _require_mean(means[0], self.upper, "upper")

    def __float__(self) -> float:
        return self.upper

    def __repr__(self) -> str:
        limit = self.solution.limit(0.95, False)
        known = "" if limit is None else f", limit={max(limit, self.upper):.6g}"
        return f"{type(self).__name__}(upper={self.upper:.6g}{known})"


@dataclass(frozen=True, eq=False, repr=False)
class ClassBound[C, W](Bound[tuple[C, ...], tuple[W, ...]]):
    """A worst-case error: the prior-weighted sum of `per_class`, which is in label order."""

    per_class: Floats
    classes: ClassMoments | ClassSequences

    @property
    def labels(self) -> tuple[Hashable, ...]:
        return self.classes.labels

    def _repr_html_(self) -> str:
        from cantelli.report import bounds, html

        return html.fragment(bounds.error_parts(self))

    def _check_upper(self, means: Sequence[Span]) -> None:
        for label, mean, value in zip(self.labels, means, self.per_class.tolist(), strict=True):
            _require_mean(mean, value, f"the error of class {label!r}")
        total = float(self.classes.priors @ self.per_class)
        _require_mean(Span(total * (1 - _SUMMING), total * (1 + _SUMMING)), self.upper, "upper")


@dataclass(frozen=True, eq=False, repr=False)
class ErrorBound(ClassBound[Certificate, Witness]):
    """The worst-case error of a rule.

    ``confusion[i, j]`` is the most often that class j's score can beat that of the true class i.
    ``per_class[i]`` lies between the largest of that row and its sum.
    """

    confusion: Floats

    def plot_confusion(self, ax: Axes | None = None) -> Axes:
        """Draw `confusion` on ``ax``, or on new axes, and return them."""
        from cantelli.report import plots  # matplotlib is slow to load

        return plots.confusion(self.confusion, self.labels, ax)


class BayesBound[C, W](ClassBound[C, W]):
    """The worst-case Bayes error. `per_class` is what `rule` guarantees on each class."""

    solution: BayesSolution[C, W]

    @cached_property
    def overlaps(self) -> dict[tuple[Hashable, ...], float]:
        """The prior-weighted mass that each set of classes shares in the witness, largest first.

        A mass that m classes share adds m - 1 times itself to the error. Traces are left out.
        """
        shared = shared_masses(cast(Sequence[Witness], self.witness), self.classes.priors)
        return {
            tuple(self.labels[index] for index in members): mass
            for members, mass in sorted(shared.items(), key=lambda item: -item[1])
            if mass > _TRACE * self.upper
        }

    @property
    def rule(self) -> RandomizedRule:
        """The rule whose error is at most `upper` for every distribution with these moments."""
        classes = self.classes
        return RandomizedRule(
            self.solution.risks(), self.labels, classes.features, classes.dimension
        )


def _require_mean(mean: Span, value: float, name: str) -> None:
    if not mean.least <= value <= mean.most:
        raise ProofError(f"{name} is {value:.15g}, but the certificate proves {mean.most:.15g}.")
