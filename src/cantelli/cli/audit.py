"""``cantelli audit``."""

import contextlib
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from cantelli.audits.result import Audit, Cut, check_max_error
from cantelli.audits.run import audit_table
from cantelli.cli.options import (
    Decimal,
    Flag,
    Json,
    Several,
    parse_label,
    parse_priors,
    refuse_unused,
)
from cantelli.cli.output import check_output, command_line, show, tell, write_page
from cantelli.io.examples import breast_cancer
from cantelli.limits.binomial import check_confidence
from cantelli.model.errors import InputError
from cantelli.model.labels import require_two
from cantelli.model.table import Table
from cantelli.proofs.shape_claim import Shape
from cantelli.report import findings


def audit(
    file: Path | None = None,
    /,
    *,
    label: str | None = None,
    example: Literal["breast-cancer"] | None = None,
    drop: list[str] | None = None,
    features: Several = None,
    group: str | None = None,
    independent: Flag = False,
    no_header: Flag = False,
    decimal: Decimal = None,
    sheet: str | None = None,
    score: str | None = None,
    positive: str | None = None,
    threshold: float | None = None,
    order: int | None = None,
    shape: Shape | None = None,
    priors: Several = None,
    confidence: float = 0.95,
    seed: int = 0,
    max_error: float | None = None,
    rule: Literal["lda", "qda", "minimax", "model"] | None = None,
    html: Path | None = None,
    as_json: Json = False,
) -> int:
    """Held-out, Gaussian and worst-case error of three rules, or of your model.

    Examples:

    - `cantelli audit --example breast-cancer --html report.html`
    - `cantelli audit tumours.csv --label diagnosis --drop id --max-error 0.3`
    - `cantelli audit test.csv --label y --score p --positive yes --threshold 0.5`

    Parameters
    ----------
    file
        A CSV, TSV, xlsx, Parquet, ARFF, LIBSVM, Stata or SAS file, or - for standard input.
    label
        The column that holds the class.
    example
        Audit a bundled data set instead of a file.
    drop
        A column to leave out. May be repeated.
    features
        The only columns to use as features.
    group
        A column, such as the patient, whose rows stay in one fold and are resampled together.
    independent
        Assert that every row is a draw of its own: seek no subjects, runs or copies.
    no_header
        The first row is data. Columns are then named by their numbers, from 1.
    decimal
        The decimal mark, "." or ",", where a table leaves it in doubt.
    sheet
        The sheet of a workbook, where several could be meant.
    score
        A column of a model's held-out scores. That model is audited, instead of the features.
    positive
        The class that the model picks above the threshold, or that the ROC of --html detects.
    threshold
        The model's cut-off, chosen without these rows.
    order
        How many moments of the score are taken to stay: 2 (the default), 4 or 6.
    shape
        What you assert of each class's score, beside two moments.
    priors
        "equal", a number for each class in sorted label order, or LABEL=NUMBER for each.
        The default is the class shares.
    confidence
        The confidence of every limit.
    seed
        Seeds the folds and the bootstrap.
    max_error
        Exit with 1 unless the worst-case limit is informative and at most this fraction.
    rule
        The rule that --max-error gates, by default the model or else minimax. --html opens with it.
    html
        Also write the report to this file, as one page that can be handed on.
    as_json
        Print JSON instead of the report.
    """
    command = command_line(audit, locals())
    check_confidence(confidence)  # before a long file is read
    check_output(html, "--html", file)
    if max_error is not None:
        check_max_error(max_error)
    if score is None:
        refuse_unused("without --score", threshold=threshold, order=order, shape=shape)
        if html is None:
            refuse_unused("without --score or --html", positive=positive)
    elif positive is None or threshold is None:
        raise InputError(
            "--score needs the --positive class, and the --threshold above which it is."
        )
    else:
        refuse_unused("with --score", drop=drop, features=features)
    if rule is not None and (rule == "model") != (score is not None):
        raise InputError("--rule is 'model' with --score, and lda, qda or minimax without.")

    source: contextlib.AbstractContextManager[Table]
    if example is not None:
        if any((file, label, drop, features, group, decimal, sheet, score, no_header)):
            raise InputError("--example takes no FILE, and no option about a file's columns.")
        source = contextlib.nullcontext(replace(breast_cancer(), independent=independent))
    elif file is None or label is None:
        raise InputError(
            "give a FILE, before the options, and its --label column; "
            "or try --example breast-cancer."
        )
    else:
        from cantelli.io.table import open_table  # pandas is slow to load

        columns = (features or ()) if score is None else [score]
        source = open_table(
            file,
            label,
            group=group,
            drop=drop or (),
            features=columns,
            decimal=decimal,
            sheet=sheet,
            header=not no_header,
            independent=independent,
        )

    with source as table:
        weights = parse_priors(priors, table.labels)
        detected = parse_label(positive, table.labels, "--positive")
        if detected is not None:
            require_two(table.labels, "--positive")
        if threshold is None:
            result = audit_table(table, table.features, weights, confidence, seed)
        else:
            from cantelli.audits.scores import audit_score_table

            cut = Cut(detected, threshold, 2 if order is None else order, shape)
            result = audit_score_table(table, cut, weights, confidence, seed)

    gated = rule or result.gated
    if html is not None:
        from cantelli.report.audit_page import page  # matplotlib is slow to load

        shown = rule if max_error is None else gated
        write_page(page(result, shown, detected, max_error, command), html)
    return _show(result, max_error, gated, as_json=as_json)


def _show(result: Audit, max_error: float | None, rule: str, *, as_json: bool) -> int:
    passed = max_error is None or result.passes(max_error, rule)

    def to_dict() -> dict[str, Any]:
        if max_error is None:
            return result.to_dict()
        tolerance = result.drift_tolerance(max_error, rule)
        gate = {"rule": rule, "max_error": max_error, "passed": passed}
        return result.to_dict() | {"gate": gate | {"drift_tolerance": tolerance}}

    def to_text() -> str:
        from cantelli.report import audit, terminal  # JSON need not wait for rich

        return terminal.as_text(audit.parts(result, max_error, rule, notes=False))

    show(to_dict, to_text, result.notes, as_json=as_json)
    if max_error is not None:
        tell(findings.gate(result, rule, max_error))
    return int(not passed)
