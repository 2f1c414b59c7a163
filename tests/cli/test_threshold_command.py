import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cantelli as ct
from cantelli.cli import main

LABELLED = "scores.csv --score risk --label y --positive fraud"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(arguments):
        return main(["threshold", *arguments.split()]), *capsys.readouterr()

    return run


@pytest.fixture
def thresholds(run):
    def thresholds(arguments):
        status, out, err = run(f"{arguments} --json")
        assert status == 0, err
        return {each["method"]: each for each in json.loads(out)["thresholds"]}

    return thresholds


@pytest.fixture
def save(tmp_path):
    def save(negatives, positives):
        labels = ["fair"] * len(negatives) + ["fraud"] * len(positives)
        frame = pd.DataFrame({"risk": [*negatives, *positives], "y": labels})
        frame.to_csv(tmp_path / "scores.csv", index=False)

    return save


@pytest.mark.parametrize(("sign", "option"), [(1, ""), (-1, "--direction below")])
def test_scores_lead_with_the_order_statistic(run, thresholds, save, rng, sign, option):
    negatives, positives = rng.lognormal(size=1000).round(1), rng.lognormal(2, size=200).round(1)
    save(sign * negatives, sign * positives)
    found = thresholds(f"{LABELLED} --rate 0.01 {option}")
    assert list(found) == ["order_statistic", "limit", "worst_case", "gaussian"]
    mean, sd = negatives.mean(), negatives.std(ddof=1)
    assert sign * found["order_statistic"]["threshold"] == np.sort(negatives)[-5]
    assert sign * found["worst_case"]["threshold"] == pytest.approx(mean + sd * 99**0.5)
    assert sign * found["gaussian"]["threshold"] == pytest.approx(stats.norm(mean, sd).isf(0.01))
    for each in found.values():
        assert each["false_alarms"]["seen"] == np.mean(negatives > sign * each["threshold"])
        assert each["detection"]["seen"] == np.mean(positives > sign * each["threshold"])
    out = run(f"{LABELLED} --rate 0.01 {option}")[1]
    assert f"{found['order_statistic']['threshold']:g}." in out.splitlines()[0]
    assert max(map(len, out.splitlines())) <= 80


@pytest.mark.parametrize(("sign", "direction"), [(1, "above"), (-1, "below")])
def test_printing_rounds_to_the_safe_side_and_loses_no_detection(run, save, rng, sign, direction):
    save(sign * np.append(rng.random(298), 1 - 3.33e-9), sign * (1 - rng.random(50) * 1e-9))
    out = run(f"{LABELLED} --rate 0.01 --direction {direction}")[1]
    printed = re.search(r"order statistic +[<>] (\S+) +seen +0% +100.0%", out)[1]
    assert 1 - 3.33e-9 <= sign * float(printed) < 1 - 1e-9


def test_too_few_rows_are_counted(run, thresholds, save):
    save(np.linspace(0, 1, 298), [2.5, 3.5])
    assert "needs 299 negative rows. There are 298" in " ".join(
        run(f"{LABELLED} --rate 0.01")[1].split()
    )
    assert list(thresholds(f"{LABELLED} --rate 0.01")) == ["worst_case", "gaussian"]


def test_without_a_label_every_row_is_negative(run, thresholds, save):
    save([*np.linspace(0, 1, 299) * 1e200, np.nan], [])
    assert "1 of 300" in run("scores.csv --score risk --rate 0.01")[2]
    exact = thresholds("scores.csv --score risk --rate 0.01")["order_statistic"]
    assert (exact["threshold"], exact["detection"]) == (1e200, None)


def test_a_side_left_unnamed_is_all_other_classes(run, tmp_path):
    (tmp_path / "s.csv").write_text("risk,y\n" + "0.5,a\n1.5,a\n2.5,b\n9.5,c\n" * 5)
    for option, counts, pooled in [
        ("--positive c", [15, 5], True),
        ("--negative a", [10, 10], True),
        ("--negative b --positive c", [5, 5], False),
    ]:
        _, out, err = run(f"s.csv --score risk --label y {option} --rate 0.5 --json")
        assert [json.loads(out)[side]["count"] for side in ("negative", "positive")] == counts
        assert ("pooled" in err) == pooled


def test_means_and_sds(thresholds):
    found = thresholds("--mean -5 -25 --sd 2 7 --rate 0.1")
    assert list(found) == ["worst_case", "gaussian"]
    worst = found["worst_case"]
    assert worst["threshold"] == pytest.approx(-11)
    assert worst["false_alarms"] == pytest.approx(
        {"gaussian": stats.norm.sf(3), "worst_case": 0.1, "limit": None}
    )
    assert worst["detection"]["worst_case"] == pytest.approx(0.8)
    assert found["gaussian"]["false_alarms"]["gaussian"] == pytest.approx(0.1)
    limit = thresholds("--mean 0 --se 0.1 --n 100 --rate 0.1")["limit"]
    assert limit["threshold"] > 3 and limit["false_alarms"]["limit"] == pytest.approx(0.1)


