import base64
import dataclasses
import html
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

import cantelli as ct
from cantelli.report import sections
from cantelli.report.words import percent, printable


def text(page):
    body = re.sub("<style>.*?</style>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def pictures(page):
    """The words in each picture, which must be well-formed."""
    found = re.findall('src="data:image/svg[+]xml;base64,([^"]*)"', page)
    trees = (ElementTree.fromstring(base64.b64decode(each)) for each in found)
    return [[each.text for each in tree.iterfind(".//{*}text")] for tree in trees]


def test_the_page_opens_with_the_finding_and_has_every_figure(plain):
    page, worst = plain.to_html(), plain["lda"].worst_case
    headline = re.search("<h1>(.*)</h1>", page)[1]
    assert plain.featured == "lda" and percent(plain["lda"].held_out.estimate) in headline
    assert 0 <= float(re.search("for (.*)%", headline)[1]) / 100 - worst.limit < 0.001
    for row in str(plain).splitlines()[6:15]:
        assert " ".join(row.split()[1:6]) in text(page)
    errors, scores, roc, drift = pictures(page)
    assert f"{percent(worst.estimate)} ({percent(worst.limit, up=True)})" in errors
    assert all(percent(each.worst_case.estimate) in scores for each in plain["lda"].per_class)
    assert sum("AUC" in each for each in roc) == 3 and "guessing" in drift
    for expected in ("worst perimeter", "five folds", f"Cantelli {ct.__version__} Seed 0"):
        assert expected in text(page)


def test_the_same_audit_gives_the_same_bytes_whatever_the_settings(plain, tmp_path):
    page = plain.to_html()
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True, "svg.fonttype": "path"}):
        before = dict(matplotlib.rcParams.copy())
        assert plain.to_html(tmp_path / "a.html") == page
        assert dict(matplotlib.rcParams.copy()) == before
    assert (tmp_path / "a.html").read_bytes() == page.encode()
    assert [each.name for each in tmp_path.iterdir()] == ["a.html"]
    with pytest.raises(ct.InputError, match="can't write"):
        plain.to_html(tmp_path / "missing" / "a.html")


def test_threads_get_the_same_page_and_leave_the_settings_alone(plain):
    page = plain.to_html()
    before = dict(matplotlib.rcParams.copy())
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: plain.to_html(), range(4))) == {page}
    assert dict(matplotlib.rcParams.copy()) == before


def test_a_page_needs_no_pyplot_and_another_process_repeats_it():
    call = "ct.rank_features([0, 5], [1, 2]).to_html()"
    code = (
        f"import sys, cantelli as ct; page = {call}; assert 'matplotlib.pyplot' not in sys.modules"
    )
    code += "; sys.stdout.buffer.write(page.encode())"
    made = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert made.stdout.decode() == ct.rank_features([0, 5], [1, 2]).to_html()


def test_names_stay_text(hostile, three, names):
    ranking = hostile.rank_features()
    classes = ct.ClassMoments([0, 3, 6], [1, 1, 1], labels=names)
    bounds = [
        ct.worst_case_error(ct.rules.lda(classes), classes),
        ct.worst_case_bayes_error(classes),
    ]
    tables = [each._repr_html_() for each in (hostile, ranking, three.rank_features(), *bounds)]
    for page in [*tables, *(each.to_html() for each in (hostile, three, ranking))]:
        assert "<script" not in page and "\x1b" not in page and "<table" in page
        assert names[0] in text(page) and "_$x_$ [red] 悪性🙂\\x1b[2J" in text(page)
    assert all("mathjax_ignore" in each for each in tables)
    assert printable(names[1]) in pictures(hostile.to_html())[1]


def test_a_rule_and_a_marker_show_as_tables(plain):
    assert " ".join(str(plain).splitlines()[6].split()) in text(plain["lda"]._repr_html_())
    (marker,) = ct.rank_features([5, 9], [0.5, 1.5], features=["<glucose>"])
    shown = text(marker._repr_html_())
    assert "<glucose>: > 6 Gaussian at worst Sensitivity 97.7% 80.0%" in shown


def test_worst_cases_show_as_tables_rounded_to_the_safe_side():
    classes, line = ct.ClassMoments([0, 5], [1, 1], counts=[90, 90]), ct.Quadratic(None, 1, -2.4)
    bound = ct.worst_case_error(line, classes)
    shown = text(bound._repr_html_())
    assert "0 50.0% 14.8% 1 50.0% 12.9% All classes 13.9%" in shown  # the total is 13.84%
    assert f"limit is {percent(bound.limit(), up=True)}" in shown
    roc = ct.worst_case_roc(line, classes, thresholds=[0.7, 2.1])
    assert "1% 0.0% 5% 20.0% 10% 78.3% 20% 78.3%" in text(roc._repr_html_())


def test_only_control_characters_are_spelled_out():
    assert printable("a\u00a0b\u3000👩\u200d🔬") == "a\u00a0b\u3000👩\u200d🔬"
    assert printable("a\n\u202e\ud800") == "a\\n\\u202e\\ud800"


def test_a_quadratic_score_names_its_own_assumption(plain, three):
    for audit in (plain, three):
        assert "a different assumption" in text(audit.to_html(rule="qda"))
        assert "a different assumption" not in text(audit.to_html(rule="lda"))


@pytest.mark.parametrize("model", [GaussianNB(), DecisionTreeClassifier()])
def test_your_model_is_featured(model, cancer):
    page = ct.audit(cancer[0].iloc[:, :3], cancer[1], model=model).to_html()
    assert "<h1>The model was wrong" in page and "better rule exists" in page


@pytest.mark.parametrize("scores", [[0.0, 1.0], [0.0, 0.0], [1e90, -1e90], [1e-90, 3e-90]])
def test_scores_without_spread(scores):
    audit = ct.audit_scores(np.tile(scores, 30), np.arange(60) % 2, positive=1, threshold=0)
    page = audit.to_html()
    assert len(pictures(page)) == 4 and "nan" not in text(page).split()
    assert "The features, ranked" not in page


def test_noise_in_20000_features_claims_nothing(rng):
    audit = ct.audit(rng.normal(size=(16, 20_000)), np.arange(16) % 2)
    page = audit.to_html()
    assert "no better than guessing.</h1>" in page and len(page) < 150_000
    assert "best 20 of 20000" in page and "these are left out" in page
    assert not any("Held out" in each for picture in pictures(page)[1:] for each in picture)


def test_a_hundred_classes_show_the_most_confused(rng):
    table = rng.uniform(0, 0.1, (100, 100)) * (1 - np.eye(100))
    table[97, 3] = 0.7001
    note, heat, pairs = sections.confusion(table, range(100), "lda", "").parts
    assert "26 most confused classes of 100" in note
    assert heat.percentages[heat.labels.index("97")][heat.labels.index("3")] == 71
    assert pairs.rows[0].cells == ["class 97 taken for class 3", "70.1%"]


def test_the_notes_are_on_the_page(plain):
    assert "Left out <b>\\x07." in text(
        dataclasses.replace(plain, notes=("Left out <b>\a.",)).to_html()
    )
