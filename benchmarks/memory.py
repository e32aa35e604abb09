"""Time and peak memory of `semres measure` on 20,000 embeddings with coordinates. Linux."""

import resource
import subprocess
import sys
import tempfile
from functools import partial

import numpy as np

from timing import peak_memory, seconds

rng = np.random.default_rng(0)
points = rng.random((20_000, 3))
with tempfile.TemporaryDirectory() as folder:
    np.save(f"{folder}/x.npy", np.cos(points @ rng.normal(0, 4, (3, 768))).astype(np.float32))
    np.save(f"{folder}/points.npy", points)
    command = [
        sys.executable,
        "-m",
        "semres",
        "measure",
        "--embeddings",
        "x.npy",
        "--coordinates",
        "points.npy",
    ]
    for options in (["--probes", "500"], []):
        taken = seconds(partial(subprocess.run, command + options, cwd=folder, check=True))
        peak = peak_memory(resource.RUSAGE_CHILDREN)
        print(f"20,000 × 768 {' '.join(options)}: {taken:.0f} s, {peak:.2f} GB (limit 2)")
sys.exit(peak > 2)
