import gzip
import io
import os
import sys
import tempfile
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from cantelli.io import delimited, spool
from cantelli.io.examples import breast_cancer
from cantelli.io.table import open_table
from tests.io.tables import read_table, whole

CLEAN = "größe,mean area,label\n1.5,1200.25,bénin\n-2.25,30,malin\n0.125,41,bénin\n"
VALUES = [[1.5, 1200.25], [-2.25, 30], [0.125, 41]]


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Read in one piece and in several, which must agree in every result and message."""

    def read(text, encoding="utf-8", label="label", **options):
        path, outcomes = tmp_path / "table.csv", []
        path.write_bytes(data := text if isinstance(text, bytes) else text.encode(encoding))
        for size in (1 << 26, max(len(data) // 7, 1)):
            monkeypatch.setattr(delimited, "PIECE_BYTES", size)
            try:
                outcomes.append(read_table(path, label, **options))
            except ct.InputError as error:
                outcomes.append(error)
        if isinstance(outcomes[0], ct.InputError):
            assert str(outcomes[0]) == str(outcomes[1])
            raise outcomes[0]
        np.testing.assert_equal(*map(vars, outcomes))
        return outcomes[0]

    return read


def column(cells, name="a"):
    """A table with these cells, another feature, and two classes."""
    lines = (f"{cell};{row % 7 - 3};{'xyy'[row % 3]}" for row, cell in enumerate(cells))
    return "\n".join([f"{name};other;label", *lines])


def each_row(change):
    header, *rows = CLEAN.splitlines()
    return "\n".join([header, *(change(index, row) for index, row in enumerate(rows))])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "{}\r{}\n{}\r{}\n".format(*CLEAN.splitlines()),
        "\ufeff\ufeff" + CLEAN.replace("malin", "malin\u200b"),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN + "\xa0,\t,\xa0\n",
        CLEAN + "\xa0,\t,\n",
        CLEAN.replace("label", "Label "),
        CLEAN.replace("1200.25", '"1,200.25"'),
        CLEAN.replace("-", "\u2212"),
        "Label, by site\nThe label column is last\n\n" + CLEAN,
        each_row(lambda index, row: row + ","),
        each_row(lambda index, row: f'"r{index}",{row}'),
        "," + each_row(lambda index, row: f"{index * 7},{row}"),
        each_row(lambda index, row: row.upper() if index == 2 else row),
    ],
    ids=range(20),
)
def test_ways_of_saving(read, text):
    table = read(text)
    assert table.X.tolist() == VALUES
    assert table.y.tolist() == ["bénin", "malin", "bénin"]
    assert table.features == ("größe", "mean area")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(read, encoding):
    table = read(CLEAN, encoding)
    assert table.features[0] == "größe" and table.y[0] == "bénin"


def test_valid_utf8_is_utf8_however_odd_it_looks(read):
    table = read("label,a\nà jeun,5\nà jeun,\u22120.5\nT score,\u22122.75\n")
    assert table.labels == ("T score", "à jeun") and table.X[:, 0].tolist() == [5, -0.5, -2.75]


@pytest.mark.parametrize("encodings", [("utf-8", "cp1252"), ("cp1252", "utf-8")])
def test_two_encodings_do_not_split_a_class(tmp_path, encodings):
    rows = b"".join("1,bénin\n2,malin\n".encode(each) for each in encodings)
    (path := tmp_path / "t.csv").write_bytes(b"a,label\n" + rows)
    with pytest.raises(ct.InputError, match="changes its encoding"):
        read_table(path, "label")


@pytest.mark.parametrize(("name", "kept"), [("Visit date", False), ("doses to date", True)])
def test_a_date_as_a_serial_number(read, name, kept):
    assert (name in read(column([45352, 45352, 45360, 45391], name)).features) == kept


def test_extreme_cells_give_no_warning(read):
    assert read(column([1, 2, 3, "inf"], "id")).features == ("other",)
    assert read(column([1e308, -1e308, 3])).X[1, 0] == -1e308


def test_the_only_feature_is_not_to_be_dropped(read):
    with pytest.raises(ct.InputError, match=r"holds '-inf'.*a note\.$"):
        read(column([1, "-inf", 3]), features=["a"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,label\n", "no rows under its header"),
        ("label\nx\ny\n", "no feature columns"),
        ("a,b\n1,2\n", "no column 'label'. Its columns are 'a', 'b'"),
        ("a,a,label\n1,2,x\n", "more than one column named 'a'"),
        ("a,,label\n1,2,x\n", "column 2 .* no name"),
        ("PK\x03\x04\0\0\0", "as a workbook"),
        ('{\n  "format": "cantelli.moments/1"', "is JSON, not a table"),
        (CLEAN + "1,2,malin\n" * 9 + "9,9,Total\n" * 2, "2 rows .* 'Total'"),
        ("\x89PNG\0\0\0", "not text"),
        (CLEAN + '1,2,"x\n', "quotation mark"),
        (CLEAN + "\n1,2,3,malin\n", "line 6 .* more fields"),
        (CLEAN + "1,2,3,4,5,malin\n", "line 5 .* more fields"),
        (CLEAN + "1,2,malin\n" * 20 + "1,2,3,4,5,malin\n", "line 25 .* more fields"),
        (CLEAN + "1,2\n", "line 5 .* only 2 of the header's 3 fields"),
        (CLEAN + "1,2,\n", "line 5 has no value in column 'label'"),
        ("label,a,b,site\nx,1,2,u\ny,1,v\n", "line 3 .* only 3"),
        (CLEAN + '1,2,"\n3,4,malin\n5,6,"\n', "line 5 .* swallows"),
        (CLEAN + '"' + "1,2,malin\n" * 20_000, "never closed"),
        ('a,note,label\n1,"two\nlines",x\nbad,,y\n2,,y\n', "line 4, column 'a'"),
        ("a,b,kind\n1,2,other\n3,4,label\n5,6,other\n", "no column 'label'. .* 'kind'"),
        ("a,label,note\n" + "1,x,\n" * 20 + "1,5,x,\n", "line 22 .* more fields"),
        ("a,b,label\nmm,kg,-\n1,2,x\n3,4,y\n", "line 2, column 'a' holds 'mm'.*units"),
        (CLEAN + "-0.625,1271.25,Total\n", "line 5 .* 'Total'"),
        (CLEAN + ",,* measured twice\n", "line 5 .* no number"),
        ("a,label\n" + "1.5,0\n2.5,1\n" * 6 + "24,6\n", "line 14 .* totals"),
        (column([1, 2, "TRUE", 4]), "line 4, column 'a' holds 'TRUE'"),
        ("a,label\n" + "".join(f"1,{row / 7}\n" for row in range(50)), "'label' is continuous"),
        ("a,label\n" + "".join(f"1,p{row}\n" for row in range(50)), "or an identifier"),
        ("a;b;label\n1,5;2.000;x\n2,5;17;y\n", "other numbers have a point"),
        (CLEAN + "Source: a survey\n", "line 5 .* starting 'Source: a survey'"),
        (CLEAN.replace("30", "<5"), "line 3, column 'mean area' holds '<5'"),
        (CLEAN.replace("30", "inf"), "line 3, column 'mean area' holds 'inf'"),
        ("a,b,label\n1,12%,x\n2,15%,y\n", "column 'b' holds '12%'"),
        ("a;b;label\n1,5;2.839;x\n2,5;17;y\n", "'1,5', but other numbers have a point.*--decimal"),
        ("a;label\n1,500;x\n720;y\n", "may mark thousands.*--decimal"),
    ],
    ids=range(36),
)
def test_refusals_name_the_cause(read, text, message):
    with pytest.raises(ct.InputError, match=message):
        read(text)


def test_the_decimal_option_settles_a_doubt(read):
    table = read("a;b;label\n1,5;2.839;x\n2,5;17;y\n", decimal=",")
    assert table.X.tolist() == [[1.5, 2839], [2.5, 17]]
    assert read("a;label\n1,500;x\n720;y\n", decimal=".").X.tolist() == [[1500], [720]]


def test_numbers_are_read_to_the_last_digit(read):
    table = read("a,label\n0.00000000000000000000123,x\n0.30000000000000004,y\n")
    assert table.X.ravel().tolist() == [1.23e-21, 0.1 + 0.2]


def test_a_late_fraction_or_word_is_not_missed(read):
    start = "a,label\n" + "1,x\n" * 110_000
    assert read(start + "2.6,y\n").X[-1, 0] == 2.6
    with pytest.raises(ct.InputError, match="line 110002, column 'a' holds 'two'"):
        read(start + "two,y\n")


def test_labels_that_look_missing_are_classes(read):
    assert read("a,label\n.5,None\n.7,NA\n.9,null\n").y.tolist() == ["None", "NA", "null"]


@pytest.mark.parametrize("form", ["{}", "{:+}", "{:.1f}", "{:.3f}", "{:f}", "{:.18e}"])
def test_whole_labels_are_numbers(read, form):
    rows = "".join(f".{at},{form.format(label)}\n" for at, label in enumerate([10, 0, -2]))
    assert read(f"a,label\n{rows}.9,-0.0\n").y.tolist() == [10, 0, -2, 0]


def test_a_whole_label_is_one_class_among_others(read):
    table = read("a,label\n.1,1\n.2,1.0\n.3,1\n.4,2.5\n.5,1.000\n")
    assert table.y.tolist() == ["1", "1", "1", "2.5", "1.000"]  # the last may be a thousand


@pytest.mark.parametrize("labels", [("1.1", "1.10"), ("01", "1"), ("1", "2.5"), ("FALSE", "TRUE")])
def test_labels_that_a_parser_would_convert_stay_as_typed(read, labels):
    first, second = (f"0.5,{label}\n" for label in labels)
    table = read("a,label\n" + first * 40 + ("1" + first + second) * 20)
    assert table.labels == labels and table.counts.tolist() == [60, 20]


def test_columns_get_their_roles(read):
    lines = (
        f"{i + 1},{i * i},{i / 4},{'fm'[i % 2]},note {i},p{i // 2},{i // 6}" for i in range(12)
    )
    text = "\n".join(["row,patient_id,dose,sex,remark,site,label", *lines])
    table = read(text, group="Site")
    assert table.features == ("dose", "sex=m") and table.X[1].tolist() == [0.25, 1]
    assert table.groups[0] == table.groups[1] != table.groups[2]
    assert all(name in " ".join(table.notes) for name in ("row", "patient_id", "remark", "sex"))

    assert read(text, drop=["sex", "site"]).features == ("dose",)
    assert read(text, features=["row", "dose"]).features == ("row", "dose")
    with pytest.raises(ct.InputError, match="'remark' can't be a feature"):
        read(text, features=["Remark"])
    with pytest.raises(ct.InputError, match="no column 'age'"):
        read(text, drop=["age"])


def test_a_name_with_brackets_is_not_a_pattern(tmp_path):
    (tmp_path / "d1.csv").write_text("a,label\n9.5,x\n8.5,y\n")
    (tmp_path / "d[1].csv").write_text(CLEAN, encoding="utf-8")
    assert read_table(tmp_path / "d[1].csv", "label").X.tolist() == VALUES


def test_the_example_is_scikit_learns(cancer):
    example, (X, y) = whole(breast_cancer()), cancer
    np.testing.assert_array_equal(example.X, X)
    assert example.y.tolist() == y.tolist() and example.features == tuple(X.columns)


def test_a_class_may_share_the_name_of_its_column(read):
    table = read(",a,label\n0,1.5,label\n1,2.5,other\n")
    assert table.y.tolist() == ["label", "other"]


@pytest.mark.parametrize("header", ['a,"Weight\n(kg)",label', '"a\n","Weight\n(kg)",label'])
def test_a_line_break_in_the_header(read, header):
    table = read(header + "\n1,2,x\n3,4,y\n")
    assert table.features == ("a", "Weight (kg)") and table.X.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("X", lambda row: row + row // 9),
        ("n", lambda row: row * 7 % 40),
        ("patient_id", lambda row: row // 4),
        ("subject", lambda row: f"s{row // 10}"),
    ],
)
def test_identifiers_are_left_out(read, name, cell):
    lines = (
        f"{cell(row)},{row % 7 / 2},{['1st', '2nd'][row % 2]},{row // 20}" for row in range(40)
    )
    table = read("\n".join([f"{name},dose,grade,label", *lines]), independent=True)
    assert table.features == ("dose", "grade=2nd")
    assert f"'{name}'" in table.notes[0] and "--features" in table.notes[0]


@pytest.mark.parametrize("marker", ["", "NA", "?", " n/a ", ".", "-", "#DIV/0!", "NaN", "None"])
def test_missing_cells(read, marker):
    table = read(column([1.5, marker, 2.5, marker]))
    np.testing.assert_equal(table.X[:, 0], [1.5, np.nan, 2.5, np.nan])
    assert table.notes == ()


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["2024-01-05", "2024-02-06"] * 10, "dates"),
        ([f"{day}.02.2024 10:30" for day in range(1, 21)], "dates"),
        ([7, "", 7.0, 7] * 5, "constant"),
        (["north"] * 20, "constant"),
        (["", "NA"] * 10, "empty"),
        (["0_no"] * 30 + ["1_yes"], "constant but for"),
        ([f"P{row}" for row in range(300)], "text without"),
        (
            [""] * 30 + ["ok"] * 30 + ["tube was dropped", "sent in late", "not enough blood"],
            "text",
        ),
        ([row * 7919 % 12_000 for row in range(12_000)], "identifiers"),
    ],
    ids=range(9),
)
def test_columns_that_are_left_out(read, cells, reason):
    table = read(column(cells))
    assert table.features == ("other",)
    assert len(table.notes) == 1 and reason in table.notes[0] and "'a'" in table.notes[0]


def test_whole_numbers_that_span_the_rows_by_chance_are_kept(read, rng):
    assert read(column(rng.integers(20_000, size=20_000))).features == ("a", "other")


def test_features_overrides_the_decisions(read):
    assert read(column([7] * 20), features=["a"]).features == ("a",)
    states = read(column([f"s{row % 50}" for row in range(200)]), features=["a"])
    assert len(states.features) == 50 and (states.X.sum(axis=1) == 1).all()


@pytest.mark.parametrize(
    ("cells", "features", "last"),
    [
        ([1, 2] * 50 + ["2,5"], ["a"], [2.5]),
        (["1,500"] * 100 + ["0,25"], ["a"], [0.25]),
        (["2.839"] * 100 + ["1.200,5"], ["a"], [1200.5]),
        ([""] * 100 + [1.5, 2.5], ["a"], [2.5]),
        ([""] * 100 + ["f", "m"] * 10, ["a=", "a=f", "a=m"], [0, 0, 1]),
        (["f", "m"] * 50 + ["d"] * 5, ["a=d", "a=f", "a=m"], [1, 0, 0]),
        ([1, 2] * 20 + ["b"] * 60, ["a=1", "a=2", "a=b"], [0, 0, 1]),
        (["TRUE", "false"] * 50 + ["", "True"], ["a"], [1]),
        (["true", "false"] * 50 + ["unsure"] * 5, ["a=false", "a=true", "a=unsure"], [0, 0, 1]),
    ],
    ids=range(9),
)
def test_decisions_rest_on_the_whole_file(read, cells, features, last):
    table = read(column(cells))
    assert sorted(table.features) == [*features, "other"]
    assert [table.X[-1, table.features.index(name)] for name in features] == last


@pytest.mark.parametrize("top", ["3+", ">2", "more"])
def test_a_top_coded_level(read, top):
    table = read(column([0, 1, 2, top] * 10))
    assert sorted(table.features) == sorted(["other", "a=0", "a=1", "a=2", f"a={top}"])


@pytest.mark.parametrize("code", ["KX {}", "A/5 {}", "{}A"])
def test_codes_that_are_mostly_digits_are_left_out(read, code):
    table = read(column([(code if row % 4 == 1 else "{}").format(977 * row) for row in range(40)]))
    assert table.features == ("other",) and "'a'" in table.notes[0]


@pytest.mark.parametrize(
    "cells",
    [
        [*range(100, 140), "KX 9350"],
        [*range(100, 140), "<5", "<5"],
        [*range(100, 140), "below 10", "below 10"],
        [0, 1, 2] * 20 + ["l", "O"],
    ],
    ids=range(4),
)
@pytest.mark.parametrize("features", [(), ["a"]])
def test_a_measurement_with_stray_cells_is_refused(read, cells, features):
    with pytest.raises(ct.InputError, match=r"line [46]2, column 'a' .* not a finite number"):
        read(column(cells), features=features)


def test_infinities_can_be_kept(read):
    table = read(column([1.5, "-Inf", 3, "inf"]), features=["a"], infinite=True)
    assert table.X[:, 0].tolist() == [1.5, -np.inf, 3, np.inf]


@pytest.mark.parametrize("labels", [(1, 2), ("TRUE", "FALSE")])
def test_a_marker_among_numeric_labels_is_a_missing_label(read, labels):
    rows = "".join(f"{row / 4},{label}\n" for row, label in enumerate([*labels, "NA"] * 6))
    with pytest.raises(ct.InputError, match=r"line 4 .* 'NA' .* missing \(6 rows"):
        read("a,label\n" + rows)


@pytest.mark.parametrize("features", [(), ["a", "other"]])
@pytest.mark.parametrize("rare", [["Ada", "ada"], ["Ada", "ada", "Bo", "Cy", "Di"]])
def test_a_rare_level_is_never_named(read, rare, features):
    table = read(column(["nurse", "porter"] * 30 + rare), features=features)
    assert "a=porter" in table.features and "under 5 rows" in table.notes[0]
    assert not any(name in str([table.features, table.notes]) for name in rare)


def test_a_level_in_two_rows_does_not_wreck_qda(rng):
    y = np.arange(200) // 100
    frame = pd.DataFrame({"size": rng.normal(2 * y), "site": ["north", "south"] * 100})
    twin = ct.audit(frame, y)["qda"].held_out.estimate
    frame.loc[[120, 151], "site"] = None
    assert ct.audit(frame, y)["qda"].held_out.estimate == pytest.approx(twin, abs=0.011)


def test_a_late_mark_changes_the_early_rows(read):
    assert read(column(["1,500"] * 100 + ["0,25"])).X[0, 0] == 1.5
    assert read(column(["2.839"] * 100 + ["1.200,5"])).X[0, 0] == 2839


def test_levels_and_labels_ignore_case_spaces_and_width(read):
    cells = ["Type A", "type  a ", "Type \uff21", "m\u00b2", "m2", "Type A"] * 5
    table = read(column(cells).replace(";y", ";\uff59", 1), features=["a"])
    assert table.features == ("a=Type A", "a=m2", "a=m\u00b2") and table.labels == ("x", "y")


def test_a_late_spelling_or_accent(read):
    table = read("a,label\n" + "1,Yes\n2,no\n" * 50 + "3,yes\n" * 51 + "4,é\n", "cp1252")
    assert table.labels == ("no", "yes", "é") and table.counts.tolist() == [50, 101, 1]


def test_quoted_cells_across_pieces(read):
    notes = ['"two\nlines"', '5" nail', '""', '"ends in a space "', '"say ""a""\n"', '"a;\n\nb"']
    lines = (f"{notes[row % 6]};{row / 2};1;{'xy'[row % 2]}" for row in range(60))
    text = "\n".join(["note;a;b;label", *lines])
    assert read(text, features=["a"]).X[:, 0].tolist() == [row / 2 for row in range(60)]
    with pytest.raises(ct.InputError, match="line 102, column 'a'"):
        read(text + "\n;oops;1;x", features=["a"])


def test_gzip(read):
    packed = gzip.compress(CLEAN.encode("utf-16"))
    assert read(packed).X.tolist() == VALUES
    with pytest.raises(ct.InputError, match="unfinished gzip"):
        read(packed[:-12])


def test_standard_input(monkeypatch):
    source, sink = os.pipe()
    os.write(sink, gzip.compress(CLEAN.encode()))
    os.close(sink)
    with open(source) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert read_table("-", "label").X.tolist() == VALUES


def test_a_folder_named_like_a_partition(tmp_path):
    (folder := tmp_path / "label=x").mkdir()
    (folder / "t.csv").write_text(CLEAN, encoding="utf-8")
    assert read_table(folder / "t.csv", "label").labels == ("bénin", "malin")


def test_a_score_column_alone(read):
    table = read("Scores\n\nrisk score\n0,5\nNA\n\n1,25\n", label=None, features=["Risk score"])
    np.testing.assert_equal(table.X[:, 0], [0.5, np.nan, 1.25])
    assert table.counts.tolist() == [3]


def test_group_keys_ignore_spelling(read):
    keys = read(column(["Ward 1", " ward  1", "7", "7.0", "70"]), group="a").groups
    assert keys[0] == keys[1] and keys[2] == keys[3] and len(set(keys)) == 3


def test_limits_are_met_at_once(read):
    with pytest.raises(ct.InputError, match="100,001 columns"):
        read("label" + "," * 99_999 + ",a\n")


def test_passes_are_alike_and_leave_no_file(tmp_path, monkeypatch, rng):
    X = rng.normal(size=(3000, 100)).round(2)
    rows = np.column_stack([X, np.arange(3000) % 2])
    header = ",".join([*(f"x{index}" for index in range(100)), "label"])
    np.savetxt(path := tmp_path / "t.csv", rows, "%g", ",", header=header, comments="")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(spool, "IN_MEMORY", 1)
    with open_table(path, "label") as table:
        assert list(tmp_path.iterdir()) == [path]
        pairs = list(zip(table.blocks(), table.blocks(), strict=True))
    assert len(pairs) == 2
    np.testing.assert_equal(*zip(*pairs, strict=True))
    np.testing.assert_equal(np.concatenate([first.rows for first, _ in pairs]), X)


def test_a_full_disk(read, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(tempfile, "SpooledTemporaryFile", lambda size: Full())
    with pytest.raises(ct.InputError, match=r"No space left.*TMPDIR"):
        read(CLEAN)


def test_memory_does_not_grow_with_distinct_values(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 1 << 14)
    monkeypatch.setattr(spool, "IN_MEMORY", 1)
    peaks = []
    for rows in (4_000, 24_000):
        lines = (f"{row},g{row},note {row},{row % 9 / 2},{row % 2}" for row in range(rows))
        (path := tmp_path / "t.csv").write_text("\n".join(["n,ward,note,a,label", *lines]))
        tracemalloc.start()
        with open_table(path, "label", group="ward") as table:
            peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert table.features == ("a",)
    assert peaks[1] < peaks[0] + 16 * 20_000
