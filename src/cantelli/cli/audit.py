"""``cantelli audit``."""

import contextlib
import json
import sys
from pathlib import Path
from typing import Any, Literal

from cantelli.audits.result import Audit, Cut, check_max_error
from cantelli.audits.run import audit_table
from cantelli.cli.options import Json, Several, parse_label, parse_priors, refuse_unused
from cantelli.io.examples import breast_cancer
from cantelli.limits.binomial import check_confidence
from cantelli.model.errors import InputError
from cantelli.model.table import Table
from cantelli.proofs.shape_claim import Shape
from cantelli.report import words


def audit(
    file: Path | None = None,
    /,
    *,
    label: str | None = None,
    example: Literal["breast-cancer"] | None = None,
    drop: list[str] | None = None,
    features: Several = None,
    group: str | None = None,
    decimal: Literal[".", ","] | None = None,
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
    as_json: Json = False,
) -> int:
    """Held-out, Gaussian and worst-case error of three rules, or of any model's scores.

    Example: `cantelli audit tumours.csv --label diagnosis --drop patient --max-error 0.3`

    Example: `cantelli audit test.csv --label truth --score p --positive yes --threshold 0.5`

    Parameters
    ----------
    file
        A CSV, TSV, xlsx or Parquet file with a header, or - for standard input.
    label
        The column that holds the class.
    example
        Audit a bundled data set instead of a file.
    drop
        A column to leave out. May be repeated.
    features
        The only columns to use as features.
    group
        A column, such as the patient, whose rows stay in one fold and count as one.
    decimal
        The decimal mark, where the file leaves it in doubt.
    sheet
        The sheet of a workbook, where several could be meant.
    score
        A column of a model's held-out scores. That model is audited, instead of the features.
    positive
        The class that the model picks above the threshold.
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
        The rule that --max-error gates: by default the model, or else minimax.
    as_json
        Print JSON instead of the report.
    """
    check_confidence(confidence)  # before a long file is read
    if max_error is not None:
        check_max_error(max_error)
    if score is None:
        refuse_unused(
            "without --score", positive=positive, threshold=threshold, order=order, shape=shape
        )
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
        if any((file, label, drop, features, group, decimal, sheet, score)):
            raise InputError("--example takes no FILE, and no option about a file's columns.")
        source = contextlib.nullcontext(breast_cancer())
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
        )

    with source as table:
        weights = parse_priors(priors, table.labels)
        if threshold is None:
            result = audit_table(table, table.features, weights, confidence, seed)
        else:
            from cantelli.audits.scores import audit_score_table

            cut = Cut(parse_label(positive, table.labels, "--positive"), threshold)
            order = 2 if order is None else order
            result = audit_score_table(table, cut, order, shape, weights, confidence, seed)
    return _show(result, max_error, rule or result.gated, as_json=as_json)


def _show(result: Audit, max_error: float | None, rule: str, *, as_json: bool) -> int:
    passed = max_error is None or result.passes(max_error, rule)
    for note in result.notes:
        print(f"note: {note}", file=sys.stderr)
    if as_json:
        document: dict[str, Any] = result.to_dict()
        if max_error is not None:
            document["gate"] = {
                "rule": rule,
                "max_error": max_error,
                "passed": passed,
                "drift_tolerance": result.drift_tolerance(max_error, rule),
            }
        print(json.dumps(document, indent=2), flush=True)
    else:
        from cantelli.report.terminal import as_text  # JSON need not wait for rich

        print(as_text(result, max_error, rule, notes=False), flush=True)
    if max_error is not None:
        print(words.gate(result, rule, max_error), file=sys.stderr)
    return int(not passed)
