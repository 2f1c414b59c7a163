"""The moment sequences and priors of several classes of one variable."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from cantelli.model.class_moments import ClassMoments
from cantelli.model.errors import InputError
from cantelli.model.labels import Priors, as_priors
from cantelli.model.rationals import Real
from cantelli.model.sequence import MomentSequence, as_sequence

type Sequences = (
    Iterable[MomentSequence | Iterable[Real]] | Mapping[Any, MomentSequence | Iterable[Real]]
)


class ClassSequences:
    """Checked sequences from a list, or from a mapping by label. Priors default to equal."""

    dimension = 1
    features = None

    def __init__(self, sequences: Sequences, priors: Priors) -> None:
        if isinstance(sequences, ClassMoments):
            raise InputError("for a ClassMoments, use cantelli.worst_case_bayes_error.")
        if hasattr(sequences, "items"):  # a data frame counts too, with a column for each class
            sequences = dict(sequences.items())
        else:
            sequences = dict(enumerate(sequences if np.iterable(sequences) else ()))
        if len(sequences) < 2:
            raise InputError(
                "sequences must hold a MomentSequence for each of two or more classes, "
                f"in a list or a mapping by label; got {len(sequences)}."
            )
        self.labels: tuple[Hashable, ...] = tuple(sequences)
        self.sequences = tuple(_named(label, each) for label, each in sequences.items())
        self.priors = as_priors(priors, self.labels)


def _named(label: Hashable, sequence: object) -> MomentSequence:
    try:
        return as_sequence(sequence)
    except InputError as error:
        raise type(error)(f"class {label!r}: {error}") from None
