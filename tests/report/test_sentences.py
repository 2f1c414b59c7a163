"""Each sentence names the assumption of the rule that it stands beside."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import cantelli as ct
from tests import problems
from tests.report.test_page import text

FEATURES = "the classes keep their means and covariances"
SCORE = "each class's score keeps its mean and variance"


def opening(page):
    """The headline, the introduction and the tiles."""
    return text(re.search("<h1>.*?</dl>", page, re.DOTALL)[0])


def faces(audit):
    return " ".join(str(audit).split()), text(audit._repr_html_()), text(audit.to_html())


@pytest.fixture(scope="module")
def moons():
    X, y = make_moons(400, noise=0.1, random_state=0)
    return ct.audit(X, y, model=RandomForestClassifier(10))


def test_the_page_opens_with_the_assumption_of_the_rule_that_it_features(moons):
    forest, line = (opening(moons.to_html(rule=rule)) for rule in ("model", "lda"))
    assert f"if {SCORE}, allow for" in forest and "covariances" not in forest
    assert "each class's score a bell curve" in forest
    assert f"if {FEATURES}, allow for" in line and "score" not in line


def test_a_model_may_beat_the_bayes_error_of_the_moments(moons):
    assert moons["model"].held_out.limit < moons.bayes.gaussian
    for face in faces(moons):
        assert "describes the features' means and covariances alone" in face
        assert "a rule may do better" in face and "best possible" not in face
        assert "least among lda, qda, minimax and guessing" in face
        assert "is the safest built-in rule" in face and "model is the safest" not in face


@pytest.mark.parametrize(
    ("known", "clause"),
    [
        ({"order": 4}, "each class's score keeps its first 4 moments"),
        ({"shape": "unimodal"}, f"{SCORE} and is unimodal"),
    ],
)
def test_scores_name_their_order_and_shape(known, clause, rng):
    y = np.arange(1000) % 2
    audit = ct.audit_scores(rng.normal(6 * y), y, positive=1, threshold=3, **known)
    assert f"if {clause}, allow for" in opening(audit.to_html())
    for face in faces(audit):
        assert f"If {clause}, the model" in face and "five folds" not in face


def test_a_black_box_of_many_classes_keeps_the_moments_of_its_margin(rng):
    audit = ct.audit(
        *problems.labelled_rows(rng, [40] * 3, 2, gap=8.0), model=KNeighborsClassifier()
    )
    for face in faces(audit):
        assert "each class's margin keeps its mean and variance" in face and "mean margin" in face
    assert "a different assumption" in faces(audit)[2]


def test_every_face_says_whether_the_model_was_refitted(rng):
    X, y = problems.labelled_rows(rng, [40, 40], 2)
    model = LogisticRegression().fit(X, y)
    for face in faces(ct.audit(X, y, model=model, refit=True)):
        assert "refitted in each fold" in face and "as it is" not in face
    for face in faces(ct.audit(X, y, model=model, refit=False)):
        assert "judged as it is" in face and "Each built-in rule was fitted on four" in face


def test_notes_on_the_built_in_rules_say_so_beside_a_model(rng):
    y = np.arange(100) % 2
    X = pd.DataFrame({"dose": rng.normal(3 * y), "ward": rng.choice(["east", "west"], 100)})
    X = X.astype({"ward": "category"}).assign(batch=1.0)
    X.loc[::9, "dose"] = np.nan
    groups = np.arange(100) // 2
    alone = ct.audit(X, y, groups=groups).notes
    beside = ct.audit(X, y, groups=groups, model=HistGradientBoostingClassifier(max_iter=2)).notes
    for word in ("constant", "One-hot", "Missing"):
        (note,) = (each for each in alone if word in each)
        assert f"For lda, qda and minimax, but not the model: {note}" in beside
    (on_groups,) = (each for each in alone if "groups" in each)
    assert on_groups in beside
