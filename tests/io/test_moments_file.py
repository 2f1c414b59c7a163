import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cantelli as ct
from cantelli.cli import main
from cantelli.io.moments_file import is_moments_file
from cantelli.model.tally import Tally

# Files like these are in users' hands. They must be read for good, so never edit them.
VERSION_1 = Path(__file__).with_name("moments-v1.json")
VERSION_2 = Path(__file__).with_name("moments-v2.json")
TEXT = VERSION_1.read_text(encoding="utf-8")


def contents(classes):
    arrays = (classes.means, classes.covariances, classes.priors)
    counts = list(classes.sizes())
    names = (repr(classes.labels), classes.has_labels, classes.features)
    return [each.tobytes() for each in arrays], counts, names, classes.priors_from_counts


def test_version_1_is_read():
    classes = ct.read_moments(VERSION_1)
    assert classes.labels == ("benign", "malignant") and classes.features == ("größe", "mass")
    assert classes.priors.tolist() == [0.75, 0.25] and classes.priors_from_counts
    assert classes["benign"].mean.tolist() == [12.1, 1000000000.25]
    assert classes["malignant"].covariance.tolist() == [[10, 1e-7], [1e-7, 0.1 + 0.2]]


def test_a_class_of_one_subject_is_not_written(tmp_path):
    classes = ct.ClassMoments([1, 2], [1, 1], counts=[60, 6], effective_counts=[10, 1])
    with pytest.raises(ct.InputError, match="under 5 rows or subjects"):
        ct.write_moments(classes, tmp_path / "site.json")


def test_version_2_is_read():
    classes = ct.read_moments(VERSION_2)
    assert list(classes.sizes()) == [("benign", 300, 30), ("malignant", 100, 20)]
    assert classes.priors.tolist() == [0.75, 0.25] and classes.features == ("radius",)
    assert classes.means.tolist() == [[12.1], [17.5]]
    assert classes.covariances.tolist() == [[[3.2]], [[10.0]]]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"labels": ["1", "None", 'a "b"\n\\ é \x1b'], "features": ["é", "{x}"]},
        {"labels": [2**70, -1, 0], "counts": [5, 1, 2**40], "priors": "counts"},
        {"counts": [50, 60, 70], "effective_counts": [5, 60, 7], "priors": "counts"},
        {"labels": [1.0, 2.5, 1e22], "counts": [5, 6, 7]},
        {"labels": [True, False, "maybe"], "priors": [0.3333333, 0.0, 0.6666666]},
    ],
)
def test_round_trip_is_exact(options, rng, tmp_path):
    roots = rng.normal(size=(3, 2, 2)) * [[1e-90], [1e90]]
    classes = ct.ClassMoments(rng.normal(size=(3, 2)), roots @ roots.mT, **options)
    ct.write_moments(classes, tmp_path / "m.json", allow_small_classes=True)
    assert contents(ct.read_moments(tmp_path / "m.json")) == contents(classes)
    plain = json.loads((tmp_path / "m.json").read_bytes())
    assert plain["classes"][2]["covariance"] == classes.covariances[2].tolist()


def test_any_priors_come_back_with_every_digit(rng, tmp_path):
    for priors in rng.dirichlet(np.ones(7), 30) * (1 + 1e-7):
        classes = ct.ClassMoments(np.arange(7), np.ones(7), priors=priors)
        ct.write_moments(classes, tmp_path / "m.json")
        assert ct.read_moments(tmp_path / "m.json").priors.tolist() == classes.priors.tolist()


def test_singular_moments_survive(rng, tmp_path):
    classes = ct.ClassMoments.from_data(rng.normal(size=(10, 40)), np.arange(10) % 2)
    ct.write_moments(classes, tmp_path / "m.json")
    assert contents(ct.read_moments(tmp_path / "m.json")) == contents(classes)


