"""Given the means and covariances of the classes, how often can a classifier be wrong?"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cantelli import papers as papers
    from cantelli import rules as rules
    from cantelli import univariate as univariate
    from cantelli.audits.result import Audit as Audit
    from cantelli.audits.run import audit as audit
    from cantelli.audits.scores import audit_scores as audit_scores
    from cantelli.bounds.batch import worst_case_probabilities as worst_case_probabilities
    from cantelli.bounds.bayes import worst_case_bayes_error as worst_case_bayes_error
    from cantelli.bounds.error import worst_case_error as worst_case_error
    from cantelli.bounds.probability import worst_case_probability as worst_case_probability
    from cantelli.decisions.order_statistic import (
        order_statistic_threshold as order_statistic_threshold,
    )
    from cantelli.decisions.ranked import Ranking as Ranking
    from cantelli.decisions.ranking import rank_features as rank_features
    from cantelli.decisions.roc import Roc as Roc
    from cantelli.decisions.roc import worst_case_roc as worst_case_roc
    from cantelli.decisions.threshold import Threshold as Threshold
    from cantelli.decisions.threshold import guaranteed_threshold as guaranteed_threshold
    from cantelli.decisions.tolerance import drift_tolerance as drift_tolerance
    from cantelli.estimator.classifier import MinimaxClassifier as MinimaxClassifier
    from cantelli.gaussian.error import GaussianError as GaussianError
    from cantelli.gaussian.error import gaussian_bayes_error as gaussian_bayes_error
    from cantelli.gaussian.error import gaussian_error as gaussian_error
    from cantelli.gaussian.probability import gaussian_probability as gaussian_probability
    from cantelli.io.moments_file import read_moments as read_moments
    from cantelli.io.moments_file import write_moments as write_moments
    from cantelli.io.summarize import summarize as summarize
    from cantelli.model.class_moments import ClassMoments as ClassMoments
    from cantelli.model.drift import Drift as Drift
    from cantelli.model.errors import CantelliError as CantelliError
    from cantelli.model.errors import InputError as InputError
    from cantelli.model.errors import MomentError as MomentError
    from cantelli.model.errors import ProofError as ProofError
    from cantelli.model.moments import Moments as Moments
    from cantelli.model.quadratic import Quadratic as Quadratic
    from cantelli.model.rule import Rule as Rule
    from cantelli.proofs.bound import BayesBound as BayesBound
    from cantelli.proofs.bound import Bound as Bound
    from cantelli.proofs.bound import ErrorBound as ErrorBound
    from cantelli.proofs.certificate import Certificate as Certificate
    from cantelli.proofs.randomized_rule import RandomizedRule as RandomizedRule
    from cantelli.proofs.witness import Witness as Witness

__version__ = "0.1.0"

# Every name loads on first use, so that a job waits only for what it needs.
_SUBPACKAGES = ("papers", "rules", "univariate")
_EXPORTS = {
    "audits.result": "Audit",
    "audits.run": "audit",
    "audits.scores": "audit_scores",
    "bounds.batch": "worst_case_probabilities",
    "bounds.bayes": "worst_case_bayes_error",
    "bounds.error": "worst_case_error",
    "bounds.probability": "worst_case_probability",
    "decisions.order_statistic": "order_statistic_threshold",
    "decisions.ranked": "Ranking",
    "decisions.ranking": "rank_features",
    "decisions.roc": "Roc worst_case_roc",
    "decisions.threshold": "Threshold guaranteed_threshold",
    "decisions.tolerance": "drift_tolerance",
    "estimator.classifier": "MinimaxClassifier",
    "gaussian.error": "GaussianError gaussian_bayes_error gaussian_error",
    "gaussian.probability": "gaussian_probability",
    "io.moments_file": "read_moments write_moments",
    "io.summarize": "summarize",
    "model.class_moments": "ClassMoments",
    "model.drift": "Drift",
    "model.errors": "CantelliError InputError MomentError ProofError",
    "model.moments": "Moments",
    "model.quadratic": "Quadratic",
    "model.rule": "Rule",
    "proofs.bound": "BayesBound Bound ErrorBound",
    "proofs.certificate": "Certificate",
    "proofs.randomized_rule": "RandomizedRule",
    "proofs.witness": "Witness",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:  # type checkers go by the imports above, and so can flag a misspelt name
    __all__ = sorted([*_HOMES, *_SUBPACKAGES])

    def __getattr__(name: str) -> object:
        if name in _SUBPACKAGES:
            return importlib.import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = importlib.import_module(f"{__name__}.{_HOMES[name]}")
        return globals().setdefault(name, getattr(module, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
