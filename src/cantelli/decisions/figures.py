"""Figures that rest on moments alone, and their form in JSON. Errors are fractions."""

import numbers
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple

from cantelli.limits.summary import share_limits
from cantelli.model.arrays import Floats
from cantelli.model.labels import beats, guessing_error

FORMAT = "cantelli.bound/1"


class Figure[V](NamedTuple):  # V is a number, or an array with one for each feature
    """A rate if the classes are Gaussian, and at worst over all shapes with their moments.

    ``limit`` is the worst case once sampling error is allowed for, and None without counts.
    It lies on the bad side: above for an error, below for a sensitivity or an AUC.
    """

    gaussian: V
    worst_case: V
    limit: V | None

    def __float__(self: Figure[Any]) -> float:
        return float(self.worst_case)

    @property
    def safest(self) -> V:
        """The limit or, without one, the worst case."""
        return self.worst_case if self.limit is None else self.limit

    def at(self: Figure[Any], index: int) -> Figure[float]:
        """One feature's figure."""
        limit = None if self.limit is None else self.limit.item(index)
        return Figure(self.gaussian.item(index), self.worst_case.item(index), limit)

    def complement(self: Figure[Any]) -> Figure[V]:
        """An error as a rate of success, or the reverse."""
        limit = None if self.limit is None else 1 - self.limit
        return Figure(1 - self.gaussian, 1 - self.worst_case, limit)

    def beats(self: Figure[Any], guessing: float) -> bool:
        """Whether this error is below ``guessing``, even at its `safest`."""
        return beats(self.safest, guessing)

    def to_dict(self, informative: bool) -> dict[str, Any]:
        worst = {"estimate": self.worst_case, "limit": self.limit, "informative": informative}
        return {"gaussian": self.gaussian, "worst_case": worst | {"assumes": "feature moments"}}


class RuleErrors[V](NamedTuple):
    """``total`` is the prior-weighted sum of ``per_class``, which is in label order."""

    name: str
    total: Figure[V]
    per_class: tuple[Figure[V], ...]


@dataclass(frozen=True, eq=False)
class Setting:
    """The classes, their weights, and the confidence of every limit."""

    labels: tuple[Hashable, ...]
    priors: Floats
    priors_from_counts: bool
    confidence: float

    @cached_property
    def guessing_error(self) -> float:
        return float(guessing_error(self.priors))

    def highest_priors(self, counts: Floats | None) -> Floats:
        """The priors or, if they were counted, their limits. ``counts`` has a row a class."""
        if counts is None or not self.priors_from_counts:
            return self.priors
        return share_limits(self.priors, counts.min(axis=1), self.confidence)

    def to_dict(self, counts: Sequence[int] | None) -> dict[str, Any]:
        classes = zip_longest(self.labels, counts or (), self.priors)
        return {
            "format": FORMAT,
            "confidence": self.confidence,
            "classes": [
                {"label": plain_name(label), "count": count, "prior": float(prior)}
                for label, count, prior in classes
            ],
            "priors_from_counts": self.priors_from_counts,
            "guessing_error": self.guessing_error,
        }

    def errors_to_dict(
        self, rules: Sequence[RuleErrors[float]], bayes: Figure[float]
    ) -> dict[str, Any]:
        labels, guessing = list(map(plain_name, self.labels)), self.guessing_error
        return {
            "rules": [
                {
                    "name": rule.name,
                    **rule.total.to_dict(rule.total.beats(guessing)),
                    "per_class": [
                        {"label": label, **each.to_dict(each.beats(1))}
                        for label, each in zip(labels, rule.per_class, strict=True)
                    ],
                }
                for rule in rules
            ],
            "bayes": bayes.to_dict(bayes.beats(guessing)),
        }


def plain_name(name: Hashable) -> object:
    """A label or a feature's name, in a type that JSON can hold."""
    return name if name is None or isinstance(name, str | numbers.Real) else str(name)
