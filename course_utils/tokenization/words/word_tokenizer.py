"""A word tokenizer: split with a regular expression, then look each word up."""

from collections import Counter
from collections.abc import Iterable

import regex

from course_utils.support.checks import InputError, check_text, each_text, look_up

UNKNOWN = "<|unk|>"
END_OF_TEXT = "<|endoftext|>"
SPECIAL_TOKENS = (UNKNOWN, END_OF_TEXT)

# A word, with any apostrophes inside it; or else one visible character.
WORD_PATTERN = r"\w+(?:['’]\w+)*|[^\w\s]"
_WORD = regex.compile(WORD_PATTERN)


def split_words(text: str) -> list[str]:
    """The words and punctuation marks of `text`. White space is dropped.

    >>> split_words("Don't stop!")
    ["Don't", 'stop', '!']
    """
    return _WORD.findall(check_text(text))


class WordTokenizer:
    """One id for each known word, after the ids of two special tokens."""

    def __init__(self, words: Iterable[str]) -> None:
        tokens = dict.fromkeys([*SPECIAL_TOKENS, *words])  # without repeats
        self.token_of = dict(enumerate(tokens))
        self.id_of = {token: i for i, token in enumerate(tokens)}
        self.vocab_size = len(tokens)

    def encode(self, text: str) -> list[int]:
        """The id of each word, or that of UNKNOWN if it has none."""
        unknown = self.id_of[UNKNOWN]
        return [self.id_of.get(word, unknown) for word in split_words(text)]

    def encode_documents(self, texts: Iterable[str]) -> list[int]:
        """The ids of many documents in a row, each closed by END_OF_TEXT."""
        ids = []
        for text in each_text(texts):
            ids += self.encode(text)
            ids.append(self.id_of[END_OF_TEXT])
        return ids

    def decode(self, ids: Iterable[int]) -> str:
        """The words again. The spacing was not kept, so it is a guess."""
        text = " ".join(look_up(ids, self.token_of))
        text = regex.sub(r" (?=[,.;:!?)])", "", text)  # no space before these
        return text.replace("( ", "(")

    def _saved_form(self) -> dict[str, object]:
        return {"words": list(self.id_of)}


def train_word_tokenizer(texts: Iterable[str], vocab_size: int) -> WordTokenizer:
    """Keep the commonest words. Of equally common words, the first met wins.

    >>> train_word_tokenizer(["to be or not to be"], 4).encode("be not")
    [3, 0]
    """
    room = vocab_size - len(SPECIAL_TOKENS)
    if room < 0:
        raise InputError(f"vocab_size {vocab_size} leaves no room for special tokens.")
    counts: Counter[str] = Counter()
    for text in each_text(texts):
        counts.update(split_words(text))
    return WordTokenizer(word for word, _ in counts.most_common(room))
