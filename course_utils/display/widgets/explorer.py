"""Neighbours and analogies for the reader's own words."""

import base64
import re
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from course_utils.data import load_corpus
from course_utils.display.tables import show_table
from course_utils.display.widgets.widget import publish, show_widget

FAMILIAR, SHOWN = 10_000, 8
OFFENSIVE = re.compile(
    r"ethnic slur|\b(offensive|obscene|vulgar|disparaging|derogatory) "
    r"(term|name|word|slang)"
)
TYPED = 'type="text" autocapitalize="none" spellcheck="false"'
CONTROLS = f"""
<label><b>Near</b> <input {TYPED} data-part="word"></label>
<label><b>minus</b> <input {TYPED} data-part="minus" placeholder="optional"></label>
<label><b>plus</b> <input {TYPED} data-part="plus" placeholder="optional"></label>
<label class="ttv-option"><input type="checkbox" data-part="rare">
  Allow rare words as answers</label>
<label class="ttv-option"><input type="checkbox" data-part="inputs">
  Allow the inputs as answers</label>
<p data-part="status" aria-live="polite"></p>
<div data-part="answers"></div>
"""


class Vectors(Protocol):
    words: list[str]
    table: NDArray[np.float32]

    def analogy(self, a: str, b: str, c: str, k: int) -> dict[str, float]: ...


def show_word_explorer(vectors: Vectors, word: str, minus: str, plus: str) -> None:
    """On the site, boxes to type in. In a notebook, the answers for these words."""
    unfit = _offensive(vectors.words)
    familiar = set(vectors.words[:FAMILIAR]) - unfit
    ranked = vectors.analogy(minus, word, plus, len(vectors.words)).items()
    answers = [pair for pair in ranked if pair[0] in familiar][:SHOWN]
    if address := publish("word-vectors", lambda: _packed(vectors, unfit)):
        settings = {
            "address": address,
            "typed": {"word": word, "minus": minus, "plus": plus},
            "answers": answers,
            "familiar": FAMILIAR,
        }
        show_widget("explorer", "Word explorer", CONTROLS, settings, str(answers))
    else:
        show_table([f"Nearest to {word} − {minus} + {plus}", "Cosine"], answers)
        print('Try vectors.nearest("violin"), or vectors.analogy("go", "went", "see").')


def _offensive(words: list[str]) -> set[str]:
    """What WordNet marks as abuse. A common word has a harmless meaning too."""
    entries = (entry.partition(": ") for entry in load_corpus("wordnet"))
    marked = [names for names, _, gloss in entries if OFFENSIVE.search(gloss)]
    found = {name.lower() for names in marked for name in names.split(", ")}
    return (found | {f"{name}s" for name in found}) & set(words[5_000:])


def _packed(vectors: Vectors, unfit: set[str]) -> dict[str, object]:
    """Each row in 8 bits. Only its direction is needed, so its scale is dropped."""
    largest = np.abs(vectors.table).max(axis=1, keepdims=True).clip(min=1e-30)
    rows = np.round(127 * vectors.table / largest).astype(np.int8)
    return {
        "words": vectors.words,
        "unfit": [n for n, word in enumerate(vectors.words) if word in unfit],
        "packed": base64.b64encode(rows.tobytes()).decode(),
    }
