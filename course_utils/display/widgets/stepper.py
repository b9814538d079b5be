"""A widget that steps through BPE training, and needs no kernel to do it.

Python computes every state of the training. The script only draws them, and replays
the merges on the word that the reader types.
"""

from collections.abc import Mapping

from course_utils.display.widgets.widget import show_widget
from course_utils.tokenization import count_pairs, merge_pair, train_classic_bpe
from course_utils.tokenization.bpe.classic import END_OF_WORD, spell
from course_utils.tokenization.words.word_tokenizer import UNKNOWN

PAIRS_SHOWN = 5

CONTROLS = """
<div class="ttv-controls">
  <button type="button" data-move="-1">← Back</button>
  <input type="range" min="0" value="0" aria-label="Merges made">
  <button type="button" data-move="1">Next →</button>
</div>
<p data-part="story" aria-live="polite">Run this cell to start the stepper.</p>
<div class="ttv-panels">
  <div><b>The corpus</b><div data-part="words"></div></div>
  <div><b>Commonest pairs</b><div data-part="pairs"></div></div>
</div>
<label><b>Your own word</b>
  <input type="text" autocapitalize="none" spellcheck="false">
</label>
<div data-part="own" aria-live="polite"></div>
"""


def show_merge_stepper(
    frequencies: Mapping[str, int], steps: int, word: str = ""
) -> None:
    """Step through up to `steps` merges. `word` is the reader's first own word."""
    trained = train_classic_bpe(frequencies, steps)
    words = {spell(text): n for text, n in frequencies.items()}
    states = []
    for merge in [*trained.merges, None]:
        counts = count_pairs(words).most_common()
        ties = sum(count == counts[0][1] for _, count in counts)
        states.append(
            {"words": list(words.items()), "pairs": counts[:PAIRS_SHOWN], "ties": ties}
        )
        if merge:
            words = {merge_pair(symbols, merge.pair): n for symbols, n in words.items()}
    training = {
        "states": states,
        "merges": [merge.pair for merge in trained.merges],
        "alphabet": sorted(trained.alphabet),
        "end": END_OF_WORD,
        "unknown": UNKNOWN,
        "word": word,
    }
    text = "\n".join(f"{' + '.join(m.pair)} ({m.count})" for m in trained.merges)
    show_widget("stepper", "BPE merge stepper", CONTROLS, training, text)
