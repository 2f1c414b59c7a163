"""Worst-case errors and ROC curves as tables, for a notebook."""

from typing import Any

from cantelli.decisions.roc import Roc
from cantelli.gaussian.error import GaussianError
from cantelli.proofs.bound import ClassBound, ErrorBound
from cantelli.report.tables import Part, Row, Table
from cantelli.report.words import area, class_name, level, percent, printable, success

_RATES = (0.001, 0.01, 0.05, 0.1, 0.2, 0.5)


def error_parts(bound: ClassBound[Any, Any]) -> list[Part]:
    classes = zip(bound.labels, bound.classes.priors, bound.per_class, strict=True)
    rows = [
        Row([printable(label), percent(prior), percent(error, up=True)])
        for label, prior, error in classes
    ]
    rows.append(Row(["All classes", "", percent(bound.upper, up=True)], apart=True))
    kind = "error of the rule" if isinstance(bound, ErrorBound) else "Bayes error"
    text = f"The worst-case {kind} for these moments, with no allowance for sampling error."
    if bound.solution.limit(0.95, False) is not None:
        limit = percent(bound.limit(0.95), up=True)
        text += f" They come from a sample, and the approximate 95% upper limit is {limit}."
    return [text, Table("Class", [], ["Prior", "Worst case"], rows)]


def gaussian_parts(error: GaussianError) -> list[Part]:
    classes = zip(error.labels, error.priors, error.per_class, strict=True)
    rows = [Row([printable(label), percent(prior), percent(own)]) for label, prior, own in classes]
    rows.append(Row(["All classes", "", percent(error.value)], apart=True))
    text = "The error if the classes are Gaussian, with the moments taken as exact."
    if error.standard_error:
        text += f" It is sampled, with a standard error of {100 * error.standard_error:.1g}%."
    return [text, Table("Class", [], ["Prior", "If Gaussian"], rows)]


def roc_parts(roc: Roc) -> list[Part]:
    rows = [Row([level(rate), success(roc.detection(rate), down=True)]) for rate in _RATES]
    text = (
        f"The worst-case ROC for {class_name(roc.positive)}, with no allowance for sampling "
        f"error. Its AUC is at least {area(roc.auc, down=True)}."
    )
    return [text, Table(None, [], ["False alarms,\nat most", "Detected,\nat least"], rows)]
