"""What `rank_features` found: arrays for all features, and a `Marker` for each."""

import math
import os
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from cantelli.decisions.drifting import DriftCurves, moment_drift
from cantelli.decisions.figures import Figure, RuleErrors, Setting, plain_name
from cantelli.model.arrays import Floats, Integers
from cantelli.model.errors import InputError, quoted
from cantelli.model.sample_summary import SampleSummary

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from cantelli.decisions.separation import Separation

type CutoffName = Literal["minimax", "youden"]


@dataclass(frozen=True)
class Marker:
    """One feature alone. A value is called positive if it is ``direction`` the ``cutoff``.

    Where the means are equal, the direction is "none", the cut-off is NaN, and the figures
    are those of always guessing the commoner class. ``sensitivity``, ``specificity`` and
    ``error`` belong to the cut-off. ``bayes`` is the error of the best rule of any shape.
    """

    feature: Hashable
    direction: str
    cutoff: float
    sensitivity: Figure[float]
    specificity: Figure[float]
    error: Figure[float]
    auc: Figure[float]
    bayes: Figure[float]
    rules: tuple[RuleErrors[float], ...] = field(repr=False)
    means: list[float] = field(repr=False)
    sds: list[float] = field(repr=False)
    counts: list[int] | None = field(repr=False)

    def _repr_html_(self) -> str:
        from cantelli.report import html, ranking

        return html.fragment(ranking.one_marker(self))


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """Print it for a table. Iterating gives each `Marker`, best first, and ``[name]`` gives one.

    The arrays are the markers' fields, in the order of ``features``. ``order`` sorts them by
    worst-case Bayes error, and then by AUC. ``summary`` is what the limits rest on.
    """

    setting: Setting
    positive: Hashable
    cutoff_name: CutoffName
    simultaneous: bool
    features: tuple[Hashable, ...]
    order: Integers
    means: Floats
    sds: Floats
    counts: Floats | None
    direction: NDArray[np.str_]
    cutoff: Floats
    sensitivity: Figure[Floats]
    specificity: Figure[Floats]
    error: Figure[Floats]
    auc: Figure[Floats]
    bayes: Figure[Floats]
    rules: tuple[RuleErrors[Floats], ...]
    summary: SampleSummary | None

    def __len__(self) -> int:
        return len(self.features)

    def __iter__(self) -> Iterator[Marker]:
        return map(self._marker, self.order.tolist())

    def __getitem__(self, feature: Hashable) -> Marker:
        if feature not in self.features:
            raise InputError(f"there is no feature {feature!r} among {quoted(self.features)}.")
        return self._marker(self.features.index(feature))

    def to_dict(self) -> dict[str, Any]:
        """Every figure, in types that JSON can hold. A lone marker's keys are also at the top."""
        markers = [self._marker_to_dict(marker) for marker in self]
        shared = self.counts is not None and (self.counts == self.counts[:, :1]).all()
        return {
            **self.setting.to_dict(markers[0]["counts"] if shared else None),
            "positive": plain_name(self.positive),
            "cutoff_name": self.cutoff_name,
            "simultaneous": self.simultaneous,
            **(markers[0] if len(self) == 1 else {}),
            "markers": markers,
        }

    def to_text(self, *, top: int = 10) -> str:
        """The best features, as a table and sentences."""
        from cantelli.report import ranking, terminal  # rich loads only to print

        return terminal.as_text(ranking.parts(self, checked_top(top)))

    __repr__ = to_text

    def to_html(self, path: str | os.PathLike[str] | None = None, *, top: int = 50) -> str:
        """Return the report as one self-contained page, and write it to ``path`` if given."""
        from cantelli.report.bound_page import ranking_page

        return ranking_page(self, checked_top(top)).written(path)

    def separation(self, feature: Hashable = None) -> Separation:
        """The Gaussian fits, witnesses and ROC curves of one feature, by default the best."""
        from cantelli.decisions.separation import Separation

        return Separation.from_marker(self, self._chosen(feature))

    def drift_curves(self, feature: Hashable = None) -> DriftCurves:
        """The worst case of the three rules on one feature, for a range of shifts."""
        priors = self.setting.highest_priors(self.counts)
        return moment_drift(self._chosen(feature).rules, priors, self.setting.guessing_error)

    def plot_features(self, ax: Axes | None = None, *, top: int = 15) -> Axes:
        """Draw the Gaussian and worst-case AUC of the best features.

        Like every plot, it draws on ``ax``, or on new axes, and returns them.
        """
        from cantelli.report import plots  # matplotlib is slow to load

        return plots.features(self, top, ax)

    def plot_errors(self, ax: Axes | None = None, *, feature: Hashable = None) -> Axes:
        """Draw the errors of the three rules on one feature, by default the best."""
        from cantelli.report import plots

        bars = plots.moment_bars(self._chosen(feature).rules)
        return plots.errors(bars, self.setting.guessing_error, ax)

    def plot_scores(self, ax: Axes | None = None, *, feature: Hashable = None) -> Axes:
        """Draw a feature's Gaussian fits, and the witnesses for its cut-off."""
        from cantelli.report import plots

        return plots.scores(self.separation(feature), ax)

    def plot_roc(self, ax: Axes | None = None, *, feature: Hashable = None) -> Axes:
        """Draw a feature's Gaussian and worst-case ROC."""
        from cantelli.report import plots

        return plots.roc(self.separation(feature), ax)

    def plot_drift(self, ax: Axes | None = None, *, feature: Hashable = None) -> Axes:
        """Draw the worst case of the three rules on a feature, against a shift of the means."""
        from cantelli.report import plots

        return plots.drift(self.drift_curves(feature), ax)

    def _repr_html_(self) -> str:
        from cantelli.report import html, ranking

        return html.fragment(ranking.parts(self, 10))

    def _chosen(self, feature: Hashable) -> Marker:
        return next(iter(self)) if feature is None else self[feature]

    def _marker(self, index: int) -> Marker:
        def one(figure: Figure[Floats]) -> Figure[float]:
            return figure.at(index)

        return Marker(
            self.features[index],
            self.direction.item(index),
            self.cutoff.item(index),
            one(self.sensitivity),
            one(self.specificity),
            one(self.error),
            one(self.auc),
            one(self.bayes),
            tuple(RuleErrors(r.name, one(r.total), (*map(one, r.per_class),)) for r in self.rules),
            self.means[:, index].tolist(),
            self.sds[:, index].tolist(),
            None if self.counts is None else list(map(int, self.counts[:, index])),
        )

    def _marker_to_dict(self, marker: Marker) -> dict[str, Any]:
        def rate(figure: Figure[float], chance: float) -> dict[str, Any]:
            return figure.to_dict(figure.safest > chance)

        return {
            "feature": plain_name(marker.feature),
            "means": marker.means,
            "sds": marker.sds,
            "counts": marker.counts,
            "direction": marker.direction,
            "cutoff": marker.cutoff if math.isfinite(marker.cutoff) else None,
            "sensitivity": rate(marker.sensitivity, 0),
            "specificity": rate(marker.specificity, 0),
            "auc": rate(marker.auc, 0.5),
            "error": marker.error.to_dict(marker.error.beats(self.setting.guessing_error)),
            **self.setting.errors_to_dict(marker.rules, marker.bayes),
        }


def checked_top(top: int) -> int:
    if top < 1:
        raise InputError(f"top must be 1 or more; got {top!r}.")
    return top