def test_scores_of_a_moments_file(run, thresholds, tmp_path):
    covariance = [[4, 1], [1, 1]]
    classes = ct.ClassMoments([[1, 2], [30, 9]], [covariance, np.eye(2)], features=["u", "v"])
    ct.write_moments(classes, tmp_path / "m.json")
    distance = thresholds("m.json --detector mahalanobis --rate 0.01")
    assert distance["worst_case"]["threshold"] == pytest.approx(200)
    assert distance["gaussian"]["threshold"] == pytest.approx(stats.chi2(2).isf(0.01))
    assert thresholds("m.json --score V --rate 0.1") == thresholds("m.json --linear 0 1 --rate 0.1")
    for score in ("--detector lda", "--detector qda", "--quadratic 1 0 0 -1 --linear -2 0"):
        document = json.loads(run(f"m.json {score} --rate 0.02 --json")[1])
        q = ct.Quadratic.about(*(document["score"][key] for key in ("center", "A", "b", "c")))
        worst, gaussian = (q.minus(each["threshold"]) for each in document["thresholds"])
        assert ct.worst_case_probability(worst, classes[0]).upper == pytest.approx(0.02)
        assert ct.gaussian_probability(gaussian, classes[0]) == pytest.approx(0.02)


def test_a_fitted_score_gets_the_limit_for_all_rules(thresholds, tmp_path):
    classes = ct.ClassMoments([[0] * 9, [9] * 9], [np.eye(9)] * 2, counts=[400, 400])
    ct.write_moments(classes, tmp_path / "m.json")
    fitted, fixed = (
        thresholds(f"m.json {score} --rate 0.1")["limit"]["false_alarms"]["worst_case"]
        for score in ("--detector lda", "--linear" + " 1" * 9)
    )
    assert fitted == pytest.approx(0.1 * (1 - 0.15 - 2.326 / 20) ** 2, rel=1e-3) and fitted < fixed
    wide = ct.ClassMoments([[0] * 40], [np.eye(40) * 4], counts=[35])
    ct.write_moments(wide, tmp_path / "m.json")
    assert thresholds("m.json --score 7 --rate 0.1")["worst_case"]["threshold"] == pytest.approx(6)


@pytest.mark.parametrize(
    ("positives", "arguments", "message"),
    [
        ([9.5], f"{LABELLED} --rate 5", "--rate must be a fraction between 0 and 1"),
        ([9.5], f"{LABELLED} --rate 0", "--rate must be a fraction between 0 and 1"),
        ([], f"{LABELLED} --rate 0.1", "only one class, 'fair'"),
        ([np.nan] * 3, f"{LABELLED} --rate 0.1", "only one class, 'fair'"),
        ([-9.5], f"{LABELLED} --rate 0.1", "--direction below"),
        ([9.5], "scores.csv --score risk --label y --rate 0.1", "with --positive"),
        ([9.5], "scores.csv --score risk --positive fraud --rate 0.1", "without --label"),
        ([9.5], "scores.csv --score y --rate 0.1", "a score must be a number"),
        ([9.5], "scores.csv --rate 0.1", "--score"),
        ([9.5], "--mean 0 --sd -1 --rate 0.1", "deviation of class 0 is -1"),
    ],
)
def test_bad_input_is_named(run, save, positives, arguments, message):
    save([0.5, 1.5, 0.7], positives)
    status, out, err = run(arguments)
    assert (status, out) == (2, "") and message in err


def test_infinite_scores_keep_the_order_statistic(thresholds, save, rng):
    negatives = rng.normal(size=200)
    save(negatives, [3, 4])
    finite = thresholds(f"{LABELLED} --rate 0.05")["order_statistic"]
    negatives[negatives.argmin()] = -np.inf
    save(negatives, [3, np.inf])
    assert (
        thresholds(f"{LABELLED} --rate 0.05")["order_statistic"]["threshold"] == finite["threshold"]
    )


def test_a_moments_file_of_one_class(thresholds, tmp_path):
    (tmp_path / "m.json").write_text(
        '{"format": "cantelli.moments/1", '
        '"classes": [{"mean": [0, 0], "covariance": [[2, 0.5], [0.5, 1]]}]}'
    )
    found = thresholds("m.json --detector mahalanobis --rate 0.05")
    assert found["worst_case"]["threshold"] == pytest.approx(40)


def test_printed_digits_are_taken_as_rounded(thresholds):
    coarse, fine = (
        thresholds(f"--mean {mean} --sd {sd} --n 4000 --rate 0.1")["limit"]["threshold"]
        for mean, sd in (("5.0", "0.1"), ("5.0000", "0.1000"))
    )
    assert coarse >= 5.05 + 3 * 0.15 and 5.3 < fine < 5.33


@pytest.mark.parametrize(("column", "option"), [("patient_id", ""), ("ward", "--group ward")])
def test_subjects_raise_the_threshold(run, thresholds, tmp_path, rng, column, option):
    subjects = rng.permutation(2000) // 10
    scores = rng.normal(size=200)[subjects] + 0.3 * rng.normal(size=2000)
    pd.DataFrame({"risk": scores, column: subjects}).to_csv(tmp_path / "s.csv", index=False)
    arguments = "s.csv --score risk --rate 0.05"
    grouped = thresholds(f"{arguments} {option}")["order_statistic"]["threshold"]
    assert grouped == ct.order_statistic_threshold(scores, 0.05, groups=subjects)
    assert grouped > thresholds(f"{arguments} --independent")["order_statistic"]["threshold"]
    assert "200 groups" in run(f"{arguments} {option}")[2]
