"""The design effect: how many times the variance of independent rows a clustered sample gives.

For units of m rows with intraclass correlation rho, it is ``deff = 1 + (m - 1) rho``, and n rows
are worth ``n / deff`` independent ones. It is estimated from the spread of the units' sums,

    deff = sum over units k of (sum[k] - count[k] mean)^2 / (n variance),

raised for the few degrees of freedom of that estimate, and kept between 1 and m. Clopper and
Pearson's limit at such an effective size is Korn and Graubard's.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri, owens_t, stdtrit

from cantelli.limits.binomial import clopper_pearson
from cantelli.model.arrays import Floats, Integers

# So few units show too little of rho, which is then taken as 1.
FEWEST_UNITS = 5


@dataclass(frozen=True, eq=False)
class Design:
    """The units of a sample. An *entry* is some rows of one class in one unit, usually one row.

    Attributes
    ----------
    codes, owners, counts : the class, the unit and the number of rows of each entry
    """

    codes: Integers
    owners: Integers
    counts: Floats

    @classmethod
    def of_rows(cls, codes: Integers, owners: Integers) -> Design:
        return cls(codes, owners, np.ones(len(codes)))

    @cached_property
    def members(self) -> list[Integers]:
        """The entries of each class."""
        return [np.flatnonzero(self.codes == code) for code in range(self.codes.max() + 1)]

    @cached_property
    def rows(self) -> Floats:
        """Of each class, and then of the whole sample."""
        by_class = np.bincount(self.codes, self.counts)
        return np.append(by_class, by_class.sum())

    @cached_property
    def sizes(self) -> Floats:
        """Kish's number of units, ``n / m``, in each class and then in all.

        It is the least that the rows are worth: their effective size if rho is 1.
        """
        sizes: Floats = self.rows**2 / self._squared_sizes()
        return sizes

    @property
    def is_clustered(self) -> bool:
        return bool(self.sizes[-1] < self.rows[-1])

    @cached_property
    def hides_rho(self) -> bool:
        """Whether there are no more than the `FEWEST_UNITS`."""
        return bool(self.owners.max() + 1 <= FEWEST_UNITS)

    def few_units(self, confidence: float) -> Floats:
        """The factor on a variance that is estimated from units instead of rows.

        It is Bessel's correction, times the squared ratio of Student's quantiles.
        """
        level = max(confidence, 0.75)  # at one half, both quantiles are 0
        sizes = np.maximum([self.sizes, self.rows], 2)
        by_units, by_rows = stdtrit(sizes - 1, level) ** 2 * sizes / (sizes - 1)
        factors: Floats = by_units / by_rows
        return factors

    def effects(self, sums: Floats, confidence: float, variances: Floats | None = None) -> Floats:
        """The design effect in each class of a value with these sums by entry.

        Entries of several rows need its ``variances`` by class. Single rows are replaced by their
        normal scores, so that no outlier hides rho. A constant shows nothing, and gets rho = 1.
        """
        effects = np.ones(len(self.members))
        if not self.is_clustered:
            return effects
        few_units = self.few_units(confidence)
        for code, chosen in enumerate(self.members):
            own = sums[chosen]
            if variances is None or len(chosen) == self.rows[code]:
                own = ndtri(midranks(own[None])[0] + 0.5)
                variance = own.var()
            else:
                variance = variances[code]
            spread = few_units[code] * self._spread(own, chosen)
            effects[code] = self._bounded(spread, self.rows[code] * variance, code)
        return effects

    def share_effect(self, effects: Floats, confidence: float) -> float:
        """The design effect of the classes' shares of the rows: that of the most clustered.

        Blocks hold the classes in fixed shares, which can't show it. So it is at least the mean of
        the classes' ``effects`` for some value of the rows.
        """
        if not self.is_clustered:
            return 1.0
        few_units = self.few_units(confidence)[-1]
        shares = self.rows[:-1] / self.rows[-1]
        found = [float(shares @ effects)]
        for code, share in enumerate(shares):
            spread = self._spread(self.counts * (self.codes == code), slice(None))
            found.append(self._bounded(few_units * spread, self.rows[code] * (1 - share), -1))
        return max(found)

    def count_sizes(self, events: Floats, effects: Floats, confidence: float) -> Floats:
        """The effective size for the rate of some rows, in each class and then in all.

        ``events`` counts those rows by entry. They are the tail of a value with these design
        ``effects``. A few events can't show how they cluster, but that value can.
        """
        if not self.is_clustered:
            return self.rows
        parts = zip(self.members, effects.tolist(), strict=True)
        least = [
            self._tail_effect(events[chosen].sum(), effect, code, confidence)
            for code, (chosen, effect) in enumerate(parts)
        ]
        least.append(self.rows[:-1] @ least / self.rows[-1])
        few_units, found = self.few_units(confidence), []
        selections: list[Integers | slice] = [*self.members, slice(None)]
        for code, chosen in enumerate(selections):
            count, rows = events[chosen].sum(), self.rows[code]
            binomial = count * (1 - count / rows)
            spread = few_units[code] * self._spread(events[chosen], chosen)
            found.append(self._bounded(spread, binomial, code) if binomial else 1.0)
        sizes: Floats = np.maximum(self.rows / np.maximum(found, least), self.sizes)
        return sizes

    def weighted_size(
        self, events: Floats, sizes: Floats, priors: Floats, confidence: float
    ) -> float:
        """The effective size for the prior-weighted rate. ``sizes`` are its `count_sizes`.

        That rate varies less than a count of equal rows, each as heavy as the heaviest.
        """
        size = float(np.min(sizes[:-1] / priors))
        if not self.is_clustered:
            return size
        # Units that span classes make their rates vary together.
        rates = np.bincount(self.codes, events) / self.rows[:-1]
        weights = priors / self.rows[:-1]
        residuals = weights[self.codes] * (events - self.counts * rates[self.codes])
        variance = self.few_units(confidence)[-1] * np.sum(np.bincount(self.owners, residuals) ** 2)
        rate = float(priors @ rates)
        return min(size, rate * (1 - rate) / variance) if variance else size

    def _spread(self, sums: Floats, chosen: Integers | slice) -> float:
        """The sum of squares of the units' totals about their expected values."""
        counts = self.counts[chosen]
        totals = np.bincount(self.owners[chosen], sums - counts * (sums.sum() / counts.sum()))
        return float(totals @ totals)

    def _bounded(self, spread: float, if_independent: float, code: int) -> float:
        """Their ratio, between 1 and m."""
        most = float(self.rows[code] / self.sizes[code])
        if spread >= most * if_independent or self.hides_rho:
            return most
        return max(spread / if_independent, 1.0)

    def _tail_effect(self, events: float, effect: float, code: int, confidence: float) -> float:
        """The design effect of lying in a tail, if the value's normal scores are jointly Gaussian.

        Two rows that are each in it with chance p are then both in it with chance
        ``p - 2 T(z[p], sqrt((1 - rho) / (1 + rho)))``, for Owen's function T.
        """
        rows = float(self.rows[code])
        others = rows / float(self.sizes[code]) - 1
        if others <= 0:
            return 1.0
        rho = min((effect - 1) / others, 1.0)
        # The effect grows with p up to one half, so p takes its upper limit.
        p = min(clopper_pearson(events / effect, rows / effect, confidence), 0.5)
        apart = 2 * float(owens_t(float(ndtri(p)), math.sqrt((1 - rho) / (1 + rho))))
        return 1 + others * max(1 - apart / (p * (1 - p)), 0.0)

    def _squared_sizes(self) -> Floats:
        """The sum of the units' squared sizes, within each class and then in all."""
        if self.owners.max() + 1 == self.rows[-1]:  # every row is a unit
            return self.rows
        parts = [*(self.owners[chosen] for chosen in self.members), self.owners]
        return np.array([np.sum(np.bincount(part) ** 2) for part in parts], float)


def midranks(values: Floats) -> Floats:
    """Each row's values as centred ranks within (-1/2, 1/2). Ties share one, and NaN is last.

    `scipy.stats.rankdata` would take longer to import than an audit takes to run.
    """
    size = values.shape[1]
    values = np.fmin(values, np.inf, order="C")
    order = values.argsort()
    order += size * np.arange(len(values))[:, None]
    ordered = values.take(order)
    is_first = np.ones(values.shape, bool)
    is_first[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(is_first)
    lengths = np.diff(starts, append=values.size)
    ranks = np.empty(values.size)
    ranks[order.ravel()] = np.repeat((starts % size + lengths / 2) / size - 0.5, lengths)
    return ranks.reshape(values.shape)
