"""Given the means and covariances of the classes, how often can a classifier be wrong?"""

import importlib
from typing import TYPE_CHECKING

from cantelli import rules
from cantelli.audits.result import Audit
from cantelli.audits.run import audit
from cantelli.bounds.bayes import worst_case_bayes_error
from cantelli.bounds.error import worst_case_error
from cantelli.bounds.probability import worst_case_probability
from cantelli.gaussian.error import GaussianError, gaussian_bayes_error, gaussian_error
from cantelli.gaussian.probability import gaussian_probability
from cantelli.model.class_moments import ClassMoments
from cantelli.model.drift import Drift
from cantelli.model.errors import CantelliError, InputError, MomentError, ProofError
from cantelli.model.moments import Moments
from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule
from cantelli.proofs.bound import BayesBound, Bound, ErrorBound
from cantelli.proofs.certificate import Certificate
from cantelli.proofs.randomized_rule import RandomizedRule
from cantelli.proofs.witness import Witness

if TYPE_CHECKING:
    from cantelli import papers, univariate
    from cantelli.audits.scores import audit_scores
    from cantelli.bounds.batch import worst_case_probabilities
    from cantelli.decisions.order_statistic import order_statistic_threshold
    from cantelli.decisions.ranked import Ranking
    from cantelli.decisions.ranking import rank_features
    from cantelli.decisions.roc import Roc, worst_case_roc
    from cantelli.decisions.threshold import Threshold, guaranteed_threshold
    from cantelli.decisions.tolerance import drift_tolerance
    from cantelli.estimator.classifier import MinimaxClassifier
    from cantelli.io.moments_file import read_moments, write_moments
    from cantelli.io.summarize import summarize

__version__ = "0.1.0"

# What an audit never needs loads on first use, from these modules.
_LAZY = {
    "MinimaxClassifier": "estimator.classifier",
    "Ranking": "decisions.ranked",
    "Roc": "decisions.roc",
    "Threshold": "decisions.threshold",
    "audit_scores": "audits.scores",
    "drift_tolerance": "decisions.tolerance",
    "guaranteed_threshold": "decisions.threshold",
    "order_statistic_threshold": "decisions.order_statistic",
    "rank_features": "decisions.ranking",
    "read_moments": "io.moments_file",
    "summarize": "io.summarize",
    "worst_case_probabilities": "bounds.batch",
    "worst_case_roc": "decisions.roc",
    "write_moments": "io.moments_file",
}

__all__ = [
    "Audit",
    "BayesBound",
    "Bound",
    "CantelliError",
    "Certificate",
    "ClassMoments",
    "Drift",
    "ErrorBound",
    "GaussianError",
    "InputError",
    "MinimaxClassifier",
    "MomentError",
    "Moments",
    "ProofError",
    "Quadratic",
    "RandomizedRule",
    "Ranking",
    "Roc",
    "Rule",
    "Threshold",
    "Witness",
    "audit",
    "audit_scores",
    "drift_tolerance",
    "gaussian_bayes_error",
    "gaussian_error",
    "gaussian_probability",
    "guaranteed_threshold",
    "order_statistic_threshold",
    "papers",
    "rank_features",
    "read_moments",
    "rules",
    "summarize",
    "univariate",
    "worst_case_bayes_error",
    "worst_case_error",
    "worst_case_probabilities",
    "worst_case_probability",
    "worst_case_roc",
    "write_moments",
]


def __getattr__(name: str) -> object:
    if name in ("papers", "univariate"):
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    found = globals()[name] = getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)
    return found


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
