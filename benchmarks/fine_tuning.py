"""Chapter 11's sentiment result with other seeds, and with all of the labels."""

import torch

from benchmarks.harness import print_header, print_machine, print_row
from course_utils.data import load_sentiment
from course_utils.tokenization import WordPiece, load_tokenizer
from course_utils.transformer import (
    Classifier,
    Example,
    accuracy,
    fine_tune,
    frame,
    load_model,
    tfidf_accuracy,
)


def main() -> None:
    print_machine("torch", "scikit-learn")
    training, test = load_sentiment()
    pieces = load_tokenizer("bert-base-uncased")
    assert isinstance(pieces, WordPiece)
    examples, test_examples = (
        [Example(*frame(pieces, pieces.encode(text)), label) for text, label in part]
        for part in (training, test)
    )
    print_header("Labels", "Seed", "MiniLM, one epoch", "TF-IDF")
    for labels, seed in [
        (2_500, 1),
        (2_500, 2),
        (len(training), 0),
    ]:  # the chapter has 0
        torch.manual_seed(seed)
        model = Classifier(load_model("all-MiniLM-L6-v2"), ["no", "yes"])
        fine_tune(model, examples[:labels], learning_rate=1.5e-4, seed=seed)
        scores = accuracy(model, test_examples), tfidf_accuracy(training[:labels], test)
        print_row(f"{labels:,}", str(seed), *(f"{score:.1%}" for score in scores))


if __name__ == "__main__":
    main()
