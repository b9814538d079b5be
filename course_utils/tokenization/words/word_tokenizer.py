"""A word tokenizer: split with a regular expression, then look each word up."""

from collections import Counter
from collections.abc import Iterable

import regex

from course_utils.support.checks import check_text, each_text, look_up

UNKNOWN = "<|unk|>"
END_OF_TEXT = "<|endoftext|>"
SPECIAL_TOKENS = (UNKNOWN, END_OF_TEXT)

# A word, with any apostrophes inside it; or else one visible character.
WORD_PATTERN = r"\w+(?:['’]\w+)*|[^\w\s]"
_WORD = regex.compile(WORD_PATTERN)


def split_words(text: str) -> list[str]:
    """The words and punctuation marks of `text`. White space is dropped."""
    return _WORD.findall(check_text(text))


class WordTokenizer:
    """One id for each known word, after the ids of two special tokens."""

    def __init__(self, words: Iterable[str]) -> None:
        self.token_of = dict(enumerate(dict.fromkeys([*SPECIAL_TOKENS, *words])))
        self.id_of = {token: i for i, token in self.token_of.items()}
        self.vocab_size = len(self.id_of)

    def encode(self, text: str) -> list[int]:
        unknown = self.id_of[UNKNOWN]
        return [self.id_of.get(word, unknown) for word in split_words(text)]

    def encode_documents(self, texts: Iterable[str]) -> list[int]:
        """The ids of many documents in a row, each one closed by END_OF_TEXT."""
        end = self.id_of[END_OF_TEXT]
        return [i for text in each_text(texts) for i in [*self.encode(text), end]]

    def decode(self, ids: Iterable[int]) -> str:
        """The words again. The spacing was not kept, so it is a guess."""
        text = " ".join(look_up(ids, self.token_of))
        return regex.sub(r" (?=[,.;:!?)])|(?<=\() ", "", text)


def train_word_tokenizer(texts: Iterable[str], vocab_size: int) -> WordTokenizer:
    """Keep the commonest words. Of equally common words, the first met wins."""
    room = vocab_size - len(SPECIAL_TOKENS)
    if room < 0:
        raise ValueError(f"vocab_size {vocab_size} leaves no room for special tokens.")
    counts: Counter[str] = Counter()
    for text in each_text(texts):
        counts.update(split_words(text))
    return WordTokenizer(word for word, _ in counts.most_common(room))
