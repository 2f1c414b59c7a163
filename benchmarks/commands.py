"""Start-up and the five commands, each as a whole process."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer

import cantelli as ct
from benchmarks.harness import SCRATCH, Floor, Peer, Topic, python
from benchmarks.inputs import gaussian_pair, markers, write_rows

topic = Topic("Commands")

NUMPY = Floor("importing NumPy and scipy.linalg")
READ = Floor("imports and `pandas.read_csv`")
DRAW = Floor("imports and as many bare figures")
IMPORTS = "import numpy, scipy.linalg"
LARGE = 100_000, 20


def cantelli(command):
    return partial(python, "-m", "cantelli", *command.split())


def script(*lines):
    return partial(python, "-c", "\n".join([IMPORTS, *lines]))


def reading(name):
    return script("import pandas", f"pandas.read_csv({name!r})")


def drawing(count, suffix):
    figure = f"f = Figure(layout='constrained'); f.subplots().plot([0, 1]); f.savefig('a.{suffix}')"
    return script("from matplotlib.figure import Figure", *[figure] * count)


@topic.race("`from cantelli import audit`", NUMPY, [""])
def start_up(rng, size):
    return partial(python, "-c", "from cantelli import audit"), script()


@topic.race(
    "`cantelli threshold`", NUMPY, ["typed"], command="threshold --mean 0 9 --sd 1 2 --rate 0.05"
)
@topic.race("`cantelli bound`", NUMPY, ["typed"], command="bound --mean 70 65 --sd 4 3 --n 120 80")
@topic.race("`cantelli --help`", NUMPY, [""], command="--help")
def typed(rng, size, command):
    return cantelli(command), script()


@topic.race("`cantelli bound`, a moments file", NUMPY, [(2, 100)])
def moments_file(rng, size):
    classes = ct.ClassMoments(*gaussian_pair(rng, size[1]), counts=[10_000] * 2)
    ct.write_moments(classes, SCRATCH / "moments.json")
    return cantelli("bound moments.json"), script()


@topic.race("`cantelli bound`, a published table", READ, [20_000])
def published_table(rng, features):
    means, sds, counts = markers(rng, features)
    classes, names = np.indices(means.shape)
    columns = {"feature": names, "class": classes, "n": counts, "mean": means, "sd": sds}
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()})
    table.to_csv(SCRATCH / "markers.csv", index=False)
    return cantelli("bound markers.csv"), reading("markers.csv")


@topic.race("`cantelli audit`", READ, [LARGE], command="audit")
@topic.race("`cantelli summarize`", READ, [(500, 30), LARGE], command="summarize --output m.json")
@topic.race(
    "`cantelli threshold`", READ, [LARGE], command="threshold --score x0 --positive 1 --rate 0.05"
)
def rows(rng, shape, command):
    write_rows(SCRATCH / "rows.csv", rng, *shape)
    return cantelli(f"{command} rows.csv --label label"), reading("rows.csv")


@topic.race(
    "`cantelli audit`, breast cancer", Peer("the peers' imports"), {"file": 1, "example": 1}
)
def breast_cancer(rng, source):
    data = load_breast_cancer(as_frame=True)
    table = data.data.assign(label=data.target_names[data.target])
    table.to_csv(SCRATCH / "tumours.csv", index=False)
    options = "tumours.csv --label label" if source == "file" else "--example breast-cancer"
    imports = script("import cvxpy, pandas, sklearn.discriminant_analysis")
    return cantelli(f"audit {options}"), imports


@topic.race("`cantelli audit --html`", DRAW, ["example"])
def page(rng, size):
    job = cantelli("audit --example breast-cancer --html page.html")
    job()
    return job, drawing((SCRATCH / "page.html").read_text("utf-8").count("image/svg"), "svg")


@topic.race("`cantelli reproduce`", DRAW, [""])
def reproduce(rng, size):
    return cantelli("reproduce figures"), drawing(4, "png")
