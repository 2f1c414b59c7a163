"""Decision rules: one quadratic score for each class."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cantelli.model.arrays import Integers
from cantelli.model.checked import rows_by_name
from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import InputError
from cantelli.model.labels import label_array
from cantelli.model.names import as_names, positions
from cantelli.model.quadratic import Quadratic
from cantelli.model.region import Mistake


class Rule:
    """A classifier with one score a class. The largest wins, and ties go to the first.

    Parameters
    ----------
    scores : one `Quadratic` for each class
    labels, features : optional
        Names. Where the moments or a data frame have names too, they are matched by name.

    Examples
    --------
    >>> cut = Rule([Quadratic(None, 0, 0), Quadratic(None, 1, -2)], labels=["low", "high"])
    >>> cut.predict([1, 2, 3]).tolist()
    ['low', 'low', 'high']
    """

    def __init__(
        self,
        scores: Iterable[Quadratic],
        *,
        labels: Iterable[Hashable] | None = None,
        features: Iterable[str] | None = None,
    ) -> None:
        self.scores = tuple(scores) if np.iterable(scores) else ()
        size = len(self.scores)
        if size < 2 or not all(isinstance(score, Quadratic) for score in self.scores):
            raise InputError("scores must hold one Quadratic for each of two or more classes.")
        dimensions = [score.dimension for score in self.scores]
        if len(set(dimensions)) > 1:
            raise InputError(f"the scores must share one dimension; got {dimensions}.")
        self.dimension = dimensions[0]
        self.has_labels = labels is not None
        self.labels = as_names(range(size) if labels is None else labels, size, "labels")
        if features is None:
            features = next((score.features for score in self.scores if score.features), None)
        self.features = None if features is None else as_names(features, self.dimension, "features")
        self.scores = tuple(score.matched(self.features) for score in self.scores)

    @classmethod
    def named_like(cls, classes: ClassMoments, scores: Iterable[Quadratic]) -> Rule:
        """A rule that carries whatever names ``classes`` has."""
        labels = classes.labels if classes.has_labels else None
        return cls(scores, labels=labels, features=classes.features)

    @property
    def is_linear(self) -> bool:
        return all(score.A is None for score in self.scores)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The label of each row."""
        rows = rows_by_name(X, self.dimension, self.features)
        winners: Integers = np.argmax([score.on_rows(rows) for score in self.scores], axis=0)
        labels: NDArray[Any] = label_array(self.labels)[winners]
        return labels

    def mistakes(self, classes: ClassMoments) -> tuple[Mistake, ...]:
        """Where each class is misclassified, in the label order of ``classes``."""
        if (len(self.scores), self.dimension) != (len(classes), classes.dimension):
            raise InputError(
                f"the rule has {len(self.scores)} classes and {self.dimension} features, but the "
                f"moments have {len(classes)} classes and {classes.dimension} features."
            )
        scores, places = self.scores, list(range(len(classes)))
        if self.features and classes.features and self.features != classes.features:
            mismatch = "the moments and the rule have different features"
            order = positions(classes.features, self.features, mismatch)
            scores = tuple(score.reordered(order) for score in scores)
        if self.has_labels and classes.has_labels:
            mismatch = "the moments and the rule have different labels"
            places = positions(classes.labels, self.labels, mismatch)
        scores = tuple(scores[place] for place in places)
        return tuple(
            Mistake(scores, tuple(places), own, each) for own, each in enumerate(classes.moments)
        )

    def __repr__(self) -> str:
        kind = "linear" if self.is_linear else "quadratic"
        return f"Rule({kind}, labels={list(self.labels)}, dimension={self.dimension})"


def against_zero(q: Quadratic) -> tuple[Quadratic, Quadratic]:
    """Two scores, of which the second wins where ``q > 0``."""
    return Quadratic.about(q.center, None, np.zeros(q.dimension), 0.0), q
