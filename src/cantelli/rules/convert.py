"""Whatever a caller passes as a rule, as a `Rule`."""

from cantelli.model.quadratic import Quadratic
from cantelli.model.rule import Rule, against_zero


def from_estimator(model: object) -> Rule:
    """The rule of a fitted scikit-learn classifier, with its labels and feature names.

    It reads LDA, QDA, GaussianNB, logistic regression, ridge, SGD, linear SVMs and a
    two-class `MinimaxClassifier`, alone or at the end of a pipeline of scalers, projections
    and feature selectors. Any other model is refused by name, as is one whose own
    scores differ from the rule's at random points.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> from_estimator(LogisticRegression().fit([[0], [1], [2], [3]], ["a", "a", "b", "b"]))
    Rule(linear, labels=['a', 'b'], dimension=1)
    """
    from cantelli.rules.estimators import read_estimator  # scikit-learn is slow to import

    return read_estimator(model)


def as_rule(rule: object) -> Rule:
    if isinstance(rule, Rule):
        return rule
    return Rule(against_zero(rule)) if isinstance(rule, Quadratic) else from_estimator(rule)
