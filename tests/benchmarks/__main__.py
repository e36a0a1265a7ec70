"""`make bench`: each figure beside its baseline, measured in one run. Name benchmarks to run only those."""

import os
import sys
from importlib import import_module

BENCHMARKS = ("api", "match_loop", "scaling", "batching", "classroom", "solver", "games_saved", "duel")

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}.")
print("| Work | Measured | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|")
for name in sys.argv[1:] or BENCHMARKS:
    for row in import_module(f"tests.benchmarks.{name}").measure():
        cells = (row["work"], row["measured"], row["baseline"], f"{row['ratio']:.3g}", row["target"])
        print("|", " | ".join(cells), "|", "yes" if row["met"] else "no", "|", flush=True)
