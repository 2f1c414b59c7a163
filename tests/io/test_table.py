import numpy as np
import pytest

import cantelli as ct
from cantelli.io.examples import breast_cancer
from cantelli.io.table import read_table

CLEAN = "größe,mean area,label\n1.5,1200.25,bénin\n-2.25,30,malin\n0.125,41,bénin\n"
VALUES = [[1.5, 1200.25], [-2.25, 30], [0.125, 41]]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **options):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path, "label", **options)

    return read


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
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("label", "Label "),
        CLEAN.replace("1200.25", '"1,200.25"'),
        CLEAN.replace("-", "\u2212"),
        "Label, by site\nThe label column is last\n\n" + CLEAN,
        each_row(lambda index, row: row + ","),
        each_row(lambda index, row: f'"r{index}",{row}'),
        "," + each_row(lambda index, row: f"{index * 7},{row}"),
        each_row(lambda index, row: row.upper() if index == 2 else row),
    ],
    ids=range(16),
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


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,label\n", "no rows under its header"),
        ("label\nx\ny\n", "no feature columns"),
        ("a,b\n1,2\n", "no column 'label'. Its columns are 'a', 'b'"),
        ("a,a,label\n1,2,x\n", "more than one column named 'a'"),
        ("a,,label\n1,2,x\n", "column 2 .* no name"),
        ("PK\x03\x04\0\0\0", "not text"),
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
        ("a,label\n" + "1,x\n2,y\n.,x\n.,y\n.,x\n" * 9, "line 4, column 'a' holds '.'"),
        (CLEAN + "Source: a survey\n", "line 5 .* starting 'Source: a survey'"),
        (CLEAN.replace("30", "n/a"), "line 3, column 'mean area' holds 'n/a'"),
        (CLEAN.replace("30", "inf"), "line 3, column 'mean area' holds 'inf'"),
        (CLEAN.replace("30", ""), "line 3, column 'mean area' is empty"),
        ("a,b,label\n1,12%,x\n2,15%,y\n", "column 'b' holds '12%'"),
        ("a;b;label\n1,5;2.839;x\n2,5;17;y\n", "'1,5', but other numbers have a point.*--decimal"),
        ("a;label\n1,500;x\n720;y\n", "may mark thousands.*--decimal"),
    ],
    ids=range(26),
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


def test_whole_labels_are_numbers(read):
    assert read("a,label\n.5,10\n.7,2.0\n.9,2\n").y.tolist() == [10, 2, 2]


def test_columns_get_their_roles(read):
    lines = (
        f"{i + 1},{i * i},{i / 4},{'fm'[i % 2]},note {i},p{i // 2},{i // 6}" for i in range(12)
    )
    text = "\n".join(["row,patient_id,dose,sex,remark,site,label", *lines])
    table = read(text, group="Site")
    assert table.features == ("dose", "sex=m") and table.X[1].tolist() == [0.25, 1]
    assert table.groups[:3].tolist() == ["p0", "p0", "p1"]
    assert all(name in " ".join(table.notes) for name in ("row", "patient_id", "remark", "sex"))

    assert read(text, drop=["sex", "site"]).features == ("dose",)
    assert read(text, features=["row", "dose"]).features == ("row", "dose")
    with pytest.raises(ct.InputError, match="'remark' can't be a feature"):
        read(text, features=["remark"])
    with pytest.raises(ct.InputError, match="no column 'age'"):
        read(text, drop=["age"])


def test_a_name_with_brackets_is_not_a_pattern(tmp_path):
    (tmp_path / "d1.csv").write_text("a,label\n9.5,x\n")
    (tmp_path / "d[1].csv").write_text(CLEAN, encoding="utf-8")
    assert read_table(tmp_path / "d[1].csv", "label").X.tolist() == VALUES


def test_the_example_is_scikit_learns(cancer):
    example, (X, y) = breast_cancer(), cancer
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
    table = read("\n".join([f"{name},dose,grade,label", *lines]))
    assert table.features == ("dose", "grade=2nd")
    assert f"'{name}'" in table.notes[0] and "--group" in table.notes[0]
