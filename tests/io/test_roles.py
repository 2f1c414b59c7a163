"""Subjects group the rows, and a recoded label is no feature, in files, frames and arrays."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import cantelli as ct
from cantelli.audits.inputs import labelled_table
from cantelli.io import delimited, spool
from cantelli.io.table import open_table
from cantelli.model.subjects import names_subjects
from tests.io.tables import read_table, whole

ROWS = 120
SUBJECT = np.arange(ROWS) // 6  # 20 subjects
Y = SUBJECT // 10  # each in one class
CROSSED = np.arange(ROWS) % 20  # 20 subjects, each in both classes
SHUFFLED = np.random.default_rng(0).permutation(20)[SUBJECT]


def texts(form, values):
    return [form.format(each) for each in values]


def partition(keys):
    return pd.factorize(np.asarray(keys))[0].tolist()


def with_noise(columns, rows=ROWS):
    return pd.DataFrame({"noise": np.random.default_rng(1).normal(size=rows), **columns})


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 1 << 10)

    def saved(columns, y=Y):
        with_noise(columns, len(y)).assign(label=y).to_csv(tmp_path / "t.csv", index=False)
        return tmp_path / "t.csv"

    return saved


@pytest.fixture(params=["file", "frame"])
def read(request, saved):
    def read(columns, y=Y, features=None, **options):
        if request.param == "file":
            return read_table(saved(columns, y), "label", features=features or (), **options)
        return whole(labelled_table(with_noise(columns, len(y)), y, None, features, **options))

    return read


def test_names():
    subjects = "subject subject# Subject_No. patient PatientID patientid USUBJID participant ID"
    assert all(map(names_subjects, [*subjects.split(), "user_id", "customer", "id_patient"]))
    others = "patient_age subject_weight num_patients inpatient valid product_id student family"
    assert not any(
        map(names_subjects, [*others.split(), "customer type", "user rating", "childNum", ""])
    )


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("subject", CROSSED + 1),
        ("subject#", SUBJECT),
        ("patient", texts("P{}", CROSSED)),
        ("patient", [chr(97 + each) * 4 for each in CROSSED]),
        ("PatientID", CROSSED + 10**18),
        ("user_id", [f"u{each}" if each > 15 else each for each in CROSSED]),
        ("tag", texts("T{}", SUBJECT)),
        ("tag", SUBJECT),
        ("tag", SHUFFLED * 7919),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("features", [None, ["noise"]])
def test_subjects_group_the_rows(read, name, cells, features):
    table = read({name: cells}, features=features)
    assert table.features == ("noise",) and partition(table.groups) == partition(cells)
    assert f"grouped by {name!r}" in table.notes[-1] and "independent" in table.notes[-1]


def test_shuffled_rows_of_numbered_subjects(read, rng):
    order = rng.permutation(ROWS)
    assert partition(read({"tag": SUBJECT[order]}, Y[order]).groups) == partition(SUBJECT[order])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("patient_age", CROSSED + 40),
        ("patient", CROSSED % 2),
        ("patient", CROSSED % 2 + 1),
        ("user", CROSSED / 8),
        ("subject", np.array(["maths", "art", "music"])[CROSSED % 3]),
        ("customer", np.array(["new", "returning", "lapsed"])[CROSSED % 3]),
    ],
    ids=range(6),
)
def test_features_with_names_like_those_of_subjects(read, name, cells):
    table = read({name: cells})
    assert table.groups is None and table.features[1].startswith(name)


def test_an_identifier_without_repeats_groups_nothing(read, rng):
    table = read({"patient": rng.permutation(10**4)[:ROWS], "user_id": texts("u{}", range(ROWS))})
    assert table.groups is None and table.features == ("noise",)


def test_overrides(read):
    table = read({"patient": CROSSED}, independent=True)
    assert table.groups is None and table.features == ("noise",)
    table = read({"patient": CROSSED}, features=["noise", "patient"])
    assert table.groups is None and table.features == ("noise", "patient")


def test_options_of_a_file(saved):
    path = saved({"patient": texts("P{}", CROSSED), "ward": np.arange(ROWS) % 7})
    keys = read_table(path, "label", group="patient").groups
    np.testing.assert_array_equal(read_table(path, "label", drop=["patient"]).groups, keys)
    np.testing.assert_array_equal(read_table(path, None, features=["noise"]).groups, keys)
    table = read_table(path, "label", group="ward")
    assert len(set(table.groups)) == 7 and table.features == ("noise",)
    with pytest.raises(ct.InputError, match="contradict"):
        read_table(path, "label", group="ward", independent=True)
    with pytest.raises(ct.InputError, match="contradict"):
        ct.audit(with_noise({}), Y, groups=CROSSED, independent=True)


@pytest.mark.parametrize("name", ["patient", "tag"])
def test_too_few_subjects(read, name):
    columns = {name: texts("P{}", np.arange(ROWS) // 15)}
    with pytest.raises(ct.InputError, match=f"'{name}'.* only 4 subjects.*independent"):
        read(columns)
    assert read(columns, independent=True).features == ("noise",)


def test_rows_without_a_subject_stand_alone(read):
    table = read({"patient": np.where(CROSSED < 2, np.nan, CROSSED)})
    assert len(set(table.groups)) == 18 + 12


def test_of_several_columns_the_coarsest_groups_the_rows(read):
    columns = {"patient": SUBJECT, "family_id": SUBJECT // 2, "user_id": CROSSED % 3 + 1}
    table = read(columns)
    assert table.features == ("noise",) and partition(table.groups) == partition(SUBJECT // 2)
    table = read({"patient": SUBJECT, "clinic": texts("C{}", SUBJECT // 2)})
    assert partition(table.groups) == partition(SUBJECT // 2)


def test_a_measurement_of_each_subject_stays(read):
    table = read({"patient": SUBJECT, "birth weight": 2500 + 37 * SHUFFLED, "tag": SUBJECT + 100})
    assert table.features == ("noise", "birth weight")


def test_a_measurement_stays_beside_given_groups_or_another_like_it(read):
    weight = {"birth weight": 2500 + 37 * SHUFFLED}
    assert labelled_table(with_noise(weight), Y, SUBJECT, None).features == ("noise", *weight)
    table = read(weight | {"income": 9000 - 41 * SHUFFLED})
    assert len(table.features) == 3 and partition(table.groups) == partition(SUBJECT)


BLANK = np.arange(ROWS) % 33 == 0
MANY = np.arange(ROWS) % 12
NUMERIC_CODINGS = [
    (Y, {"copy": Y}),
    (Y, {"copy": 4 - 2 * Y}),
    (Y, {"copy": Y == 1}),
    (Y, {"copy": np.where(BLANK, np.nan, Y - 0.5)}),
    (Y, {"copy": np.where(Y, 1, np.nan)}),
    (MANY, {"copy": MANY * 7 % 12}),
    (MANY % 4, {f"copy{each}": each == MANY % 4 for each in (1, 2, 3)}),
]
TEXT_CODINGS = [
    (Y, {"copy": np.where(BLANK, "", np.where(Y, "ill", "well"))}),
    (Y, {"copy": np.where(Y, "x", "")}),
    (Y, {"copy": np.where(Y, np.where(MANY % 2, "flu", "cold"), "well")}),
    (MANY, {"copy": texts("type {}", MANY)}),
]


@pytest.mark.parametrize(("y", "columns"), NUMERIC_CODINGS + TEXT_CODINGS, ids=range(11))
def test_a_recoded_label_is_left_out(read, y, columns):
    table = read(columns, y)
    assert table.features == ("noise",) and table.groups is None
    assert "label in another coding: 'copy" in table.notes[0]
    assert len(read(columns, y, features=["noise", *columns]).features) > 1


@pytest.mark.parametrize(("y", "columns"), NUMERIC_CODINGS, ids=range(7))
def test_a_recoded_label_in_an_array(y, columns):
    X = with_noise(columns).to_numpy(float)
    assert labelled_table(X, y, None, None).features == ("x0",)
    assert len(labelled_table(X, y, None, ["noise", *columns]).features) == X.shape[1]


def test_an_audit_of_an_array_that_holds_the_label(rng):
    X = np.column_stack([2 + 2 * Y, rng.normal(size=ROWS)])
    result, plain = ct.audit(X, Y), ct.audit(X[:, 1:], Y)
    assert not result.passes(0.48)
    assert (result["qda"].fitted[0].predict(X) == plain["qda"].fitted[0].predict(X[:, 1:])).all()
    with pytest.raises(ct.InputError, match="'x0'"):
        ct.audit(X, Y, model=DecisionTreeClassifier())


def test_strong_features_are_kept(read, rng):
    columns = {
        "apart": rng.normal(size=ROWS) + 50 * Y,
        "rounded": np.round(2 * rng.normal(size=ROWS) + 20 * Y),
        "count": rng.poisson(1 + 30 * Y),
        "zero when well": Y * rng.integers(1, 9, ROWS),
        "one miss": Y ^ (np.arange(ROWS) == 7),
    }
    table = read(columns)
    assert table.features == ("noise", *columns) and table.groups is None


def test_a_chance_match_in_a_tiny_table_is_kept(rng):
    y = np.arange(10) // 5
    X = np.column_stack([y, rng.integers(2, size=(10, 20))])
    assert not labelled_table(X, y, None, None).suspects


@pytest.mark.parametrize("name", ["subject", "tag"])
def test_numbered_subjects_do_not_pass_the_gate(name):
    assert not ct.audit(with_noise({name: SUBJECT}), Y).passes(0.48)


def test_memory_does_not_grow_with_the_subjects(saved, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 1 << 15)
    monkeypatch.setattr("cantelli.io.spool._BLOCK_CELLS", 1 << 12)
    monkeypatch.setattr(spool, "IN_MEMORY", 1)
    peaks = []
    for rows in (10_000, 40_000):
        tags = np.arange(rows) % (rows // 2)
        path = saved({"tag": texts("T{}", tags)}, tags % 2)
        tracemalloc.start()
        with open_table(path, "label") as table:
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
            assert len(set(whole(table).groups)) == rows // 2
    assert peaks[1] < peaks[0] + 8 * 30_000


@pytest.mark.parametrize("column", ["patient_id", "chart"])
def test_a_level_of_one_subject_is_never_named(column, tmp_path, rng):
    patients = np.arange(200) // 10
    jobs = np.where(patients == 7, "astronaut", np.take(["baker", "clerk"], patients % 2))
    jobs = np.where(np.arange(200) == 70, "Astronaut", jobs)
    X = pd.DataFrame({column: patients, "job": jobs, "x": rng.normal(size=200)})
    y = rng.integers(2, size=200)
    X.assign(y=y).to_csv(tmp_path / "visits.csv", index=False)
    is_named = column == "patient_id"

    result = ct.audit(X, y) if is_named else ct.audit(X.drop(columns=column), y, groups=patients)
    with open_table(tmp_path / "visits.csv", "y", group=None if is_named else column) as table:
        for each in result, table:
            assert each.features == ("x", "job=baker", "job=clerk", "job=(rare)")
            assert "stronaut" not in " ".join(each.notes)
