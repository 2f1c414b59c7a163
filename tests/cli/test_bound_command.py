import json
import os
import sys

import numpy as np
import pytest

import cantelli as ct
from cantelli.cli import main
from cantelli.io.published import PublishedRows

TABLE = """feature,class,n,mean,sd
glucose,control,100,5.0,0.5
glucose,disease,64,9.0,1.6
HDL,control,100,1.5,0.2
HDL,disease,25,-0.5,0.5
"""


def assert_same_figures(found, wanted):
    """Equal to 12 decimals, since the rounding of a printed number is worked out in floats."""

    def shortened(document):
        return json.loads(json.dumps(document), parse_float=lambda text: round(float(text), 12))

    assert shortened(found) == shortened(wanted)


@pytest.fixture
def run(capsys, tmp_path):
    def run(arguments, table=None):
        if table is not None:
            (tmp_path / "table.csv").write_text(table, encoding="utf-8")
        file = [] if table is None else [str(tmp_path / "table.csv")]
        return main(["bound", *file, *arguments.split()]), *capsys.readouterr()

    return run


@pytest.fixture
def as_json(run):
    def as_json(arguments, table=None):
        status, out, err = run(f"{arguments} --json", table)
        assert status == 0, err
        return json.loads(out)

    return as_json


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda classes: ct.write_moments(classes, "moments.json") or "moments.json"


def test_two_means_and_sds(run, as_json):
    status, out, err = run("--mean 70 65 --sd 4 3.5")
    assert (status, err) == (0, "") and max(map(len, out.splitlines())) <= 80
    assert all(each in out for each in ("0.251436", "0.346154", "< 67.33", "priors are equal"))
    document = as_json("--mean 70 65 --sd 4 3.5")
    assert [rule["name"] for rule in document["rules"]] == ["lda", "qda", "minimax"]
    assert document["bayes"]["gaussian"] == pytest.approx(0.251436, abs=1e-6)
    worst = document["bayes"]["worst_case"]
    assert (worst["estimate"], worst["limit"]) == (pytest.approx(9 / 26), None)


def test_options_reach_the_library(as_json):
    document = as_json(
        "--mean -7.0000e1 -.500 --se 4.0000 3.0000 --n 100 100 --labels ill well "
        "--positive ILL --cutoff youden --priors well=0.8 ill=0.2 --confidence 0.9"
    )
    expected = ct.rank_features(
        [-70, -0.5],
        [40, 30],
        counts=[100, 100],
        decimals=3,
        labels=["ill", "well"],
        positive="ill",
        cutoff="youden",
        priors=[0.2, 0.8],
        confidence=0.9,
    )
    assert "square root of n" in document.pop("notes")[0]
    assert_same_figures(document, expected.to_dict())
    assert document["direction"] == "below"


@pytest.mark.parametrize(("spread", "sd"), [("std err", 2), ("Std. Dev.", 1), ("std", 1)])
@pytest.mark.parametrize("labels", [["ER+", "ER-"], ["<50", ">50"], ["0.5", "2.5"]])
def test_the_names_of_a_wide_table_are_split_whole(tmp_path, spread, sd, labels):
    names = ",".join(f"mean ({spread}) {label},n_{label}" for label in labels)
    (path := tmp_path / "wide.csv").write_text(f"feature,{names}\nage,70 (1),4,65 (1),4\n")
    table = PublishedRows(path).select(labels)
    assert table.means.tolist() == [[70], [65]] and table.sds.tolist() == [[sd], [sd]]


def test_a_title_that_holds_another_name_for_the_class(tmp_path):
    (path := tmp_path / "t.csv").write_text("Results by class\n\nGroup,mean,sd\nx,5,1\ny,9,2\n")
    assert PublishedRows(path).labels == ("x", "y")


def test_a_negative_label_takes_a_prior(as_json):
    document = as_json("--mean 0 3 --sd 1 1 --labels 1 -1 --priors -1=.9 1=.1 --confidence 0.9")
    assert [each["prior"] for each in document["classes"]] == [0.1, 0.9]


def test_a_moments_file_through_a_pipe(saved, monkeypatch):
    file = saved(ct.ClassMoments([0, 3], [1, 2], counts=[50, 60]))
    for command in (["summarize", "-", "--output", "copy.json"], ["bound", "-"]):
        source, sink = os.pipe()
        with open(file, "rb") as stored, open(sink, "wb") as pipe:
            pipe.write(stored.read())
        with open(source) as stdin:
            monkeypatch.setattr(sys, "stdin", stdin)
            assert main(command) == 0
    assert ct.read_moments("copy.json").counts.tolist() == [50, 60]


