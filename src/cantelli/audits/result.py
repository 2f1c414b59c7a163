"""What an audit found. Errors are fractions, and limits are one-sided."""

import bisect
import json
import os
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from cantelli.audits.leads import Leads
from cantelli.model.arrays import Floats
from cantelli.model.drift import Drift
from cantelli.model.errors import InputError, quoted
from cantelli.model.labels import beats, positive_index, require_two

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from cantelli.decisions.drifting import DriftCurves
    from cantelli.decisions.pairwise import PairwiseRanking
    from cantelli.decisions.ranked import Ranking
    from cantelli.decisions.separation import Separation
    from cantelli.proofs.shape_claim import Shape

FORMAT = "cantelli.audit/1"
type Verdict = Literal["a better rule exists", "inconclusive"]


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
    def judged(cls, estimate: float, limit: float, guessing: float, assumes: str) -> WorstCase:
        return cls(float(estimate), float(limit), beats(limit, guessing), assumes)


@dataclass(frozen=True)
class Cut:
    """A model that says ``positive`` where its score is above the threshold.

    Each class's score is taken to keep its moments up to ``order``, and its ``shape``.
    """

    positive: Hashable
    threshold: float
    order: int = 2
    shape: Shape | None = None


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
        """A `Rule` for each fold or, for your own model, its fitted clones, if it was refitted."""
        return tuple(rule() for rule in self._rules)

    @property
    def confusion(self) -> Floats:
        """``[i, j]`` is the most often that class j's score can beat that of the true class i.

        These are estimates without limits, from the two moments of that lead on held-out rows.
        """
        return self.leads.confusion

    def drifted_limit(self, shift: float) -> float:
        """The worst-case limit if each class's mean may move by ``shift`` of its deviations."""
        return self._drifted(Drift(shift).shift)

    def _repr_html_(self) -> str:
        from cantelli.report import audit, html

        return html.fragment(audit.one_rule(self))


@dataclass(frozen=True)
class BayesFigures:
    gaussian: float
    worst_case: WorstCase


