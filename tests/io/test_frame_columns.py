"""Frames whose columns are of unusual types, or are listed in ``features``."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import cantelli as ct
from cantelli.audits.inputs import as_the_model_sees, labelled_table

Y = np.arange(60) % 2
LEVEL = (np.arange(60) % 3).tolist()
NOISE = np.random.default_rng(0).normal(size=60)
YEARS = pd.Series(pd.period_range("2020", periods=3, freq="Y")[LEVEL])
LISTS = [[row, 1] for row in range(60)]


@pytest.mark.parametrize(
    ("frame", "column", "features"),
    [
        (pl.DataFrame, pl.Series(LEVEL, dtype=pl.Int128), ["c"]),
        (pl.DataFrame, pl.Series(LISTS, dtype=pl.Array(pl.Int128, 2)), []),
        (pd.DataFrame, YEARS, []),
        (pd.DataFrame, pd.Series(map(np.array, LISTS)), []),
        (pd.DataFrame, pd.Categorical.from_codes(LEVEL, [0, 1, "2+"]), ["c=0", "c=1", "c=2+"]),
        (pa.table, pa.array(YEARS), []),
        (pa.table, pa.array(LEVEL, pa.time64("ns")), []),
        (pa.table, pa.array(LISTS), []),
        (pa.table, pa.array([b"uvw"[at : at + 1] for at in LEVEL]), ["c=u", "c=v", "c=w"]),
    ],
    ids=range(9),
)
def test_a_column_is_read_or_left_out(frame, column, features):
    X = frame({"noise": NOISE, "c": column})
    table = labelled_table(X, Y, None, None)
    assert table.features == ("noise", *features)
    assert len(ct.audit(X, Y).features) == len(table.features)
    assert len(as_the_model_sees(X, table).block.rows) == 60


def test_features_may_list_text():
    X = pd.DataFrame(
        {
            "id": range(60),
            "ward": np.array(["east", "west", "north"])[LEVEL],
            "remark": [f"word{row} and so on" for row in range(60)],
        }
    )
    columns = make_column_transformer((CountVectorizer(), "remark"), ("passthrough", ["id"]))
    model = make_pipeline(columns, LogisticRegression())
    result = ct.audit(X, Y, model=model, features=list(X.columns))
    assert result.features == ("id", "ward=east", "ward=north", "ward=west")


def test_features_may_list_some_of_the_columns():
    X = pd.DataFrame({"noise": NOISE, "copy": Y})
    assert ct.audit(X, Y, features=["noise"]).features == ("noise",)


def test_a_gap_among_numeric_labels_is_no_class(rng):
    frame = pl.DataFrame({"x": rng.normal(size=60), "kind": ["1", "2", "NA"] * 20})
    with pytest.raises(ct.InputError, match="'NA' among numbers"):
        ct.audit(frame.drop("kind"), frame["kind"])
    with pytest.raises(ct.InputError, match="label is missing"):
        ct.summarize(frame, "kind")


@pytest.mark.parametrize(
    ("lazy", "remedy"), [(dd.from_pandas, "compute"), (pl.LazyFrame, "collect")]
)
def test_a_lazy_frame_is_refused_with_its_remedy(lazy, remedy, rng):
    with pytest.raises(ct.InputError, match=remedy):
        ct.audit(lazy(pd.DataFrame({"x": rng.normal(size=60)})), np.arange(60) % 2)
