import html
import json
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import cantelli as ct
from cantelli.cli import main
from cantelli.cli.output import tell
from cantelli.decisions.moment_errors import moment_errors

TABLE = "feature,class,n,mean,sd\na,well,90,5,0.5\na,ill,80,9,1.5\nb,well,90,1,1\nb,ill,80,1,2\n"
AUDIT = ["audit", "my rows.csv", "--label", "y"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, rng):
    monkeypatch.chdir(tmp_path)
    y = np.arange(300) % 3
    X = rng.normal(size=(300, 3)) + 6 * np.eye(3)[y]
    lines = [
        ",".join(map(str, [*row, label])) for row, label in zip(X, y, strict=True) if label < 2
    ]
    Path("my rows.csv").write_text("\n".join(["p,q,r,y", *lines]))
    Path("table.csv").write_text(TABLE)
    ct.write_moments(ct.ClassMoments.from_data(X[y < 2], y[y < 2]), "two.json")
    ct.write_moments(ct.ClassMoments.from_data(X, y), "three.json")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (
            [*AUDIT, "--drop", "q", "--drop", "r", "--seed", "7", "--positive", "0"],
            "of class 0, the",
        ),
        ([*AUDIT, "--max-error", "0.001", "--json"], "Gate failed"),
        ([*AUDIT, "--rule", "qda", "--priors", "0.9", "0.1"], "<h1>The qda rule"),
        ([*AUDIT, "--score", "q", "--positive", "1", "--threshold", "-0.5"], "<h1>The model"),
        (["bound", "table.csv", "--positive", "well"], "picks well where a is below 6"),
        (["bound", "--mean", "-1", "5", "--sd", "1", "2"], "at most 20.0% of the time"),
        (["bound", "--mean", "1", "1", "--sd", "1", "2"], "there is no cut-off"),
        (["bound", "two.json"], "What the bad case looks like"),
        (["bound", "two.json", "--priors", "1", "0"], "no better than guessing"),
        (["bound", "three.json"], "Which classes can be confused"),
    ],
)
def test_a_page_comes_with_the_usual_output_and_its_command_repeats_it(
    arguments, expected, capsys, tmp_path
):
    status, (out, err) = main([*arguments, "--html", "out.html"]), capsys.readouterr()
    page = Path("out.html").read_text("utf-8")
    assert status == ("Gate failed" in page) and "Wrote out.html." in err
    assert expected in page and str(tmp_path) not in page
    assert "gate" in json.loads(out) if "--json" in arguments else "uess" in out

    program, *again = shlex.split(html.unescape(re.findall("<code>(.*)</code>", page)[-1]))
    Path("out.html").unlink()
    assert (program, main(again), capsys.readouterr().out) == ("cantelli", status, out)
    assert Path("out.html").read_text("utf-8") == page


@pytest.mark.parametrize("command", [["audit", "--label", "none"], ["bound", "--positive", "none"]])
@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("table.csv", "would replace the input"),
        ("link.html", "would replace the input"),
        ("missing/out.html", "a folder that exists"),
        ("x" * 300, "can't write"),
        (".", "the name of a file"),
        ("-", "the name of a file"),
    ],
)
def test_a_bad_path_is_refused_before_the_input_is_read(command, path, message, capsys):
    Path("link.html").symlink_to("table.csv")
    before = sorted(Path().iterdir())
    assert main([command[0], "table.csv", *command[1:], f"--html={path}"]) == 2
    assert message in capsys.readouterr().err
    assert Path("table.csv").read_text() == TABLE and sorted(Path().iterdir()) == before


def test_redirected_input_is_not_replaced(monkeypatch, capsys):
    with open("my rows.csv") as file:
        monkeypatch.setattr(sys, "stdin", file)
        assert main(["audit", "-", "--label", "y", "--html", "my rows.csv"]) == 2
    assert "would replace the input" in capsys.readouterr().err


def test_a_message_is_wrapped_on_a_terminal_only(capsys, monkeypatch):
    tell(message := "note: " + "word " * 40 + "\x1b[2J")
    assert capsys.readouterr().err == message.replace("\x1b", "\\x1b") + "\n"
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    tell(message)
    lines = capsys.readouterr().err.splitlines()
    assert len(lines) == 3 and max(map(len, lines)) <= 80


@pytest.mark.parametrize("command", ["audit", "bound", "threshold"])
def test_help_has_examples_that_are_not_broken_across_lines(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert main([command, "--help"]) == 0
    out = capsys.readouterr().out
    examples = re.findall(
        f"`(cantelli {command} .*)`",
        getattr(sys.modules[f"cantelli.cli.{command}"], command).__doc__,
    )
    assert examples and all(each in out for each in examples)
    assert max(map(len, out.splitlines())) <= 80 and "\x1b" not in out


@pytest.mark.parametrize("positive", ["disease", "healthy"])
def test_a_moments_page_detects_the_class_that_is_asked_for(positive, tmp_path):
    classes = ct.ClassMoments([6, 0], [4, 1], labels=["disease", "healthy"])
    ct.write_moments(classes, source := tmp_path / "moments.json")
    page = tmp_path / "page.html"
    assert main(["bound", str(source), "--positive", positive, "--html", str(page)]) == 0
    assert f"detections of {positive}" in page.read_text(encoding="utf-8")
    assert moment_errors(classes).separation(positive).worst_roc.auc == pytest.approx(36 / 41)


def test_an_exact_worst_case_is_rounded_to_the_safe_side(capsys):
    main(["bound", "--mean", "70", "65", "--sd", "4", "3.5"])
    worst = next(line for line in capsys.readouterr().out.splitlines() if "at worst  " in line)
    assert "30.7%" in worst and "69.3%" in worst  # of 4/13 and 9/13
