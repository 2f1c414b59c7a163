"""Compare `rules.minimax` with LDA on three or more classes, over the five folds of an audit.

    python benchmarks/studies/minimax_study.py [FILE.csv ...]

It runs on iris, wine and digits, and on each file, which holds numbers and a `label` column.
A cell is the held-out error, the total worst case and the largest worst case of a class,
in percent.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import StratifiedKFold

import cantelli as ct
from cantelli.model.tally import Tally
from cantelli.rules.shrinkage import shrunk_classes

RULES = {
    "LDA": ct.rules.lda,
    '`"largest"`': ct.rules.minimax,
    '`"total"`': partial(ct.rules.minimax, objective="total"),
}


def cell(build, X, y):
    codes, figures = np.unique(y, return_inverse=True)[1], []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, codes):
        tallies = [Tally.of(X, train[codes[train] == code]) for code in range(codes.max() + 1)]
        classes = shrunk_classes(tallies, np.bincount(codes) / len(codes))
        rule = build(classes)
        worst = ct.worst_case_error(rule, classes, tolerance=1e-4, progress=False)
        wrong = np.mean(rule.predict(X[test]) != codes[test])
        figures.append([wrong, worst.upper, worst.per_class.max()])
    return " / ".join(f"{100 * each:.1f}" for each in np.mean(figures, axis=0))


def main():
    sets = {n: getattr(datasets, f"load_{n}")(return_X_y=True) for n in ("iris", "wine", "digits")}
    for path in map(Path, sys.argv[1:]):
        table = pd.read_csv(path)
        sets[path.stem] = table.drop(columns="label").to_numpy(float), table["label"].to_numpy()
    print("| Data | " + " | ".join(RULES) + " |\n" + "|---" * 4 + "|")
    for name, (X, y) in sets.items():
        print(f"| {name} | " + " | ".join(cell(build, X, y) for build in RULES.values()) + " |")


if __name__ == "__main__":
    main()
