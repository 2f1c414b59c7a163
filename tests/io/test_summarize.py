import json
import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cantelli as ct
from cantelli.cli import main
from cantelli.io import delimited, partial_summary, progress


@pytest.fixture
def rows(rng):
    frame = pd.DataFrame(rng.normal(size=(120, 3)), columns=["a", "b", "c"])
    return frame.assign(label=rng.choice(["ill", "well"], 120))


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(delimited, "PIECE_BYTES", 2000)

    def save(*frames):
        for index, frame in enumerate(frames):
            frame.to_csv(f"{index}.csv", index=False)
        return [f"{index}.csv" for index in range(len(frames))]

    return save


@pytest.fixture
def run(capsys):
    return lambda line: (main(["summarize", *line.split()]), *capsys.readouterr())


def assert_summarises(classes, rows):
    groups = rows.groupby("label")[list(classes.features)]
    assert classes.labels == tuple(groups.groups)
    assert classes.counts.tolist() == groups.size().tolist()
    np.testing.assert_allclose(classes.means, groups.mean(), rtol=1e-11)
    np.testing.assert_allclose(np.vstack(classes.covariances), groups.cov(), rtol=1e-10, atol=1e-14)


def test_files_and_frames(save, rows):
    for source in (save(rows)[0], rows, [rows[:50], rows[:0], rows[50:]]):
        classes = ct.summarize(source, "Label")
        assert classes.features == ("a", "b", "c") and classes.priors_from_counts
        assert_summarises(classes, rows)


def test_a_frames_labels_keep_their_type(rows):
    assert ct.summarize(rows.assign(label=rows.a > 0), "label").labels[1] is True


def test_an_offset_costs_no_digits(save, rows):
    far = rows.assign(a=rows.a + 1e9)
    expected = far.assign(a=far.a - 1e9).groupby("label").a.var()
    classes = ct.summarize(save(far[:50], far[50:]), "label")
    np.testing.assert_allclose(classes.covariances[:, 0, 0], expected, rtol=1e-12)


def test_sites_that_order_and_spell_things_differently(save, rows):
    other = rows[80:].assign(label=rows.label.str.upper()).rename(columns=str.upper).iloc[:, ::-1]
    with pytest.warns(UserWarning, match="commonest spelling: 'ILL', 'WELL'"):
        assert_summarises(ct.summarize(save(rows[:80], other), "label"), rows)


@pytest.mark.parametrize("as_moments", [(), (0,), (0, 1, 2)])
def test_sites_of_one_class_one_row_or_a_constant(save, run, rows, as_moments):
    rows = rows.sort_values("label").assign(c=[7.0] * 30 + [1.5, 2.5] * 45)
    names = save(rows[:30], rows[30:119], rows[119:].rename(columns={"a": "A"}))
    for index in as_moments:
        status, _, err = run(
            f"{index}.csv --label label --output {index}.json --allow-small-classes"
        )
        assert status == 0 and ("shows that row" in err) == (index == 2)
        names[index] = f"{index}.json"
    status, out, err = run(f"{' '.join(names)} --label label --output all.json")
    assert status == 0 and "3 features" in out and "Not every file has" in err
    assert_summarises(ct.read_moments("all.json"), rows)


def test_labels_that_are_numbers_at_one_site_only(save, rows):
    rows["label"] = ["1", "2"] * 50 + ["1", "other"] * 10
    with pytest.warns(UserWarning, match="Not every file"):
        assert_summarises(ct.summarize(save(rows[:100], rows[100:]), "label"), rows)


def test_what_is_left_out_is_said(save, run, rows):
    rows.loc[[3, 100], "b"] = np.nan
    save(rows.assign(n=range(120), ID=[None, 7] * 60, sex=["f", "m"] * 60, spare=None))
    status, _, err = run("0.csv --label label --output m.json")
    assert status == 0 and "2 of 120 rows ('b' in 2)" in err
    assert all(f"{name!r}" in err for name in ("n", "ID", "sex", "spare"))
    assert ct.read_moments("m.json").features == ("a", "b", "c")
    assert_summarises(ct.read_moments("m.json"), rows.dropna())


def test_a_column_that_counts_at_one_small_site_is_kept(save, rows, rng):
    rows["age"] = [*range(20, 40), *rng.integers(20, 40, 100)]
    assert "age" in ct.summarize(save(rows[:20], rows[20:]), "label").features


def test_a_column_that_is_empty_at_first(save, rows):
    rows.loc[:39, "c"] = np.nan
    for source in (save(rows), [rows[:40], rows[40:]], [rows[40:], rows[:40]]):
        with pytest.warns(UserWarning, match=r"40 of 120 rows \('c' in 40\)"):
            assert_summarises(ct.summarize(source, "label"), rows.dropna())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [rows.assign(c=rows.c[:50])], "70 of the 120 rows.*'c' in 70.*--drop"),
        (lambda rows: [rows.assign(label=["x"] * 117 + ["y"] * 3, c=rows.c[:118])], "class 'y'"),
        (lambda rows: [rows, rows[:20].assign(c=None)], "all the rows of 1.csv"),
        (lambda rows: [rows, rows.drop(columns="c")], "0.csv has the features 'c', but in 1.csv"),
        (lambda rows: [rows.assign(c=["low", *rows.c[1:]])], "line 2, column 'c' holds 'low'"),
        (lambda rows: [rows, rows.assign(c="text")], "in 1.csv, line 2, column 'c' holds 'text'"),
    ],
)
def test_refusals_that_dropping_a_column_settles(save, rows, change, message):
    paths = save(*change(rows))
    with pytest.raises(ct.InputError, match=message):
        ct.summarize(paths, "label")
    with pytest.raises(ct.InputError) if "features 'c'" in message else nullcontext():
        assert ct.summarize(paths, "label", drop="c").features == ("a", "b")
    assert ct.summarize(paths, "label", features=["b", "a"]).features == ("b", "a")


