"""`exercise.save`, in a real kernel: the file holds the answers as they now stand."""

import runpy

import nbformat
import torch
from nbclient import NotebookClient

from course_utils.transformer import load_model, pad
from tests.grading.classroom import cells_of


def run(cells, folder):
    """What the last cell printed, or the message that it raised."""
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook, allow_errors=True).execute(cwd=folder)
    outputs = notebook.cells[-1].outputs
    return "".join(output.get("text") or output["evalue"] for output in outputs)


def steps_of(name):
    """The set-up and the answers, without the pictures, the checks and the finale."""
    skipped = ("# A picture", "exercise.check(", "exercise.ready(", "exercise.finish(")
    return [cell for cell in cells_of(name) if not any(s in cell for s in skipped)]


TOKENIZER, SAVE = steps_of("project_1_tokenizer"), 'exercise.save("mine.py")'


def test_the_file_has_the_live_answers_their_helpers_and_nothing_else(tmp_path):
    one = "def to_bytes(piece):  # first\n    return tuple(map(single, piece.encode()))"
    other = "def to_bytes(piece):  # second\n    return ()"
    helper = "import functools as ft\n@ft.cache\ndef single(n):\n    return bytes([n])"
    cells = [*TOKENIZER, helper, one, other, one, "scratch = 1", "def broken(:"]
    said = run([*cells, 'exercise.borrow("train")', SAVE], tmp_path)
    assert "Wrote mine.py" in said and "our `train`, which you borrowed" in said
    text = (tmp_path / "mine.py").read_text("utf-8")
    assert "# first" in text and "@ft.cache" in text
    assert not [word for word in ("second", "scratch", "course_utils") if word in text]
    saved = runpy.run_path(str(tmp_path / "mine.py"))
    assert saved["train"](["low low lower"], 3) == [b"lo", b"low", b" low"]


def test_a_file_that_was_worked_on_is_never_replaced(tmp_path):
    edit = 'open("mine.py", "a").write("# more")'
    said = run([*TOKENIZER, SAVE, SAVE, edit, SAVE], tmp_path)
    assert "left as it is" in said
    assert (tmp_path / "mine.py").read_text("utf-8").endswith("# more")


def test_an_answer_that_would_not_work_from_the_file_is_refused(tmp_path):
    hidden = "globals()['ONE'] = 1\ndef to_bytes(piece):\n    data = piece.encode()\n"
    hidden += "    return tuple(data[n : n + ONE] for n in range(len(data)))"
    said = run([*TOKENIZER, hidden, SAVE], tmp_path)
    assert "Not saved" in said and "'ONE' is not defined" in said
    assert "Likely mistake" not in said and not (tmp_path / "mine.py").exists()


TABLE = """
visible = [*range(33, 127)]
visible += range(161, 173)
visible.extend(range(174, 256))
BACK, n = {}, 0
for b in range(256):
    if b in visible:
        BACK[chr(b)] = b
    else:
        BACK[chr(256 + n)] = b
        n += 1
for b in "trying it":
    print(BACK.get(b))
def read_table(vocabulary):
    return {bytes(map(BACK.get, token)): i for token, i in vocabulary.items()}
"""


def test_a_table_is_saved_with_the_statements_that_fill_it(tmp_path):
    assert "Wrote mine.py" in run([*TOKENIZER, TABLE, SAVE], tmp_path)
    assert "trying it" not in (tmp_path / "mine.py").read_text("utf-8")
    saved = runpy.run_path(str(tmp_path / "mine.py"))
    assert saved["read_table"]({"Ġthe": 262}) == {b" the": 262}


def test_the_bert_of_project_3_is_the_model_of_project_4(tmp_path):
    run([*steps_of("project_3_bert"), 'exercise.save("my_bert.py")'], tmp_path)
    (loading,) = [cell for cell in cells_of("project_4_search") if "my_bert" in cell]
    ids, mask = pad([[101, 7592, 102], [101, 102]])
    keep = f'torch.save(minilm(*pad_batch({ids.tolist()[:1]})), "states.pt")'
    cells = [*steps_of("project_4_search"), f"{loading}\n{keep}"]
    assert "your own BERT" in run(cells, tmp_path)
    expected = load_model("all-MiniLM-L6-v2")(ids, mask)[:1]
    assert torch.allclose(torch.load(tmp_path / "states.pt"), expected, atol=1e-4)
