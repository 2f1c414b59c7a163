"""Data to try the commands on."""

from importlib.metadata import distribution

import numpy as np

from cantelli.model.labels import encode
from cantelli.model.table import ArrayTable, Block

_MEASURES = (
    *("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity"),
    *("concave points", "symmetry", "fractal dimension"),
)


def breast_cancer() -> ArrayTable:
    """Wolberg, Street and Mangasarian's diagnostic data, from scikit-learn's copy.

    The file is read directly, since importing scikit-learn takes longer than the audit.
    """
    path = distribution("scikit-learn").locate_file("sklearn/datasets/data/breast_cancer.csv")
    header, *lines = path.read_text().splitlines()
    table = np.loadtxt(lines, delimiter=",")
    labels, codes = encode(
        np.take(header.split(",")[2:], table[:, -1].astype(int)), len(table), "y"
    )
    names = (
        form.format(each) for form in ("mean {}", "{} error", "worst {}") for each in _MEASURES
    )
    return ArrayTable(Block(table[:, :-1], codes, None), tuple(names), labels)
