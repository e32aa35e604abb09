"""Exact scoring against enumeration and against Monte Carlo, and its growth with the items."""

import sys
import time
import timeit
from functools import partial

import numpy as np

import semres
from baselines import benchmark_input, enumerate_pairs, monte_carlo
from timing import report, seconds

semres.score(*benchmark_input(200))  # load the compiled loop

G, D = benchmark_input(2000)
enumerated: list[float] = []
baseline = seconds(lambda: enumerated.append(enumerate_pairs(G, D, range(2000))))
met = report("2,000 items, n = 2", baseline, seconds(partial(semres.score, G, D), 3), target=60)
error = abs(semres.score(G, D).p_s - enumerated[0])
print(f"  difference from enumeration: {error:.1e} (limit 1e-8)")
# `score` must sort every row of distances, so that sort is its yardstick.
ours, sort = (
    min(timeit.repeat(work, timer=time.process_time, number=1, repeat=7))
    for work in (partial(semres.score, G, D), partial(np.argsort, D))
)
print(f"  CPU time: {ours / sort:.2f} times that of argsort (limit 3)")
met &= ours <= 3 * sort

G, D = benchmark_input(500)
sizes, pilot, baseline = [2, 4, 8, 16, 32, 64], 200_000, 0.0
for n in sizes:
    # Cost is linear in trials, so time a pilot and scale it to a standard error of 1e-4.
    needed = (monte_carlo(G, D, n, pilot)[1] / 1e-4) ** 2
    baseline += needed * seconds(partial(monte_carlo, G, D, n, pilot), 3)
met &= report(
    "500 items, six n", baseline, seconds(partial(semres.score, G, D, sizes), 5), target=15
)

items = [1000, 3000, 10_000]
times = [seconds(partial(semres.score, *benchmark_input(count)), 2) for count in items]
power = np.polyfit(np.log(items), np.log(times), 1)[0]
print(f"{items} items take {np.round(times, 2).tolist()} s: time grows as items^{power:.2f}")
sys.exit(not (met and error < 1e-8 and power < 2.3))
