"""What an audit found. Errors are fractions, and limits are one-sided."""

import json
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

from cantelli.audits.leads import Leads
from cantelli.model.arrays import Floats
from cantelli.model.drift import Drift
from cantelli.model.errors import InputError, quoted

FORMAT = "cantelli.audit/1"
Verdict: TypeAlias = Literal["a better rule exists", "inconclusive"]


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
    assumes: str

    @classmethod
    def judged(cls, estimate: float, limit: float, guessing: float, assumes: str) -> "WorstCase":
        return cls(float(estimate), float(limit), _beats(limit, guessing), assumes)


@dataclass(frozen=True)
class Cut:
    """A model that says ``positive`` where its score is above the threshold."""

    positive: Hashable
    threshold: float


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
    _rules: tuple[Callable[[], Any], ...] = field(repr=False, compare=False)
    _drifted: Callable[[float], float] = field(repr=False, compare=False)
    leads: Leads = field(repr=False, compare=False)

    @cached_property
    def fitted(self) -> tuple[Any, ...]:
        """A `Rule` for each fold or, for your own model, its fitted clones."""
        return tuple(rule() for rule in self._rules)

    def drifted_limit(self, shift: float) -> float:
        """The worst-case limit if each class's mean may move by ``shift`` of its deviations."""
        return self._drifted(Drift(shift).shift)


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
    cut: Cut | None
    verdict: Verdict | None
    _marginals: Floats | None = field(compare=False)
    _sizes: Floats = field(compare=False)

    @property
    def gated(self) -> str:
        """The rule that a gate judges by default: your own model, or else minimax."""
        return self.rules[-1].name

    def __getitem__(self, name: str) -> RuleFigures:
        for rule in self.rules:
            if rule.name == name:
                return rule
        names = quoted(rule.name for rule in self.rules)
        raise InputError(f"there is no rule {name!r}; the rules are {names}.")

    def passes(self, max_error: float, rule: str | None = None) -> bool:
        """Whether the rule's worst-case limit is informative and at most ``max_error``."""
        check_max_error(max_error)
        worst = self[rule or self.gated].worst_case
        return worst.informative and worst.limit <= max_error

    def drift_tolerance(self, max_error: float = 1.0, rule: str | None = None) -> float | None:
        """The largest shift of the class means at which the rule still `passes`, to 0.001.

        It is in each class's own deviations. None says that the rule fails as it is.
        """
        if not self.passes(max_error, rule):
            return None
        figures = self[rule or self.gated]

        def holds(thousandths: int) -> bool:
            limit = figures.drifted_limit(thousandths / 1000)
            return limit <= max_error and _beats(limit, self.guessing_error)

        low, high = 0, 1024
        while holds(high):  # a phantom row lies on the wrong side, so this ends
            low, high = high, 2 * high
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if holds(middle) else (low, middle)
        return low / 1000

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


def _beats(limit: float, guessing: float) -> bool:
    return bool(limit < guessing * (1 - 1e-9))


def _jsonable(value: object) -> object:
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value) if each.compare}
    return str(value)  # a label of any other type, such as a date
