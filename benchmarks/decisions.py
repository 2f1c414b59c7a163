"""Time batches and ROC curves beside their peers, by CPU time, from raw arrays to the answer.

    python benchmarks/decisions.py [--seed 1]

Exits with 1 if a target is missed or a peer disagrees.
"""

import argparse
import time
import tracemalloc
import warnings

import cvxpy as cp
import numpy as np
from speed import gaussian_pair, whitened, worst_case

import cantelli as ct


def timed(job, repeats=3):
    """The best CPU time of a job, and its result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


def problems(rng, count, d):
    """Regions of mixed curvature, each with moments of its own and a worst case below 1."""
    roots, bends = rng.normal(size=(count, d, 2 * d)), rng.normal(size=(count, d, d))
    covariances, A = roots @ roots.mT / (2 * d), (bends + bends.mT) / (2 * d)
    means, b = rng.normal(size=(2, count, d))
    lifts = np.linalg.eigvals(A @ covariances).real.clip(0).sum(axis=1)
    at_mean = np.vecdot(np.vecdot(A, means[:, None]) + b, means)
    return A, b, -at_mean - lifts - 10 ** rng.uniform(-0.5, 1.5, count), means, covariances


def per_problem(batch, peer, sample):
    """The seconds a problem for the batch, and for a loop over a sample; and their difference."""
    ours, values = timed(lambda: ct.worst_case_probabilities(*batch))
    rows = list(zip(*(each[:sample] for each in batch), strict=True))
    theirs, others = timed(lambda: [peer(*row) for row in rows])
    return ours / len(values), theirs / sample, np.abs(values[:sample] - others).max()


def batch_against_cvxpy(rng):
    Q, Z = cp.Parameter((4, 4)), cp.Variable((4, 4), PSD=True)
    program = cp.Problem(cp.Maximize(Z[-1, -1]), [Z << np.eye(4), cp.sum(cp.multiply(Q, Z)) >= 0])

    def peer(*problem):
        Q.value = whitened(*problem)
        return program.solve(solver="CLARABEL")  # SCS is slower here

    return per_problem(problems(rng, 100_000, 3), peer, 300)


def batch_against_a_loop(rng, count, d):
    return per_problem(problems(rng, count, d), lambda *row: worst_case(*row).upper, count)


def roc_against_one_bound(rng):
    means, covariances = gaussian_pair(rng, 100)
    first, second = ct.rules.qda(ct.ClassMoments(means, covariances)).scores
    A, b, c = (q := second - first).A, q.b, q.c

    def curve():
        roc = ct.worst_case_roc(ct.Quadratic(A, b, c), ct.ClassMoments(means, covariances))
        return roc.thresholds[500], roc.false_positive_rate[500], roc.auc

    ours, (threshold, rate, _) = timed(curve, 10)
    theirs, bound = timed(lambda: worst_case(A, b, c - threshold, means[0], covariances[0]), 50)
    return ours, theirs, abs(bound.upper - rate)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    rng = np.random.default_rng(parser.parse_args().seed)
    warnings.simplefilter("ignore")

    rows = [("100,000 bounds, d = 3, each", "parametrised CVXPY", batch_against_cvxpy(rng), 50)]
    for count, d in (2000, 1), (2000, 3), (1000, 10), (300, 30), (100, 60), (30, 200):
        job, target = f"{count:,} bounds, d = {d}, each", 1 if d < 200 else None  # a loop itself
        rows.append((job, "a loop of single calls", batch_against_a_loop(rng, count, d), target))
    rows.append(("1,000-point ROC, d = 100", "one bound", roc_against_one_bound(rng), 1 / 30))

    print("| Job | Time, ms | Beside | Its time, ms | Speed-up | Target |\n" + "|---" * 6 + "|")
    missed = False
    for job, peer, (ours, theirs, difference), target in rows:
        verdict = "" if target is None else f"{target:.3g}x" + " MISSED" * (theirs / ours < target)
        verdict += " DISAGREES" * bool(difference > 1e-5)
        missed |= verdict.endswith(("MISSED", "DISAGREES"))
        times = f"{ours * 1e3:.3g} | {peer} | {theirs * 1e3:.3g} | {theirs / ours:.3g}x"
        print(f"| {job} | {times} | {verdict} |")

    batch = problems(rng, 100_000, 3)
    tracemalloc.start()
    ct.worst_case_probabilities(*batch)
    print(f"\nThe 100,000 bounds take {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB at most.")
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
