"""Data to try the commands on."""

from importlib.metadata import distribution

import numpy as np

from cantelli.io.rows import LabelledRows

_MEASURES = (
    *("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity"),
    *("concave points", "symmetry", "fractal dimension"),
)


def breast_cancer() -> LabelledRows:
    """Wolberg, Street and Mangasarian's diagnostic data, from scikit-learn's copy.

    The file is read directly, since importing scikit-learn takes longer than the audit.
    """
    path = distribution("scikit-learn").locate_file("sklearn/datasets/data/breast_cancer.csv")
    header, *lines = path.read_text().splitlines()
    table = np.loadtxt(lines, delimiter=",")
    labels = np.array(header.split(",")[2:])[table[:, -1].astype(int)]
    names = (
        form.format(each) for form in ("mean {}", "{} error", "worst {}") for each in _MEASURES
    )
    return LabelledRows(table[:, :-1], labels, tuple(names))
