"""Tables too long to list their rows. The limit is lowered, so that both ways can be compared."""

import tracemalloc

import numpy as np
import pytest

import cantelli as ct
from cantelli.audits import hashed_units, sample
from cantelli.audits.run import audit_table
from cantelli.model.table import Block, batches
from tests import problems
from tests.audits.test_audit import is_uninformative


@pytest.fixture
def hashed(monkeypatch):
    def audit(*arguments, **options):
        with monkeypatch.context() as patch:
            patch.setattr(sample, "MOST_LISTED", 0)
            result = ct.audit(*arguments, **options)
        assert "hash" in result.notes[0]
        return result

    return audit


def room(figure):
    return figure.limit - figure.estimate


def assert_alike(first, second, rel=0.15):
    """The same estimates, to well within their uncertainty, and as much of that."""
    for kind in ("held_out", "worst_case"):
        one, other = (getattr(each["lda"], kind) for each in (first, second))
        assert one.estimate == pytest.approx(other.estimate, abs=room(other) / 2)
        assert room(one) == pytest.approx(room(other), rel=rel)


@pytest.mark.parametrize(
    ("counts", "priors"), [([30_000, 10_000], None), ([15_000] * 3, [0.2, 0.3, 0.5])]
)
def test_bins_give_the_figures_of_single_rows(hashed, counts, priors, rng):
    X, y = problems.labelled_rows(rng, counts, 3, gap=4.0)
    assert_alike(hashed(X, y, priors=priors), ct.audit(X, y, priors=priors))


def test_groups_count_as_one(hashed, rng):
    X, y = problems.labelled_rows(rng, [10_000, 10_000], 2, gap=4.0)
    groups = np.arange(60_000) // 3
    X, y = X[groups] + 0.01 * rng.normal(size=(60_000, 2)), y[groups]
    assert_alike(hashed(X, y, groups=groups), ct.audit(X, y, groups=groups))


def test_copies_count_as_one(hashed, rng):
    X, y = problems.labelled_rows(rng, [5000, 5000], 4, gap=4.0)
    assert_alike(hashed(np.tile(X, (4, 1)), np.tile(y, 4)), ct.audit(X, y))


@pytest.mark.parametrize("groups", [None, np.arange(400) // 2])
def test_copies_share_a_fold_even_across_groups(hashed, groups, rng):
    X, y = problems.labelled_rows(rng, [20, 20], 60, gap=0.0)
    assert is_uninformative(hashed(np.tile(X, (10, 1)), np.tile(y, 10), groups=groups))


def test_an_oversampled_minority_is_found_among_coarse_rows(hashed, rng):
    bits = rng.integers(2, size=(3010, 12))
    X, y = np.vstack([bits[:3000], bits[3000:].repeat(30, axis=0)]), np.repeat([0, 1], [3000, 300])
    assert is_uninformative(hashed(X, y, priors="equal"))


def test_one_binary_feature_cross_fits(hashed, rng):
    y = np.arange(20_000) % 2
    X = y ^ (rng.random(20_000) < 0.03)
    assert_alike(hashed(X, y), ct.audit(X, y))


def test_a_repeated_subject_is_found_from_a_sample_of_its_rows(hashed, monkeypatch, rng):
    monkeypatch.setattr(hashed_units, "_SEARCHED", 400)
    subjects = np.arange(2000) // 100
    X, y = rng.normal(size=(20, 40))[subjects] + 0.05 * rng.normal(size=(2000, 40)), subjects % 2
    twice = np.tile(X, (2, 1)), np.tile(y, 2)
    assert is_uninformative(hashed(*twice, groups=np.append(subjects, subjects + 20)))
    with pytest.raises(ct.InputError, match="copies of rows in other groups"):
        hashed(*twice, groups=np.arange(4000))


def test_too_few_groups_are_refused(hashed, rng):
    with pytest.raises(ct.InputError, match="class 0 has only 4 distinct groups"):
        hashed(*problems.labelled_rows(rng, [40, 40], 2), groups=np.arange(80) // 10)


class Generated:
    """A table that exists one block at a time."""

    features, labels, notes, independent = ("u", "v", "w"), ("a", "b"), (), False

    def __init__(self, rows, step=10_000):
        self.counts, self.step = np.full(2, rows // 2), step

    def blocks(self):
        rng = np.random.default_rng(0)
        for start in range(0, self.counts.sum(), self.step):
            codes = np.arange(start, start + self.step) % 2
            yield Block(rng.normal(size=(self.step, 3)) + [4, 0, 0] * codes[:, None], codes, None)


def test_memory_does_not_grow_with_the_rows(monkeypatch):
    monkeypatch.setattr(sample, "_IN_MEMORY", 1)
    peaks = []
    for rows in (300_000, 1_200_000):
        tracemalloc.start()
        result = audit_table(Generated(rows), None, None, 0.95, 0)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert result["lda"].worst_case.estimate == pytest.approx(0.2, abs=0.002)
    assert peaks[1] - peaks[0] < 900_000  # a byte a row


def test_the_size_of_the_blocks_changes_nothing():
    small, large = Generated(210_000, 70), Generated(210_000, 105_000)
    assert [len(block.codes) for block in batches(small, 100_000)] == [100_000, 100_000, 10_000]
    assert audit_table(small, None, None, 0.95, 0) == audit_table(large, None, None, 0.95, 0)


def test_copies_of_one_fine_number_count_as_one(hashed, rng):
    X, y = problems.labelled_rows(rng, [10_000, 10_000], 1, gap=4.0)
    assert_alike(hashed(np.tile(X, (2, 1)), np.tile(y, 2)), ct.audit(X, y))
