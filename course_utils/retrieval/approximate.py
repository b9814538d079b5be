"""Two ways to search more vectors: look at fewer of them, or make each one smaller."""

import torch
from numpy.typing import ArrayLike
from torch import Tensor
from torch.nn.functional import normalize

from course_utils.retrieval.exact import (
    BLOCK,
    QUERIES,
    Hits,
    as_table,
    best_of,
    join,
    keep_best,
)
from course_utils.support.checks import InputError, check_counts
from course_utils.support.randomness import Seed, numpy_generator


def k_means(vectors: Tensor, count: int, rounds: int = 10, seed: Seed = 0) -> Tensor:
    """`count` unit centres, each the mean direction of the vectors nearest to it."""
    start = numpy_generator(seed).choice(len(vectors), count, replace=False)
    centres = normalize(vectors[start])
    for _ in range(rounds):
        sums = torch.zeros_like(centres).index_add(
            0, _owners(vectors, centres), vectors
        )
        # A centre that nobody chose stays where it is.
        centres = torch.where(sums.any(1, keepdim=True), normalize(sums), centres)
    return centres


def _owners(vectors: Tensor, centres: Tensor) -> Tensor:
    return torch.cat([(block @ centres.T).argmax(1) for block in vectors.split(BLOCK)])


class IVFIndex:
    """An inverted file: each vector is kept in the list of its nearest centre."""

    def __init__(self, vectors: ArrayLike, lists: int = 256, seed: Seed = 0) -> None:
        table = as_table(vectors)
        check_counts(lists=lists)
        if lists > len(table):
            raise InputError(f"{len(table):,} vectors cannot fill {lists:,} lists.")
        self.centres = k_means(table, lists, seed=seed)
        owners = _owners(table, self.centres)
        self.ids = _group(owners, lists)
        self.vectors = [table[ids] for ids in self.ids]
        self.nbytes = table.nbytes + owners.nbytes + self.centres.nbytes

    def search(self, queries: ArrayLike, k: int = 10, probes: int = 64) -> Hits:
        """The best k in the lists of each query's `probes` nearest centres."""
        check_counts(k=k, probes=probes)
        table = as_table(queries, self.centres.shape[1])
        k, probes = min(k, sum(map(len, self.ids))), min(probes, len(self.ids))
        return join(self._search(part, k, probes) for part in table.split(QUERIES))

    def comparisons(self, queries: ArrayLike, probes: int = 64) -> float:
        """How many vectors `search` compares a query with, on average, centres too."""
        check_counts(probes=probes)
        table = as_table(queries, self.centres.shape[1])
        sizes = torch.tensor([len(ids) for ids in self.ids])
        opened = (table @ self.centres.T).topk(min(probes, len(sizes))).indices
        return len(self.centres) + int(sizes[opened].sum()) / len(table)

    def _search(self, queries: Tensor, k: int, probes: int) -> Hits:
        visits = (queries @ self.centres.T).topk(probes).indices.flatten()
        scores = torch.full((len(visits), k), -torch.inf)
        ids = torch.full((len(visits), k), -1)
        # List by list, so that all the queries that visit one share a matrix product.
        for n, rows in enumerate(_group(visits, len(self.ids))):
            if len(rows) and (most := min(k, len(self.ids[n]))):
                products = queries.index_select(0, rows // probes) @ self.vectors[n].T
                best, places = products.topk(most, sorted=False)
                scores[rows, :most], ids[rows, :most] = best, self.ids[n][places]
        return keep_best(scores.view(len(queries), -1), ids.view(len(queries), -1), k)


def _group(labels: Tensor, count: int) -> list[Tensor]:
    """For each label, the places that hold it."""
    sizes = labels.bincount(minlength=count).tolist()
    return list(labels.argsort(stable=True).split(sizes))


class QuantisedIndex:
    """Each number rounded to one of 2 ** bits levels, over its column's range."""

    def __init__(self, vectors: ArrayLike, bits: int = 8) -> None:
        if bits not in (1, 2, 4, 8):
            raise InputError(f"bits must be 1, 2, 4 or 8, not {bits!r}.")
        table, self.top = as_table(vectors), 2**bits - 1
        self.low = table.amin(0)
        self.step = (table.amax(0) - self.low).clamp(min=1e-30) / self.top
        self.shifts = torch.arange(0, 8, bits, dtype=torch.uint8)[:, None]
        self.codes = [self._pack(block) for block in table.split(BLOCK)]
        self.nbytes = sum(t.nbytes for t in [*self.codes, self.low, self.step])

    def search(self, queries: ArrayLike, k: int = 10) -> Hits:
        """Exact search among the rounded vectors, unpacked a block at a time."""
        return join(
            best_of((part @ self._unpack(codes).T for codes in self.codes), k)
            for part in as_table(queries, len(self.low)).split(QUERIES)
        )

    def _pack(self, block: Tensor) -> Tensor:
        levels = ((block - self.low) / self.step).round().to(torch.uint8)
        spare = -len(self.low) % len(self.shifts)  # so that every byte is full
        levels = torch.nn.functional.pad(levels, (0, spare))
        parts = levels.unflatten(1, (len(self.shifts), -1)) << self.shifts
        return parts.sum(1, dtype=torch.uint8)

    def _unpack(self, codes: Tensor) -> Tensor:
        levels = (codes[:, None] >> self.shifts & self.top).flatten(1)
        return torch.addcmul(self.low, levels[:, : len(self.low)].float(), self.step)
