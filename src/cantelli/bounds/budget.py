"""When an iterative solver stops, and what it says meanwhile."""

import math
import numbers
import sys
import time
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from cantelli.model.checked import float_or_nan
from cantelli.model.errors import InputError

_MOST_STEPS = 400
_PATIENCE = 7  # steps without a narrower bracket, though the solver expects one
_QUIET = 2.0  # seconds before a run counts as long, and between its reports


class Refinable(Protocol):
    """A bracket that each step may narrow. A step that rounding bars raises `LinAlgError`.

    ``upper`` may be an estimate, of which ``proved`` is sure. ``promise`` is the relative width
    that the solver thinks it has reached.
    """

    lower: float
    upper: float
    promise: float

    @property
    def proved(self) -> float: ...
    def step(self) -> None: ...


@dataclass(eq=False)
class Budget:
    tolerance: float
    time_limit: float | None
    max_steps: int | None
    progress: bool | None
    _start: float = field(default_factory=time.monotonic)
    _reported: float = -math.inf

    def __post_init__(self) -> None:
        for name, value, kind, wanted in (
            ("tolerance", self.tolerance, numbers.Real, "a share of the value"),
            ("time_limit", self.time_limit, numbers.Real, "None or a number of seconds"),
            ("max_steps", self.max_steps, numbers.Integral, "None or a whole number"),
        ):
            is_unset = value is None and name != "tolerance"
            if not (is_unset or (isinstance(value, kind) and float_or_nan(value) >= 0)):
                raise InputError(f"{name} must be {wanted}, 0 or more; got {value!r}.")

    @property
    def is_spent(self) -> bool:
        """Whether no further solve should begin."""
        limit = math.inf if self.time_limit is None else self.time_limit
        return self.max_steps == 0 or time.monotonic() - self._start >= limit

    def restarted(self) -> Budget:
        """The same limits on a fresh clock, for a solve that begins later."""
        return replace(self, _start=time.monotonic(), _reported=-math.inf)

    def refine(self, bracket: Refinable, job: str, *, jobs_left: int = 1) -> None:
        """Step until the bracket is narrow or stuck, or this job's share of the time is gone."""
        now, deadline = time.monotonic(), math.inf
        if self.time_limit is not None:
            deadline = now + (self._start + self.time_limit - now) / jobs_left
        narrowest, idle = math.inf, 0
        for _ in range(_MOST_STEPS if self.max_steps is None else self.max_steps):
            width = bracket.upper - bracket.lower
            if width <= self.tolerance * bracket.upper:
                return
            overdue = bracket.promise < min(2 * width / bracket.upper, 0.01)
            stuck = overdue and 0.9 * narrowest < width
            narrowest, idle = (narrowest, idle + 1) if stuck else (width, 0)
            if idle == _PATIENCE or time.monotonic() >= deadline:
                return
            try:
                bracket.step()
            except np.linalg.LinAlgError:
                return
            self._report(f"{job}: between {bracket.lower:.8g} and {bracket.proved:.8g}")

    def _report(self, line: str) -> None:
        elapsed = time.monotonic() - self._start
        if self.progress is False or elapsed < self._reported + _QUIET:
            return
        if self.progress or (elapsed > _QUIET and _is_watched()):
            self._reported = elapsed
            print(f"{elapsed:4.0f} s  {line}", file=sys.stderr, flush=True)


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
