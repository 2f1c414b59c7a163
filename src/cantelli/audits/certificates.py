"""Certificates from training moments, for a fixed amount of work that the job's size decides.

Any certificate is valid, and a rough one is only higher. The clock plays no part, so an audit
repeats.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from cantelli.bounds.bayes import worst_case_bayes_error
from cantelli.bounds.error import worst_case_error
from cantelli.model.arrays import Floats
from cantelli.model.class_moments import ClassMoments
from cantelli.model.rule import Rule
from cantelli.proofs.certificate import Certificate
from cantelli.rules.discriminant import pooled_root
from cantelli.rules.linear_scores import LeadMoments
from cantelli.solvers.ellipsoid import Ellipsoid, ellipsoids

# In many dimensions the last steps cost as much as all before them, and gain under 1%.
_STEPS, _WIDE_STEPS = 12, 8
# The Bayes solver adds sets of classes as it goes, and with many classes late steps are dear.
_BAYES_STEPS, _CROWDED_BAYES_STEPS, _CROWD = 40, 26, 15
# A step decomposes a matrix for each class and rival. Below this size, overhead is the cost.
_SMALL = 20
_WORK = 2e8
# Wider rules take hundreds of iterations a step, each as dear as a decomposition.
_WIDEST = 100

type Height = Callable[[Floats], Floats]


def linear_certificates(leads: LeadMoments, training: ClassMoments, rows: int) -> Sequence[Height]:
    """For each class, a function that is at least 1 wherever a linear rule misses it."""
    found = ellipsoids(leads.means, leads.covariances, _tolerance(rows))
    parts = zip(found, training.means, leads.normals, leads.means, strict=True)
    return [partial(_on_leads, *each) for each in parts]


def quadratic_certificates(rule: Rule, training: ClassMoments, rows: int) -> Sequence[Height]:
    """For each class, a function that is at least 1 wherever the rule misses it."""
    size, dimension, tolerance = len(training), training.dimension, _tolerance(rows)
    steps = _STEPS if dimension <= _SMALL else _WIDE_STEPS
    steps *= dimension <= _WIDEST and _affordable(size, dimension)
    bound = worst_case_error(rule, training, tolerance=tolerance, max_steps=steps, progress=False)
    return list(bound.certificate)


def bayes_risks(training: ClassMoments, rows: int) -> Sequence[Height]:
    """For each class, a function that is at least the chance of one randomised rule to miss it."""
    size, center = len(training), training.priors @ training.means
    # Features that were constant in training are dropped, or a row that differs there would
    # cost without bound. Like any projection, that can only raise the Bayes error.
    axes = pooled_root(training)
    if not len(axes):
        axes = np.zeros((1, training.dimension))
    if not _affordable(size, len(axes)):  # keep the directions along which the means differ
        axes = np.linalg.svd((training.means - center) @ axes.T)[2][: size - 1] @ axes
    spreads = [axes @ each.whitening.factor for each in training.moments]
    projected = ClassMoments(
        (training.means - center) @ axes.T, [s @ s.T for s in spreads], priors=training.priors
    )
    steps = _BAYES_STEPS if size <= _CROWD else _CROWDED_BAYES_STEPS
    steps *= _affordable(size, len(axes))
    bound = worst_case_bayes_error(
        projected, tolerance=_tolerance(rows), max_steps=steps, progress=False
    )
    return [partial(_on_axes, risk, center, axes) for risk in bound.certificate]


def _tolerance(rows: int) -> float:
    """A certificate's mean on so many rows has a relative error of about ``rows**-0.5``."""
    return max(0.4 / math.sqrt(rows), 1e-3)


def _on_leads(
    ellipsoid: Ellipsoid | None, center: Floats, normals: Floats, leads: Floats, rows: Floats
) -> Floats:
    return ellipsoid((rows - center) @ normals.T + leads) if ellipsoid else np.ones(len(rows))


def _on_axes(risk: Certificate, center: Floats, axes: Floats, rows: Floats) -> Floats:
    return risk((rows - center) @ axes.T)


def _affordable(classes: int, dimension: int) -> bool:
    return classes * (classes - 1) * (dimension**3 + _SMALL**3) <= _WORK
