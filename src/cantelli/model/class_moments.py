"""The moments and priors of several classes."""

import copy
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from cantelli.model.arrays import Floats, Integers
from cantelli.model.checked import as_count, as_floats, as_rows, as_table
from cantelli.model.errors import InputError, quoted
from cantelli.model.labels import Priors, as_priors, encode, per_class, require_classes
from cantelli.model.moments import Moments
from cantelli.model.names import as_names, by_label, column_names, feature_names, positions
from cantelli.model.sample_summary import sampled_together
from cantelli.model.tally import Tally, merge_tallies, named_features, tally_in_threads


class ClassMoments:
    """The means, covariances and priors of several classes.

    Parameters
    ----------
    means : (G, d) array, or G numbers in one dimension
    covariances : (G, d, d) array, or G variances in one dimension
    priors : G numbers, a mapping by label, "equal" (the default) or "counts"
        A mapping may leave out one class, which takes the rest.
    counts : G integers or a mapping by label, optional
        Rows behind each class, for `Bound.limit`. They leave the priors equal:
        the size of a study's groups says nothing of prevalence. One class, or one row,
        is enough to store and merge, though not to bound an error.
    effective_counts : G integers or a mapping by label, optional
        How many independent rows each class is worth, where rows share subjects. Limits use
        these in place of the counts, which still weigh the priors and merges.
    labels, features : optional
        Names. Where a rule has names too, the two are matched by name. So are Series and data
        frames among the means and covariances, whose names the features default to.

    Examples
    --------
    >>> classes = ClassMoments([70, 65], [16, 12.25], labels=["men", "women"])
    >>> classes["women"].mean
    array([65.])
    """

    def __init__(
        self,
        means: ArrayLike,
        covariances: ArrayLike,
        *,
        priors: Priors = None,
        counts: ArrayLike | Mapping[Any, int] | None = None,
        effective_counts: ArrayLike | Mapping[Any, int] | None = None,
        labels: Iterable[Hashable] | None = None,
        features: Iterable[str] | None = None,
    ) -> None:
        centers, spreads = as_floats(means, "means", ndim=1), as_floats(covariances, "covariances")
        size = len(centers)
        if not size:
            raise InputError("means must describe at least one class; got none.")
        if spreads.shape[:1] != (size,):
            raise InputError(
                f"there are {size} means, so covariances must have shape ({size}, d, d); "
                f"got {spreads.shape}."
            )

        self.has_labels = labels is not None
        self.labels = as_names(range(size) if labels is None else labels, size, "labels")
        self.dimension = centers[0].size
        order = self.labels if self.has_labels else _index_of(means)
        own_means, own_covariances = _each_class(means, order), _each_class(covariances, order)
        if features is None:
            features = feature_names(*own_means, *own_covariances)
        self.features = None if features is None else as_names(features, self.dimension, "features")
        self.counts = None if counts is None else _as_counts(counts, self.labels, "count")
        effective = self.counts
        if effective_counts is not None:
            effective = _as_counts(effective_counts, self.labels, "effective count")
            if self.counts is None or (effective > self.counts).any():
                raise InputError("each effective count needs a count that is at least as large.")
        row_counts = [None] * size if effective is None else effective.tolist()
        self.moments: tuple[Moments, ...] = tuple(
            Moments(mean, spread, count=count, label=label, features=self.features)
            for mean, spread, count, label in zip(
                own_means, own_covariances, row_counts, self.labels, strict=True
            )
        )
        if counts is not None:
            self.moments = sampled_together(self.moments)
        self._set_priors(priors)

    def _set_priors(self, priors: Priors) -> None:
        self.priors_from_counts = isinstance(priors, str) and priors == "counts"
        if self.priors_from_counts:
            if self.counts is None:
                raise InputError("the priors are to come from counts, but there are no counts.")
            priors = self.counts / self.counts.sum()
        self.priors = as_priors(priors, self.labels)

    def with_priors(self, priors: Priors) -> Self:
        """The same moments under other priors, given in any way that the constructor takes."""
        other = copy.copy(self)
        other._set_priors(priors)
        return other

    @classmethod
    def from_data(cls, X: ArrayLike, y: ArrayLike, *, priors: Priors = None) -> Self:
        """Summarise labelled rows, from arrays or data frames.

        Labels are sorted, covariances divide by n - 1, and priors default to the class shares.

        Parameters
        ----------
        X : (n, d) array or data frame, whose columns name the features
        y : n labels
        priors : as for the constructor, optional

        Examples
        --------
        >>> ClassMoments.from_data([[1], [3], [4], [8]], ["a", "a", "b", "b"])["b"].covariance
        array([[8.]])
        """
        table = as_table(X)
        labels, codes = encode(y, table.shape[0], "y")
        require_classes(labels, np.bincount(codes).tolist(), 2, "have a covariance")
        try:
            with named_features(features := column_names(X)):
                tallies = dict(zip(labels, tally_in_threads(table, codes).values(), strict=True))
        except InputError:
            as_rows(X)  # names the cell, if one is at fault; looking first would cost a pass
            raise
        return cls.from_tallies(tallies, priors=priors, features=features)

    @classmethod
    def from_tallies(
        cls,
        tallies: Mapping[Hashable, Tally],
        *,
        priors: Priors = None,
        effective_counts: Mapping[Any, int] | None = None,
        features: Iterable[str] | None = None,
    ) -> Self:
        """Build from one accumulator a class. Priors default to the class shares."""
        return cls(
            [tally.mean for tally in tallies.values()],
            [tally.covariance for tally in tallies.values()],
            priors="counts" if priors is None else priors,
            counts=[tally.count for tally in tallies.values()],
            effective_counts=effective_counts,
            labels=tallies,
            features=features,
        )

    @classmethod
    def merge(cls, parts: Iterable[ClassMoments], *, priors: Priors = None) -> Self:
        """Combine summaries of separate rows, matching classes and features by name.

        The result is that of `from_data` on all the rows, and the order of the parts changes
        no digit. Priors that every part was given are kept; otherwise they are the class
        shares of the whole.

        Examples
        --------
        >>> north = ClassMoments([1, 5], [2, 2], counts=[2, 2], priors="counts", labels=["a", "b"])
        >>> south = ClassMoments([4], [0], counts=[1], priors="counts", labels=["a"])
        >>> ClassMoments.merge([north, south]).means.tolist()
        [[2.0], [5.0]]
        """
        parts = list(parts) if np.iterable(parts) else []
        if not parts or not all(isinstance(part, ClassMoments) for part in parts):
            raise InputError("merge takes a list of one or more ClassMoments.")
        features = parts[0].features
        order = features or range(parts[0].dimension)
        with named_features(features):
            tallies = merge_tallies(part.tallies(order) for part in parts)
        if priors is None and not all(part.priors_from_counts for part in parts):
            given = [dict(zip(part.labels, part.priors, strict=True)) for part in parts]
            if any(other != given[0] for other in given):
                raise InputError("the parts have different priors: pass priors= to merge.")
            priors = given[0]
        effective = merged_effective_counts(size for part in parts for size in part.sizes())
        return cls.from_tallies(
            tallies, priors=priors, effective_counts=effective, features=features
        )

    def tallies(self, features: Sequence[Hashable]) -> dict[Hashable, Tally]:
        """An accumulator for each class, with the features in this order, for merging."""
        if self.counts is None:
            raise InputError("moments can be merged only if they have counts.")
        own = self.features or range(self.dimension)
        order = positions(features, own, "two parts have different features")
        return {
            label: Tally(count, each.mean, each.covariance * (count - 1)).reordered(order)
            for label, count, each in zip(
                self.labels, self.counts.tolist(), self.moments, strict=True
            )
        }

    def sizes(self) -> Iterator[tuple[Hashable, int, int]]:
        """The label, count and effective count of each class, if there are counts."""
        if self.counts is not None:
            effective = (each.count or 0 for each in self.moments)
            yield from zip(self.labels, self.counts.tolist(), effective, strict=True)

    @property
    def effective_counts(self) -> Integers | None:
        return None if self.counts is None else np.array([each.count for each in self.moments])

    @cached_property
    def means(self) -> Floats:
        return as_floats([each.mean for each in self.moments], "means")

    @cached_property
    def covariances(self) -> Floats:
        return as_floats([each.covariance for each in self.moments], "covariances")

    def require_enough_rows(self) -> None:
        for each in self.moments:
            each.require_enough_rows()
        require_class_moments(self)

    def __getitem__(self, label: Hashable) -> Moments:
        if not isinstance(label, Hashable) or label not in self.labels:
            raise InputError(f"there is no class {label!r}; the classes are {quoted(self.labels)}.")
        return self.moments[self.labels.index(label)]

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.labels)

    def __repr__(self) -> str:
        source = " from counts" if self.priors_from_counts else ""
        return (
            f"ClassMoments(labels=[{quoted(self.labels)}], dimension={self.dimension}, "
            f"priors={self.priors.round(4).tolist()}{source})"
        )


