"""The audit, from rows to result."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cantelli.audits.crossfit import cross_fit
from cantelli.audits.figures import measure
from cantelli.audits.fitted import Names
from cantelli.audits.folds import require_training
from cantelli.audits.gaps import Gaps
from cantelli.audits.inputs import as_the_model_sees, labelled_table, rule_columns
from cantelli.audits.ledger import Trial
from cantelli.audits.result import Audit
from cantelli.audits.sample import Sample, dealt
from cantelli.audits.scope import is_wide
from cantelli.audits.training import streamed_training, wide_training
from cantelli.io.arrays import InputTable
from cantelli.limits.units.chance import sampled
from cantelli.model.arrays import Floats
from cantelli.model.checked import as_rows
from cantelli.model.errors import InputError
from cantelli.model.labels import Priors
from cantelli.model.names import column_names
from cantelli.model.sample_summary import observed_range
from cantelli.model.table import Table, joined, read
from cantelli.model.tally import named_features

_BUILT_IN_ONLY = "For lda, qda and minimax, but not the model: "
_REFITTED = (
    "The model was cloned, and refitted in each fold on the columns as given. Its figures are "
    "those of the five clones."
)
_NOT_REFITTED = (
    "The model was judged as it is, and not refitted. Its figures hold only if it was neither "
    "fitted nor tuned on these rows."
)


class _Model(NamedTuple):
    trial: Callable[[Sample], Trial]
    seen: InputTable
    refit: bool


def audit(
    X: ArrayLike,
    y: ArrayLike,
    *,
    model: Any = None,
    refit: bool | None = None,
    priors: Priors = None,
    groups: ArrayLike | None = None,
    independent: bool = False,
    confidence: float = 0.95,
    rng: int | np.random.Generator | None = 0,
    features: Iterable[str] | None = None,
) -> Audit:
    """Find how often LDA, QDA, the minimax rule and your own model can be wrong.

    Every figure is out of sample, from five folds: the held-out error, the error on
    Gaussian classes, and the worst case over all classes with these means and covariances.

    Parameters
    ----------
    X : (n, d) array, or a pandas, Polars or Arrow frame
        Missing numbers are filled from the training folds. A frame's text is one-hot encoded
        or left out, as are its identifiers and any copy of the label. A column of subjects
        groups the rows. The result's notes list what was done.
    y : n labels, of 2 to 100 classes
    model : scikit-learn classifier, optional
        It sees X's columns, or those in ``features``, as they are. A linear or quadratic one is
        bounded from the features' moments, and any other from those of its score.
    refit : bool, optional
        False judges a fitted model as it is: it must not have seen these rows. True fits a
        clone in each fold, as is done for an unfitted model. A fitted model needs one of them.
    priors : a number for each class in sorted label order, a mapping by label, or "equal"
        By default the class shares, whose own uncertainty then enters the limits.
    groups : n values, optional
        Rows of one group, such as a patient, share a fold and are resampled together.
    independent : bool
        Assert that every row is a draw of its own. By default, rows are kept together where a
        column names their subject, where they are near copies, or where their order shows runs.
    confidence : from 0.5 to 0.999
    rng : seed or generator, for the folds, the bootstrap and a model that has no seed
    features : the columns of a frame to use, or a name for each column
        These are kept even if they look like identifiers, subjects or the label.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> result = audit(*load_breast_cancer(return_X_y=True))
    >>> result["lda"].held_out.limit < result["lda"].worst_case.limit < result.guessing_error
    True
    """
    if isinstance(features, Iterator):  # it is read twice
        features = list(features)
    table = labelled_table(X, y, groups, features, independent=independent)
    own = None
    if model is not None:
        from cantelli.audits.models import try_model  # scikit-learn is slow to load
        from cantelli.audits.user_model import is_refitted, listed_columns, with_fitted_columns

        refit = is_refitted(model, refit)
        rows = listed_columns(X, features) if column_names(X) else as_rows(X, gaps=True)
        seen = as_the_model_sees(rows, table)
        if not refit:
            rows = with_fitted_columns(model, rows, None if features is None else table.features)
        trial = partial(try_model, model, rows, refit=refit, suspects=table.suspects)
        own = _Model(trial, seen, refit)
    elif refit is not None:
        raise InputError("refit has no meaning without a model. Pass model=, or leave refit out.")
    return audit_table(table, rule_columns(X, table), priors, confidence, rng, own)


def audit_table(
    table: Table,
    columns: Sequence[str] | None,
    priors: Priors,
    confidence: float,
    rng: object,
    model: _Model | None = None,
) -> Audit:
    """`audit`, in a few passes over a table. The fitted rules take these ``columns``."""
    seen = model.seen if model else None
    with named_features(table.features), dealt(table, priors, confidence, rng, seen=seen) as sample:
        require_training(table.labels, sample.counts)
        own = {} if model is None else {"model": model.trial(sample)}
        gaps = Gaps(sample)
        training = (wide_training if is_wide(table) else streamed_training)(sample, gaps)
        names = Names(table.labels, table.features, columns)
        trials, overlap, (means, variances) = cross_fit(sample, training, names)
        sizes = sample.units.feature_sizes(means, variances, confidence)
    notes = list(gaps.notes)
    if is_wide(table):
        notes.append("With more features than rows, rules were fitted in the span of the rows.")
    # Only a ranking of two classes has limits, which the ranges serve.
    ranges = list(_ranges(table)) if len(table.labels) == 2 else []
    marginals = np.array([means, variances, sizes, *ranges])
    result = measure(trials | own, overlap, sample, notes, marginals=marginals)
    if model is None:
        return result

    # The model saw X as it was given, but shares the units and the folds.
    built_in = {*table.notes, *notes} - {*model.seen.grouping}
    notes = [_BUILT_IN_ONLY + note if note in built_in else note for note in result.notes]
    notes.append(_REFITTED if model.refit else _NOT_REFITTED)
    return replace(result, notes=tuple(notes), refit=model.refit)


def _ranges(table: Table) -> Floats:
    """The lows and the highs of each class and feature, in a sample of a long table."""
    rng = np.random.default_rng(0)
    rows, codes, _ = joined([sampled(block, table.counts, rng) for block in read(table)])
    classes = range(len(table.labels))
    return np.stack([observed_range(rows[codes == code]) for code in classes], axis=1)
