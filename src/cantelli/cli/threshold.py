"""``cantelli threshold``."""

from collections.abc import Hashable, Sequence
from functools import partial
from pathlib import Path

import cantelli as ct
from cantelli.cli.options import Decimal, Flag, Json, Numbers, Several, parse_label, refuse_unused
from cantelli.cli.output import show
from cantelli.cli.sides import one_or_two_classes, pooled_classes
from cantelli.cli.typed import Printed, typed_table
from cantelli.decisions.alarms import Direction, alarms_from_moments, alarms_from_scores
from cantelli.decisions.scores import Detector, Score, fitted_score, given_score
from cantelli.io.moments_file import is_moments_file
from cantelli.limits.binomial import check_confidence
from cantelli.model.checked import as_rate
from cantelli.model.errors import quoted


def threshold(
    file: Path | None = None,
    /,
    *,
    rate: float,
    score: str | None = None,
    label: str | None = None,
    group: str | None = None,
    independent: Flag = False,
    no_header: Flag = False,
    positive: str | None = None,
    negative: str | None = None,
    direction: Direction | None = None,
    mean: Printed = None,
    sd: Printed = None,
    se: Printed = None,
    n: Numbers = None,
    labels: Several = None,
    detector: Detector | None = None,
    linear: Numbers = None,
    quadratic: Numbers = None,
    confidence: float = 0.95,
    decimal: Decimal = None,
    sheet: str | None = None,
    as_json: Json = False,
) -> None:
    """A cut-off that keeps to a false-alarm rate, from scores or from moments.

    Examples:

    - `cantelli threshold risk.csv --score p --label y --positive bad --rate 0.01`
    - `cantelli threshold --mean 0 12 --sd 1 2 --rate 0.05`
    - `cantelli threshold noise.json --detector mahalanobis --rate 0.01`

    Parameters
    ----------
    file
        A table with a score for each row, or a moments file.
    rate
        The share of negative cases that may raise an alarm, such as 0.01.
    score
        The column that holds the score, or one feature of a moments file.
    label
        The column that holds the class. Without it, every row is negative.
    group
        A column, such as the patient, whose rows are not independent of each other.
    independent
        Assert that every row is a draw of its own: seek no subjects, runs or copies.
    no_header
        The first row is data. Columns are then named by their numbers, from 1.
    positive
        The class to detect. In a table, the other classes are negative; of two sets of moments,
        the second is positive by default.
    negative
        The class that should raise no alarm.
    direction
        The side of the threshold that raises an alarm. The default is above or, from the moments
        of two classes, the positive one's side.
    mean
        The mean score of the negative class, and perhaps of the positive one, in place of a file.
        Type every digit that is known, here and in the spreads: limits take 5 for 4.5 to 5.5.
    sd
        The standard deviation of each class.
    se
        The standard error of each mean, in place of --sd. Needs --n.
    n
        The size of each group, so that sampling error is allowed for.
    labels
        A name for each mean. The default is 0 and 1.
    detector
        A score to build from a moments file.
    linear
        The weights b of the score x'Ax + b'x, in the order of a moments file's features.
    quadratic
        The matrix A of that score, row by row.
    confidence
        The confidence that a threshold from a sample keeps to the rate.
    decimal
        The decimal mark, "." or ",", where a table leaves it in doubt.
    sheet
        The sheet of a workbook.
    as_json
        Print JSON instead of the report.
    """
    as_rate(rate, "--rate")
    check_confidence(confidence)
    from_moments = partial(
        alarms_from_moments, rate=rate, confidence=confidence, direction=direction
    )
    typed = {"mean": mean, "sd": sd, "se": se, "n": n, "labels": labels}
    formulas = {"detector": detector, "linear": linear, "quadratic": quadratic}
    columns = {"label": label, "group": group, "decimal": decimal, "sheet": sheet}
    flags = {"independent": independent or None, "no_header": no_header or None}
    notes: list[str] = []
    if file is None:
        refuse_unused("without a FILE", score=score, **formulas, **columns, **flags)
        table = typed_table(mean, sd, se, n, labels)
        named = one_or_two_classes(table.labels, negative, positive)
        alarms = from_moments(Score(""), table.value, {each: table.moments(each) for each in named})
    elif is_moments_file(file):
        refuse_unused("with a moments file", **typed, **columns, **flags)
        classes = ct.read_moments(file)
        named = one_or_two_classes(classes.labels, negative, positive)
        chosen = {each: classes[each] for each in named}
        described, q = _score(classes, list(chosen.values()), score, detector, linear, quadratic)
        alarms = from_moments(described, q, chosen)
    else:
        refuse_unused("with a table", **typed, **formulas)
        if score is None:
            raise ct.InputError(
                "name the table's column of scores with --score. "
                "For a published table, give one feature's --mean and --sd instead."
            )
        if label is None:
            refuse_unused("without --label", positive=positive, negative=negative)
        from cantelli.io.scores import read_scores  # pandas is slow to load

        rows = read_scores(
            file,
            score,
            label,
            group=group,
            independent=independent,
            header=not no_header,
            decimal=decimal,
            sheet=sheet,
        )
        sides = pooled_classes(rows.labels, negative, positive) if label else ((), ())
        notes += rows.notes
        notes += [f"These classes were pooled: {quoted(each)}." for each in sides if len(each) > 1]
        alarms = alarms_from_scores(
            rows, *sides, rate=rate, confidence=confidence, direction=direction
        )
    show(alarms.to_dict, alarms.__repr__, [*notes, *alarms.notes], as_json=as_json)


def _score(
    classes: ct.ClassMoments,
    chosen: list[ct.Moments],
    feature: str | None,
    detector: Detector | None,
    linear: list[float] | None,
    quadratic: list[float] | None,
) -> tuple[Score, ct.Quadratic]:
    size = classes.dimension
    names: Sequence[Hashable] = classes.features or range(size)
    if detector is not None:
        refuse_unused("with --detector", score=feature, linear=linear, quadratic=quadratic)
        q = fitted_score(detector, chosen)
        return Score(detector, q, classes.features, fitted=True), q
    if linear is not None or quadratic is not None:
        refuse_unused("with --linear or --quadratic", score=feature)
        q = given_score(linear, quadratic, size)
        return Score("given", q, classes.features), q
    if feature is None and size > 1:
        raise ct.InputError(
            f"the moments have {size} features, so say what the score is: --score FEATURE, "
            "--detector lda, qda or mahalanobis, or --linear and --quadratic coefficients."
        )
    name = names[0] if feature is None else parse_label(feature, names, "--score", kind="feature")
    return Score(str(name)), given_score([each == name for each in names], None, size)
