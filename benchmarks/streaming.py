"""Wall time and peak memory of `summarize` and `audit` as processes, beside `pandas.read_csv`.

python benchmarks/streaming.py --megabytes 300 3000 --features 100

The files are written to TMPDIR, which must have room for twice the largest. Needs a Unix.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

MOST_TIMES = {"summarize": 1.2, "audit": 3.0}  # of pandas.read_csv
MOST_MEGABYTES, MOST_GROWTH = 500, 1.2
JUDGED_FROM = 300  # MB: below this, the time is mostly that of starting Python


def write_table(path: Path, megabytes: int, width: int, messy: bool) -> None:
    """Fresh rows of six decimals. A messy table has an identifier, a level and gaps as well."""
    import numpy as np
    import pyarrow
    import pyarrow.csv

    rng, rows, done = np.random.default_rng(0), 2_000_000 // (width + 1), 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            second = rng.random(rows) < 0.4
            values = (rng.normal(size=(width, rows)) + second * (2 / width**0.5)).round(6)
            columns = {f"x{index}": column for index, column in enumerate(values)}
            if messy:
                columns["x0"] = pyarrow.array(values[0], mask=rng.random(rows) < 0.01)
                columns["patient"] = [f"P{row:09}" for row in range(done, done + rows)]
                columns["site"] = rng.choice(["north", "south", "east"], rows)
            columns["label"] = np.where(second, "malignant", "benign")
            options = pyarrow.csv.WriteOptions(include_header=not done, quoting_style="none")
            pyarrow.csv.write_csv(pyarrow.table(columns), file, options)
            done += rows


def measured(*arguments: object) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes of a Python process."""
    start = time.perf_counter()
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)], stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            output.seek(0)
            sys.exit(output.read().decode())
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--features", type=int, nargs="+", default=[100])
    parser.add_argument("--messy", action="store_true")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--write", type=Path, help="only write the first table, to this path")
    options = parser.parse_args()
    if options.write:
        write_table(options.write, options.megabytes[0], options.features[0], options.messy)
        return 0

    # pandas has its bytecode from being installed. A clone has none if Python may not write it.
    compileall.compile_dir(Path(find_spec("cantelli").origin).parent, quiet=1)
    print("| File | Features | Job | Wall | CPU | Times pandas | Peak | Target |")
    print("|---" * 8 + "|")
    missed, first_peaks = False, {}
    with tempfile.TemporaryDirectory() as folder:
        table, output = Path(folder, "table.csv"), Path(folder, "moments.json")
        command = [table, "--label", "label"]
        jobs = {
            "read_csv": ["-c", "import sys, pandas; pandas.read_csv(sys.argv[1])", table],
            "summarize": ["-m", "cantelli", "summarize", *command, "--output", output],
            "audit": ["-m", "cantelli", "audit", *command],
        }
        for width, size in ((w, s) for w in options.features for s in sorted(options.megabytes)):
            # In another process, as a child's peak starts from its parent's.
            shape = ["--megabytes", size, "--features", width, *["--messy"] * options.messy]
            measured(__file__, "--write", table, *shape)
            runs = [
                {job: measured(*arguments) for job, arguments in jobs.items()}
                for _ in range(options.repeats)
            ]
            for job in jobs:
                wall, cpu, _ = min(run[job] for run in runs)
                peak = max(run[job][2] for run in runs)
                ratio, verdict = wall / min(run["read_csv"][0] for run in runs), ""
                if job in MOST_TIMES and size >= JUDGED_FROM:
                    growth = peak / first_peaks.setdefault((job, width), peak)
                    met = ratio <= MOST_TIMES[job] and peak < MOST_MEGABYTES
                    verdict = "met" if met and growth <= MOST_GROWTH else "MISSED"
                    missed |= verdict == "MISSED"
                print(
                    f"| {size:,} MB | {width} | {job} | {wall:.2f} s | {cpu:.2f} s | {ratio:.2f} "
                    f"| {peak:,.0f} MB | {verdict} |",
                    flush=True,
                )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
