"""Views of text as a tokenizer sees it."""

from collections.abc import Mapping, Sequence

from course_utils.display.output import escape, show
from course_utils.display.tables import table

Token = str | bytes
STAND_INS = {" ": "␣", "\n": "↵", "\t": "⇥"}


def visible(token: Token) -> str:
    r"""A token with its white space drawn, and any part of a character in hex.

    >>> visible(" the\n")
    '␣the↵'
    """
    text = (
        token.decode("utf-8", "backslashreplace") if isinstance(token, bytes) else token
    )
    return "".join(
        STAND_INS.get(c, c if c.isprintable() else ascii(c)[1:-1]) for c in text
    )


def show_tokens(
    tokens: Sequence[Token] | Mapping[str, Sequence[Token]],
    ids: Sequence[int] | None = None,
) -> None:
    """Tokens as coloured boxes: one list, perhaps with ids, or several by label."""
    if isinstance(tokens, Mapping):
        if ids is not None:
            raise ValueError("Ids can be shown for one list of tokens, not several.")
        body = "".join(
            f'<div class="ttv-row"><span class="ttv-label">{escape(label)}'
            f" <small>({len(row)})</small></span>{boxes(row)}</div>"
            for label, row in tokens.items()
        )
        text = "\n".join(f"{label}: {list(row)}" for label, row in tokens.items())
    else:
        body, text = boxes(tokens, ids), str(list(tokens))
    show(body, text, "tokens.css")


def boxes(tokens: Sequence[Token], ids: Sequence[int] | None = None) -> str:
    if ids is not None and len(ids) != len(tokens):
        raise ValueError(f"There are {len(tokens)} tokens but {len(ids)} ids.")
    notes = (
        [""] * len(tokens) if ids is None else [f"<small>{int(i)}</small>" for i in ids]
    )
    spans = "".join(
        f"<span><code>{escape(visible(token))}</code>{note}</span>"
        for token, note in zip(tokens, notes, strict=True)
    )
    return f'<div class="ttv-tokens">{spans}</div>'


def show_utf8(text: str) -> None:
    """Each character's code point, and its bytes with the marker bits set apart."""
    rows = []
    for character in text:
        spans = ""
        for byte in character.encode():
            ones, _, payload = f"{byte:08b}".partition("0")
            bits = f"<code><u>{ones}0</u>{payload}</code>"
            spans += f"<span>{bits}<small>{byte}</small></span>"
        cells = [escape(visible(character)), f"U+{ord(character):04X}"]
        rows.append([*cells, f'<div class="ttv-tokens">{spans}</div>'])
    body = table(["Character", "Code point", "UTF-8 bytes"], rows)
    show(body, str([list(c.encode()) for c in text]), "tokens.css", "table.css")
