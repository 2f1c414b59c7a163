import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import cantelli as ct
from cantelli.audits.folds import assign_folds
from cantelli.model.tally import Tally
from cantelli.rules.shrinkage import shrunk_classes
from tests import problems
from tests.audits.test_audit import is_uninformative, numbers


@pytest.mark.parametrize("counts", [[70, 50], [40, 40, 40]])
def test_each_fold_fills_gaps_from_its_own_training_rows(counts, rng):
    X, y = problems.labelled_rows(rng, counts, 4)
    X[:, :3][rng.random((120, 3)) < 0.3] = np.nan
    result = ct.audit(X, y)
    assert f"({np.isnan(X).sum()})" in result.notes[0] and "'x0', 'x1', 'x2'." in result.notes[0]

    folds, errors = assign_folds(y, np.arange(120), 0, np.random.default_rng(0)), 0
    for fold, fitted in enumerate(result["qda"].fitted):
        held = folds == fold
        filled = np.where(np.isnan(X), np.nanmean(X[~held], axis=0), X)
        tallies = [Tally.of(filled, np.flatnonzero(~held & (y == code))) for code in set(y)]
        slow = ct.rules.qda(shrunk_classes(tallies, np.divide(counts, 120)))
        np.testing.assert_allclose(fitted.scores[1](filled), slow.scores[1](filled), rtol=1e-9)
        errors += np.sum(slow.predict(filled[held]) != y[held])
    assert result["qda"].held_out.estimate == pytest.approx(errors / 120)


def test_noise_that_is_mostly_missing_stays_uninformative(rng):
    X, y = problems.labelled_rows(rng, [100, 100], 10, gap=0.0)
    X[rng.random(X.shape) < 0.9] = np.nan
    assert is_uninformative(ct.audit(X, y))


@pytest.mark.parametrize("known", [0, 1, 50])
def test_a_constant_with_gaps_changes_nothing(known, rng):
    X, y = problems.labelled_rows(rng, [60, 40], 3)
    constant = np.where(rng.permutation(100) < known, 0.1, np.nan)
    padded = ct.audit(np.column_stack([constant, X]), y)
    np.testing.assert_allclose(
        numbers(padded.to_dict()), numbers(ct.audit(X, y).to_dict()), atol=1e-7
    )


def test_copies_with_gaps_are_found(rng):
    X, y = problems.labelled_rows(rng, [30, 30], 8)
    X[::2, 0] = np.nan
    copies = X[:6].copy()
    copies[np.isnan(copies)] = -np.nan
    assert "Copied rows (6)" in ct.audit(np.vstack([X, copies]), np.append(y, y[:6])).notes[0]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_frame_loses_its_identifier_and_has_its_text_encoded(frame, rng):
    y = np.repeat(["a", "b"], 100)
    columns = {
        "Id": np.arange(200),
        "noise": [None, *rng.normal(size=199).tolist()],
        "ward": rng.choice(["east", "west"], 200).tolist(),
    }
    result = ct.audit(frame(columns), y)
    assert result.features == ("noise", "ward=west") and is_uninformative(result)
    assert all(name in " ".join(result.notes) for name in ("'Id'", "'noise'", "'ward'"))


def test_fitted_rules_take_the_frame_as_it_is(rng):
    X, y = problems.labelled_rows(rng, [50, 50], 2)
    frame = pd.DataFrame({"u": X[:, 0], "id": np.arange(100), "v": X[:, 1]})
    result, plain = ct.audit(frame, y), ct.audit(X, y)
    assert result.features == ("u", "v")
    for named, unnamed in zip(result["qda"].fitted, plain["qda"].fitted, strict=True):
        assert (named.predict(frame) == unnamed.predict(X)).all()
    assert ct.audit(frame, y, features=list(frame)).features == ("u", "id", "v")
