"""`make bench`: each figure beside its baseline, measured in one run.

Name benchmarks to run only those. One that has parts takes their names too, as in `beside:idle,crowd`.
"""

import os
import sys
from importlib import import_module

BENCHMARKS = (
    "api",
    "beside",
    "match_loop",
    "scaling",
    "batching",
    "classroom",
    "connected",
    "solver",
    "offers",
    "games_saved",
    "podium",
    "tables",
    "house_rules",
    "duel",
    "library",
    "ladder",
    "ladder_load",
    "course",
    "programs",
    "storage",
    "bank_rules",
    "solver_likeness",
)

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
wanted = [word.replace(":", ",").split(",") for word in sys.argv[1:] or BENCHMARKS]
if unknown := {name for name, *_ in wanted} - set(BENCHMARKS):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}.")
print("| Work | Measured | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|")
for name, *parts in wanted:
    for row in import_module(f"tests.benchmarks.{name}").measure(*parts):
        cells = (row["work"], row["measured"], row["baseline"], f"{row['ratio']:.3g}", row["target"])
        print("|", " | ".join(cells), "|", "yes" if row["met"] else "no", "|", flush=True)
