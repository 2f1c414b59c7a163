"""Every command in the README, the manual and --help runs, and prints what is shown under it."""

import contextlib
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import cantelli as ct
from cantelli.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("src/*/cli/*.py"))]
CLUSTER = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
# A command, perhaps on several lines. After a prompt, the rest of the block is its output.
COMMAND = re.compile(r"^ *(\$ |Example: |- )?`?cantelli (\w+ (?:\\\n|[^`\n])*)`?$", re.MULTILINE)


def documented():
    found = {}
    for page in PAGES:
        text = page.read_text()
        for match in COMMAND.finditer(text):
            shown = text[match.end() :].partition("```")[0] if match[1] == "$ " else ""
            words = shlex.split(re.sub(r"\\+\n", " ", match[2]), comments=True)
            found.setdefault(tuple(words), []).extend(shown.split("\n"))
    return found


DOCUMENTED = documented()


@pytest.fixture(scope="module")
def files(tmp_path_factory, cancer):
    """The files that the examples name."""
    folder, (X, y) = tmp_path_factory.mktemp("files"), cancer
    tumours = X.assign(diagnosis=y)
    patients = [f"P{row // 2}" for row in range(len(y))]
    tumours.assign(patient=patients).to_csv(folder / "biopsies.csv", index=False)
    tumours.to_csv(folder / "tumours.csv", index_label="id")
    tumours[:300].to_csv(folder / "north.csv", index=False)
    tumours[300:].to_csv(folder / "south.csv.gz", index=False)
    ct.write_moments(ct.ClassMoments.from_data(X[:300], y[:300]), folder / "north.json")
    ct.write_moments(ct.ClassMoments.from_data(X, y), folder / "moments.json")

    truth = np.repeat([0, 1], [900, 100])
    scores = np.random.default_rng(0).normal(0.2 + 0.6 * truth, 0.1)
    for name, labels in (("test.csv", ["no", "yes"]), ("risk.csv", ["good", "bad"])):
        pd.DataFrame({"y": np.take(labels, truth), "p": scores}).to_csv(folder / name, index=False)
    ct.write_moments(ct.ClassMoments([[0, 0], [30, 30]], [np.eye(2)] * 2), folder / "noise.json")
    markers = re.search(r"feature,class,[^`]*", (ROOT / "docs/published.md").read_text())
    (folder / "markers.csv").write_text(markers[0])
    return folder


@pytest.mark.parametrize("name", ["audit", "bound", "threshold", "summarize", "reproduce"])
def test_help_has_an_example_that_is_run_here(name, capsys):
    assert main([name, "--help"]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert any(f"cantelli {shlex.join(words)}" in shown for words in DOCUMENTED if words[0] == name)


@pytest.mark.parametrize("arguments", DOCUMENTED, ids=" ".join)
def test_a_documented_command(arguments, files, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(files, tmp_path / "here"))
    with contextlib.ExitStack() as stack:
        words = list(arguments)
        if "--scheduler" in words:  # whatever the page says, only a cluster of our own is called
            cluster = LocalCluster(n_workers=1, processes=False, **CLUSTER)
            words[words.index("--scheduler") + 1] = stack.enter_context(cluster).scheduler_address
        status = main(words)
    out, err = capsys.readouterr()
    assert status == 0 or (status == 1 and "Gate failed" in err), err
    assert set(DOCUMENTED[arguments]) - {"", "..."} <= set(out.split("\n"))
