"""The one adapter to Clarabel. Its answers may be rough or wrong: callers recheck them."""

import math
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np

from cantelli.model.arrays import Floats, Integers
from cantelli.model.linalg import positive_part

_RANK = 1e-14


class Inequality(NamedTuple):
    """``V' diag(x[columns]) V``, for the vectors V, is at most I if capped, else at least 0."""

    columns: Integers
    vectors: Floats
    capped: bool


def maximise(gains: Floats, inequalities: Sequence[Inequality]) -> tuple[Floats, list[Floats]]:
    """The x with the largest ``gains @ x``, and a semidefinite multiplier for each cap.

    Clarabel is given the dual problem, whose unknowns are the multipliers: on these it is
    several times faster, and stalls later.
    """
    import clarabel
    from scipy import sparse

    sizes = [each.vectors.shape[1] for each in inequalities]
    starts = np.cumsum([0, *(size * (size + 1) // 2 for size in sizes)])
    listed = unknowns = int(starts[-1])
    equations = len(gains)
    blocks: list[tuple[Integers, Integers, Floats]] = []
    costs = np.zeros(listed)
    for (columns, vectors, capped), start in zip(inequalities, starts, strict=False):
        i, j, factors = _triangle(vectors.shape[1])
        own, forms = start + np.arange(len(i)), vectors[:, i] * vectors[:, j] * factors
        costs[own] = capped & (i == j)
        if capped and len(forms) > 4 * len(i):
            # Many equations see the multiplier through a few sums, which become unknowns.
            left, values, right = np.linalg.svd(forms, full_matrices=False)
            rank = int(np.count_nonzero(values > _RANK * values[0]))
            rows, sums = equations + np.arange(rank), unknowns + np.arange(rank)
            blocks += [(rows, own, right[:rank]), (rows, sums, -np.eye(rank))]
            own, forms = sums, left[:, :rank] * values[:rank]
            equations, unknowns = equations + rank, unknowns + rank
        blocks.append((columns, own, forms if capped else -forms))

    rows = np.concatenate(
        [*(r.repeat(len(c)) for r, c, _ in blocks), equations + np.arange(listed)]
    )
    columns = np.concatenate([*(np.tile(c, len(r)) for r, c, _ in blocks), np.arange(listed)])
    entries = np.concatenate([*(each.ravel() for _, _, each in blocks), -np.ones(listed)])
    shape = equations + listed, unknowns
    constraints = sparse.csc_matrix((entries, (rows, columns)), shape=shape, dtype=np.float64)
    settings = clarabel.DefaultSettings()
    settings.verbose = settings.equilibrate_enable = settings.chordal_decomposition_enable = False
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
    settings.direct_solve_method = "qdldl"
    solver = clarabel.DefaultSolver(
        sparse.csc_matrix((unknowns, unknowns)),
        np.pad(costs, (0, unknowns - listed)),
        constraints,
        np.pad(gains, (0, equations + listed - len(gains))),
        [clarabel.ZeroConeT(equations), *map(clarabel.PSDTriangleConeT, sizes)],
        settings,
    )
    # Clarabel ignores Ctrl-C, and discards one that is raised in its callback. So it works in a
    # thread, while this one waits for the signal.
    is_abandoned = threading.Event()
    solver.set_termination_callback(lambda _: is_abandoned.is_set())
    with ThreadPoolExecutor(1) as pool:
        try:
            solution = pool.submit(solver.solve).result()
        finally:
            is_abandoned.set()

    parts = zip(inequalities, sizes, np.split(np.nan_to_num(solution.x), starts[1:]), strict=False)
    multipliers = [_semidefinite(part, size) for each, size, part in parts if each.capped]
    return -np.nan_to_num(solution.z)[: len(gains)], multipliers


@cache
def _triangle(size: int) -> tuple[Integers, Integers, Floats]:
    """Clarabel lists the upper triangle by columns, with its off-diagonal entries times root 2."""
    i, j = np.tril_indices(size)
    return i, j, np.where(i == j, 1.0, math.sqrt(2))


def _semidefinite(listed: Floats, size: int) -> Floats:
    (i, j, factors), lower = _triangle(size), np.zeros((size, size))
    lower[i, j] = listed / factors
    return positive_part(lower)
