"""The public names of `course_utils.retrieval`."""

from course_utils.retrieval.approximate import IVFIndex, QuantisedIndex, k_means
from course_utils.retrieval.bm25 import BM25, bm25_score
from course_utils.retrieval.chunking import chunk
from course_utils.retrieval.contrastive import (
    in_batch_loss,
    matryoshka_loss,
    train_contrastive,
)
from course_utils.retrieval.documents.evaluation import Evaluation, evaluate_index
from course_utils.retrieval.documents.indexing import IndexReport, index_folder
from course_utils.retrieval.documents.passages import Passage
from course_utils.retrieval.documents.searching import Match, Searcher, search_index
from course_utils.retrieval.documents.store import BadIndex
from course_utils.retrieval.encoder import SentenceEncoder, embed
from course_utils.retrieval.exact import FlatIndex, Hits, near_duplicates
from course_utils.retrieval.fusion import fuse
from course_utils.retrieval.metrics import (
    dcg,
    interval,
    ndcg,
    overlap,
    recall_at,
    reciprocal_rank,
)
from course_utils.retrieval.pooling import pool
from course_utils.retrieval.reranking import CrossEncoder
from course_utils.retrieval.scale.binary import BinaryIndex, rescore
from course_utils.retrieval.scale.hnsw import HNSWIndex, beam_search, spread_out
from course_utils.retrieval.scale.late_interaction import ColBERT, max_sim
from course_utils.retrieval.scale.product import PQIndex
from course_utils.retrieval.tuning.negatives import mine_negatives
from course_utils.retrieval.tuning.static import StaticModel
from course_utils.retrieval.words import code_terms, terms

__all__ = [
    "BM25",
    "BadIndex",
    "BinaryIndex",
    "ColBERT",
    "CrossEncoder",
    "Evaluation",
    "FlatIndex",
    "HNSWIndex",
    "Hits",
    "IVFIndex",
    "IndexReport",
    "Match",
    "PQIndex",
    "Passage",
    "QuantisedIndex",
    "Searcher",
    "SentenceEncoder",
    "StaticModel",
    "beam_search",
    "bm25_score",
    "chunk",
    "code_terms",
    "dcg",
    "embed",
    "evaluate_index",
    "fuse",
    "in_batch_loss",
    "index_folder",
    "interval",
    "k_means",
    "matryoshka_loss",
    "max_sim",
    "mine_negatives",
    "ndcg",
    "near_duplicates",
    "overlap",
    "pool",
    "recall_at",
    "reciprocal_rank",
    "rescore",
    "search_index",
    "spread_out",
    "terms",
    "train_contrastive",
]
