"""The held-out results of the user's own classifier, refitted in each fold or as it is."""

import itertools
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import _safe_indexing

from cantelli.audits.black_box import class_picks, class_scores, final_step
from cantelli.audits.crossfit import gaussian_share
from cantelli.audits.evidence import Judge
from cantelli.audits.folds import FOLDS
from cantelli.audits.forms import Form, Margins, are_probabilities
from cantelli.audits.ledger import Trial
from cantelli.audits.sample import Sample
from cantelli.audits.scope import is_wide
from cantelli.audits.training import held_out_moments
from cantelli.audits.user_model import class_columns, fitted_clone, with_shuffled_column
from cantelli.model.arrays import Flags, Floats, Integers, binary_scale
from cantelli.model.checked import as_rows
from cantelli.model.errors import InputError
from cantelli.model.labels import label_array
from cantelli.model.names import column_names
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule
from cantelli.model.tally import Tally
from cantelli.rules.estimators import read_estimator, reproduces
from cantelli.rules.shrinkage import shrunk_classes

# Scores that differ by less, relative to the largest, differ by the order of a parallel sum.
_SAME_SCORE = 1e-9
# A rule is compared with its model on about so many rows, which show a departure in 0.1% of all.
_COMPARED_ROWS = 5000


class _Predictions(NamedTuple):
    """One fitted model on the rows that it is judged by.

    Attributes
    ----------
    indices, rows : which rows of X those are, and the rows themselves
    columns : the place of each of the audit's classes among the model's
    picks : a column for each of the model's classes, true where it is the prediction
    """

    fitted: Any
    indices: Integers
    rows: Any
    columns: Integers
    picks: Flags

    @classmethod
    def of(cls, fitted: Any, X: Any, indices: Integers, sample: Sample) -> _Predictions:
        columns = class_columns(fitted, sample.table.labels)
        rows = _safe_indexing(X, indices)
        return cls(fitted, indices, rows, columns, class_picks(fitted, rows))

    def misses(self, codes: Integers) -> Flags:
        """``codes`` has the class of every row of X."""
        return ~self.picks[np.arange(len(self.picks)), self.columns[codes[self.indices]]]


class _Evidence(NamedTuple):
    """What a worst case rests on. ``values`` and ``leads`` have a row for each row of X.

    ``gaussian`` is each class's error on Gaussian features, and None for a black box.
    """

    form: Form
    values: Floats
    leads: Floats
    gaussian: Floats | None


def try_model(
    model: Any, X: Any, sample: Sample, *, refit: bool, suspects: Mapping[int, str]
) -> Trial:
    """The model sees X as the caller gave it, since a pipeline may want its text or its gaps.

    ``suspects`` names, by their place in the caller's X, columns that can give the label away.
    """
    entries = np.concatenate([each for _, each in sample.units.entries()])
    codes = sample.units.codes[entries]
    folds = sample.folds[entries]
    held = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
    if refit:
        y = label_array(sample.table.labels)[codes]
        fit = partial(fitted_clone, model, X, y, sample.units.owners[entries], seed=sample.seed)
        clones = [fit(np.flatnonzero(folds != fold)) for fold in range(FOLDS)]
        tests = [_Predictions.of(clones[fold], X, held[fold], sample) for fold in range(FOLDS)]
    else:
        tests = [_Predictions.of(model, X, np.arange(len(codes)), sample)]

    wrong = np.empty(len(codes), bool)
    for test in tests:
        _require_unused(suspects, test, sample.seed)
        wrong[test.indices] = test.misses(codes)

    if rules := _rules(tests, sample):
        evidence = _by_features(rules, as_rows(X), codes, folds, sample)
        trial = Trial.blank(sample.units, evidence.form)
    else:
        evidence = _by_scores(tests, codes, wrong)
        trial = Trial.blank(sample.units, evidence.form, "score moments")

    flipped = np.zeros(len(codes), bool)  # by the clone of another fold
    if refit:
        for fold, test in enumerate(tests):
            other = test._replace(picks=class_picks(clones[fold - 1], test.rows))
            flipped[test.indices] = other.misses(codes) != wrong[test.indices]
            trial.fitted.append(partial(clones.__getitem__, fold))

    for fold, code in itertools.product(range(FOLDS), range(len(sample.priors))):
        if len(own := held[fold][codes[held[fold]] == code]):
            trial.record(code, entries[own], wrong[own], evidence.values[own])
            trial.compare(fold, code, flipped[own])
            trial.leads.add(code, evidence.leads[own[sample.some(fold, code)]])
    trial.gaussian[:] = evidence.gaussian if rules else Margins().gaussian(trial.ledger.means)
    return trial


