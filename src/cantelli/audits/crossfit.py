"""Fit the rules on four folds, and record how they fare on each row of the fifth."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from cantelli.audits.evidence import Evidence, Judge, minimax_and_evidence
from cantelli.audits.fitted import Names
from cantelli.audits.forms import Heights, Margins
from cantelli.audits.ledger import Ledger, Trial
from cantelli.audits.sample import Sample
from cantelli.audits.training import Training
from cantelli.gaussian.error import sampled_error
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.rule import Rule
from cantelli.rules.discriminant import lda, qda

# These leave a Gaussian error far less noise than a fold's moments do.
_GAUSSIAN_POINTS = 2**12


class _Fold(NamedTuple):
    """What is kept of one fold's training, to judge its held-out rows."""

    view: Callable[[Floats], Floats]
    judges: dict[str, Judge]
    overlap: Evidence


def cross_fit(
    sample: Sample, trainings: Iterable[Training], names: Names
) -> tuple[dict[str, Trial], Ledger, Floats]:
    """Return a trial for each rule, the evidence on the Bayes error, and the marginals."""
    units, trials, folds = sample.units, dict[str, Trial](), []
    count = int(sample.table.counts.sum())
    for fold, training in enumerate(trainings):
        view, shrunk, held_out, marginals, span = training
        minimax, on_overlap = minimax_and_evidence(shrunk, count)
        rules = {"lda": lda(shrunk), "qda": qda(shrunk), "minimax": minimax}
        judges = {name: Judge(rule, shrunk, count) for name, rule in rules.items()}
        folds.append(_Fold(view, judges, on_overlap))
        trials = trials or {name: Trial.blank(units, each.form()) for name, each in judges.items()}
        for name, rule in rules.items():
            trials[name].gaussian[:] += gaussian_share(rule, held_out, sample, fold)
            trials[name].fitted.append(partial(names.rule, rule, span))

    # A class's risk stands for a chance of error, and is about 1 in another class.
    form = Margins() if len(sample.priors) == 2 else Heights(at_rivals=1.0)
    overlap = Ledger(units.codes, units.counts, form)
    for fold, code, rows, entries in sample.pieces():
        own, before, some = folds[fold], folds[fold - 1], sample.some(fold, code)
        seen, seen_before = own.view(rows), before.view(rows[some])
        overlap.add(code, entries, own.overlap[code](seen))
        for name, trial in trials.items():
            wrong, evidence, leads = own.judges[name](seen, code)
            trial.record(code, entries, wrong, evidence)
            trial.leads.add(code, leads[some])
            trial.compare(fold, code, before.judges[name].misses(seen_before, code) != wrong[some])
    return trials, overlap, marginals


def gaussian_share(rule: Rule, held_out: ClassMoments, sample: Sample, fold: int) -> Floats:
    """What one fold adds to each class's Gaussian error."""
    errors = sampled_error(rule, held_out, _GAUSSIAN_POINTS).per_class
    share: Floats = sample.counts[fold] / sample.table.counts * errors
    return share
