"""What fine-tuning has to beat: logistic regression on words, or on frozen vectors."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor

from course_utils.data.labelled import Labelled


def tfidf_accuracy(training: Labelled, test: Labelled) -> float:
    """Weigh each word by its count and its rarity, and learn a weight for each."""
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    model = _then_regress(TfidfVectorizer(), C=3)
    model.fit(*zip(*training, strict=True))
    return float(model.score(*zip(*test, strict=True)))


def frozen_accuracy(
    X: Tensor, y: Sequence[int], X_test: Tensor, y_test: Sequence[int]
) -> float:
    """Fit logistic regression to the rows of X and their labels y, and test it."""
    from sklearn.preprocessing import StandardScaler

    model = _then_regress(StandardScaler(), C=0.01)
    return float(model.fit(X.numpy(), y).score(X_test.numpy(), y_test))


def _then_regress(first: Any, C: float) -> Any:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    return make_pipeline(first, LogisticRegression(C=C, max_iter=1_000))
