"""Four tokenizers side by side, on whatever the reader types."""

import base64
import re
from functools import partial

from course_utils.display.output import escape, show
from course_utils.display.tokens import boxes
from course_utils.display.widgets.widget import publish, show_widget
from course_utils.tokenization import ByteBPE, WordPiece, load_tokenizer
from course_utils.tokenization.wordpiece.bert_text import CHINESE
from course_utils.tokenization.wordpiece.wordpiece_tokenizer import LONGEST_WORD

TOKENIZERS = {
    "gpt2": "gpt2",
    "cl100k": "cl100k_base",
    "o200k": "o200k_base",
    "BERT": "bert-base-uncased",
}
FIELD = """
<label><b>Type anything</b>
  <textarea rows="2" autocapitalize="none" spellcheck="false"></textarea>
</label>
<p data-part="status" aria-live="polite"></p>
"""


def show_playground(text: str) -> None:
    """On the site, a box to type in. In a notebook, the tokens of `text`."""
    panels, addresses, counts = "", {}, []
    for label, name in TOKENIZERS.items():
        tokenizer = load_tokenizer(name)
        assert isinstance(tokenizer, ByteBPE | WordPiece)
        ids = tokenizer.encode(text)
        counts.append(f"{label}: {ids}")
        panels += (
            f'<div data-part="{label}"><b>{label}</b> <span>{len(ids)} tokens</span>'
            f"{boxes(tokenizer.tokenize(text), ids)}</div>"
        )
        addresses[label] = publish(name, partial(table_for_page, tokenizer))
    panels, plain = f'<div class="ttv-panels">{panels}</div>', "\n".join(counts)
    if all(addresses.values()):
        settings = {"text": text, "addresses": addresses}
        about = "Tokenizer playground", FIELD + panels, settings, plain
        show_widget("playground", *about, needs=["bpe.js", "wordpiece.js"])
    else:
        hint = escape('To try another text, run show_playground("your text").')
        show(f"{panels}<p>{hint}</p>", plain, "tokens.css", "widget.css")


def table_for_page(tokenizer: ByteBPE | WordPiece) -> dict[str, object]:
    """What static/bpe.js or static/wordpiece.js needs, to be this tokenizer."""
    if isinstance(tokenizer, WordPiece):
        tokens = list(tokenizer.token_of.values())
        return {"tokens": tokens, "chinese": CHINESE, "longest": LONGEST_WORD}
    by_rank = tokenizer.token_bytes(range(len(tokenizer.ranks)))
    packed = b"".join(bytes([len(token)]) + token for token in by_rank)
    return {
        "packed": base64.b64encode(packed).decode(),
        "pattern": _for_javascript(tokenizer.pattern),
    }


def _for_javascript(pattern: str) -> str:
    r"""Its \s is another set, and not every browser has (?i:...) or ++."""

    def either_case(letter: re.Match[str]) -> str:
        return f"[{letter[0]}{letter[0].upper()}{'ſ' * (letter[0] == 's')}]"

    pattern = re.sub(
        r"\(\?i:([^)]*)",
        lambda group: "(?:" + re.sub("[a-z]", either_case, group[1]),
        pattern,
    )
    pattern = pattern.replace("++$", "+$").replace(r"\s", r"\p{White_Space}")
    return pattern.replace(r"\S", r"\P{White_Space}")
