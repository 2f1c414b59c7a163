"""Workbooks, Parquet and frames give what the CSV file gives."""

import datetime
import gzip
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from cantelli.io import frames
from cantelli.io.frames import frame_table
from tests.io.tables import read_table, whole

ROWS = [["dose", "label"], [0.1 + 0.2, "x"], [2.839, "y"], [1e-21, "x"]]


@pytest.fixture
def columns(rng):
    return {
        "patient_id": list(range(100, 140)),
        "dose": [None, *rng.normal(size=39).round(6).tolist()],
        "visits": [None, *rng.integers(5, size=39).tolist()],
        "smokes": [None, *(rng.random(39) < 0.5).tolist()],
        "site": [None] * 5 + rng.choice(["north", "South", "south "], 35).tolist(),
        "seen": [datetime.date(2024, 1, 1 + row % 3) for row in range(40)],
        "remark": [f"note {row}" for row in range(40)],
        "label": ["x", "y"] * 20,
    }


@pytest.fixture
def expected(tmp_path, columns):
    pd.DataFrame(columns).to_csv(tmp_path / "t.csv", index=False)
    table = read_table(tmp_path / "t.csv", "label")
    assert table.features[:5] == ("dose", "visits", "smokes", "site=", "site=north")
    return table


@pytest.fixture
def book(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")

    def book(**sheets):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for title, rows in sheets.items():
            sheet = workbook.create_sheet(title)
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return book


def test_a_workbook(book, columns, expected):
    path = book(data=[list(columns), *zip(*columns.values(), strict=True)])
    np.testing.assert_equal(vars(read_table(path, "label")), vars(expected))


def test_a_table_below_a1_on_a_later_sheet(book):
    rows = [["Trial 7"], [], *([None, None, *row] for row in [*ROWS, ["#DIV/0!", "y"]])]
    table = read_table(
        book(cover=[["See the next sheet"], ["label"]], blank=[], data=rows), "label"
    )
    np.testing.assert_allclose(table.X[:, 0], [0.3, 2.839, 1e-21, np.nan], rtol=1e-15)
    with pytest.raises(ct.InputError, match=r"sheet 'data' .* row 8, column 'dose' holds 'low'"):
        read_table(book(data=[*rows, [None, None, "low", "x"]]), "label")


def test_the_sheet_is_not_guessed(book):
    path = book(first=ROWS, second=ROWS[:3])
    with pytest.raises(ct.InputError, match=r"'first', 'second'.*--sheet"):
        read_table(path, "label")
    with pytest.raises(ct.InputError, match=r"no column 'class'.*--sheet"):
        read_table(path, "class")
    with pytest.raises(ct.InputError, match="no sheet 'third'"):
        read_table(path, "label", sheet="third")
    assert len(read_table(path, "label", sheet="Second").X) == 2


def test_the_decimal_mark_leaves_a_workbooks_true_numbers_alone(book):
    path = book(data=[*ROWS, ["1,5", "y"]])
    with pytest.raises(ct.InputError, match="--decimal"):
        read_table(path, "label")
    assert read_table(path, "label", decimal=",").X[[1, 3], 0].tolist() == [2.839, 1.5]


def test_a_stray_cell_far_from_the_table(book):
    openpyxl = pytest.importorskip("openpyxl")
    workbook = openpyxl.load_workbook(path := book(data=ROWS, other=ROWS))
    workbook["data"]["Z1048576"].number_format = "0.0"  # a format alone costs nothing
    workbook["data"]["Y1048576"] = " "
    workbook["other"]["Z1048576"] = "x"
    workbook.save(path)
    assert len(read_table(path, "label", sheet="data").X) == 3
    with pytest.raises(ct.InputError, match=r"sheet 'other' .* Z1048576.* Clear"):
        read_table(path, "label", sheet="other")


@pytest.mark.parametrize("write", ["to_excel", "to_parquet"])
def test_gzipped(tmp_path, columns, expected, write):
    pytest.importorskip("openpyxl" if write == "to_excel" else "pyarrow")
    getattr(pd.DataFrame(columns), write)(file := io.BytesIO(), index=False)
    (path := tmp_path / "t.gz").write_bytes(gzip.compress(file.getvalue()))
    np.testing.assert_equal(vars(read_table(path, "label")), vars(expected))


@pytest.fixture
def parquet(tmp_path, rng):
    """Read a file with a dose, a label and the given columns."""
    pyarrow = pytest.importorskip("pyarrow")
    write_table = pytest.importorskip("pyarrow.parquet").write_table

    def parquet(**more):
        table = pyarrow.table({"dose": rng.normal(size=40), "label": ["x", "y"] * 20} | more)
        write_table(table, tmp_path / "t.parquet")
        return read_table(tmp_path / "t.parquet", "label")

    return parquet


def test_parquet_strings_that_are_not_annotated(parquet, rng):
    digests = [rng.bytes(16) for _ in range(40)]
    table = parquet(label=[b"0", b"1"] * 20, site=["süd".encode()] * 20 + [b"n"] * 20, md5=digests)
    assert table.labels == (0, 1) and table.features == ("dose", "site=süd")


def test_parquet_times_and_nested_columns_are_left_out(parquet):
    import pyarrow

    table = parquet(
        clock=pyarrow.array(np.arange(40) * 10**9 + 7, pyarrow.time64("ns")),
        doses=[[row + 0.5] for row in range(40)],
        pair=[{"a": row // 20} for row in range(40)],
    )
    assert table.features == ("dose",)
    assert all(name in " ".join(table.notes) for name in ("clock", "doses", "pair"))


def test_a_parquet_period_is_a_date(tmp_path, columns):
    pytest.importorskip("pyarrow")
    months = pd.PeriodIndex([None, *["2024-01", "2024-03", "2025-07"] * 13], freq="M")
    pd.DataFrame(columns).assign(month=months).to_parquet(path := tmp_path / "t.parquet")
    # Here, writing the file has taught Arrow pandas' types. A new process has not met them.
    command = [sys.executable, "-m", "cantelli", "audit", path, "--label", "label", "--json"]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert not any("month" in name for name in result["features"])
    assert any("dates" in note and "'month'" in note for note in result["notes"])


@pytest.mark.parametrize("name", [None, "minutes"])
@pytest.mark.parametrize("step", [7, 1.5])
def test_a_parquet_index_is_no_feature(tmp_path, rng, name, step):
    pytest.importorskip("pyarrow")
    index = pd.Index(np.arange(40) ** 2 * step, name=name)
    frame = pd.DataFrame({"dose": rng.normal(size=40), "label": ["x"] * 20 + ["y"] * 20}, index)
    frame.to_parquet(path := tmp_path / "t.parquet")
    assert read_table(path, "label").features == ("dose",)


def test_a_parquet_index_may_be_the_label_or_the_group(tmp_path, columns):
    pytest.importorskip("pyarrow")
    frame = pd.DataFrame(columns).assign(ward=np.arange(40) // 4).set_index(["label", "ward"])
    frame.to_parquet(path := tmp_path / "t.parquet")
    table = read_table(path, "label", group="ward")
    assert table.labels == ("x", "y") and len(set(table.groups)) == 10


def test_a_parquet_footer_that_counts_no_rows(tmp_path, parquet):
    import pyarrow.parquet

    expected = parquet()
    # In Thrift's compact form: field 3, the integer 40, and the start of the list of row groups.
    content = (path := tmp_path / "t.parquet").read_bytes()
    path.write_bytes(content.replace(b"\x16\x50\x19\x1c", b"\x16\x00\x19\x1c"))
    assert pyarrow.parquet.read_metadata(path).num_rows == 0
    np.testing.assert_equal(vars(read_table(path, "label")), vars(expected))


def test_parquet(tmp_path, monkeypatch, columns, expected):
    pytest.importorskip("pyarrow")
    monkeypatch.setattr(frames, "CHUNK_CELLS", 50)
    pd.DataFrame(columns).astype({"site": "category"}).to_parquet(path := tmp_path / "t.parquet")
    np.testing.assert_equal(vars(read_table(path, "label")), vars(expected))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ct.InputError, match="as Parquet"):
        read_table(path, "label")


def test_parquet_without_its_extra(tmp_path, monkeypatch):
    (path := tmp_path / "t.parquet").write_bytes(b"PAR1\x15\x04")
    monkeypatch.delitem(sys.modules, "cantelli.io.parquet", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ct.InputError, match=r"pip install 'cantelli\[parquet\]'"):
        read_table(path, "label")


@pytest.mark.parametrize("library", ["pandas", "nullable", "polars", "pyarrow"])
def test_frames(library, monkeypatch, columns, expected):
    monkeypatch.setattr(frames, "CHUNK_CELLS", 50)
    del columns["label"]
    if library == "nullable":
        X = pd.DataFrame(columns).convert_dtypes()
    else:
        module = pytest.importorskip(library)
        X = module.table(columns) if library == "pyarrow" else module.DataFrame(columns)
    table = whole(frame_table(X, ["x", "y"], np.arange(40) % 2))
    np.testing.assert_equal(table.X, expected.X)
    assert table.features == expected.features and len(table.notes) == len(expected.notes)
    assert "--" not in " ".join(table.notes)


def test_a_frames_faults_are_named_without_options():
    X = pd.DataFrame({"dose": [1.5, 2.5, "low", 3.5], "tags": [[1], [2], [3], []]})
    with pytest.raises(ct.InputError, match=r"row 2, column 'dose' holds 'low'[^-]*$"):
        frame_table(X, [0, 1], np.arange(4) % 2)


def test_polars_needs_no_pyarrow():
    pytest.importorskip("polars")
    program = """
import sys; sys.modules["pyarrow"] = None
import polars, cantelli
rows = polars.DataFrame({"a": [1.5, 2.5, 4.0], "y": ["u", "u", "v"]})
print(cantelli.summarize(rows, "y").means.tolist())"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "[[2.0], [4.0]]\n", done.stderr
