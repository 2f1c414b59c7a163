"""The pages of `bound`: for a table of means and SDs, and for a moments file."""

import itertools
from collections.abc import Hashable, Sequence

from cantelli.decisions.figures import Figure, RuleErrors, Setting
from cantelli.decisions.moment_errors import MomentErrors
from cantelli.decisions.ranked import Ranking
from cantelli.report import features, moment_errors, plots, sections
from cantelli.report import ranking as markers
from cantelli.report.html import Page, Section, Tile
from cantelli.report.tables import Part
from cantelli.report.words import class_name, clipped, level, percent, printable, success

_INTRODUCTION = (
    "No rows were needed: these figures come from each class's moments alone, that is its "
    "averages, its spreads and, for features used together, their correlations. Many shapes share "
    "those. The Gaussian figures take a bell curve, and the worst case takes any."
)
_EXACT = "Takes the moments as exact, without the allowance that a limit makes."


def ranking_page(
    ranking: Ranking, top: int, notes: Sequence[str] = (), command: str = "Ranking.to_html()"
) -> Page:
    shown, setting = list(itertools.islice(ranking, top)), ranking.setting
    best = next(iter(ranking))
    name = "the value" if ranking.features == (0,) else clipped(best.feature, 60)
    subject = f"A cut-off on {name}" if len(ranking) == 1 else f"The best feature, {name},"
    finding, pictures = "The means are equal, so there is no cut-off.", []
    if best.direction != "none":
        found, spared = (
            f"{success(rate.gaussian)} if Gaussian and "
            f"{success(rate.worst_case, down=True)} at worst"
            for rate in (best.sensitivity, best.specificity)
        )
        side = f"{best.direction} {markers.rule(best).split()[1]}"
        finding = (
            f"The cut-off picks {class_name(ranking.positive)} where {name} is {side}. The "
            f"share of that class which this finds, its sensitivity, is {found}. The share of the "
            f"other class which it spares, its specificity, is {spared}."
        )
        separation, score = ranking.separation(), f"The score is {name}."
        pictures = [sections.bad_case(separation, score, _EXACT, from_rows=False)]
    table: list[Part] = [markers.marker_table(ranking, shown), markers.cutoffs(ranking, shown)]
    headline = _headline(subject, best.error, setting)
    if len(ranking) > 1 and best.error.limit is not None and not ranking.simultaneous:
        headline += f" That does not allow for picking the best of {len(ranking)}."
    return Page(
        kind="Cantelli bound",
        headline=headline,
        introduction=_INTRODUCTION,
        tiles=_tiles(best.error, setting),
        findings=[finding, markers.assumptions(ranking, shown)],
        sections=[
            Section("The cut-off" if len(ranking) == 1 else "The features, ranked", table),
            *pictures,
            _errors(f"Three rules on {name}", setting, best.rules, best.bayes),
            sections.drift(ranking.drift_curves()),
            sections.preparation(notes, markers.setting(ranking)),
            _assumptions(setting, best.error),
        ],
        origin=_origin(command),
    )


def moments_page(errors: MomentErrors, positive: Hashable | None, command: str) -> Page:
    setting, safest = errors.setting, errors.safest
    # Where one class has all the weight, there is nothing to tell apart.
    ranked = features.parts(errors.rank_features()) if setting.guessing_error else []
    return Page(
        kind="Cantelli bound",
        headline=_headline(f"The {safest.name} rule", safest.total, setting),
        introduction=_INTRODUCTION,
        tiles=_tiles(safest.total, setting),
        findings=[moment_errors.finding(errors)],
        sections=[
            _errors("How often each rule is wrong", setting, errors.rules, errors.bayes),
            _closer_look(errors, positive),
            sections.drift(errors.drift_curves()),
            Section("The features, ranked", ranked),
            sections.preparation([], moment_errors.setting(errors)),
            _assumptions(setting, safest.total),
        ],
        origin=_origin(command),
    )


def _headline(subject: str, error: Figure[float], setting: Setting) -> str:
    if not error.beats(setting.guessing_error):
        return f"{subject} may be no better than guessing, for all that these moments can show."
    most = percent(error.safest, up=True)
    if error.limit is None:
        return f"{subject} is wrong at most {most} of the time, if these moments are exact."
    sure = level(setting.confidence)
    return f"{subject} could be wrong up to {most} of the time, at about {sure} confidence."


def _tiles(error: Figure[float], setting: Setting) -> list[Tile]:
    informative = error.beats(setting.guessing_error)
    return [
        sections.gaussian_tile(error.gaussian),
        sections.worst_tile(
            error.worst_case, error.limit, setting.confidence, informative=informative
        ),
        sections.guessing_tile(setting.guessing_error),
    ]


def _errors(
    title: str, setting: Setting, rules: Sequence[RuleErrors[float]], bayes: Figure[float]
) -> Section:
    assumes = "The worst cases assume that each class keeps its means and covariances."
    picture = sections.errors(plots.moment_bars(rules), setting.guessing_error, assumes)
    return Section(title, [picture, moment_errors.rule_table(setting, rules, bayes)])


def _closer_look(errors: MomentErrors, positive: Hashable | None) -> Section:
    classes, name = errors.classes, errors.safest.name
    assumes = _EXACT + " It is in sample, and leans low." * (classes.counts is not None)
    if len(classes) > 2:
        return sections.confusion(errors.bounds[name].confusion, classes.labels, name, assumes)
    separation, name = errors.separation(positive), errors.safest_linear
    return sections.bad_case(separation, f"The score is that of {name}.", assumes, from_rows=False)


def _assumptions(setting: Setting, error: Figure[float]) -> Section:
    own = {"Worst case": "The largest error over all shapes with these moments, taken as exact."}
    if error.limit is not None:
        own["Limit"] = (
            "The moments come from a sample. With approximately "
            f"{level(setting.confidence)} confidence, the true worst case is no worse than this. "
            "It allows for the skew that the means and SDs show."
        )
    return sections.assumptions(["lda", "qda", "minimax"], own)


def _origin(command: str) -> dict[str, str]:
    return {"Seed": "None is needed", "Command": printable(command)}