def test_the_printed_cutoff_does_not_round_onto_a_class_without_spread(run):
    assert "> 4.999999995" in run("--mean 0 5 --sd 2 0")[1]
    assert "> 1000000000.002" in run("--mean 1e9 1000000000.006 --sd 0.001 0.002")[1]


def test_three_means_get_the_rules(as_json):
    assert as_json("--mean 0 2e200 4e200 --sd 1e200 1e200 1e200")["bayes"]["gaussian"] == (
        pytest.approx(0.2115, abs=1e-3)
    )


def test_a_table_gives_the_ranking(as_json):
    for flag in ("", "--per-feature"):
        expected = ct.rank_features(
            [[5, 1.5], [9, -0.5]],
            [[0.5, 0.2], [1.6, 0.5]],
            counts=[[100, 100], [64, 25]],
            features=["glucose", "HDL"],
            labels=["control", "disease"],
            simultaneous=not flag,
            decimals=1,
        )
        found = as_json(f"--positive disease {flag}", TABLE)
        assert_same_figures(found, expected.to_dict() | {"notes": []})


@pytest.mark.parametrize(
    "table",
    [
        TABLE.replace("feature,class,n,mean,sd", "Variable,Group,N,Mean (mmol/L),Std. Dev."),
        TABLE.replace("sd\n", "std\n").replace("glucose,d", ",d").replace("HDL,d", ",d"),
        TABLE.replace(",", ";").replace(".", ","),
        "Table 2. Results by group\n\n" + TABLE.replace("class", "Group"),
        TABLE.replace("HDL,control", "Lipids,,,,\nHDL,Control"),
        TABLE + "glucose,total,164,6.6,2.2\n",
        "Marker,Group,n,Mean ± SD\nglucose,control,100,5.0 ± 0.5\n,disease,64,9.0±1.6\n"
        "HDL,control,100,1.5 +/- 0.2\n,disease,25,\u22120.5 ± 0.5\n",
        "feature,n_control,mean_control,sd_control,mean_disease,sd_disease,n_disease,p\n"
        "glucose,100,5.0,0.5,9.0,1.6,64,<0.01\nStatus,,,,,,,\nHDL,100,1.5,0.2,-0.5,0.5,25,0.2\n",
        "Variable;control mean ± SD;Control n;disease mean ± SD;n (disease);Mean difference\n"
        "glucose;5,0 ± 0,5;100;9,0 ± 1,6;64;4\nHDL;1,5 ± 0,2;100;-0,5 ± 0,5;25;-2\n",
    ],
)
def test_tables_as_people_type_them(as_json, table):
    options = "--positive disease --negative control"
    assert as_json(options, table)["markers"] == as_json(options, TABLE)["markers"]


@pytest.mark.parametrize(
    "table",
    [
        "Marker,Group,n,Mean,SEM\nglucose,control,100,5,0.05\n,disease,64,9,0.2\n"
        "HDL,control,100,1.5,0.02\n,disease,25,-0.5,0.1\n",
        "Marker;Group;n;Mean (SE)\nglucose;;;\n;control;100;5 (0,05)\n;disease;64;9 (0,2)\n"
        "HDL;;;\n;control;100;1,5 (0,02)\n;disease;25;-0,5(0,1)\n",
    ],
)
def test_standard_errors_and_their_rounding_become_those_of_sds(tmp_path, table):
    (path := tmp_path / "table.csv").write_text(table)
    summary = PublishedRows(path).select(["control", "disease"]).summary
    np.testing.assert_allclose(summary.means, [[5, 1.5], [9, -0.5]])
    np.testing.assert_allclose(summary.sds, [[0.5, 0.2], [1.6, 0.5]])
    np.testing.assert_allclose(summary.mean_rounding, [[0.5, 0.05], [0.5, 0.05]])
    np.testing.assert_allclose(summary.sd_rounding, [[0.05, 0.05], [0.4, 0.25]])


