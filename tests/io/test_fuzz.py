"""Damaged files give a result or an InputError: no other error, and no warning.

CANTELLI_FUZZ sets the number of files of each kind, for a longer run.
"""

import gzip
import io
import os
import random
import re
import zipfile
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from cantelli.io import delimited
from cantelli.io.published import PublishedRows
from cantelli.io.scan import Request
from cantelli.io.summarize import summary_and_notes
from tests.io.tables import read_table

SEEDS = range(int(os.environ.get("CANTELLI_FUZZ", "25")))
FILES = Path(__file__).parent / "files"
TABLE = pd.DataFrame(
    {
        "id": range(12),
        "größe": [1.5, None, *np.linspace(-3, 2000, 10).round(2)],
        "visits": [3, 1, 4] * 4,
        "site": ["north", "south, far"] * 6,
        "label": ["bénin"] * 6 + ["malin"] * 6,
    }
)
PUBLISHED = "feature,class,n,mean ± sd\na,x,12,5.5 ± 1\na,y,30,7 ± 2\nb,x,12,1 (3)\nb,y,30,2 (1)\n"
WIDE = "feature,n_x,mean_x,sd_x,n_y,mean_y,sd_y\na,12,5.5,1,30,7,2\nb,12,1,3,30,2,1\n"
MARKS = [*"\",;\t| \n\r\0.-e'\\[]{}é\ufeff\u2028\x0c\x1a", '""', "\r\n", "\n\n", ",,"]
WORDS = [
    *("", "NA", "null", "true", "label", "Total", "2024-01-31", "12%", "1,5", "1.234,5", "\u0663"),
    *("0", "-1", "inf", "nan", "1e308", "-1e200", "1e999", "5e-324", "9" * 20, "9" * 400, "[]"),
]


def damaged(data, rng):
    """With a few slips of a hand, a program or a disk."""
    for _ in range(rng.choice([1, 1, 2, 5])):
        start = rng.randrange(len(data) + 1)
        cell = rng.choice([each.span() for each in re.finditer(rb"[\w.-]+|$", data)])
        (start, end), new = rng.choice(
            [
                *[(cell, rng.choice(WORDS).encode())] * 4,
                *[((start, start), rng.choice(MARKS).encode())] * 3,
                ((start, start + 1), rng.randbytes(1)),
                ((start, start + rng.choice([1, 9, 99, len(data)])), b""),
                ((start, start), data[rng.randrange(start + 1) : start]),
            ]
        )
        data = data[:start] + new + data[end:]
    return data


def overwritten(data, rng):
    """Of the same length, so that a binary file's offsets still hold."""
    start, new = rng.randrange(len(data)), rng.randbytes(rng.choice([1, 1, 4]))
    return data[:start] + new + data[start + len(new) :]


def text(rng):
    separator, mark = rng.choice([",.", ";,", "\t.", " ."])
    clean = TABLE.to_csv(sep=separator, decimal=mark, index=rng.random() < 0.2)
    return damaged(clean.encode(rng.choice(["utf-8"] * 4 + ["cp1252", "utf-16"])), rng)


def gzipped(rng):
    data = gzip.compress(text(rng), mtime=0)
    return rng.choice([data, overwritten(data, rng), data[: rng.randrange(len(data))]])


def workbook(rng):
    pytest.importorskip("openpyxl")
    TABLE.to_excel(clean := io.BytesIO(), index=False, engine="openpyxl")
    target = rng.choice(["sheet1.xml"] * 5 + ["workbook.xml", "styles.xml", "rels", "the archive"])
    with zipfile.ZipFile(clean) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(zipfile.ZipInfo(name), damaged(part, rng) if target in name else part)
    return overwritten(file.getvalue(), rng) if target == "the archive" else file.getvalue()


def parquet(rng):
    pytest.importorskip("pyarrow")
    return overwritten(TABLE.to_parquet(compression=None), rng)


def arff(rng):
    return damaged((FILES / "trees.arff").read_bytes().replace(b"class", b"label"), rng)


def libsvm(rng):
    return damaged((FILES / "trees.libsvm").read_bytes(), rng)


def stata(rng):
    TABLE.astype({"label": "category"}).to_stata(
        file := io.BytesIO(), version=118, time_stamp=datetime(2024, 1, 1)
    )
    return overwritten(file.getvalue(), rng)


def sas(rng):
    packed = (FILES / rng.choice(["trees.sas7bdat.gz", "trees.xpt.gz"])).read_bytes()
    return overwritten(gzip.decompress(packed).replace(b"class", b"label"), rng)


@pytest.mark.parametrize("kind", [text, gzipped, workbook, parquet, arff, libsvm, stata, sas])
@pytest.mark.parametrize("seed", SEEDS)
def test_tables(tmp_path, monkeypatch, kind, seed):
    rng = random.Random(seed)
    (path := tmp_path / "table").write_bytes(kind(rng))
    monkeypatch.setattr(delimited, "PIECE_BYTES", rng.choice([150, 1 << 22]))
    with suppress(ct.InputError):
        table = read_table(path, "label", group=rng.choice([None, None, "site"]))
        assert table.X.shape == (table.counts.sum(), len(table.features))
        assert not np.isinf(table.X).any()
    with suppress(ct.InputError):
        assert np.isfinite(summary_and_notes([path], Request("label"))[0].covariances).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_published_tables(tmp_path, seed):
    clean = (PUBLISHED, WIDE)[seed % 2].encode()
    (path := tmp_path / "table").write_bytes(damaged(clean, random.Random(seed)))
    with suppress(ct.InputError):
        rows = PublishedRows(path)
        assert np.isfinite(rows.select(rows.labels).means).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_moments_files(tmp_path, seed):
    classes = ct.ClassMoments.from_data(TABLE[["id", "visits"]], TABLE["label"])
    ct.write_moments(classes, path := tmp_path / "moments.json")
    path.write_bytes(damaged(path.read_bytes(), random.Random(seed)))
    with suppress(ct.InputError):
        classes = ct.read_moments(path)
        assert np.isfinite(classes.means).all() and np.isfinite(classes.covariances).all()
