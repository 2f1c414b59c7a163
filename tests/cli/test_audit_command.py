import json
import subprocess
import sys

import pytest
from sklearn.datasets import load_wine

import cantelli as ct
from cantelli.cli import main


@pytest.fixture
def run(capsys):
    def run(*arguments):
        return main(["audit", *map(str, arguments)]), *capsys.readouterr()

    return run


@pytest.fixture
def file(tmp_path, cancer):
    cancer[0].assign(label=cancer[1]).to_csv(tmp_path / "cancer.csv", index=False)
    return tmp_path / "cancer.csv"


def test_file_example_and_python_agree(run, file, cancer):
    expected = ct.audit(*cancer)
    assert run(file, "--label", "label") == (0, f"{expected}\n", "")
    status, out, _ = run("--example", "breast-cancer", "--json")
    assert status == 0 and json.loads(out) == expected.to_dict()


def test_the_report_shows_every_figure_in_80_columns(run, cancer):
    lines, result = run("--example", "breast-cancer")[1].splitlines(), ct.audit(*cancer)
    assert max(map(len, lines)) <= 80
    for rule in result.rules:
        row = next(line for line in lines if line.startswith(f"{rule.name}  ")).split()
        shown = [float(cell.rstrip("%")) / 100 for cell in row[1:6]]
        held_out, worst = rule.held_out, rule.worst_case
        figures = [held_out.estimate, held_out.limit, rule.gaussian, worst.estimate, worst.limit]
        assert shown == pytest.approx(figures, abs=1e-3)
        assert shown[1] >= held_out.limit and shown[4] >= worst.limit
        assert ("uninformative" in row) != worst.informative


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--max-error", 0.35], 0, "Gate passed"),
        (["--max-error", 0.2], 1, "is above 20%"),
        (["--max-error", 1, "--rule", "qda"], 1, "is uninformative"),
    ],
)
def test_gate(run, options, status, message):
    got, out, err = run("--example", "breast-cancer", "--json", *options)
    assert got == status and message in err
    gate = json.loads(out)["gate"]
    assert gate["passed"] == (status == 0) == (gate["drift_tolerance"] is not None)


def test_the_report_gives_the_drift_within_the_gate(run, cancer):
    out = " ".join(
        run("--example", "breast-cancer", "--max-error", 0.35, "--rule", "lda")[1].split()
    )
    shift = ct.audit(*cancer).drift_tolerance(0.35, "lda")
    assert f"may shift by {shift} of its standard deviations before" in out and "passes 35%" in out


def test_scores(run, file, cancer):
    options = ["--score", "worst radius", "--positive", "Malignant", "--threshold", 16.8]
    expected = ct.audit_scores(
        cancer[0]["worst radius"], cancer[1], positive="malignant", threshold=16.8, order=4
    )
    assert run(file, "--label", "label", *options, "--order", 4) == (0, f"{expected}\n", "")
    status, _, err = run(file, "--label", "label", *options, "--max-error", 0.01)
    assert status == 1 and "limit of the model" in err


def test_a_missing_score_is_refused(run, tmp_path):
    (tmp_path / "t.csv").write_text("y,p\n" + "a,0.1\nb,0.8\n" * 9 + "a,NA\n")
    options = ["--label", "y", "--score", "p", "--positive", "b", "--threshold", -0.5]
    status, _, err = run(tmp_path / "t.csv", *options)
    assert status == 2 and "'p' is missing in 1 of the rows" in err


@pytest.mark.parametrize(
    ("tokens", "benign"),
    [(["equal"], 0.5), ([0.9, 0.1], 0.9), (["0.9,0.1"], 0.9), (["malignant=.2", "benign=.8"], 0.8)],
)
def test_priors(run, tokens, benign):
    out = run("--example", "breast-cancer", "--json", "--priors", *tokens)[1]
    assert json.loads(out)["classes"][0]["prior"] == benign


def test_groups_and_notes(run, tmp_path, cancer):
    table = cancer[0].assign(label=cancer[1], ward=[row // 3 for row in range(569)])
    table.to_csv(tmp_path / "t.csv")
    _, out, err = run(tmp_path / "t.csv", "--label", "label", "--group", "ward", "--json")
    notes = json.loads(out)["notes"]
    assert "row names" in notes[0] and "190 groups" in notes[1]
    assert err.splitlines() == [f"note: {note}" for note in notes]


def test_labels_stay_text(run, tmp_path, cancer):
    names = {"benign": "[red]:smile:\x1b[2J", "malignant": "x" * 200}
    cancer[0].assign(label=[names[each] for each in cancer[1]]).to_csv(tmp_path / "t.csv")
    out = run(tmp_path / "t.csv", "--label", "label")[1]
    assert "[red]:smile:\\x1b[2J" in out and "\x1b" not in out
    assert max(map(len, out.splitlines())) <= 80


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv", "--label", "label"], "can't read missing.csv"),
        ([".", "--label", "label"], "can't read ."),
        (["FILE", "--label", "class"], "no column 'class'. Its columns are 'mean radius', "),
        (["FILE"], "--label"),
        (["FILE", "--example", "breast-cancer"], "--example takes no FILE"),
        (["--example", "iris"], "iris"),
        (["FILE", "--label", "mean radius"], "a measurement or an identifier"),
        (["FILE", "--label", "label", "--priors", "-0.1", "1.1"], "negative"),
        (["FILE", "--label", "label", "--priors", "even"], "--priors takes"),
        (["FILE", "--label", "label", "--max-error", "25"], "fraction"),
        (["FILE", "--label", "label", "--colour"], "--colour"),
        (["FILE", "--label", "label", "--score", "mean area"], "--positive"),
        (["FILE", "--label", "label", "--order", "4"], "--order can't be used without --score"),
        (["FILE", "--label", "label", "--rule", "model"], "--rule is 'model' with --score"),
    ],
)
def test_bad_input_gives_a_message_and_no_number(run, file, arguments, message):
    status, out, err = run(*(file if each == "FILE" else each for each in arguments))
    assert (status, out) == (2, "") and message in err


def test_three_classes_with_priors_and_a_gate(run, tmp_path):
    X, y = load_wine(return_X_y=True, as_frame=True)
    X.assign(cultivar=y).to_csv(tmp_path / "wine.csv", index=False)
    arguments = [tmp_path / "wine.csv", "--independent", "--label", "cultivar"]
    arguments += ["--priors", "2=.5", "0=.2", "1=.3"]
    expected = ct.audit(X, y, priors=[0.2, 0.3, 0.5], independent=True)
    assert run(*arguments) == (0, f"{expected}\n", "")
    status, out, err = run(*arguments, "--json", "--max-error", 0.01)
    document = json.loads(out)
    assert status == 1 and not document.pop("gate")["passed"] and "Gate failed" in err
    assert document == expected.to_dict()
    status, out, err = run(*arguments[:5], 0.5, 0.5)
    assert (status, out) == (2, "") and "one number for each class (0, 1, 2)" in err


def test_exit_status_of_the_process():
    command = [sys.executable, "-m", "cantelli", "audit", "--example", "breast-cancer"]
    done = subprocess.run([*command, "--max-error", "0.1"], capture_output=True, text=True)
    assert done.returncode == 1 and "Bayes error" in done.stdout
