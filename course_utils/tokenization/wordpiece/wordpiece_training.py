"""Learning a WordPiece vocabulary: the textbook's score, and what libraries do."""

from collections import Counter
from collections.abc import Iterable, Mapping

from course_utils.support.checks import InputError, each_text
from course_utils.support.progress import Progress, no_progress
from course_utils.tokenization.bpe.merges import Pair, Word, count_pairs
from course_utils.tokenization.bpe.merges_fast import learn_merges_fast
from course_utils.tokenization.wordpiece.bert_text import bert_normalize
from course_utils.tokenization.wordpiece.wordpiece_tokenizer import (
    LONGEST_WORD,
    SPECIAL_TOKENS,
    WordPiece,
)


def pair_scores(words: Mapping[Word[str], int]) -> dict[Pair[str], float]:
    """count(ab) / (count(a) count(b)): high when a and b seldom occur apart.

    >>> pair_scores({("q", "u"): 2, ("a", "t"): 2, ("a", "n"): 2})
    {('q', 'u'): 0.5, ('a', 't'): 0.25, ('a', 'n'): 0.25}
    """
    count: Counter[str] = Counter()
    for word, frequency in words.items():
        for symbol in word:
            count[symbol] += frequency
    return {
        (a, b): n / (count[a] * count[b]) for (a, b), n in count_pairs(words).items()
    }


def train_wordpiece(
    texts: Iterable[str],
    vocab_size: int,
    *,
    lowercase: bool = True,
    coverage: float = 1.0,
    progress: Progress = no_progress,
) -> WordPiece:
    """Merge the commonest pairs, as Hugging Face's trainer does, under our tie rule.

    The vocabulary is the special tokens, each character with and without "##", and
    then the merged tokens: `vocab_size` in all, or fewer if the pairs run out.
    A `coverage` under 1 keeps only the commonest characters, enough to make up that
    share of the text. A word with any other is unknown.
    """
    if not 0 < coverage <= 1:
        raise InputError(f"coverage must be in (0, 1], not {coverage}.")
    counts: Counter[str] = Counter()
    for text in each_text(texts):
        counts.update(bert_normalize(text, lowercase).split())
    rare = _rare_characters(counts, coverage)
    counts = Counter({w: n for w, n in counts.items() if rare.isdisjoint(w)})
    # While training, a space marks the symbol that starts a word, so that + joins.
    words = {
        (" " + w[0], *w[1:]): n for w, n in counts.items() if len(w) <= LONGEST_WORD
    }
    alphabet = sorted(set("".join(counts)))
    tokens = [*SPECIAL_TOKENS, *alphabet, *("##" + letter for letter in alphabet)]
    if vocab_size < len(tokens):
        raise InputError(f"vocab_size must be at least {len(tokens)} for this text.")
    for merge in learn_merges_fast(words, vocab_size - len(tokens), progress):
        starts_word = merge.token.startswith(" ")
        tokens.append(merge.token[1:] if starts_word else "##" + merge.token)
    return WordPiece(tokens, lowercase)


def _rare_characters(words: Mapping[str, int], coverage: float) -> set[str]:
    uses: Counter[str] = Counter()
    for word, count in words.items() if coverage < 1 else ():
        for character in word:
            uses[character] += count
    rare, spare = set(), (1 - coverage) * uses.total()
    for character, count in reversed(uses.most_common()):
        if (spare := spare - count) < 0:
            break
        rare.add(character)
    return rare