def test_sites_with_one_class_or_one_row_merge(rng, tmp_path):
    X, y = rng.normal(size=(21, 2)), np.array(["well"] * 10 + ["ill"] * 11)
    sites = []
    for rows in (np.arange(10), np.array([10]), np.arange(11, 21)):
        site = ct.ClassMoments.from_tallies({y[rows[0]]: Tally.of(X, rows)})
        ct.write_moments(site, tmp_path / "m.json", allow_small_classes=True)
        sites.append(ct.read_moments(tmp_path / "m.json"))
    merged, whole = ct.ClassMoments.merge(sites), ct.ClassMoments.from_data(X, y)
    assert merged.labels == whole.labels and merged.priors.tolist() == whole.priors.tolist()
    np.testing.assert_allclose(merged.covariances, whole.covariances, rtol=1e-13)

    papers = ct.papers.frigyik_gupta
    for job in (
        *(ct.worst_case_bayes_error, ct.gaussian_bayes_error, ct.rules.lda, ct.rules.minimax),
        *(papers.lower_bound, papers.upper_bound),
    ):
        with pytest.raises(ct.InputError, match="only one class, 'well', with 10 rows"):
            job(sites[0])
        with pytest.raises(ct.InputError, match=r"'ill'.* 1 row"):
            job(ct.ClassMoments.merge(sites[:2]))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_files_as_editors_save_them(encoding, tmp_path):
    path = tmp_path / "moments.txt"
    path.write_text("\n" + TEXT, encoding=encoding, newline="\r\n")
    assert is_moments_file(path)
    assert contents(ct.read_moments(path)) == contents(ct.read_moments(VERSION_1))


def test_the_least_that_can_be_typed(tmp_path):
    entries = [{"mean": [mean], "covariance": [[4]], "count": 9 + mean} for mean in (0, 70)]
    (tmp_path / "m").write_text(json.dumps({"classes": entries, "format": "cantelli.moments/1"}))
    assert ct.read_moments(tmp_path / "m").priors.tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('/1",', '/3", "more": 1,', "'cantelli.moments/3'.*Upgrade"),
        ("moments/1", "audit/1", "'cantelli.audit/1'"),
        ('"format"', '"Format"', "missing required field `format`"),
        ('"count": 10', '"n": 10', r"unknown field `n`.*classes\[1\]"),
        ('"count": 10,', "", r"classes\[1\]` has a count"),
        ('"count": 10', '"count": 0', r"classes\[1\].count"),
        ('"mean": [17.5,1000000002.5],', "", r"missing required field `mean`.*classes\[1\]"),
        ("17.5,", "17,5,", r"classes\[1\].mean` needs 2 entries.*has 3"),
        ("[-0.5,1.0]", "[-0.5]", r"classes\[0\].covariance\[1\]` needs 2"),
        ("[-0.5,1.0]", '[-0.5,"1"]', r"classes\[0\].covariance\[1\]` must be a list of numbers"),
        ("3.25", "1e999", r"classes\[0\].covariance\[0\].*out of range"),
        ("3.25", "NaN", "line 11, near.*NaN"),
        ("[-0.5,1.0]", "[-0.5,1.0],", "line 13.*trailing comma"),
        ('"benign"', "“benign”", "line 7"),
        ("3.25", "0.01", "class 'benign' is impossible"),
        ('"malignant"', '"benign"', "'benign' is repeated"),
        ('"counts"', "[0.5, 0.6]", "sum to 1.1"),
        ('"priors"', '"\\u001b[2J"', r"unknown field `\\x1b"),
        (TEXT[200:], "", "ends too soon"),
        (TEXT, "", "ends too soon"),
        (TEXT, "a,b\n1,2\n", "line 1"),
    ],
    ids=range(21),
)
def test_damage_is_located(old, new, message, tmp_path):
    (tmp_path / "m.json").write_text(TEXT.replace(old, new), encoding="utf-8")
    with pytest.raises(ct.InputError, match=f"m.json.*{message}"):
        ct.read_moments(tmp_path / "m.json")


