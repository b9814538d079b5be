"""Embedding tables and word vectors: training them, storing them and scoring them."""

from course_utils.embeddings import word2vec_step
from course_utils.embeddings.counting import (
    compress,
    count_neighbours,
    ppmi,
    train_by_counting,
)
from course_utils.embeddings.directions import (
    Association,
    association_test,
    direction,
    project,
)
from course_utils.embeddings.evaluation import (
    Score,
    load_analogies,
    load_ratings,
    score_analogies,
    score_similarity,
)
from course_utils.embeddings.fasttext import FastText, character_ngrams, train_fasttext
from course_utils.embeddings.glove import train_glove
from course_utils.embeddings.gpt2_tables import load_gpt2_tables
from course_utils.embeddings.multiplications import count_multiplications
from course_utils.embeddings.next_token import (
    History,
    NextTokenModel,
    held_out_loss,
    train_next_token,
)
from course_utils.embeddings.sampling import keep_chances, noise_chances
from course_utils.embeddings.sentences import (
    NumberedText,
    load_sentences,
    number_words,
    split_sentences,
)
from course_utils.embeddings.vector_files import VectorFileError
from course_utils.embeddings.vectors import UnknownWord, WordVectors, load_vectors, unit
from course_utils.embeddings.windows import Windows
from course_utils.embeddings.word2vec import Word2Vec, train_word2vec
from course_utils.embeddings.word2vec_step import (
    learn_plain,
    window_gradients,
    window_loss,
)
from course_utils.support.renamed import keep_path

keep_path(f"{__name__}.window_plain", word2vec_step)

__all__ = [
    "Association",
    "FastText",
    "History",
    "NextTokenModel",
    "NumberedText",
    "Score",
    "UnknownWord",
    "VectorFileError",
    "Windows",
    "Word2Vec",
    "WordVectors",
    "association_test",
    "character_ngrams",
    "compress",
    "count_multiplications",
    "count_neighbours",
    "direction",
    "held_out_loss",
    "keep_chances",
    "learn_plain",
    "load_analogies",
    "load_gpt2_tables",
    "load_ratings",
    "load_sentences",
    "load_vectors",
    "noise_chances",
    "number_words",
    "ppmi",
    "project",
    "score_analogies",
    "score_similarity",
    "split_sentences",
    "train_by_counting",
    "train_fasttext",
    "train_glove",
    "train_next_token",
    "train_word2vec",
    "unit",
    "window_gradients",
    "window_loss",
]
