"""Files without a header, and headers that look like data."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from cantelli.cli import main
from cantelli.io.sources import source_of
from tests.io.tables import read_table

FILES = Path(__file__).parent / "files"
ROWS = (FILES / "no_header.data").read_text()
TWIN = pd.read_csv(FILES / "twin_with_header.csv")


@pytest.fixture
def read(tmp_path):
    def read(text, label, **options):
        (tmp_path / "t").write_text(text)
        return read_table(tmp_path / "t", label, **options)

    return read


def assert_is_twin(table, features=("1", "2")):
    assert table.features == features
    assert table.X.tolist() == TWIN[["width", "depth"]].to_numpy().tolist()
    assert table.y.tolist() == TWIN["class"].tolist()


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "\n,,\n" + ROWS,
        ROWS.replace(",", "\t"),
        ROWS.replace(",", ", "),
        ROWS.replace(",", ";").replace(".", ","),
        " " + ROWS.replace(",", "   ").replace("\n", " \n "),
        ROWS.replace("\n", ",\n"),
    ],
    ids=range(7),
)
def test_columns_are_numbered_from_one(read, text):
    assert_is_twin(read(text, "3", header=False))


def test_the_audit_is_that_of_the_file_with_a_header(capsys):
    main(["audit", str(FILES / "no_header.data"), "--no-header", "--label", "3", "--json"])
    numbered = capsys.readouterr().out
    main(["audit", str(FILES / "twin_with_header.csv"), "--label", "class", "--json"])
    named = capsys.readouterr().out.replace('"width"', '"1"').replace('"depth"', '"2"')
    assert json.loads(numbered) == json.loads(named)


def test_a_sheet_is_numbered_from_column_a(tmp_path):
    pytest.importorskip("openpyxl")
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="blank")
        TWIN.to_excel(book, header=False, index=False, startrow=2, startcol=1)
    assert_is_twin(read_table(path, "4", header=False), ("2", "3"))
    with pytest.raises(ct.InputError, match=r"no header.*--no-header"):
        read_table(path, "oak", sheet="Sheet1")


def test_a_column_of_scores(read):
    table = read("0.5\n0.25\n1\n", None, features=["1"], header=False)
    assert table.X.ravel().tolist() == [0.5, 0.25, 1]
    with pytest.raises(ct.InputError, match="--no-header"):
        read("0.5\n0.25\n1\n", None, features=["1"])


def test_faults_are_named_by_their_line(read):
    with pytest.raises(ct.InputError, match="line 1, column '1' holds 'width'"):
        read("width,depth,class\n" + ROWS, "3", header=False)
    with pytest.raises(ct.InputError, match=r"line 41 .* only 2 of the first row's 3"):
        read(ROWS + "1,2\n", "3", header=False)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        *[(ROWS, label) for label in ("oak", "elm", "3", "class", "5.0")],
        *[((FILES / "no_header_position.data").read_text(), label) for label in "401"],
        ("?" + ROWS[3:], "oak"),
        ("p,x,s\ne,x,y\ne,b,s\np,b,y\n" * 2 + "e,x,s\np,x,y\n", "p"),
        ("p,x,s\ne,x,y\ne,b,s\np,b,y\n" * 2 + "e,x,s\np,x,y\n", "e"),
    ],
    ids=range(11),
)
def test_a_first_row_of_data_is_no_header(read, text, label):
    with pytest.raises(ct.InputError, match=r"seems to have no header.*--no-header"):
        read(text, label)


@pytest.mark.parametrize(
    "names",
    [
        ("0", "1", "2"),
        ("1", "2", "3"),
        ("1", "2", "0"),
        ("1", "2", "class"),
        ("2", "3", "1"),
        ("1990", "2000", "2010"),
        ("400.5", "402.25", "class"),
        ("1.5", "2.5", "class"),
    ],
    ids=",".join,
)
@pytest.mark.parametrize("whole", [True, False])
def test_names_may_be_numbers(read, rng, names, whole):
    X = rng.integers(4, size=(60, 2)) if whole else rng.uniform(0, 4, (60, 2)).round(3)
    rows = pd.DataFrame(dict(zip(names, [*X.T, np.arange(60) % 3], strict=True)))
    table = read(rows.to_csv(index=False), names[2])
    assert table.features == names[:2] and table.X.tolist() == X.tolist()


def test_a_repeated_header_is_still_a_header(read):
    with pytest.raises(ct.InputError, match="line 42, column 'depth' holds 'depth'"):
        read(TWIN.to_csv(index=False) * 2, "class")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a,b\n1.5,2\n2.5,\n", ["a", "b"]),
        ("Leaf sizes in mm\n\na;b;c\n1,5;2;3\n2,5;4;1\n", ["a", "b", "c"]),
        ('"a" "b"\n"r1" 1.5 2\n"r2" 2.5 4\n', ["", "a", "b"]),
        (",a,b\n0,1.5,2\n1,2.5,4\n", ["", "a", "b"]),
        ("0,1\n1.5,2\n0,1.25\n", ["0", "1"]),
        ("risk score\n0,5\n1,5\n", ["risk score"]),
    ],
    ids=range(6),
)
def test_the_header_when_no_name_is_known(text, names):
    source = source_of(io.BytesIO(text.encode()), "t", "", sheet=None, decimal=None)
    assert source.names == names


def test_no_header_when_no_name_is_known():
    with pytest.raises(ct.InputError, match="t seems to have no header"):
        source_of(io.BytesIO(ROWS.encode()), "t", "", sheet=None, decimal=None)
