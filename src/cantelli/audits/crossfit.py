"""Fit the rules on four folds, and record how they fare on each row of the fifth."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from cantelli.audits.evidence import Judge, minimax_and_evidence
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


def cross_fit(
    sample: Sample, folds: Iterable[Training], names: Names
) -> tuple[dict[str, Trial], Ledger, Floats]:
    """Return a trial for each rule, the evidence on the Bayes error, and the marginals."""
    trials: dict[str, Trial] = {}
    judges: dict[str, list[Judge]] = defaultdict(list)
    views, overlaps = [], []
    for fold, training in enumerate(folds):
        view, shrunk, held_out, marginals, span = training
        views.append(view)
        minimax, on_overlap = minimax_and_evidence(shrunk)
        overlaps.append(on_overlap)
        for name, rule in {"lda": lda(shrunk), "qda": qda(shrunk), "minimax": minimax}.items():
            judges[name].append(judge := Judge(rule, shrunk))
            if not fold:
                trials[name] = Trial.blank(sample.units, judge.form)
            trials[name].gaussian[:] += gaussian_share(rule, held_out, sample, fold)
            trials[name].fitted.append(partial(names.rule, rule, span))

    overlap = Ledger(sample.units, Margins() if len(sample.priors) == 2 else Heights())
    for fold, code, rows, entries in sample.pieces():
        some = sample.some(fold, code)
        seen, seen_before = views[fold](rows), views[fold - 1](rows[some])
        overlap.add(code, entries, overlaps[fold][code](seen))
        for name, trial in trials.items():
            judge, before = judges[name][fold], judges[name][fold - 1]
            wrong, evidence, leads = judge(seen, code)
            trial.record(code, entries, wrong, evidence)
            trial.leads.add(code, leads[some])
            trial.compare(fold, code, before.misses(seen_before, code) != wrong[some])
    return trials, overlap, marginals


def gaussian_share(rule: Rule, held_out: ClassMoments, sample: Sample, fold: int) -> Floats:
    """What one fold adds to each class's Gaussian error."""
    errors = sampled_error(rule, held_out, _GAUSSIAN_POINTS).per_class
    share: Floats = sample.counts[fold] / sample.table.counts * errors
    return share
