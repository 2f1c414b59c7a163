"""A fold's rule, as one on the caller's own labels and columns."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule
from cantelli.rules.span import Span


@dataclass(frozen=True)
class Names:
    """``columns`` are the features with any that were left out, or None for a plain array."""

    labels: Sequence[Hashable]
    features: Sequence[str]
    columns: Sequence[str] | None

    def rule(self, rule: Rule, span: Span | None) -> Rule:
        scores = (rule if span is None else span.pull_back(rule)).scores
        if self.columns is not None and self.columns != self.features:
            place = {name: index for index, name in enumerate(self.features)}
            order = [place.get(name, len(place)) for name in self.columns]
            scores = tuple(_padded(score).reordered(order) for score in scores)
        return Rule(scores, labels=self.labels, features=self.columns)


def _padded(q: Quadratic) -> Quadratic:
    """q with one more feature, which it ignores."""
    A = None if q.A is None else np.pad(q.A, (0, 1))
    return Quadratic.about(np.append(q.center, 0), A, np.append(q.gradient, 0), q.value)
