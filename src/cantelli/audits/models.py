"""Cross-fitting the user's own scikit-learn classifier."""

import itertools
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import _safe_indexing

from cantelli.audits.black_box import class_scores, final_step
from cantelli.audits.crossfit import gaussian_share
from cantelli.audits.evidence import Judge
from cantelli.audits.folds import FOLDS
from cantelli.audits.forms import Form, Margins
from cantelli.audits.ledger import Trial
from cantelli.audits.sample import Sample
from cantelli.audits.scope import is_wide
from cantelli.audits.training import held_out_moments
from cantelli.model.arrays import Floats, Integers, binary_scale
from cantelli.model.checked import as_rows
from cantelli.model.errors import InputError
from cantelli.model.labels import label_array
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule
from cantelli.model.tally import Tally
from cantelli.rules.convert import from_estimator
from cantelli.rules.shrinkage import shrunk_classes


def require_classifier(model: Any) -> None:
    is_estimator = hasattr(model, "get_params") and hasattr(model, "__sklearn_tags__")
    if isinstance(model, type) or not (is_estimator and is_classifier(model)):
        raise InputError(
            f"model must be an instance of a scikit-learn classifier; got {model!r}. "
            "Any other model can be audited by its held-out scores, with audit_scores."
        )
    if any(isinstance(part, FrozenEstimator) for part in (model, *model.get_params().values())):
        raise InputError(
            "the model holds a FrozenEstimator, which can't be refitted and may have seen these "
            "rows. Unfreeze it, or audit its scores on fresh rows with audit_scores."
        )


def try_model(model: Any, X: Any, sample: Sample) -> Trial:
    """The clones see X as the caller gave it, since a pipeline may want its text or its gaps."""
    entries = np.concatenate([each for _, each in sample.units.entries()])
    codes, folds, labels = sample.units.codes[entries], sample.folds[entries], sample.table.labels
    y = label_array(labels)[codes]
    held = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
    clones = [
        _fitted(model, X, y, np.flatnonzero(folds != fold), sample.seed) for fold in range(FOLDS)
    ]
    tested = [_safe_indexing(X, chosen) for chosen in held]
    predicted = list(map(_predicted, clones, tested))
    wrong, before = np.empty((2, len(y)), bool)
    for fold, chosen in enumerate(held):
        wrong[chosen] = predicted[fold] != y[chosen]
        before[chosen] = _predicted(clones[fold - 1], tested[fold]) != y[chosen]

    if rules := _rules(clones, sample):
        form, gaussian, evidence, leads = _by_features(rules, as_rows(X), codes, folds, sample)
        trial = Trial.blank(sample.units, form)
    else:
        trial = Trial.blank(sample.units, Margins(), "score moments")
        leads = np.empty((len(y), len(labels)))
        for chosen, scores in zip(held, map(class_scores, clones, tested, predicted), strict=True):
            leads[chosen] = np.take_along_axis(scores, codes[chosen, None], axis=1) - scores
        rivals = np.arange(len(labels)) != codes[:, None]
        evidence = np.where(wrong, -1, 1) * np.abs(leads.min(axis=1, where=rivals, initial=np.inf))
        if len(labels) == 2:
            leads[rivals] = evidence
        evidence /= binary_scale(np.abs(evidence).max())

    for fold, code in itertools.product(range(FOLDS), range(len(labels))):
        if len(own := held[fold][codes[held[fold]] == code]):
            trial.record(code, entries[own], wrong[own], evidence[own])
            trial.compare(fold, code, wrong[own] != before[own])
            trial.leads.add(code, leads[own[sample.some(fold, code)]])
    trial.gaussian[:] = gaussian if rules else Margins().gaussian(trial.ledger.means)
    trial.fitted.extend(partial(clones.__getitem__, fold) for fold in range(FOLDS))
    return trial


def _fitted(model: Any, X: Any, y: Any, chosen: Integers, seed: int) -> Any:
    """A clone that the seed repeats, fitted on the chosen rows."""
    fresh = clone(model)
    unseeded = {
        name: seed % 2**32
        for name, value in fresh.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    try:
        return fresh.set_params(**unseeded).fit(_safe_indexing(X, chosen), y[chosen])
    except (TypeError, ValueError) as error:
        raise InputError(
            f"the model can't be fitted on four fifths of the rows: {error}"
        ) from error


def _predicted(fitted: Any, rows: Any) -> Any:
    try:
        return np.ravel(fitted.predict(rows))
    except (AttributeError, ValueError) as error:
        raise InputError(f"the model can't classify the held-out rows: {error}") from error


def _rules(clones: list[Any], sample: Sample) -> list[Rule]:
    """Each clone's rule, if all are linear or quadratic and need no matrix that is too large."""
    last = final_step(clones[0])
    if is_wide(sample.table) and isinstance(last, GaussianNB | QuadraticDiscriminantAnalysis):
        return []
    try:
        return [from_estimator(each) for each in clones]
    except InputError:
        return []


def _by_features(
    rules: list[Rule], rows: Floats, codes: Integers, folds: Integers, sample: Sample
) -> tuple[Form, Floats, Floats, Floats]:
    """The form of the evidence, the Gaussian errors, and each row's evidence and leads."""
    leads = np.empty((len(rows), len(sample.priors)))
    evidence, gaussian = np.empty(len(rows)), np.zeros(len(sample.priors))
    members = [codes == code for code in range(len(sample.priors))]
    for fold, rule in enumerate(rules):
        held, seen = folds == fold, rows
        if rule.is_linear:  # its scores are all that matters of the features, however many
            first, *others = rule.scores
            seen = np.column_stack([(each - first).on_rows(rows) for each in others])
            rule = Rule(Quadratic(None, b, 0) for b in np.eye(len(members))[:, 1:])
        tallies = [Tally.of(seen, np.flatnonzero(own & ~held)) for own in members]
        judge = Judge(rule, shrunk_classes(tallies, sample.priors), len(rows))
        gaussian += gaussian_share(rule, held_out_moments(seen, codes, held), sample, fold)
        for code, own in enumerate(members):
            _, evidence[own & held], leads[own & held] = judge(seen[own & held], code)
    return judge.form, gaussian, evidence, leads
