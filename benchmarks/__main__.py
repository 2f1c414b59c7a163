"""Time every public function and command beside its fastest peer or its floor.

    python -m benchmarks [--only TEXT] [--seed 1]

Prints a Markdown table for each topic. Exits with 1 if a target is missed or a peer disagrees.
A size is the features, classes x features, or rows x features, unless its topic says otherwise.
"""

import warnings

from benchmarks import (
    audits,
    bounds,
    commands,
    decisions,
    gaussian,
    moments,
    papers,
    reports,
    rules,
    scaling,
    univariate,
)
from benchmarks.harness import arguments

TOPICS = bounds, gaussian, decisions, univariate, papers, moments, rules, audits, reports, commands

options = arguments(__doc__).parse_args()
warnings.simplefilter("ignore")  # the peers warn of their own accuracy
met = [module.topic.run(options) for module in (*TOPICS, scaling)]
raise SystemExit(not all(met))