def test_summaries_whose_features_differ(save, run, rows):
    save(rows[:60], rows[60:])
    run("0.csv --label label --output 0.json")
    run("1.csv --label label --drop c --output 1.json")
    status, _, err = run("0.json 1.json --output m.json")
    assert status == 2 and "0.json and 1.json have different features" in err
    assert run("0.json 1.json --drop typo --output m.json")[0] == 2
    assert run("0.json 1.json --drop c --output m.json")[0] == 0
    assert_summarises(ct.read_moments("m.json"), rows)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0.csv --label label --output 0.csv", "would replace the input"),
        ("0.csv m.json --label label --output ./hard.json", "would replace the input"),
        ("soft.json --output m.json", "would replace the input"),
        ("0.csv --label label --output 1.csv", "not a moments file"),
        ("0.csv --label label --output no/m.json", "folder that exists"),
        ("m.json hard.json --output new.json", "count twice"),
        ("0.csv m.json --output new.json", "--label"),
        ("--label label --output new.json", "at least one file"),
        ("0.csv --label a --output new.json", "'a' is continuous"),
        ("1.csv --label label --features a sex --output new.json", "'sex' can't be in a summary"),
    ],
)
def test_bad_commands_change_nothing(save, run, rows, tmp_path, line, message):
    save(rows, rows.assign(sex="f"))
    run("0.csv --label label --output m.json")
    os.link("m.json", "hard.json")
    os.symlink("m.json", "soft.json")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = run(line)
    assert (status, out) == (2, "") and message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_cell_too_large_to_square_names_its_column(save, rows):
    rows.loc[70, "b"] = 1e200
    for sites in ([rows.assign(spare=None).iloc[:, ::-1]], [rows[:70], rows[70:71]]):
        with pytest.raises(ct.InputError, match="feature 'b' varies on a scale"):
            ct.summarize(save(*sites), "label")
    with pytest.raises(ct.InputError, match="feature 'b' varies on a scale"):
        ct.ClassMoments.from_data(rows[["a", "b"]], rows.label)


def test_too_many_features_are_refused_before_any_tally(monkeypatch):
    monkeypatch.setattr(partial_summary, "tally_classes", None)
    wide = pd.DataFrame(np.full((2, 10_001), 0.5)).assign(label=[0, 1])
    with pytest.raises(ct.InputError, match="up to 10,000 features; got 10,001"):
        ct.summarize(wide, "label")


@pytest.mark.parametrize("terminal", [False, True])
def test_the_bar_shows_on_a_terminal_only(save, run, rows, monkeypatch, terminal):
    save(rows)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    assert ("Summarising" in run("0.csv --label label --output m.json")[2]) == terminal


@pytest.mark.filterwarnings("ignore:In .* commonest spelling")
@pytest.mark.parametrize(
    ("typed", "stored"),
    [(["01", "02"], [1, 2]), (["0.50", "1.00"], ["0.5", "1.0"]), (["1.0", "2.5"], [1.0, 2.5])],
)
def test_sites_that_write_the_same_numbers_differently(save, tmp_path, typed, stored):
    files = save(pd.DataFrame({"a": [0.5, 1, 2, 4], "label": typed * 2}))
    site = ct.ClassMoments([0, 1], [1, 1], counts=[3, 4], labels=stored, features=["a"])
    ct.write_moments(site.with_priors("counts"), tmp_path / "site.json", allow_small_classes=True)
    assert ct.summarize([*files, tmp_path / "site.json"], "label").counts.tolist() == [5, 6]


def test_numerals_that_may_be_two_classes(save):
    def sites(*labels):
        return save(*(pd.DataFrame({"a": [0.5, 1, 2, 4], "label": each * 2}) for each in labels))

    with pytest.raises(ct.InputError, match=r"'1.1', '1.10', which may be one class"):
        ct.summarize(sites(["1.1", "1.2"], ["1.10", "1.11"]), "label")
    assert len(ct.summarize(sites(["1.1", "1.10"], ["1.10", "1.1"]), "label")) == 2


def test_small_classes_are_shared_only_if_asked_but_always_merge(save, run, rows):
    rows.loc[[0, 1, 119], "label"] = "rare"
    save(rows[:60], rows[60:])
    status, _, err = run("0.csv --label label --output 0.json")
    assert status == 2 and "'rare'" in err and "--allow-small-classes" in err
    assert not os.path.exists("0.json")
    for site in "01":
        assert run(f"{site}.csv --label label --output {site}.json --allow-small-classes")[0] == 0
    assert run("0.json 1.csv --label label --output all.json")[0] == 2
    assert run("0.json 1.json --output all.json")[0] == 0
    assert_summarises(ct.read_moments("all.json"), rows)


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_covariances_that_memory_cannot_hold_are_refused(save, rng):
    wide = pd.DataFrame(rng.normal(size=(12, 10_000))).add_prefix("x")
    save(wide.assign(label=["ill", "well"] * 6))
    # Only the shape of a moments file is looked at before the refusal.
    entry = {"mean": [0] * 10_000, "covariance": [[]] * 10_000}
    Path("wide.json").write_text(json.dumps({"format": "cantelli.moments/1", "classes": [entry]}))
    capped = (
        "import resource, sys; resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30));"
        "from cantelli.cli import main; sys.exit(main())"
    )
    for name in ("0.csv", "wide.json"):
        command = [sys.executable, "-c", capped, "summarize", name, "--label=label", "--output=m"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 2 and "10,000 features need about" in done.stderr