def _require_unused(suspects: Mapping[int, str], test: _Predictions, seed: int) -> None:
    """A model uses a column if shuffling that column changes its scores."""
    if names := column_names(test.rows):  # a fitted model may get only some, in its own order
        suspects = {place: name for place, name in enumerate(names) if name in suspects.values()}
    if not suspects:
        return
    rng = np.random.default_rng(seed)
    scores = class_scores(test.fitted, test.rows, test.picks)
    for place, name in suspects.items():
        rows = with_shuffled_column(test.rows, place, rng)
        changes = class_scores(test.fitted, rows, class_picks(test.fitted, rows)) - scores
        if np.abs(changes).max() > _SAME_SCORE * np.abs(scores).max():
            raise InputError(
                f"the model uses {name!r}, which can give the label away as an identifier does. "
                "Keep it from the model, or allow it by listing every column in features=."
            )


def _rules(tests: Sequence[_Predictions], sample: Sample) -> list[Rule]:
    """Each model's rule, if all are linear or quadratic and need no matrix that is too large."""
    last = final_step(tests[0].fitted)
    if is_wide(sample.table) and isinstance(last, GaussianNB | QuadraticDiscriminantAnalysis):
        return []
    step = 1 + int(sample.table.counts.sum()) // _COMPARED_ROWS
    rules = []
    for test in tests:
        try:
            rule = read_estimator(test.fitted)
            rows = as_rows(test.rows)[::step]
        except InputError:
            return []
        if rule.labels != sample.table.labels or not reproduces(rule, test.fitted, rows):
            return []
        rules.append(rule)
    return rules


def _by_scores(tests: Sequence[_Predictions], codes: Integers, wrong: Flags) -> _Evidence:
    """The margin: the true class's score less the highest other, negative for a missed row."""
    margins = np.empty(len(codes))
    leads = np.empty((len(codes), len(tests[0].columns)))
    lowest = np.inf
    highest = -np.inf
    for test in tests:
        scores = class_scores(test.fitted, test.rows, test.picks)
        is_true = np.arange(scores.shape[1]) == test.columns[codes[test.indices], None]
        differences = scores[is_true][:, None] - scores
        margins[test.indices] = differences.min(axis=1, where=~is_true, initial=np.inf)
        leads[test.indices] = differences[:, test.columns]
        lowest = min(lowest, scores.min())
        highest = max(highest, scores.max())

    # Where the scores and the prediction differ, as at a tie, the prediction decides.
    margins = np.where(wrong, -1, 1) * np.abs(margins)
    if leads.shape[1] == 2:
        leads[np.arange(len(codes)), 1 - codes] = margins
    unit = binary_scale(np.abs(margins).max())
    # One probability exceeds another by -1 to 1.
    support = (-1 / unit, 1 / unit) if are_probabilities(lowest, highest) else None
    return _Evidence(Margins(support=support), margins / unit, leads, None)


def _by_features(
    rules: Sequence[Rule], rows: Floats, codes: Integers, folds: Integers, sample: Sample
) -> _Evidence:
    """From the rule of each fold, or from one rule that was fixed in advance."""
    is_fixed = len(rules) == 1
    classes = len(sample.priors)
    members = [codes == code for code in range(classes)]
    values = np.empty(len(rows))
    leads = np.empty((len(rows), classes))
    gaussian = np.zeros(classes)
    for fold, rule in zip(range(FOLDS), itertools.cycle(rules)):
        seen = rows
        if rule.is_linear:  # its scores are all that matters of the features, however many
            first, *others = rule.scores
            seen = np.column_stack([(each - first).on_rows(rows) for each in others])
            rule = Rule(Quadratic(None, b, 0) for b in np.eye(classes)[:, 1:])

        held = folds == fold
        # A certificate must not be built from the rows that it is averaged over, even for a
        # fixed rule. One fixed hyperplane needs none: only a unit, which all folds then share.
        is_hyperplane = rule.is_linear and classes == 2
        training = ~held | (is_fixed and is_hyperplane)
        tallies = [Tally.of(seen, np.flatnonzero(own & training)) for own in members]
        judge = Judge(rule, shrunk_classes(tallies, sample.priors), len(rows))
        for code, own in enumerate(members):
            _, values[own & held], leads[own & held] = judge(seen[own & held], code)
        unseen = held | is_fixed
        gaussian += gaussian_share(rule, held_out_moments(seen, codes, unseen), sample, fold)
    return _Evidence(judge.form(), values, leads, gaussian)
