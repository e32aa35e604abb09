"""The 30 toy runs against a plain loop. One baseline run of each loss is timed, and counted 10 times."""

import sys
from functools import partial

from baselines import toy_run
from semres.experiments import toy
from timing import report, seconds

toy.train(epochs=1)
toy_run("circle", 1)
baseline = 10 * sum(
    seconds(partial(toy_run, loss, 500)) for loss in ("reconstruction", "circle", "segment")
)
sys.exit(not report("30 toy runs", baseline, seconds(toy.train, repeats=2), target=10))
