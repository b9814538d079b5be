"""`course evaluate`: scoring each way to search on a reader's own questions."""

import random
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np

from course_utils.data.model_files import Name
from course_utils.retrieval.documents.question_file import Questions, read_answers
from course_utils.retrieval.documents.searching import (
    FUSED,
    METHODS,
    RERANKED,
    Searcher,
    UnreadableQuery,
    check_method,
)
from course_utils.retrieval.metrics import interval, reciprocal_rank
from course_utils.support.checks import InputError, each_text
from course_utils.support.progress import Progress, no_progress

K = 10
CONTROL = "random"


@dataclass(frozen=True)
class Evaluation:
    """What each method found. Print it for a table of scores, and the misses."""

    answers: dict[str, list[str]]  # question -> its right files
    found: dict[str, dict[str, list[str]]]  # method -> question -> its ten best files

    def scores(
        self, method: str, metric: Callable[..., float] = reciprocal_rank
    ) -> np.ndarray:
        """One for each question, by `reciprocal_rank`, `recall_at` or `ndcg`."""
        if method not in self.found:
            raise InputError(f"{method!r} was not run, only {', '.join(self.found)}.")
        return np.array(
            [
                metric(self.found[method][question], dict.fromkeys(right, 1), K)
                for question, right in self.answers.items()
            ]
        )

    def gain(self, method: str, over: str) -> tuple[float, float, float]:
        """The mean difference in reciprocal rank, and its paired 95% interval."""
        return interval(self.scores(method) - self.scores(over))

    def misses(self, method: str) -> list[str]:
        """The questions for which no right file came first, the worst first."""
        score_of = dict(zip(self.answers, self.scores(method), strict=True))
        return sorted(
            (q for q in score_of if score_of[q] < 1), key=score_of.__getitem__
        )

    def __str__(self) -> str:
        from course_utils.retrieval.documents.evaluation_report import as_text

        return as_text(self)


def evaluate_index(
    index: Name,
    questions: Questions,
    methods: Iterable[str] = METHODS,
    *,
    own: Mapping[str, Callable[[str], Iterable[str]]] | None = None,
    model: Name | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Run each method on each question, beside a random ranking as the control.

    `questions` is a CSV file with the columns question and file, or a dict from a
    question to its right files. A file ranks where its best passage does. `own` names
    searches of yours, each a function from a question to files, best first.
    """
    methods, own = list(dict.fromkeys(each_text(methods))), own or {}
    for method in methods:
        check_method(method)
    if taken := own.keys() & {CONTROL, *methods}:
        raise InputError(f"{min(taken)!r} is one of ours. Give yours another name.")
    with Searcher(index, model) as searcher:
        files = sorted({passage.file for passage in searcher.passages()})
        answers = read_answers(questions, files, searcher.folder)
        generator = random.Random(0)
        searches: dict[str, Callable[[str], Iterable[str]]] = {
            CONTROL: lambda _: generator.sample(files, min(K, len(files))),
            **{method: partial(_files, searcher, method) for method in methods},
            **own,
        }
        found: dict[str, dict[str, list[str]]] = {name: {} for name in searches}
        for done, question in enumerate(answers, start=1):
            for name, search in searches.items():
                best = list(islice(dict.fromkeys(each_text(search(question))), K))
                if unknown := set(best).difference(files):
                    raise InputError(
                        f"{name} gave {min(unknown)!r}, not a file of the index."
                    )
                found[name][question] = best
            progress(done, len(answers))
    return Evaluation(answers, found)


def _files(searcher: Searcher, method: str, question: str) -> list[str]:
    """Below the few passages that are reranked, the order is hybrid search's."""
    matches = []
    if method == "rerank":
        matches, method = searcher.search(question, RERANKED, method), "hybrid"
    with suppress(UnreadableQuery):  # which is a miss
        matches += searcher.search(question, FUSED, method)
    return [match.file for match in matches]