@pytest.mark.parametrize("typed", [True, False])
@pytest.mark.parametrize(
    ("spread", "means", "spreads", "least", "most"),
    [
        ("se", ("5.0", "5.2"), ("0.0", "0.0"), 0.999, 1),
        ("se", ("5.0", "50.0"), ("0.0", "0.0"), 1 / (1 + 22.45**2 / 10), 0.05),
        ("sd", ("0.9", "1.2"), ("0.1", "0.1"), 1 / (1 + (0.1 / 0.15) ** 2), 0.75),
        ("sd", ("9e-1", "1.2E0"), ("1e-1", ".1"), 1 / (1 + (0.1 / 0.15) ** 2), 0.75),
        ("sd", ("0.9000", "1.2000"), ("0.1000", "0.1000"), 1 / (1 + 1.5**2), 0.34),
    ],
)
def test_a_limit_covers_all_that_rounds_to_the_digits(
    as_json, typed, spread, means, spreads, least, most
):
    if typed:
        document = as_json(f"--mean {' '.join(means)} --{spread} {' '.join(spreads)} --n 4000 4000")
    else:
        rows = (f"{label},4000,{means[label]},{spreads[label]}\n" for label in range(2))
        document = as_json("", f"class,n,mean,{spread}\n{''.join(rows)}")
    assert least <= document["error"]["worst_case"]["limit"] <= most
    assert least / 2 <= document["bayes"]["worst_case"]["limit"] <= most / 2


@pytest.mark.parametrize("sd", ["0.1", "0.0"])
def test_the_limits_of_three_typed_classes_cover_their_rounding(as_json, sd):
    document = as_json(f"--mean 0.9 1.2 5.0 --sd {sd} {sd} {sd} --n 4000 4000 4000")
    truth = ct.ClassMoments([0.95, 1.15, 4.95], np.full(3, float(sd) + 0.05) ** 2)
    assert document["bayes"]["worst_case"]["limit"] >= ct.worst_case_bayes_error(truth).upper


def test_too_many_classes_are_refused_before_any_work(run, saved):
    means = " ".join(map(str, range(1000)))
    file = saved(ct.ClassMoments(np.arange(1000), np.ones(1000)))
    for arguments in (f"--mean {means} --sd{' 1' * 1000}", file):
        status, out, err = run(arguments)
        assert (status, out) == (2, "") and "1,000 classes" in err and "up to 100" in err


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.replace("0.2", "-0.2"), "deviation of class 'control' for feature 'HDL' is -0.2"),
        (TABLE.replace("HDL,disease,25,-0.5,0.5\n", ""), "class 'disease' of feature 'HDL'"),
        (TABLE.replace("64", ""), "line 3 has no n for class 'disease' of feature 'glucose'"),
        (TABLE.replace(",1.6", ","), "line 3 has no standard deviation"),
        (TABLE.replace("HDL", "glucose"), "lines 2 and 4 both hold class 'control'"),
        (TABLE.replace("HDL,disease", "HDL,"), "line 5 has a mean but no class"),
        (TABLE.replace("HDL,disease", "HDL,diseased"), "3 classes"),
        (TABLE.replace(",sd", ",error"), "standard deviations or standard errors"),
        (TABLE.replace(",sd", ",SD (SE)"), "standard deviations or standard errors"),
        (TABLE.replace("mean,sd", "median,IQR"), "Medians and quartiles"),
        (TABLE.replace("HDL", "HDL median (IQR)"), "Medians and quartiles"),
        (TABLE.replace("HDL", "Male n (%)"), "a count, not a mean"),
        (TABLE + "Values are means ± SEM,,,,\n", "speaks of a standard error"),
        (TABLE.replace("n,mean,sd", "patients,mean,se"), "size of its group"),
        ("class,mean\na,70 ± 4\nb,65 ± 3\n", "standard deviations or standard errors"),
        ("class,mean (sd)\na,70 (65-75)\nb,65 (3)\n", "line 2"),
        ("class,mean,sd\na,70,4\n", "only one class"),
        ("feature,cases,controls\nage,70 ± 4,65 ± 3\n", "a row for each feature and class"),
        ("feature,mean_a,sd_a,mean_b,se_b\nage,70,4,65,1\n", "deviations or standard errors"),
        ("Outcome,age_mean,age_sd,bmi_mean,bmi_sd\n0,31,9,30,7\n1,37,9,35,7\n", "features or"),
        ("feature,mean1,sd1,mean2,sd2\nage,70,4,,3\n", "line 2 has no mean for class 2"),
        ("feature,mean_a,sd_a,mean_b,sd_b\nage,70,4,65,x\n", "line 2, column 'sd_a or sd_b'"),
        ("Table 1\nGroup;Mean;SD\nA;1,500;2\n\nB;2;1", "may mark thousands"),
        ("x,y,label\n1,2,a\n3,4,b\n", "cantelli audit"),
    ],
)
def test_a_doubtful_table_is_refused_by_its_cause(run, table, message):
    status, out, err = run("", table)
    assert (status, out) == (2, "") and message in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give a FILE"),
        ("--mean 70 65", "one of --sd"),
        ("--mean 70 65 --sd 4 3 --se 1 1", "one of --sd"),
        ("--mean 70 65 --se 4 3", "size of its group"),
        ("--mean 70 65 --sd 4 -3.5", "deviation of class 1 is -3.5"),
        ("--mean 70 65 --se -4 3 --n 9 9", "standard error of class 0 is -4"),
        ("--mean 70 65 --sd 4", "--sd must hold one number for each class"),
        ("--mean 70 --sd 4", "only one class"),
        ("--mean 70 6five --sd 4 3", "--mean takes numbers; got '70 6five'"),
        ("--mean 70 0e999 --sd 4 3 --n 9 9", "last digit"),
        ("--mean 70 nan --sd 4 3", "finite"),
        ("--mean 70 65 --sd 4 3 --positive ill", "no class 'ill'"),
        ("--mean 70 65 --sd 4 3 --priors half half", "--priors takes"),
        ("--mean 70 65 --sd 4 3 --priors 0=.5 0=.2 1=.8", "0 is repeated"),
        ("table.csv --mean 70 65", "--mean can't be used with a FILE"),
    ],
)
def test_bad_options_are_named(run, arguments, message):
    status, out, err = run(arguments)
    assert (status, out) == (2, "") and message in err


