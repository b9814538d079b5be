"""`course search`: the best passages of an index, by any of chapter 13's methods."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Self

from course_utils.data.model_files import Name
from course_utils.retrieval.documents.address import open_store
from course_utils.retrieval.documents.keywords import best_by_keywords, keywords
from course_utils.retrieval.documents.passages import Passage
from course_utils.retrieval.documents.quick_encoder import QuickEncoder, checksums
from course_utils.retrieval.documents.store import About
from course_utils.retrieval.fusion import fused_votes
from course_utils.support.checks import InputError, check_counts
from course_utils.tokenization.pieces import valid_unicode

if TYPE_CHECKING:
    from course_utils.retrieval.encoder import SentenceEncoder
    from course_utils.retrieval.reranking import CrossEncoder

METHODS = ("bm25", "dense", "hybrid", "rerank")
FUSED = 100  # passages that hybrid search takes from each of its two
RERANKED = 20  # of those, how many the cross-encoder reads


class UnreadableQuery(InputError):
    """A query is nothing but the unknown token to the model."""


@dataclass(frozen=True)
class Match:
    """A passage that a search found."""

    file: str  # from the indexed folder
    place: str
    text: str
    score: float  # by the method: a cosine, BM25's sum, fusion's votes, or a logit
    title: str = ""
    headings: tuple[str, ...] = ()


class Searcher:
    """An index that stays open, with its models, for one query after another.

    `index` is a file or a PostgreSQL address. `model` says where the index's own model
    is now, if its folder has moved.
    """

    def __init__(self, index: Name, model: Name | None = None) -> None:
        self._store, self._model = open_store(index), model
        self._loaded: tuple[About, QuickEncoder | SentenceEncoder] | None = None
        try:
            with self._store.reading() as about:
                self.folder = about.folder
                if model:
                    self._encoder(about)
        except BaseException:
            self.close()
            raise

    def search(self, query: str, k: int = 5, method: str = "dense") -> list[Match]:
        """The best k passages, best first, by "bm25", "dense", "hybrid" or "rerank"."""
        check_counts(k=k)
        check_method(method)
        if not query.strip():
            raise InputError("The query is empty. Say what to search for.")
        query = unicodedata.normalize("NFC", valid_unicode(query))
        with self._store.reading() as about:
            if method == "bm25":
                scores = self._by_keywords(query, k)
            elif method == "dense":
                scores = self._by_meaning(query, k, about)
            else:
                depth = max(k, RERANKED) if method == "rerank" else k
                scores = self._by_both(query, depth, about)
            passages = self._store.passages(scores)
        if method == "rerank":
            pairs = [(query, passages[n].in_context) for n in scores]
            logits = zip(scores, self._reranker.score(pairs).tolist(), strict=True)
            scores = dict(sorted(logits, key=lambda pair: -pair[1])[:k])
        return [Match(**vars(passages[n]), score=score) for n, score in scores.items()]

    def passages(self) -> list[Passage]:
        """All that the index holds."""
        with self._store.reading():
            return list(self._store.passages().values())

    def close(self) -> None:
        """Let go of the index's memory, or of the connection."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _by_keywords(self, query: str, k: int) -> dict[int, float]:
        words = keywords(query)
        return best_by_keywords(words, self._store.postings(words), k)

    def _by_meaning(self, query: str, k: int, about: About) -> dict[int, float]:
        encoder = self._encoder(about)
        if set(encoder.frame(query)) <= set(encoder.tokenizer.special_tokens.values()):
            raise UnreadableQuery(f"The model knows no part of the query {query!r}.")
        return self._store.nearest(encoder.encode_query(query)[0], k)

    def _by_both(self, query: str, k: int, about: About) -> dict[int, float]:
        rankings = [list(self._by_keywords(query, max(k, FUSED)))]
        with suppress(UnreadableQuery):
            rankings.insert(0, list(self._by_meaning(query, max(k, FUSED), about)))
        return dict(islice(fused_votes(rankings).items(), k))

    def _encoder(self, about: About) -> "QuickEncoder | SentenceEncoder":
        """A database may be indexed again, with another model, between two queries."""
        if self._loaded and self._loaded[0] == about:
            return self._loaded[1]
        if not self._model and "" != about.checksums == checksums(about.model):
            prompt = about.prompts.get("query", "")
            self._loaded = about, QuickEncoder(about.model, prompt)
        else:
            from course_utils.retrieval.documents.models import choose_encoder

            self._loaded = (
                about,
                choose_encoder(self._model, about, self._store.name)[0],
            )
        return self._loaded[1]

    @cached_property
    def _reranker(self) -> "CrossEncoder":
        from course_utils.retrieval.reranking import CrossEncoder

        return CrossEncoder()


def search_index(
    index: Name,
    query: str,
    k: int = 5,
    model: Name | None = None,
    *,
    method: str = "dense",
) -> list[Match]:
    """`Searcher(index, model).search(query, k, method)`, for one query."""
    with Searcher(index, model) as searcher:
        return searcher.search(query, k, method)


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}. Known: {', '.join(METHODS)}.")
