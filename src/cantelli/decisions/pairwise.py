"""Each feature alone, from the means and deviations of any number of classes."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from cantelli.decisions.figures import Figure, Setting
from cantelli.decisions.markers import Markers
from cantelli.decisions.ranked import Ranking
from cantelli.decisions.ranking import rank_table
from cantelli.model.arrays import Floats, Integers
from cantelli.model.published import Published


@dataclass(frozen=True, eq=False, repr=False)
class PairwiseRanking:
    """Each feature's AUC between two classes, averaged over the pairs by their priors.

    ``auc`` is in the order of ``features``, and has no limit. ``order`` puts the best first.
    """

    features: tuple[Hashable, ...]
    order: Integers
    auc: Figure[Floats]

    def __len__(self) -> int:
        return len(self.features)

    def __repr__(self) -> str:
        from cantelli.report import features, terminal  # rich loads only to print

        return terminal.as_text(features.parts(self))

    def _repr_html_(self) -> str:
        from cantelli.report import features, html

        return html.fragment(features.parts(self))


def ranked(
    setting: Setting,
    features: Sequence[str],
    means: Floats,
    sds: Floats,
    counts: Floats | None,
    ranges: Floats | None = None,
) -> Ranking | PairwiseRanking:
    """The arrays have a row for each class. ``counts`` may have one column for all features."""
    if len(setting.labels) == 2:
        sizes = None if counts is None else counts * np.ones_like(means)
        table = Published(setting.labels, tuple(features), means, sds, sizes, ranges=ranges)
        return rank_table(table, setting)
    priors, sums = setting.priors, np.zeros((2, len(features)))
    for code in range(1, len(priors)):  # a class against all before it, which bounds the memory
        pairs = (np.array(np.broadcast_arrays(each[code], each[:code])) for each in (means, sds))
        auc = Markers(next(pairs), next(pairs), None, priors, priors, setting.confidence).auc()
        sums += priors[code] * priors[:code] @ np.array(auc[:2])
    gaussian, worst = sums / ((1 - priors @ priors) / 2)
    order = np.lexsort((-gaussian, -worst))
    return PairwiseRanking(tuple(features), order, Figure(gaussian, worst, None))
