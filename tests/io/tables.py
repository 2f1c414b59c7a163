"""Tables gathered into arrays, for tests to look at."""

from types import SimpleNamespace

import numpy as np

from cantelli.io.table import open_table


def whole(table):
    rows, codes, groups = zip(*table.blocks(), strict=True)
    return SimpleNamespace(
        X=np.concatenate(rows),
        y=np.array(table.labels)[np.concatenate(codes)],
        groups=None if groups[0] is None else np.concatenate(groups),
        **{name: getattr(table, name) for name in ("features", "labels", "counts", "notes")},
    )


def read_table(path, label, **options):
    with open_table(path, label, **options) as table:
        return whole(table)
