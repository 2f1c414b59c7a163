"""What is kept of the held-out rows: sums by entry, which don't grow with a long table."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cantelli.audits.folds import FOLDS
from cantelli.audits.forms import Form
from cantelli.audits.leads import Leads
from cantelli.audits.tails import Tails
from cantelli.audits.units import Units
from cantelli.model.arrays import Flags, Floats, Integers


class Ledger:
    """The sums of the evidence's powers in each entry, and its tails in each class.

    ``codes`` and ``counts`` are the class and the rows of each entry.
    """

    def __init__(self, codes: Integers, counts: Floats, form: Form) -> None:
        self.form, self._codes, self._totals = form, codes, np.bincount(codes, counts)
        self.sums = np.zeros((form.order, len(codes)))
        self.tails = Tails(len(self._totals))

    def add(
        self, code: int, entries: Integers, evidence: Floats, weights: Floats | float = 1.0
    ) -> None:
        self.tails.add(code, evidence, self.form.distances(evidence), weights)
        for sums in self.sums:
            np.add.at(sums, entries, weights := weights * evidence)

    def under(self, form: Form) -> Ledger:
        """The finished ledger, as read in another form of no higher order."""
        other = copy.copy(self)
        other.form, other.sums = form, self.sums[: form.order]
        other.means = self.means[:, : form.order]
        return other

    @cached_property
    def means(self) -> Floats:
        """Of each power in each class, once all rows are in."""
        return np.transpose([np.bincount(self._codes, sums) / self._totals for sums in self.sums])

    @property
    def variances(self) -> Floats:
        """Of the evidence, over the rows of each class."""
        return self.tails.variances

    @property
    def phantoms(self) -> Floats:
        """For each class, the powers of the pseudo-observation that stands for its unseen rows."""
        return self.form.phantoms(self.means, self.tails)


@dataclass(frozen=True, eq=False)
class Trial:
    """One kind of rule, out of sample.

    Attributes
    ----------
    assumes : what its worst case takes as known
    errors, missed : how many rows of each class, and of each entry, were misclassified
    gaussian : each class's error on Gaussians with the held-out moments
    flips, compared : by fold and class, the rows that only one of two folds' rules gets
        wrong, and the rows that both were tried on
    fitted : what gives the rule of each fold; empty if the rule was fixed in advance
    """

    ledger: Ledger
    leads: Leads
    assumes: str
    missed: Floats
    errors: Floats
    gaussian: Floats
    flips: Floats
    compared: Floats
    fitted: list[Callable[[], object]] = field(default_factory=list)

    @classmethod
    def blank(cls, units: Units, form: Form, assumes: str = "feature moments") -> Trial:
        classes, ledger = len(units.members), Ledger(units.codes, units.counts, form)
        by_class, by_fold = np.zeros((2, classes)), np.zeros((2, FOLDS, classes))
        missed = np.zeros(len(units.codes))
        return cls(ledger, Leads(classes), assumes, missed, *by_class, *by_fold)

    def record(self, code: int, entries: Integers, wrong: Flags, evidence: Floats) -> None:
        self.errors[code] += np.count_nonzero(wrong)
        np.add.at(self.missed, entries[wrong], 1.0)
        self.ledger.add(code, entries, evidence)

    def compare(self, fold: int, code: int, differs: Flags) -> None:
        self.flips[fold, code] += np.count_nonzero(differs)
        self.compared[fold, code] += len(differs)

    @property
    def disagreement(self) -> Floats:
        """The share of each class that the rule of only one of two folds gets wrong."""
        shares = self.flips / np.maximum(self.compared, 1)
        mean: Floats = shares.sum(axis=0) / np.count_nonzero(self.compared, axis=0)
        return mean
