"""WordNet's example sentences, each with one word whose sense is known."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from random import Random

from course_utils.data.cache import fetch
from course_utils.data.text import read_text
from course_utils.support.checks import InputError

PARTS = {
    "noun1": "noun",
    "noun2": "noun",
    "verb": "verb",
    "adj": "adjective",
    "adv": "adverb",
}
# Those of WordNet's coarse classes that have many examples, by their numbers there.
CLASSES = {
    4: "act",
    6: "artefact",
    7: "attribute",
    9: "knowledge",
    10: "message",
    14: "group",
    18: "person",
    30: "changing",
    31: "thinking",
    32: "saying",
    35: "touching",
    38: "moving",
    40: "having",
    41: "social life",
}


@dataclass(frozen=True)
class Occurrence:
    """One use of a word: the text before it, the word, and the text after it."""

    before: str
    word: str
    after: str

    @staticmethod
    def parse(marked: str) -> "Occurrence":
        """From a text with the word between asterisks.

        >>> Occurrence.parse("a river *bank* in May")
        Occurrence(before='a river ', word='bank', after=' in May')
        """
        parts = marked.split("*")
        if len(parts) != 3 or not parts[1].strip():
            raise InputError(f"Put one word between asterisks in {marked!r}.")
        return Occurrence(*parts)


@dataclass(frozen=True)
class Sense(Occurrence):
    """An occurrence with WordNet's labels. The word is in its dictionary form."""

    part_of_speech: str
    meaning: str | None  # one of CLASSES, for a noun or a verb


def load_senses() -> list[Sense]:
    """Each example that holds, exactly once, one of the words that it illustrates."""
    senses, folder = [], fetch("wordnet")
    for file, part in PARTS.items():
        for line in read_text(folder / f"data.{file}").split("\n"):
            head, _, gloss = line.partition(" | ")
            if not line[:1].isdigit() or '"' not in gloss:
                continue
            fields = head.split()
            words = {
                w.partition("(")[0] for w in fields[4 : 4 + 2 * int(fields[3], 16) : 2]
            }
            for text in re.findall(r'"([^"]+)"', gloss):
                found = [m for m in re.finditer(r"[\w'-]+", text) if m[0] in words]
                if len(found) == 1 and found[0][0].isalpha() and found[0][0].islower():
                    start, end = found[0].span()
                    place = text[:start], text[start:end], text[end:]
                    senses.append(Sense(*place, part, CLASSES.get(int(fields[1]))))
    return senses


def sample_senses(known: Container[str] | None = None, each: int = 100) -> list[Sense]:
    """`each` examples of every class, and three times as many adjectives and adverbs.

    Words come up to three times in a class, so that memorising them can be tested.
    """
    groups: dict[str, dict[str, list[Sense]]] = defaultdict(lambda: defaultdict(list))
    for sense in load_senses():
        if known is None or sense.word in known:
            groups[sense.meaning or sense.part_of_speech][sense.word].append(sense)
    sizes = dict.fromkeys(CLASSES.values(), each) | {
        "adjective": 3 * each,
        "adverb": 3 * each,
    }
    rng, sample = Random(0), []
    for name, size in sizes.items():
        by_word = [rng.sample(s, min(3, len(s))) for s in groups[name].values()]
        rng.shuffle(by_word)
        by_word.sort(key=len, reverse=True)
        sample += [sense for senses in by_word for sense in senses][:size]
    return sample
