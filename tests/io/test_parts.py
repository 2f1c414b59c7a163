"""However a table is cut into parts, its summary has the audit's columns and the same moments."""

import gzip
import io
import json
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from cantelli.cli import main
from cantelli.io import frames
from tests.io.tables import read_table
from tests.io.test_summarize import assert_summarises

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = 120
CUTS = (0, 12, 30, 31, 70, ROWS)
SUBJECT = np.arange(ROWS) // 6  # 20 subjects, of which the first part has 0 and 1
ILL = SUBJECT % 2 == 0
SHUFFLED = np.random.default_rng(0).permutation(ROWS)
DIGITS = [str(1000 + 7 * row) for row in SHUFFLED]


@pytest.fixture
def rows(rng):
    frame = pd.DataFrame(rng.normal(size=(ROWS, 2)), columns=["a", "b"])
    return frame.assign(label=np.where(ILL, "ill", "well"))


@pytest.fixture(params=["frame", "file", "frames", "files", "dask", "folder"])
def cut(request, tmp_path):
    def cut(frame):
        parts = [frame[start:stop] for start, stop in pairwise(CUTS)]
        if request.param in ("frame", "file"):
            parts = [frame]
        if request.param == "dask":
            whole = pytest.importorskip("dask.dataframe").from_pandas(frame, 1)
            return whole.repartition(divisions=[*CUTS[:-1], ROWS - 1])
        if request.param == "folder":
            pytest.importorskip("pyarrow")
            for at, part in enumerate(parts):
                part.to_parquet(tmp_path / f"part.{at}.parquet")
            return tmp_path
        if "file" in request.param:
            for at, part in enumerate(parts):
                part.to_csv(tmp_path / f"{at}.csv", index=False)
            return sorted(tmp_path.glob("*.csv"))
        return parts

    return cut


@pytest.mark.parametrize(
    ("name", "cells", "is_feature", "worth"),
    [
        ("patient_id", SUBJECT, False, 10),
        ("subject#", SUBJECT + 1, False, 10),
        ("k", SUBJECT + 100, False, 10),
        ("k", [f"P{each:02}" for each in SUBJECT], False, 10),
        ("patient", np.arange(ROWS) % 15, False, 15),  # each in both classes
        ("id", SHUFFLED, False, 60),
        ("n", SHUFFLED, False, 60),
        ("code", np.where(ILL, 2, 4), False, 60),
        ("code", ILL, False, 60),
        ("code", np.where(SHUFFLED < 9, np.nan, ILL + 0.5), False, 60),
        ("ticket", [*DIGITS[:40], *(f"KX {each}" for each in DIGITS[40:])], False, 60),
        (
            "ticket",
            [f"KX {each}" if at % 20 == 5 else each for at, each in enumerate(DIGITS)],
            False,
            60,
        ),
        ("children", ["0", "1", "2"] * 35 + ["3+"] * 15, False, 60),
        ("flag", np.where(np.arange(ROWS) == 118, ~ILL, ILL), True, 60),
        ("dose_id", [*range(2, 14), *(SHUFFLED[12:] / 7)], True, 60),
        ("income", SHUFFLED**2 * 13, True, 60),
        ("chunks", SHUFFLED / 7, True, 60),
    ],
)
def test_a_column_is_judged_as_an_audit_would(cut, rows, tmp_path, name, cells, is_feature, worth):
    rows.insert(2, name, cells)
    classes = ct.summarize(cut(rows), "label")
    assert classes.features == (("a", "b", name) if is_feature else ("a", "b"))
    assert_summarises(classes, rows)

    rows.to_csv(tmp_path / "whole", index=False)
    audited = read_table(tmp_path / "whole", "label")
    assert classes.features == tuple(each for each in audited.features if "=" not in each)
    assert (audited.groups is None) == (worth == 60)
    assert classes.effective_counts.tolist() == [worth, worth]


def test_a_stray_cell_in_one_part_is_refused(cut, rows):
    rows["c"] = [*map(str, SHUFFLED[:100] / 7), "<5", *map(str, SHUFFLED[101:] / 7)]
    with pytest.raises(ct.InputError, match="column 'c' holds '<5'"):
        ct.summarize(cut(rows), "label")


