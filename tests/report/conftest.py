import numpy as np
import pytest
from sklearn.datasets import load_wine

import cantelli as ct

NAMES = ["<script>alert(1)</script>" + " long" * 30 + "W" * 70, "_$x_$ [red] 悪性🙂\x1b[2J", "a&b"]


@pytest.fixture(scope="package")
def names():
    return NAMES


@pytest.fixture(scope="package")
def plain(cancer):
    return ct.audit(*cancer)


@pytest.fixture(scope="package")
def hostile(cancer):
    X, y = cancer[0].iloc[:, 20:23], cancer[1]
    return ct.audit(X.set_axis(NAMES, axis=1), np.where(y == "benign", *NAMES[:2]))


@pytest.fixture(scope="package")
def three():
    X, y = load_wine(return_X_y=True)
    return ct.audit(X[:, [0, 6, 12]], np.array(NAMES)[y], features=NAMES)
