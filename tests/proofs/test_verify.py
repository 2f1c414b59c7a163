"""``verify`` must reject every kind of forgery."""

from dataclasses import replace

import numpy as np
import pytest

import cantelli as ct

CLASSES = ct.ClassMoments(
    [[0, 0], [4, 1]], [[[1, 0.3], [0.3, 1]], [[2, 0], [0, 0.5]]], priors=[0.4, 0.6]
)
BOUNDS = {
    "region": lambda: ct.worst_case_probability(
        ct.Quadratic([[1, 0], [0, -1]], [1, 2], -9), CLASSES[0]
    ),
    "half-space": lambda: ct.worst_case_probability(ct.Quadratic(None, [1, 2], -9), CLASSES[0]),
    "far tail": lambda: ct.worst_case_probability(
        ct.Quadratic(np.eye(2), [1, 2], -1e12), CLASSES[0]
    ),
    "error": lambda: ct.worst_case_error(ct.rules.qda(CLASSES), CLASSES),
    "bayes": lambda: ct.worst_case_bayes_error(CLASSES),
}


@pytest.fixture(params=BOUNDS)
def bound(request):
    honest = BOUNDS[request.param]()
    assert honest.verify()
    return honest


def forge(bound, part, change):
    """Change a certificate or witness; where there is one for each class, the first."""
    old = getattr(bound, part)
    vars(bound)[part] = (change(old[0]), *old[1:]) if isinstance(old, tuple) else change(old)


@pytest.mark.parametrize("factor", [0.5, 1 - 1e-6, 1 + 1e-6, np.nan])
@pytest.mark.parametrize("name", ["upper", "lower"])
def test_value(bound, name, factor):
    vars(bound)[name] *= factor
    with pytest.raises(ct.ProofError, match=name):
        bound.verify()


def test_value_of_one_class():
    bound = BOUNDS["error"]()
    bound.per_class[:] += [0.06, -0.04]  # the total stays
    with pytest.raises(ct.ProofError, match="class 0"):
        bound.verify()


def test_certificate_shrunk_to_fit_a_lower_value(bound):
    factor = 1 - 1e-5
    forge(bound, "certificate", lambda f: replace(f, matrix=f.matrix * factor))
    if isinstance(bound, ct.ErrorBound):
        bound.per_class[0] *= factor
        vars(bound)["upper"] = float(CLASSES.priors @ bound.per_class)
    else:
        vars(bound)["upper"] *= factor
    with pytest.raises(ct.ProofError, match="below 1"):
        bound.verify()


@pytest.mark.parametrize(
    "change",
    [
        lambda f: replace(f, matrix=-f.matrix),
        lambda f: replace(f, matrix=f.matrix * np.nan),
        lambda f: replace(f, matrix=f.matrix[1:]),
        lambda f: replace(f, axes=f.axes * 0.999),
        lambda f: replace(f, center=f.center + 0.01),
        lambda f: ct.Certificate.constant(0.0, f.center, 1e30),
    ],
)
def test_certificate(bound, change):
    forge(bound, "certificate", change)
    with pytest.raises(ct.ProofError, match="certificate"):
        bound.verify()


@pytest.mark.parametrize("multiplier", [-1.0, 0.0, np.inf, np.nan, 1e30])
def test_multiplier(multiplier):
    bound = BOUNDS["region"]()
    forge(bound, "certificate", lambda f: replace(f, multiplier=multiplier))
    with pytest.raises(ct.ProofError, match="certificate"):
        bound.verify()


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda w: replace(w, points=w.points + 1e-6), "mean"),
        (lambda w: replace(w, points=w.points * (1 + 1e-6)), "covariance"),
        (lambda w: replace(w, weights=w.weights * 1.001), "sum to"),
        (lambda w: replace(w, weights=-w.weights), "negative"),
        (lambda w: replace(w, points=w.points[1:]), "dimension"),
        (lambda w: replace(w, points=-w.points), "attains"),  # the same moments, but harmless
    ],
)
def test_witness(bound, change, fault):
    forge(bound, "witness", change)
    with pytest.raises(ct.ProofError, match=fault):
        bound.verify()


@pytest.mark.parametrize("multiplier", [1e6, 1e12, 1e13, 1e14, 1e20])
def test_a_huge_multiplier_cannot_erase_a_thin_region(multiplier):
    honest = ct.worst_case_probability(ct.Quadratic(-1, 4, -4), ct.Moments(0, 1))
    forged = replace(honest, upper=0.0)
    forge(forged, "certificate", lambda f: ct.Certificate.constant(0.0, f.center, multiplier))
    with pytest.raises(ct.ProofError, match="certificate"):
        forged.verify()


def test_cancelling_terms_cannot_hide_a_negative_polynomial():
    honest = ct.worst_case_bayes_error(ct.ClassMoments([0, 2], [1, 1]))
    forged, huge = replace(honest, upper=0.0, per_class=np.zeros(2)), 1e10
    matrix = np.array([[huge - 1, -huge, 0], [-huge, huge, 0], [0, 0, 1]])
    vars(forged)["certificate"] = tuple(
        replace(f, axes=np.ones((2, 1)), matrix=matrix * share)
        for f, share in zip(honest.certificate, (1, 0), strict=True)
    )
    with pytest.raises(ct.ProofError, match="certificate"):
        forged.verify()
