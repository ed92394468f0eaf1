"""faiss's flat search over the centres of an RCE network, in float32."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import faiss
import numpy as np

from benchmarks.harness import THREAD_COUNTS, Contender


def classify(spheres: Any, rows: Any) -> Iterator[Contender]:
    """One more coordinate gives all spheres the same radius, so that one search serves.

    The data is whole numbers, so squared distances are too, and a half parts inside from outside.
    """
    centers, radii, owners = spheres[:, :-2], spheres[:, -2], spheres[:, -1].astype(int)
    squares = np.maximum(np.round(radii**2), 1)
    index = faiss.IndexFlatL2(centers.shape[1] + 1)
    index.add(np.column_stack([centers, np.sqrt(squares.max() - squares)]).astype(np.float32))
    queries, limit = np.pad(rows, ((0, 0), (0, 1))).astype(np.float32), float(squares.max()) - 0.5

    def deepest(found: Any) -> Any:
        distances, nearest = found
        return np.where(distances[:, 0] < limit, owners[nearest[:, 0]], -1), False

    def firing(found: Any) -> Any:
        ends, _, inside = found
        fired = np.zeros((len(rows), owners.max() + 1), bool)
        fired[np.arange(len(rows)).repeat(np.diff(ends).astype(int)), owners[inside]] = True
        counts = fired.sum(axis=1)
        return np.where(counts == 1, fired.argmax(axis=1), np.where(counts, -2, -1)), True

    for threads in THREAD_COUNTS:
        for name, run, answer in [
            ("nearest", partial(index.search, queries, 1), deepest),
            ("range", partial(index.range_search, queries, limit), firing),
        ]:
            title = f"faiss {name} search, threads={threads}"
            yield Contender(title, run, answer, partial(_threads, threads))


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(count)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)
