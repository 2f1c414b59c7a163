"""The timer, the tables and the options that all the benchmarks share."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

# A row takes the median over so many problems, or over as many as start within its seconds.
PROBLEMS, ROW_SECONDS = 5, 2
# A row without a target of its own is marked if it falls short of these, but does not fail.
PEER_AIM, FLOOR_AIM = 2, 3

_FOLDER = tempfile.TemporaryDirectory()
SCRATCH = Path(_FOLDER.name)


def arguments(description):
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--only", default="", help="run the rows whose topic or job has this text")
    parser.add_argument("--seed", type=int, default=1)
    return parser


def timed(job):
    """A job's best wall time, and its result. Only a slow job runs fewer than three times."""
    times, spent = [], 0.0
    while spent < 0.04 or (len(times) < 3 and spent < 2.5):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
        spent += times[-1]
    return min(times), result


def peak_bytes(job):
    """The most that Python and NumPy hold for a job, beyond its inputs."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def python(*command):
    """Run a process of its own, in the scratch folder. Like a user's, it caches its bytecode."""
    command = [sys.executable, *map(str, command)]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run(command, check=True, capture_output=True, cwd=SCRATCH, env=environment)


def rounded(number):
    return f"{float(f'{number:.3g}'):,g}"


def duration(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{rounded(seconds * scale)} {unit}"


def print_table(title, columns, rows):
    """Print ``(cells, met)`` pairs as they come, and return whether all were met."""
    all_met = True
    for index, (cells, met) in enumerate(rows):
        if not index:
            print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
        print(f"| {' | '.join(map(str, cells))} |", flush=True)
        all_met &= bool(met)
    return all_met


def within(tolerance):
    return partial(np.allclose, rtol=0, atol=tolerance)


class Peer(NamedTuple):
    """Another way to the same answer. A target is the least speed-up over it.

    ``agrees(ours, theirs)`` compares the answers, unless the peer gives up with None. If it does
    only a ``share`` of the job, its time is scaled up.
    """

    name: str
    agrees: Callable | None = None
    share: float = 1.0

    def judge(self, speed_up, target):
        """The ratio in words, the target in words, and whether it or else the aim is reached."""
        words = f"{rounded(speed_up)}x as fast"
        return words, f"{target}x", speed_up >= (target or PEER_AIM)


class Floor(Peer):
    """Work that the job can't do without. A target is the most times its cost."""

    def judge(self, speed_up, target):
        words = f"{rounded(1 / speed_up)}x its time"
        return words, f"at most {target}x", 1 / speed_up <= (target or FLOOR_AIM)


@dataclass
class Topic:
    """A table. Each of its rows measures itself, given a generator of its own."""

    title: str
    columns: tuple[str, ...] = ("Job", "Size", "Time", "Beside", "Its time", "Ratio", "Target")
    rows: list[tuple[str, Callable]] = field(default_factory=list)

    def race(self, name, beside, sizes, *, seconds=None, **options):
        """Add a row for each size. ``sizes`` may map each to a target, and ``seconds`` is one too.

        The decorated ``build(rng, size, **options)`` returns the job and then its rivals, as
        functions of no arguments. The fastest rival counts.
        """

        def add(build):
            for size in sizes:
                target = sizes[size] if isinstance(sizes, dict) else None
                row = partial(_race, partial(build, **options), size, beside, target, seconds)
                self.rows.append((name, row))
            return build

        return add

    def run(self, options):
        def measured():
            for name, row in self.rows:
                if options.only.lower() in f"{self.title} {name}".lower():
                    rng = np.random.default_rng([options.seed, zlib.crc32(name.encode())])
                    cells, met = row(rng)
                    yield (name, *cells), met

        return print_table(self.title, self.columns, measured())


def _race(build, size, beside, target, seconds, rng):
    runs, agrees, deadline = [], True, time.perf_counter() + ROW_SECONDS
    while len(runs) < PROBLEMS and time.perf_counter() < deadline:
        (ours, answer), *rivals = map(timed, build(rng, size))
        theirs, other = min(rivals, key=lambda run: run[0])
        if other is not None and beside.agrees:
            agrees &= bool(beside.agrees(answer, other))
        runs.append((ours, theirs / beside.share, theirs / beside.share / ours))
    ours, theirs, speed_up = np.median(runs, axis=0)
    ratio, goal, reached = beside.judge(speed_up, target)
    if seconds:
        target, goal, reached = seconds, f"under {seconds} s", ours < seconds
    verdict = goal + " MISSED" * (not reached) if target else "short of the aim" * (not reached)
    verdict += " DISAGREES" * (not agrees)
    cells = _size(size), duration(ours), beside.name, duration(theirs), ratio, verdict
    return cells, agrees and (reached or not target)


def _size(size):
    parts = size if isinstance(size, tuple) else (size,)
    return " x ".join(f"{part:,}" if isinstance(part, int) else part for part in parts)
