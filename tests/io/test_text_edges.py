"""Quoted line breaks, runs of blank lines, long cells, and files as Windows presents them."""

import gzip
import io
import os
import sys

import pytest

import cantelli as ct
from cantelli.io import delimited
from cantelli.io.files import file_identity
from tests.io.tables import read_table


@pytest.fixture(params=[40, 1 << 22], ids=["many pieces", "one piece"])
def read(request, tmp_path, monkeypatch):
    def read(text, **options):
        monkeypatch.setattr(delimited, "PIECE_BYTES", max(request.param, len(text) // 20))
        (tmp_path / "t").write_bytes(text.encode())
        return read_table(tmp_path / "t", "label", features=["a"], **options)

    return read


@pytest.mark.parametrize(
    "layout", ["{a},{note},{label}", "{a},{label},{note}", "{note},{a},{label}"]
)
@pytest.mark.parametrize(
    "cell",
    [
        '"1 High St\r\nLeeds, Yorks, UK"',
        '"Flat 1, High St, Otley\r\nLeeds, Yorks, UK\r\n\r\nEurope"',
        '"He said ""no, no, no""\r\n,,,"',
    ],
    ids=range(3),
)
def test_a_quoted_cell_holds_line_breaks_and_commas(read, layout, cell):
    rows = [layout.format(a=at + 0.5, note=cell, label="xy"[at % 2]) for at in range(8)]
    table = read("\r\n".join([layout.format(a="a", note="note", label="label"), *rows]))
    assert table.X.ravel().tolist() == [at + 0.5 for at in range(8)]


@pytest.mark.parametrize("between", ["", "2.5,wet,y\n", "NA,wet,y\n2.5,,x\n"])
def test_two_ditto_marks_do_not_swallow_rows(read, between):
    with pytest.raises(ct.InputError, match=r"line 3 .* swallows"):
        read(f'a,note,label\n0.5,dry,x\n1.5,",y\n{between}3.5,",x\n')


@pytest.mark.parametrize("blank", ["\n", "\r\n", ",\n", " \n"])
def test_blank_lines_keep_the_line_numbers(read, blank):
    start = "a,label\n" + blank * 300 + "1.5,x\n" + blank * 400 + "2.5,y\n" + blank * 500
    assert read(start).X.ravel().tolist() == [1.5, 2.5]
    with pytest.raises(ct.InputError, match="line 1204, column 'a'"):
        read(start + "low,y")


def test_a_run_of_blank_lines_is_not_parsed(tmp_path, monkeypatch):
    parsed, chunk = [], delimited.Delimited._chunk

    def counting(self, piece, *rest):
        parsed.append(len(piece.lines))
        return chunk(self, piece, *rest)

    monkeypatch.setattr(delimited.Delimited, "_chunk", counting)
    (path := tmp_path / "t").write_bytes(gzip.compress(b"a,label\n1.5,x\n2.5,y" + b"\n" * 10**7))
    assert read_table(path, "label").X.ravel().tolist() == [1.5, 2.5]
    assert max(parsed) == 2


@pytest.mark.parametrize("quote", ["", '"'])
def test_the_limit_on_a_cell_holds_past_the_first_rows(read, quote):
    def with_cell(size):
        return "a,note,label\n" + "1.5,,x\n" * 200 + f"2.5,{quote}{'z' * size}{quote},y\n"

    assert len(read(with_cell(128 << 10)).X) == 201
    for size in ((128 << 10) + 1, 1 << 20):
        with pytest.raises(ct.InputError, match=r"line 202 .* over 128 KB"):
            read(with_cell(size))


def test_a_pipe_that_says_it_is_seekable(monkeypatch):
    class WindowsPipe(io.FileIO):
        def seekable(self):
            return True

        def seek(self, *position):
            return 0

        tell = seek

    source, sink = os.pipe()
    os.write(sink, b"a,label\n1.5,x\n2.5,y\n")
    os.close(sink)
    with io.TextIOWrapper(io.BufferedReader(WindowsPipe(source))) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert read_table("-", "label").X.ravel().tolist() == [1.5, 2.5]


def test_files_with_no_inode_number_are_told_apart(tmp_path, monkeypatch):
    def stat(path, real=os.stat, **options):
        mode, _, *rest = real(path, **options)
        return os.stat_result((mode, 0, *rest))

    for name in "ab":
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "stat", stat)
    assert file_identity(tmp_path / "a") == file_identity("a") != file_identity("b")