@dataclass(frozen=True, repr=False)
class Audit:
    """The result of `audit`. Print it for the report; ``audit["lda"]`` is one rule's figures.

    ``refit`` is True if clones of your model were fitted in each fold, False if it was judged as
    it is, and None if no ``model`` was given.
    """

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
    _subjects: Floats = field(compare=False)
    refit: bool | None = None

    @property
    def gated(self) -> str:
        """The rule that a gate judges by default: your own model, or else minimax."""
        return self.rules[-1].name

    @property
    def featured(self) -> str:
        """The rule that the page and the plots show by default: your model, or the safest."""
        if self.verdict is not None:
            return "model"
        if sound := [rule for rule in self.rules if rule.worst_case.informative]:
            return min(sound, key=lambda rule: rule.worst_case.limit).name
        return min(self.rules, key=lambda rule: rule.held_out.estimate).name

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

        def fails(thousandths: int) -> bool:
            limit = figures.drifted_limit(thousandths / 1000)
            return limit > max_error or not beats(limit, self.guessing_error)

        far = 1024
        while not fails(far):  # a phantom row lies on the wrong side, so this ends
            far *= 2
        return bisect.bisect_left(range(1, far), True, key=fails) / 1000

    def drift_curves(self) -> DriftCurves:
        """Each rule's worst-case limit, for a range of shifts."""
        from cantelli.decisions.drifting import drift_curves

        rules = {rule.name: rule.drifted_limit for rule in self.rules}
        return drift_curves(rules, self.guessing_error)

    def separation(
        self, rule: str | None = None, *, positive: Hashable | None = None
    ) -> Separation:
        """Two classes along a rule's score: histograms, Gaussian fits, witnesses and ROC curves.

        ``positive`` is by default the one that the scores were given for, or else the second.
        """
        from cantelli.decisions.separation import Separation

        figures, labels = self[rule or self.featured], [each.label for each in self.classes]
        require_two(labels, "a picture of scores, or an ROC,")
        cut = self.cut or Cut(labels[1], 0.0)
        index = positive_index(labels, cut.positive if positive is None else positive)
        codes = [1 - index, index]
        return Separation.from_margins(
            (labels[codes[0]], labels[codes[1]]),
            cut.threshold,
            1.0 if labels[index] == cut.positive else -1.0,
            [figures.leads.margins(code) for code in codes],
            self._subjects[codes],
            cut.order,
            cut.shape,
        )

    def rank_features(self) -> Ranking | PairwiseRanking:
        """Each feature alone, in sample: as `rank_features` has it, or by mean pairwise AUC."""
        from cantelli.decisions.figures import Setting
        from cantelli.decisions.pairwise import ranked

        if self._marginals is None:
            raise InputError("an audit of scores has no features to rank.")
        labels, priors = zip(*((each.label, each.prior) for each in self.classes), strict=True)
        setting = Setting(labels, np.array(priors), self.priors_from_counts, self.confidence)
        means, variances, sizes, *ranges = self._marginals
        counts = np.maximum(np.floor(sizes + 1e-6), 2)
        return ranked(setting, self.features, means, np.sqrt(variances), counts, np.array(ranges))

    def plot_errors(self, ax: Axes | None = None) -> Axes:
        """Draw each rule's held-out, Gaussian and worst-case error, with limits.

        Like every plot, it draws on ``ax``, or on new axes, and returns them.
        """
        from cantelli.report import plots  # matplotlib is slow to load

        return plots.errors(plots.audit_bars(self), self.guessing_error, ax)

    def plot_scores(
        self, ax: Axes | None = None, *, rule: str | None = None, positive: Hashable | None = None
    ) -> Axes:
        """Draw two classes' histograms, with the Gaussian fit and the witness over them."""
        from cantelli.report import plots

        return plots.scores(self.separation(rule, positive=positive), ax)

    def plot_roc(
        self, ax: Axes | None = None, *, rule: str | None = None, positive: Hashable | None = None
    ) -> Axes:
        """Draw the empirical, Gaussian and worst-case ROC of two classes."""
        from cantelli.report import plots

        return plots.roc(self.separation(rule, positive=positive), ax)

    def plot_confusion(self, ax: Axes | None = None, *, rule: str | None = None) -> Axes:
        """Draw a rule's worst-case `RuleFigures.confusion`."""
        from cantelli.report import plots

        labels = [each.label for each in self.classes]
        return plots.confusion(self[rule or self.featured].confusion, labels, ax)

    def plot_drift(self, ax: Axes | None = None) -> Axes:
        """Draw each rule's worst-case limit against a shift of the class means."""
        from cantelli.report import plots

        return plots.drift(self.drift_curves(), ax)

    def plot_features(self, ax: Axes | None = None, *, top: int = 15) -> Axes:
        """Draw the Gaussian and worst-case AUC of the best features."""
        from cantelli.report import plots

        return plots.features(self.rank_features(), top, ax)

    def to_html(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        rule: str | None = None,
        positive: Hashable | None = None,
    ) -> str:
        """Return the report as one self-contained page, and write it to ``path`` if given.

        The page holds no rows. It opens with ``rule``, by default the `featured` one.
        """
        from cantelli.report.audit_page import page

        return page(self, rule, positive).written(path)

    def to_dict(self) -> dict[str, Any]:
        """Everything but the fitted rules, in types that JSON can hold."""
        plain: dict[str, Any] = json.loads(json.dumps(self, default=_jsonable))
        return {"format": FORMAT, **plain}

    def __repr__(self) -> str:
        from cantelli.report import audit, terminal  # rich loads only to print

        return terminal.as_text(audit.parts(self))

    def _repr_html_(self) -> str:
        from cantelli.report import audit, html

        return html.fragment(audit.parts(self))


def check_max_error(max_error: float) -> None:
    if not 0 <= max_error <= 1:
        raise InputError(
            f"the largest error must be a fraction from 0 to 1, such as 0.25; got {max_error:g}."
        )


def _jsonable(value: object) -> object:
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value) if each.compare}
    return str(value)  # a label of any other type, such as a date
