"""ARFF, LIBSVM, Stata and SAS files give what the CSV file gives. Other formats are named.

ReadStat wrote the two SAS files, from twin_with_header.csv and the column KNOTS.
"""

import bz2
import gzip
import io
import lzma
import pickle
import sqlite3
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

import cantelli as ct
from cantelli.cli import main
from cantelli.io import frames
from tests.io.tables import read_table

FILES = Path(__file__).parent / "files"
TWIN = pd.read_csv(FILES / "twin_with_header.csv")
VALUES = TWIN[["width", "depth"]].to_numpy()
KNOTS = [np.nan, *np.arange(39) % 3]


def written(write, *arguments, **options):
    write(file := io.BytesIO(), *arguments, **options)
    return file.getvalue()


def stata(frame, **options):
    return written(frame.to_stata, write_index=False, **options)


ARFF = (FILES / "trees.arff").read_bytes()
LIBSVM = (FILES / "trees.libsvm").read_bytes()
SAS = gzip.decompress((FILES / "trees.sas7bdat.gz").read_bytes())
XPORT = gzip.decompress((FILES / "trees.xpt.gz").read_bytes())
KINDS = TWIN.rename(columns={"class": "kind"})  # Stata reserves the word
TREES = {
    "ARFF": (ARFF, "class"),
    "LIBSVM": (LIBSVM, "label"),
    "Stata 114": (stata(KINDS, version=114), "kind"),
    "Stata 118": (stata(KINDS, version=118), "kind"),
    "SAS": (SAS, "class"),
    "SAS transport": (XPORT, "class"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, label, **options):
        (tmp_path / "t").write_bytes(content)
        return read_table(tmp_path / "t", label, **options)

    return read


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("kind", TREES)
def test_the_rows_are_those_of_the_csv_file(monkeypatch, kind, pack):
    content, label = TREES[kind]
    monkeypatch.setattr(frames, "CHUNK_CELLS", 50)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pack(content))))
    table = read_table("-", label)
    np.testing.assert_array_equal(table.X[:, :2], VALUES)
    classes = {"oak": -1, "elm": 1} if kind == "LIBSVM" else {"oak": "oak", "elm": "elm"}
    assert table.y.tolist() == TWIN["class"].map(classes).tolist()


@pytest.mark.parametrize("kind", TREES)
def test_no_header_is_refused(read, kind):
    with pytest.raises(ct.InputError, match="--no-header is for delimited text"):
        read(*TREES[kind], header=False)


def test_the_other_commands(tmp_path, capsys):
    assert main(["threshold", str(FILES / "trees.arff"), "--score", "width", "--rate", "0.3"]) == 0
    from_arff = capsys.readouterr().out
    main(["threshold", str(FILES / "twin_with_header.csv"), "--score", "width", "--rate", "0.3"])
    assert capsys.readouterr().out == from_arff

    means = ct.summarize(FILES / "trees.libsvm", "label")[-1].mean
    np.testing.assert_allclose(means[:2], VALUES[TWIN["class"] == "oak"].mean(axis=0))

    table = pd.DataFrame({"feature": "a", "label": ["x", "y"], "mean": [0, 3.5], "sd": [1, 2.5]})
    (tmp_path / "t.dta").write_bytes(stata(table))
    table.to_csv(tmp_path / "t.csv", index=False)
    assert main(["bound", str(tmp_path / "t.dta")]) == 0
    from_stata = capsys.readouterr().out
    main(["bound", str(tmp_path / "t.csv")])
    assert capsys.readouterr().out == from_stata


def test_arff_as_weka_writes_it(read):
    header = """\ufeff% A comment

@RELATION 'leaf sizes'
@ATTRIBUTE 'leaf width'\tREAL
@ATTRIBUTE\tage INTEGER
@ATTRIBUTE picked DATE "yyyy-MM-dd"
@ATTRIBUTE remark STRING
@ATTRIBUTE class { chêne , 'wych elm' }
@DATA
1.5,2,2024-01-05,dry,chêne
% Another
?,2.5,2024-02-06,'torn, and wet','wych elm'
{0 4, 2 2024-03-07, 3 brown}
"""
    table = read(header.replace("\n", "\r\n").encode(), "class")
    assert table.features == ("leaf width", "age")
    np.testing.assert_equal(table.X, [[1.5, 2], [np.nan, 2.5], [4, 0]])
    assert table.y.tolist() == ["chêne", "wych elm", "chêne"]