def test_a_moments_file_gives_the_three_rules(run, as_json, saved, cancer):
    X = cancer[0].iloc[:, 20:23]
    file = saved(ct.ClassMoments.from_data(X, cancer[1]))
    assert "priors are the class shares" in " ".join(run(file)[1].split())
    classes = ct.ClassMoments.from_data(X, cancer[1], priors="equal")
    document = as_json(f"{file} --priors equal")
    for rule in document["rules"]:
        bound = ct.worst_case_error(getattr(ct.rules, rule["name"])(classes), classes)
        assert rule["worst_case"]["estimate"] == pytest.approx(bound.upper)
        assert rule["worst_case"]["limit"] == pytest.approx(bound.limit())
        limits = [each["worst_case"]["limit"] for each in rule["per_class"]]
        assert np.mean(limits) == pytest.approx(bound.limit())
    bayes = ct.worst_case_bayes_error(classes)
    assert document["bayes"]["worst_case"]["limit"] == pytest.approx(bayes.limit())


def test_rules_fitted_to_noise_promise_nothing(run, as_json, saved, rng):
    def noise(rows):
        return saved(ct.ClassMoments.from_data(rng.normal(size=(2 * rows, 30)), [0, 1] * rows))

    document = as_json(noise(32))
    assert document["in_sample"] and document["bayes"]["gaussian"] < 0.01
    for each in (*document["rules"], document["bayes"]):
        assert each["worst_case"]["limit"] >= 0.5 and not each["worst_case"]["informative"]
    status, _, err = run(noise(20))
    assert status == 2 and "audit" in err


def test_the_report_says_what_widened_the_limits(run):
    def text(arguments):
        return " ".join(run(arguments)[1].split())

    assert "long tail" in text("--mean 1.6 9.0 --sd 2.1 9.5 --n 300 300")
    ordinary = text("--mean 70 65 --sd 4 3.5 --n 120 80")
    assert "rounding" in ordinary and "long tail" not in ordinary
    assert "rounding" not in text("--mean 70 65 --sd 4 3.5")


def test_dependent_rows_count_for_less_in_the_priors(run, saved):
    def classes(counts, **options):
        return ct.ClassMoments([9, 9], [1, 1], counts=counts, priors="counts", **options)

    grouped = classes([900, 100], effective_counts=[90, 10])
    limit = ct.worst_case_bayes_error(grouped).limit()
    assert limit == pytest.approx(ct.worst_case_bayes_error(classes([90, 10])).limit())
    assert "worth 100 independent" in " ".join(run(saved(grouped))[1].split())