def test_unreadable_files(tmp_path):
    with pytest.raises(ct.InputError, match=r"m\.json.*No such file"):
        ct.read_moments(tmp_path / "m.json")
    (tmp_path / "m.json").write_text(TEXT, encoding="cp1252")
    with pytest.raises(ct.InputError, match=r"line 3.*UTF-8"):
        ct.read_moments(tmp_path / "m.json")


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(KeyboardInterrupt, KeyboardInterrupt), (OSError(errno.ENOSPC, "full"), ct.InputError)],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(
    failure, raised, tmp_path, monkeypatch
):
    def fail(descriptor):
        raise failure

    (tmp_path / "m.json").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        ct.write_moments(ct.read_moments(VERSION_1), tmp_path / "m.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_permissions_and_links_are_as_for_any_file(tmp_path):
    classes, path, link = ct.read_moments(VERSION_1), tmp_path / "m.json", tmp_path / "link"
    (tmp_path / "usual").touch()
    ct.write_moments(classes, path)
    assert path.stat().st_mode == (tmp_path / "usual").stat().st_mode
    path.chmod(0o600)
    link.symlink_to(path)
    ct.write_moments(ct.ClassMoments([0, 1], [1, 1]), link)
    assert path.stat().st_mode & 0o777 == 0o600 and ct.read_moments(path).dimension == 1


def test_what_is_not_written(tmp_path):
    classes, table = ct.read_moments(VERSION_1), tmp_path / "rows.csv"
    table.write_text("{a},b\n1,2\n")
    for moments, path, message in [
        (classes, table, "not a moments file"),
        (classes, tmp_path, "folder"),
        (classes, tmp_path / "absent" / "m.json", "No such file"),
        (ct.ClassMoments([0, 1], [1, 1], labels=[(0, 1), 2]), tmp_path / "m", r"label \(0, 1\)"),
        (ct.ClassMoments([0, 1], [1, 1], features=[7]), tmp_path / "m", "feature name 7"),
        (tmp_path / "m", classes, "takes a ClassMoments"),
    ]:
        with pytest.raises(ct.InputError, match=message):
            ct.write_moments(moments, path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{a},b\n1,2\n"]


def test_pandas_is_not_loaded():
    code = "import sys, cantelli; cantelli.read_moments(sys.argv[1]); exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, VERSION_1], check=False).returncode == 0


def test_one_class_without_a_count_serves_a_threshold_but_no_bound(tmp_path, capsys):
    noise = {"mean": [0, 0], "covariance": [[2, 0.5], [0.5, 1]]}
    path = tmp_path / "noise.json"
    path.write_text(json.dumps({"format": "cantelli.moments/1", "classes": [noise]}))
    assert main(["threshold", str(path), "--detector=mahalanobis", "--rate=0.05", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)["thresholds"][0]["threshold"]
    assert found == pytest.approx(2 / 0.05, rel=1e-9)  # Markov's inequality, which is tight here
    assert main(["bound", str(path)]) == 2
    assert "only one class. Two classes are needed" in capsys.readouterr().err
    for job in (ct.worst_case_bayes_error, ct.gaussian_bayes_error, ct.rules.lda, ct.rules.minimax):
        with pytest.raises(ct.InputError, match="only one class"):
            job(ct.read_moments(path))


def test_a_class_of_under_five_rows_is_written_only_if_asked(tmp_path):
    path = tmp_path / "m.json"
    small = ct.ClassMoments([0, 1], [1, 1], counts=[5, 4], labels=["well", "ill"])
    with pytest.raises(
        ct.InputError, match=r"under 5 rows or subjects are in 'ill', so.*allow_small_classes"
    ):
        ct.write_moments(small, path)
    assert not path.exists()
    ct.write_moments(small, path, allow_small_classes=True)
    assert ct.read_moments(path).counts.tolist() == [5, 4]


def test_effective_counts_set_the_limits_and_merge(tmp_path):
    def site(**options):
        return ct.ClassMoments([[0, 0], [9, 0]], [np.eye(2)] * 2, **options)

    visits = site(counts=[1000, 1000], effective_counts=[100, 100])
    limits = [ct.worst_case_bayes_error(each).limit() for each in (visits, site(counts=[100, 100]))]
    assert limits[0] == limits[1] > ct.worst_case_bayes_error(site(counts=[1000, 1000])).limit()

    # 100 subjects of 10 rows and 1,000 of one: 2000**2 / (100 * 10**2 + 1000) = 363.6
    merged = ct.ClassMoments.merge([visits, site(counts=[1000, 1000])])
    assert merged.counts.tolist() == [2000, 2000] and merged.effective_counts.tolist() == [363, 363]

    for classes, version in ((visits, 2), (site(counts=[9, 9], effective_counts=[9, 9]), 1)):
        ct.write_moments(classes, tmp_path / "m.json")
        assert f'"cantelli.moments/{version}"' in (tmp_path / "m.json").read_text()
    with pytest.raises(ct.InputError, match="needs a count that is at least as large"):
        site(counts=[9, 9], effective_counts=[9, 10])
