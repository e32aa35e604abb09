"""The two forms of a representation, and the similarity between samples that each gives."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from semres.checks import Integers
from semres.errors import InputError
from semres.measuring.options import EmbeddingKernel
from semres.scoring import pairwise
from semres.scoring.pairwise import ALL, Cloud, Pairwise


@dataclass(frozen=True)
class GivenMatrix:
    """A similarity matrix. It may be mapped from a file, so it is never reordered in memory."""

    matrix: NDArray[Any]
    rows: Integers  # of the samples, in order

    @property
    def kernel_name(self) -> str:
        """What a result calls this way of getting a similarity."""
        return "given"

    def similarity(self, chosen: Integers | slice = ALL) -> Pairwise:
        """The similarity between the chosen samples."""
        return pairwise.from_matrix(self.matrix).take(self.rows[chosen])

    def subset(self, chosen: Integers) -> "GivenMatrix":
        """Only the chosen samples."""
        return GivenMatrix(self.matrix, self.rows[chosen])


@dataclass(frozen=True)
class Embeddings:
    """A vector for each sample, in order."""

    vectors: NDArray[Any]
    kernel: EmbeddingKernel

    @classmethod
    def of(cls, vectors: NDArray[Any], rows: Integers, kernel: EmbeddingKernel) -> "Embeddings":
        """The given rows, copied only if they are not already all the vectors in order."""
        in_order = np.array_equal(rows, np.arange(len(vectors)))
        return cls(vectors if in_order else vectors[rows], kernel)

    @property
    def kernel_name(self) -> str:
        """What a result calls this way of getting a similarity."""
        return self.kernel.name

    def similarity(self, chosen: Integers | slice = ALL) -> Pairwise:
        """The similarity between the chosen samples, centred on their own mean if at all."""
        return self.cloud.similarity(self.kernel.name, self.kernel.parameter, chosen)

    def subset(self, chosen: Integers) -> "Embeddings":
        """Only the chosen samples."""
        return Embeddings(self.vectors[chosen], self.kernel)

    @cached_property
    def cloud(self) -> Cloud:
        """The inner products that every similarity of these vectors is made from."""
        return Cloud(self.vectors)

    def require_directions(self, name: str, sample_labels: list[str]) -> None:
        """Refuse a zero vector if the kernel takes its cosine."""
        norms = np.linalg.norm(self.vectors.astype(float), axis=1)
        faults = {}
        if self.kernel.name in ("cosine", "raw-cosine"):
            faults["a zero vector"] = norms == 0
        if self.kernel.name in ("cosine", "softmax"):
            from_mean = np.linalg.norm(pairwise.centred(self.vectors), axis=1)
            faults["a zero vector after centring"] = from_mean <= 1e-13 * norms.max()
        for fault, has_fault in faults.items():
            if has_fault.any():
                raise InputError(
                    f"{name} has {fault} for item {sample_labels[has_fault.argmax()]!r} "
                    f"({has_fault.sum()} in all), and that has no cosine. It may be padding, or an "
                    "empty row of a sparse matrix. Leave it out, or use --kernel dot or --kernel "
                    "threshold."
                )
