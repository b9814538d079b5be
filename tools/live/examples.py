"""What the front page shows until the model is loaded."""

from typing import Any

import numpy as np
import torch

from course_utils.retrieval import SentenceEncoder
from tools.live.model import Opened

SHOWN = 12  # how many of a token's numbers are drawn
# Two sentences, and what to make of their similarity.
EXAMPLES = {
    "Same meaning": (
        "The cat is asleep on the sofa.",
        "A kitten naps on a couch.",
        "These two share only the word “on”, and yet a real model finds them alike.",
    ),
    "Unrelated": (
        "The cat is asleep on the sofa.",
        "Taxes rose again in April.",
        "With nothing in common, the two vectors are nearly at right angles.",
    ),
    "Two senses": (
        "We fished from the river bank.",
        "The bank raised its rates.",
        "“bank” has the same table row in both, and other numbers once in context.",
    ),
    "Same words": (
        "The dog bit the man.",
        "The man bit the dog.",
        "A weakness: this model's one vector hardly shows who bit whom.",
    ),
    "Opposites": (
        "I loved this film.",
        "I hated this film.",
        "A surprise: texts on one subject score high, even when they disagree.",
    ),
}


def examples(encoder: SentenceEncoder) -> dict[str, dict[str, Any]]:
    return {
        name: {"pair": [_read(encoder, text) for text in pair], "note": note}
        for name, (*pair, note) in EXAMPLES.items()
    }


@torch.no_grad()
def _read(encoder: SentenceEncoder, text: str) -> dict[str, Any]:
    ids = encoder.frame(text)
    rows, states, _ = Opened(encoder.body)(torch.tensor(ids))
    return {
        "text": text,
        "tokens": [encoder.tokenizer.token_of[i] for i in ids],
        "ids": ids,
        "rows": _short(rows[:, :SHOWN].numpy()),
        "states": _short(states[-1, :, :SHOWN].numpy()),
        "vector": _short(encoder.encode(text)[0]),
    }


def _short(numbers: np.ndarray) -> Any:
    return numbers.astype(float).round(4).tolist()