def test_a_row_that_disagrees_after_the_first_ones_keeps_a_column(monkeypatch, rng):
    monkeypatch.setattr(frames, "CHUNK_CELLS", 1 << 12)
    rows = pd.DataFrame({"a": rng.normal(size=20_000), "label": np.arange(20_000) % 2})
    rows["flag"] = rows["code"] = rows.label
    rows.loc[19_000, "flag"] = 1
    assert ct.summarize(rows, "label").features == ("a", "flag")


def test_the_options_override(cut, rows):
    source = cut(rows.assign(patient=SUBJECT, code=ILL))
    for options, features, worth in (
        ({"independent": True}, ("a", "b"), 60),
        ({"drop": "patient"}, ("a", "b"), 10),
        ({"features": ["a", "code"]}, ("a", "code"), 10),
        ({"features": ["a", "patient"]}, ("a", "patient"), 60),
    ):
        classes = ct.summarize(source, "label", **options)
        assert (classes.features, classes.effective_counts.tolist()) == (features, [worth] * 2)


def test_what_unequal_subjects_are_worth(rng):
    sizes = rng.integers(1, 12, 5000)
    patient = rng.permutation(np.repeat(np.arange(5000), sizes))
    rows = pd.DataFrame({"a": rng.normal(size=len(patient)), "patient": patient})
    (worth,) = ct.summarize(rows).effective_counts
    assert worth == pytest.approx(sizes.sum() ** 2 / (sizes**2).sum(), rel=0.03)


def test_a_site_may_have_few_subjects_or_no_column_of_them(rows):
    first = rows[:24].assign(patient=SUBJECT[:24] + 5)
    assert ct.summarize(first, "label").effective_counts.tolist() == [2, 2]
    # In each class, 2 subjects of 6 rows and 48 of one: 60**2 / (2 * 6**2 + 48) = 30
    parts = [first.rename(columns={"patient": "patient_id"}), rows[24:]]
    assert ct.summarize(parts, "label").effective_counts.tolist() == [30, 30]


def test_subjects_widen_the_limit_through_a_pipe_and_a_file(rows, tmp_path, monkeypatch, capsys):
    text = rows.assign(a=rows.a + 30 * ILL, patient=SUBJECT).to_csv(index=False).encode()
    limits = []
    for options, version in (([], 2), (["--independent"], 1)):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text))))
        path = tmp_path / "m.json"
        assert main(["summarize", "-", "--label=label", f"--output={path}", *options]) == 0
        assert ("120 rows as 20 independent" in capsys.readouterr().err) == (version == 2)
        assert json.loads(path.read_text())["format"] == f"cantelli.moments/{version}"
        limits.append(ct.worst_case_bayes_error(ct.read_moments(path)).limit())
    assert limits[0] > limits[1]


@pytest.mark.parametrize("empty", [b"", b"\n", b"a,b,label\n", b"a,b,label", gzip.compress(b"")])
def test_empty_part_files(rows, tmp_path, empty):
    paths = [tmp_path / f"{at}.part" for at in range(3)]
    for path in paths:
        path.write_bytes(empty)
    with pytest.raises(ct.InputError, match="no rows"):
        ct.summarize(paths, "label")
    rows.assign(patient=SUBJECT).to_csv(paths[1], index=False)
    assert_summarises(ct.summarize(paths, "label"), rows)


@pytest.mark.parametrize("partition_on", [None, "label"])
def test_a_folder_as_dask_writes_it(rows, tmp_path, partition_on):
    pytest.importorskip("pyarrow")
    frame = pytest.importorskip("dask.dataframe").from_pandas(rows.set_axis(np.arange(ROWS) / 7), 6)
    frame = frame.map_partitions(lambda part: part[part.index > 5])  # the first is then empty
    frame.to_parquet(tmp_path, partition_on=partition_on)
    Path(tmp_path, "_SUCCESS").touch()
    Path(tmp_path, "a-failed-task.parquet").touch()
    classes = ct.summarize(tmp_path, "label")
    assert classes.features == ("a", "b")
    assert_summarises(classes, rows[36:])
    table = read_table(tmp_path, "label")
    assert table.features == ("a", "b")
    expected = rows[36:].sort_values("label", kind="stable") if partition_on else rows[36:]
    assert table.X.tolist() == expected[["a", "b"]].to_numpy().tolist()
    assert table.y.tolist() == expected.label.tolist()
