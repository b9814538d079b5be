"""Two tokens to move, and RoPE's score between them."""

import numpy as np
from numpy.typing import ArrayLike

from course_utils.display.widgets.widget import show_widget

CONTROLS = """
<label><b>Query at</b> <output data-part="m-shown"></output>
  <input type="range" min="0" max="60" value="5" data-part="m"
    aria-label="Query's place">
</label>
<label><b>Key at</b> <output data-part="n-shown"></output>
  <input type="range" min="0" max="60" value="2" data-part="n"
    aria-label="Key's place">
</label>
<div class="ttv-controls"><b>Both</b>
  <button type="button" data-move="-1">← Back</button>
  <button type="button" data-move="1">On →</button>
</div>
<svg viewBox="0 0 340 132" role="img" data-part="clocks"
  aria-label="For each pair of numbers, a dial with the query's and the key's arrows.">
</svg>
<p data-part="story" aria-live="polite">Run this cell to start the dial.</p>
"""


def show_position_dial(q: ArrayLike, k: ArrayLike, speeds: ArrayLike) -> None:
    """A dial for each of the `speeds`. Neighbouring numbers of q and k make a pair."""
    queries, keys = (np.asarray(v, float).reshape(-1, 2) for v in (q, k))
    theta = np.asarray(speeds, float)
    if not len(queries) == len(keys) == len(theta):
        raise ValueError("q and k each need two numbers for every speed.")
    settings = {"q": queries.tolist(), "k": keys.tolist(), "speeds": theta.tolist()}
    text = "RoPE's score changes with the offset, and not with the place."
    show_widget("dial", "Position dial", CONTROLS, settings, text)
