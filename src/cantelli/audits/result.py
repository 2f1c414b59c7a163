"""What an audit found. Errors are fractions, and limits are one-sided."""

import json
from collections.abc import Hashable
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from cantelli.model.errors import InputError, quoted
from cantelli.model.rule import Rule

FORMAT = "cantelli.audit/1"


@dataclass(frozen=True)
class Estimate:
    estimate: float
    limit: float

    def __float__(self) -> float:
        return self.limit


@dataclass(frozen=True)
class WorstCase(Estimate):
    """``informative``: the limit beats always guessing or, for one class, is below 1."""

    informative: bool
    assumes: str = "feature moments"

    @classmethod
    def judged(cls, estimate: float, limit: float, guessing: float) -> "WorstCase":
        return cls(float(estimate), float(limit), bool(limit < guessing * (1 - 1e-9)))


@dataclass(frozen=True)
class ClassShare:
    label: Hashable
    count: int
    prior: float


@dataclass(frozen=True)
class ClassFigures:
    label: Hashable
    held_out: Estimate
    gaussian: float
    worst_case: WorstCase


@dataclass(frozen=True)
class RuleFigures:
    """The figures are means over the rules of the five folds, which are in ``fitted``."""

    name: str
    held_out: Estimate
    gaussian: float
    worst_case: WorstCase
    per_class: tuple[ClassFigures, ...]
    fitted: tuple[Rule, ...] = field(repr=False, compare=False)


@dataclass(frozen=True)
class BayesFigures:
    gaussian: float
    worst_case: WorstCase


@dataclass(frozen=True, repr=False)
class Audit:
    """The result of `audit`. Print it for the report; ``audit["lda"]`` is one rule's figures."""

    rows: int
    features: tuple[str, ...]
    notes: tuple[str, ...]
    confidence: float
    seed: int
    classes: tuple[ClassShare, ...]
    priors_from_counts: bool
    guessing_error: float
    rules: tuple[RuleFigures, ...]
    bayes: BayesFigures

    def __getitem__(self, name: str) -> RuleFigures:
        for rule in self.rules:
            if rule.name == name:
                return rule
        names = quoted(rule.name for rule in self.rules)
        raise InputError(f"there is no rule {name!r}; the rules are {names}.")

    def passes(self, max_error: float, rule: str = "minimax") -> bool:
        """Whether the rule's worst-case limit is informative and at most ``max_error``."""
        check_max_error(max_error)
        worst = self[rule].worst_case
        return worst.informative and worst.limit <= max_error

    def to_dict(self) -> dict[str, Any]:
        """Everything but the fitted rules, in types that JSON can hold."""
        plain: dict[str, Any] = json.loads(json.dumps(self, default=_jsonable))
        return {"format": FORMAT, **plain}

    def __repr__(self) -> str:
        from cantelli.report.terminal import as_text  # rich loads only to print

        return as_text(self)


def check_max_error(max_error: float) -> None:
    if not 0 <= max_error <= 1:
        raise InputError(
            f"the largest error must be a fraction from 0 to 1, such as 0.25; got {max_error:g}."
        )


def _jsonable(value: object) -> object:
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value) if each.compare}
    return str(value)  # a label of any other type, such as a date
