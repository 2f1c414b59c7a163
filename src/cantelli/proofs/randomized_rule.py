"""The classifier that a Bayes certificate describes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cantelli.model.arrays import Floats, Integers
from cantelli.model.checked import rows_by_name
from cantelli.model.labels import label_array

type Risk = Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class RandomizedRule:
    """Picks class i with probability at least ``1 - r_i(x)``, so errs on it at most ``E r_i``."""

    risks: tuple[Risk, ...] = field(repr=False)
    labels: tuple[Hashable, ...]
    features: tuple[str, ...] | None = field(repr=False)
    dimension: int = field(repr=False)

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The chance of picking each class, in label order, for each row."""
        rows = rows_by_name(X, self.dimension, self.features)
        owed = np.clip(1 - np.column_stack([risk(rows) for risk in self.risks]), 0, 1)
        spare = np.maximum(1 - owed.sum(axis=1, keepdims=True), 0) / len(self.risks)
        chances: Floats = (owed + spare) / (owed + spare).sum(axis=1, keepdims=True)
        return chances

    def predict(
        self, X: ArrayLike, *, rng: int | np.random.Generator | None = None
    ) -> NDArray[Any]:
        """Draw a label for each row."""
        cumulative = self.predict_proba(X).cumsum(axis=1)[:, :-1]
        draws = np.random.default_rng(rng).random((len(cumulative), 1))
        picks: Integers = np.count_nonzero(draws >= cumulative, axis=1)
        labels: NDArray[Any] = label_array(self.labels)[picks]
        return labels
