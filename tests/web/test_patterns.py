"""What stands in for `regex` in the page, beside the real package."""

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from in_page import patterns

from course_utils.tokenization import PATTERNS, WORD_PATTERN
from tools.live.python import character_classes

CLASSES = [r"\w", r"\W", r"\s", r"\S", r"\d", r"\p{L}", r"\P{L}", r"\pN", r"\p{^Lu}"]
CLASSES += [r"\p{Han}", r"\p{punctuation}"]
members = st.sampled_from([*CLASSES, "a-f", "'", r"\]", "[:alpha:]", r"\\"])
sets = st.builds(
    "[{}{}]".format,
    st.sampled_from(["", "^", "]", "^]"]),
    st.lists(members, min_size=1, max_size=2).map("".join),
)
atoms = st.sampled_from([*CLASSES, ".", " ", r"\[", r"\\p"]) | sets
repeated = st.builds("{}{}".format, atoms, st.sampled_from(["", "+", "{1,2}", "++"]))
edges = st.sampled_from(["", "", r"\b", r"\B", r"(?!\S)"])
drawn = st.builds("{}{}|{}".format, repeated, edges, repeated)
# With the characters on which `re` and `regex` disagree.
texts = st.text(
    st.sampled_from("aZ9 '[]\\p\n_ñ東²½\u0303\x1c\u200d€🦦") | st.characters()
)


@pytest.fixture(autouse=True, scope="module")
def classes():
    patterns.CLASSES |= character_classes()


@given(drawn, st.lists(texts, min_size=5))
def test_a_pattern_finds_what_the_real_package_finds(pattern, some):
    for text in some:
        assert patterns.findall(pattern, text) == regex.findall(pattern, text)


@given(texts)
def test_the_courses_own_patterns_cut_alike(text):
    for pattern in [WORD_PATTERN, *PATTERNS.values()]:
        found = patterns.compile(pattern).findall(text, concurrent=False)
        assert found == regex.findall(pattern, text)


@pytest.mark.parametrize(
    "use",
    [
        lambda r: r.split(r"(\P{L})", "a-ñ b", maxsplit=1),
        lambda r: r.split(r.escape("<|a|>"), "x<|a|>y"),
        lambda r: r.sub(r"\p{Lu}", lambda m: m[0].lower(), "AÑB", 2),
        lambda r: r.findall("a", "aA", r.I),
        lambda r: r.findall(r"\w+", "añb", flags=r.ASCII),
        lambda r: r.findall(r.compile("a.", r.S), "a\n"),
        lambda r: r.findall(rb"\w+", b"a\xe9b"),
        lambda r: r.compile("\\p{L}+ # letters\n | \\s", r.X).findall("añ b"),
        lambda r: [m.span() for m in r.finditer(r"\d", "a1٣")],
        lambda r: r.fullmatch(r"(?P<n>\p{N})", "½")["n"],
        lambda r: r.search(r"\d", "1a2", pos=1).span(),
    ],
)
def test_the_functions_and_flags_work_alike(use):
    assert use(patterns) == use(regex)


@pytest.mark.parametrize(
    "use",
    [
        lambda: patterns.findall(r"\X", "a"),
        lambda: patterns.findall(r"\p{Tamil}", "a"),
        lambda: patterns.findall(r"(?<=a+)b", "ab"),
        lambda: patterns.findall("a", "a", overlapped=True),
        lambda: patterns.V1,
    ],
)
def test_what_only_the_real_package_has_is_refused_with_where_to_go(use):
    with pytest.raises((patterns.error, TypeError, AttributeError), match="use Colab"):
        use()
