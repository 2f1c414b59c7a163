"""Three hospitals pool their data without sharing a row.

Each reduces its own table to a moments file. The merged files give what all the rows would.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import cantelli as ct

rng = np.random.default_rng(0)


def patients(count: int, prevalence: float) -> pd.DataFrame:
    ill = rng.random(count) < prevalence
    return pd.DataFrame(
        {
            "glucose": rng.normal(5.2 + 4 * ill, 0.6 + 0.8 * ill),
            "bmi": rng.normal(25 + 5 * ill, 3.5),
            "diagnosis": np.where(ill, "diabetic", "healthy"),
        }
    )


sites = {"north": patients(4000, 0.1), "south": patients(900, 0.4), "screening": patients(300, 0)}

with tempfile.TemporaryDirectory() as folder:
    for name, rows in sites.items():
        table = Path(folder, f"{name}.csv")
        rows.to_csv(table, index=False)
        ct.write_moments(ct.summarize(table, "diagnosis"), table.with_suffix(".json"))

    files = sorted(Path(folder).glob("*.json"))
    merged = ct.ClassMoments.merge([ct.read_moments(file) for file in files])
    print(f"{len(files)} files, {sum(file.stat().st_size for file in files)} bytes in all")

pooled = ct.summarize(pd.concat(sites.values()), "diagnosis")
print(merged)
print(
    f"Largest gap to the pooled rows: {np.abs(merged.covariances - pooled.covariances).max():.0e}"
)
print(ct.worst_case_error(ct.rules.lda(merged), merged))
