"""The steps of the four projects."""

from course_utils.grading import Exercise
from course_utils.questions.projects import (
    bert_layers,
    bert_tasks,
    bpe_encoding,
    bpe_training,
    search_engine,
    search_training,
    search_vectors,
    word_pairs,
    word_training,
)

ALL = (
    Exercise("project_1_tokenizer", 1, (*bpe_training.STEPS, *bpe_encoding.STEPS)),
    Exercise("project_2_word_vectors", 1, (*word_pairs.STEPS, *word_training.STEPS)),
    Exercise("project_3_bert", 1, (*bert_layers.STEPS, *bert_tasks.STEPS)),
    Exercise(
        "project_4_search",
        1,
        (*search_vectors.STEPS, *search_engine.STEPS, *search_training.STEPS),
    ),
)
