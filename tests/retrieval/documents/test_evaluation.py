import json

import numpy as np
import pytest
import pytrec_eval
from scipy.stats import bootstrap

from course_utils.retrieval import Evaluation, evaluate_index, index_folder
from course_utils.retrieval.documents.evaluation_report import as_document
from course_utils.retrieval.documents.question_file import read_answers
from tests.retrieval.documents.making import NOTES, course, write_files

FILES = [*NOTES, "old/sky.txt", "a;b café.md", "x/same.md", "y/same.md"]
ANSWERS = {"a loaf, é?": ["bread.txt"], "planets": ["sky.txt", "more/bike.md"]}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("notes"), NOTES)
    index_folder(folder, folder / "notes.index")
    return folder / "notes.index"


def answers_in(tmp_path, text, encoding="utf-8"):
    (tmp_path / "q.csv").write_bytes(text.encode(encoding))
    return read_answers(tmp_path / "q.csv", FILES, "/home/pat/notes")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        'question,file\n"a loaf, é?",bread.txt\nplanets,sky.txt; more/bike.md\n',
        "Query;Right files\r\na loaf, é?;BREAD.TXT\r\n;\r\nplanets;sky.txt;bike.md\r\n",
        "Mine\n\nfile\tnote\tQuestion\n./bread.txt\t\ta loaf, é?\n"
        "notes/sky.txt\tx\tplanets\nmore\\bike.md\t\t planets\n",
        'question,file 1,file 2,who\n"a loaf, é?",/home/pat/notes/bread.txt,,me\n'
        "planets,sky.txt,more/bike.md,me",
    ],
)
def test_questions_are_read_as_people_write_them(tmp_path, text, encoding):
    assert answers_in(tmp_path, text, encoding) == ANSWERS


def test_a_files_name_may_hold_the_separator(tmp_path):
    text = "question,file\nq,a;b cafe\u0301.md"
    assert answers_in(tmp_path, text) == {"q": ["a;b café.md"]}


def test_a_column_of_files_that_is_not_read_is_named(tmp_path):
    with pytest.warns(UserWarning, match="'second file' was not read"):
        answers_in(tmp_path, "question,file,second file\nq,sky.txt,bread.txt")


def test_every_bad_row_is_named_and_none_is_passed_over(tmp_path):
    text = "question,file\nq,bred.txt\nq,same.md\nq,\n,sky.txt\nq,sky.txt"
    with pytest.raises(ValueError, match="Nothing was scored") as raised:
        answers_in(tmp_path, text)
    assert [
        line.partition("q.csv, ")[2] for line in str(raised.value).split("\n")[1:]
    ] == [
        "row 2: 'bred.txt' is not in the index. Is it 'bread.txt'?",
        "row 3: 'same.md' could be 'x/same.md' or 'y/same.md'.",
        "row 4: it has no file.",
        "row 5: it has no question.",
    ]
    for text, message in [
        ("q,sky.txt", "columns question"),
        ("question,file", "no quest"),
    ]:
        with pytest.raises(ValueError, match=message):
            answers_in(tmp_path, text)


def test_the_scores_are_trec_evals_and_the_interval_is_scipys_paired_one():
    rng, files = np.random.default_rng(0), [f"{n}.md" for n in range(30)]
    answers = {f"q{n}": rng.choice(files, 2, False).tolist() for n in range(200)}
    a = {q: rng.choice(files, 10, False).tolist() for q in answers}
    b = {q: found[1:] for q, found in a.items()}
    result = Evaluation(answers, {"a": a, "b": b})
    document = as_document(result)
    truth = {q: dict.fromkeys(right, 1) for q, right in answers.items()}
    run = {q: {file: -float(n) for n, file in enumerate(a[q])} for q in a}
    names = ["recip_rank", "recall.10", "ndcg_cut.10", "success.1"]
    judged = pytrec_eval.RelevanceEvaluator(truth, names).evaluate(run).values()
    own = document["methods"]["a"]
    assert [
        own["mrr"]["mean"],
        own["recall"],
        own["ndcg"],
        own["first"],
    ] == pytest.approx(
        [np.mean([row[name.replace(".", "_")] for row in judged]) for name in names]
    )
    low, high = bootstrap(
        (result.scores("b"), result.scores("a")),
        lambda x, y: np.mean(x - y),
        paired=True,
        method="percentile",
        random_state=0,
    ).confidence_interval
    (gain,) = document["differences"]
    assert (gain["method"], gain["over"]) == ("b", "a")
    assert [gain["low"], gain["high"]] == pytest.approx([low, high], abs=0.005)


def test_the_command_scores_each_method_and_lists_the_misses(index, tmp_path, capsys):
    (file := tmp_path / "q.csv").write_text(
        "question,file\nmaking a loaf,bread.txt\nSaturn,sky.txt\n🙂\x1b,sky.txt"
    )
    document = json.loads(course(capsys, "evaluate", index, file, "--json")[1])
    assert list(document["methods"]) == ["random", "bm25", "dense", "hybrid", "rerank"]
    firsts = [own["first"] for own in document["methods"].values()][1:]
    assert firsts == pytest.approx([1 / 3, 2 / 3, 2 / 3, 2 / 3])
    unreadable, loaf = document["misses"]
    assert set(unreadable["ranks"].values()) == {None}
    assert loaf["ranks"] == {"bm25": None, "dense": 1, "hybrid": 1, "rerank": 1}
    out = course(capsys, "evaluate", index, file, "--method=bm25", "--method=dense")[1]
    assert "making a loaf\n  wanted bread.txt\n  bm25: found nothing" in out
    assert (
        "too narrow" in out
        and "cannot tell" in out
        and "\x1b" not in out
        and "hybrid" not in out
    )


def test_a_search_of_your_own_is_scored_by_file_beside_ours(index):
    def mine(question):
        return ["sky.txt", "sky.txt", "bread.txt"]

    questions = {"dough": "bread.txt", "moons": ["sky.txt"]}
    result = evaluate_index(index, questions, ["bm25"], own={"mine": mine})
    assert result.scores("mine").tolist() == [0.5, 1]
    assert result.gain("mine", "bm25")[0] == -0.25 and result.misses("mine") == [
        "dough"
    ]
    with pytest.raises(ValueError, match="not a file of the index"):
        evaluate_index(index, questions, [], own={"mine": lambda q: ["Tides."]})
