"""A slider that takes the uses of a word up through a model's layers."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from course_utils.display.widgets.widget import show_widget

CONTROLS = """
<label><b>Word</b> <select data-part="word"></select></label>
<label><b>Layer</b> <output data-part="shown"></output>
  <input type="range" min="0" value="0" data-part="layer" aria-label="Layer">
</label>
<div class="ttv-panels">
  <div><svg viewBox="-170 -100 340 200" role="img" data-part="map"
    aria-label="A numbered point for each use of the word, shaped by its sense.">
  </svg></div>
  <div data-part="uses"></div>
</div>
<p data-part="story" aria-live="polite">Run this cell to start the slider.</p>
"""


def show_layer_slider(senses: Mapping[str, Sequence[str]], states: ArrayLike) -> None:
    """`states` is (layers, uses, width), for uses such as "a river *bank*"."""
    uses = [(sense, use) for sense, group in senses.items() for use in group]
    table = np.asarray(states, float)
    if table.ndim != 3 or table.shape[1] != len(uses):
        raise ValueError(
            f"{len(uses)} uses need states of (layers, {len(uses)}, width)."
        )
    if any(use.count("*") != 2 for _, use in uses):
        raise ValueError('Put each word between asterisks, as in "a river *bank*".')
    table = table / np.linalg.norm(table, axis=-1, keepdims=True)
    words, settings = [use.split("*")[1] for _, use in uses], []
    for word in dict.fromkeys(words):
        rows = [n for n, other in enumerate(words) if other == word]
        vectors = table[:, rows]
        settings.append(
            {
                "word": word,
                "uses": [uses[n] for n in rows],
                "places": _flattened(vectors).round(4).tolist(),
                "cosines": (vectors @ vectors.swapaxes(1, 2)).round(4).tolist(),
            }
        )
    text = "The uses of a word start together, and part by sense in later layers."
    show_widget("layers", "Layer slider", CONTROLS, settings, text)


def _flattened(vectors: np.ndarray) -> np.ndarray:
    """PCA of each layer, turned to lie like the one above, so that no point jumps."""
    u, spread, _ = np.linalg.svd(vectors - vectors.mean(1, keepdims=True), False)
    flat: np.ndarray = (u * spread[:, None])[..., :2]
    for layer in reversed(range(len(flat) - 1)):
        left, _, right = np.linalg.svd(flat[layer].T @ flat[layer + 1])
        flat[layer] = flat[layer] @ left @ right
    return flat