@pytest.mark.parametrize(("zero_based", "names"), [(True, ("x0", "x1")), (False, ("x1", "x2"))])
def test_libsvm_keeps_the_files_indices(read, zero_based, names):
    X = [[0, 0], [1.5, 0], [0, -2e-9], [0.5, 3]]
    file = io.BytesIO()
    dump_svmlight_file(X, [1, 2, 1, 2], file, zero_based=zero_based, comment="made up")
    table = read(file.getvalue(), "label")
    assert table.features == names and table.X.tolist() == X and table.labels == (1, 2)


def test_a_time_of_day_is_no_libsvm_entry(read):
    table = read(b"1 12:30 0.5 a\n2 13:45 1.5 b\n", "4", header=False, features=["3"])
    assert table.X.ravel().tolist() == [0.5, 1.5]


def test_stata_value_labels(read):
    frame = pd.DataFrame({"age": [90, 41, 35, np.nan], "kind": [1, 2, 1, 2]})
    labels = {"age": {90: "90 or over"}, "kind": {1: "oak", 2: "elm"}}
    table = read(stata(frame, value_labels=labels), "kind")
    np.testing.assert_equal(table.X.ravel(), frame["age"].to_numpy())
    assert table.y.tolist() == ["oak", "elm", "oak", "elm"]

    shared = {"kind": {1: "tree", 2: "tree"}}
    assert read(stata(frame, value_labels=shared), "kind").labels == (1, 2)


@pytest.mark.parametrize("content", [SAS, XPORT], ids=["sas7bdat", "xpt"])
def test_sas_zeros_and_missing_values(read, content):
    np.testing.assert_equal(read(content, "class").X[:, 2], KNOTS)


def test_blanks_in_the_last_row_of_a_transport_file(read):
    start = XPORT.index(b"HEADER RECORD*******OBS") + 80
    width = 8 + 8 + 3 + 8
    rows = XPORT[start : start + 40 * width]
    # Blanks in the last row's first two fields, which are as valid in a number as in text.
    rows = rows[:-width] + b" " * 16 + rows[-width + 16 :]
    assert len(read(XPORT[:start] + rows.ljust(1120), "class").y) == 40


@pytest.mark.parametrize(
    ("content", "label", "message"),
    [
        (ARFF + b"1,2,ash\n", "class", "as ARFF: .* ash .* line 48"),
        (ARFF + b"1,2%\n", "class", "as ARFF: BadDataFormat"),
        (ARFF + b"1,2,?\n", "class", "row 41 has no value in column 'class'"),
        (ARFF[: ARFF.index(b"@data") + 6], "class", "no rows"),
        (LIBSVM + b"1 2:1 1:1\n", "label", "as LIBSVM: .* sorted"),
        (LIBSVM, "class", "columns are 'label', 'x1', 'x2', 'x3'"),
        (b"1 2000000000:1\n", "label", "indices up to 2,000,000,000"),
        (b"1 90000:1\n" * 3000, "label", "absent entries"),
        (stata(KINDS)[:700], "kind", "as a Stata file"),
        (SAS[:2000], "class", "as a SAS file"),
        (XPORT + XPORT[240:], "class", "several data sets"),
        (gzip.compress(SAS)[:-30], "class", "unfinished gzip"),
    ],
    ids=range(12),
)
def test_refusals_name_the_cause(read, content, label, message):
    with pytest.raises(ct.InputError, match=message):
        read(content, label)


def tar():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        archive.add(FILES / "trees.arff", "trees.arff")
    return file.getvalue()


def sqlite():
    with closing(sqlite3.connect(":memory:")) as database:
        TWIN.to_sql("trees", database)
        return database.serialize()


UNREAD = {
    "SPSS": lambda: b"$FL2@(#) SPSS DATA FILE",
    "R data": lambda: gzip.compress(b"X\n\0\0\0\3\0\4\3\1"),
    "Feather": lambda: b"ARROW1\0\0\xff\xff",
    "HDF5": lambda: b"\x89HDF\r\n\x1a\n\0",
    "version 8": lambda: XPORT.replace(b"LIBRARY ", b"LIBV8   "),
    "MATLAB": lambda: written(savemat, {"X": VALUES}),
    "NumPy array": lambda: written(np.save, VALUES),
    "NumPy archive": lambda: written(np.savez, VALUES),
    "pickle": lambda: pickle.dumps(TWIN),
    "SQLite": sqlite,
    "zip archive": lambda: written(TWIN.to_csv, compression="zip"),
    "bzip2": lambda: bz2.compress(ARFF),
    "xz": lambda: lzma.compress(ARFF),
    "tar": tar,
}


@pytest.mark.parametrize("kind", UNREAD)
def test_a_format_that_is_not_read_is_named(read, kind):
    with pytest.raises(ct.InputError, match=f" is an? [^.]*{kind}"):
        read(UNREAD[kind](), "class")