def _index_of(means: Any) -> Sequence[Hashable] | None:
    return list(means.index) if hasattr(means, "iloc") else None


def _each_class(values: Any, labels: Sequence[Hashable] | None) -> Sequence[Any]:
    """One item for each class, as it was given: converting would lose its names and precision."""
    values = by_label(values, labels)
    return values if isinstance(values, (list, tuple)) else list(np.atleast_1d(values))


def _as_counts(counts: Any, labels: Sequence[Hashable], what: str) -> Integers:
    pairs = zip(per_class(counts, labels, f"{what}s").tolist(), labels, strict=True)
    return np.array([as_count(count, f"the {what} of class {label!r}") for count, label in pairs])


def merged_effective_counts(sizes: Iterable[tuple[Hashable, int, int]]) -> dict[Hashable, int]:
    """For each label, ``sum(n)**2 / sum(n**2 / e)`` over samples of n rows that are worth e.

    This is Kish's effective size of all their subjects together, if no subject is in two samples.
    """
    rows: Counter[Hashable] = Counter()
    squares: Counter[Hashable] = Counter()
    for label, n, e in sizes:
        rows[label] += n
        squares[label] += -(-(n**2) // e)  # rounded up, in integers, so that e = n stays exact
    return {label: n**2 // squares[label] for label, n in rows.items()}


def require_class_moments(classes: object) -> None:
    """Refuse all but the moments of two or more classes, each of more than one row."""
    if not isinstance(classes, ClassMoments):
        raise InputError(
            f"classes must be a ClassMoments; got {type(classes).__name__}. "
            "ClassMoments.from_data(X, y) makes one from rows."
        )
    if classes.counts is None and len(classes) == 1:
        raise InputError("the moments are of only one class. Two classes are needed.")
    if classes.counts is not None:
        require_classes(classes.labels, classes.counts.tolist(), 2, "have a covariance")
