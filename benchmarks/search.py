"""`measure` on queries and documents, beside the matrix product and sentence-transformers. Linux.

Usage: python search.py [SIZE]. There are 10,000 of each unless given, with 384 numbers a row.
Times are CPU seconds, since the product and `measure` do not use the cores alike.
"""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from semres.measuring.identification import standings
from semres.measuring.layers import Embeddings
from semres.measuring.options import EmbeddingKernel
from semres.measuring.samples import Samples
from timing import peak_memory


def cpu_seconds(work: Callable[[], Any]) -> tuple[float, Any]:
    """The least of three runs, and what the work gives."""
    times = []
    for _ in range(3):
        start = time.process_time()
        value = work()
        times.append(time.process_time() - start)
    return min(times), value


def planted(size: int, noise: float) -> tuple[np.ndarray, np.ndarray]:
    """Documents, and a noisy query for each."""
    rng = np.random.default_rng(0)
    documents = rng.normal(size=(size, 384))
    return documents.astype(np.float32), rng.normal(documents, noise).astype(np.float32)


def curve(documents: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """The best match among 2 to all the documents, as `measure` computes it."""
    rows = np.arange(len(documents))
    closeness = Embeddings(documents, EmbeddingKernel("cosine"), queries).closeness()
    ranked = standings(Samples.without_truth(rows, rows), *closeness, rows, seed=0)
    return ranked.top1(np.geomspace(2, len(rows), 20).round().astype(int))


def by_evaluator(documents: np.ndarray, queries: np.ndarray) -> float:
    """Accuracy among all the documents, by an evaluator that is handed the embeddings."""
    import torch
    from sentence_transformers import util
    from sentence_transformers.sentence_transformer import evaluation

    vectors = torch.from_numpy(np.concatenate([documents, queries]))
    size = len(documents)
    ids = [str(row) for row in range(2 * size)]
    evaluator = evaluation.InformationRetrievalEvaluator(
        {row: row for row in ids[size:]},
        {row: row for row in ids[:size]},
        {query: {document} for document, query in zip(ids[:size], ids[size:], strict=True)},
        score_functions={"cosine": util.cos_sim},
        **{f"{name}_at_k": [1] for name in ("mrr", "ndcg", "accuracy", "precision_recall", "map")},
    )
    evaluator.embed_inputs = lambda _, texts, **how: vectors[[*map(int, texts)]]
    return evaluator.compute_all_metrics(None)["cosine"]["accuracy@k"][1]


def command(size: int) -> float:
    """The CPU seconds of the whole command, on files."""
    with TemporaryDirectory() as folder:
        files = [Path(folder) / name for name in ("documents.npy", "queries.npy")]
        for file, vectors in zip(files, planted(size, 4), strict=True):
            np.save(file, vectors)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        arguments = ["measure", "--embeddings", files[0], "--queries", files[1]]
        subprocess.run(
            [sys.executable, "-m", "semres", *arguments], check=True, capture_output=True
        )
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


size = int(sys.argv[1]) if sys.argv[1:] else 10_000
command(20)  # compile the loops
start_up, half, whole = map(command, (20, size // 2, size))
growth, memory = (whole - start_up) / (half - start_up), peak_memory(resource.RUSAGE_CHILDREN)
print(
    f"the command: {whole:.1f} s and {memory:.2f} GB (limit 2). Beyond {start_up:.1f} s to start, "
    f"4 times the pairs take {growth:.1f} times as long (limit 5)"
)
met = memory < 2 and growth < 5

for noise in (4, 40):  # where most queries are missed, every rank must be counted
    documents, queries = planted(size, noise)
    product, _ = cpu_seconds(lambda d=documents, q=queries: (q @ d.T).shape)
    ours, top1 = cpu_seconds(lambda d=documents, q=queries: curve(d, q))
    print(
        f"top-1 {top1[-1]:.4f}: the curve takes {ours:.2f} s, {ours / product:.1f} times the "
        f"single-precision product's {product:.2f} s (limit 3)"
    )
    met &= ours < 3 * product
    if find_spec("sentence_transformers"):
        theirs, accuracy = cpu_seconds(lambda d=documents, q=queries: by_evaluator(d, q))
        print(f"top-1 {accuracy:.4f} by sentence-transformers' evaluator, in {theirs:.2f} s")
        met &= abs(accuracy - top1[-1]) < 2 / size
sys.exit(not met)
