"""A line that works only on the student's machine costs only what depends on it."""

import pytest

from course_utils.grading.sandbox.isolation import best_isolation
from tests.grading.classroom import answers, feedback, grade, hand_in, lost

SAVINGS = answers()[4]
NEEDS_MATH = SAVINGS.replace("[0] *", "[math.floor(0.5)] *")
ON_DRIVE = "/content/drive/MyDrive"


def savings(*cells):
    return [*answers(savings=""), *cells]


def starting_with(line):
    return SAVINGS.replace("\n", f"\n    {line}\n", 1)


FULL_MARKS = {
    "unused-import": savings(f"import not_here\nimport math\n{NEEDS_MATH}"),
    "imports-in-a-row": savings(f"import not_here as nh, math\n{NEEDS_MATH}"),
    "name-not-in-this-version": savings(
        f"from math import too_new, floor\n{NEEDS_MATH.replace('math.', '')}"
    ),
    "under-an-if": savings(
        "import sys\nif 'google.colab' in sys.modules:\n    import not_here\n"
        f"    import math\n{NEEDS_MATH}"
    ),
    "own-fallback": savings(
        "try:\n    import not_here as math\nexcept ImportError:\n    import math",
        NEEDS_MATH,
    ),
    "import-in-the-answer": savings(starting_with("import not_here")),
    "annotation": savings(
        "import not_here\n" + SAVINGS.replace("merges)", "merges) -> not_here.List", 1)
    ),
    "colab": savings(
        "from google.colab import userdata, output, files\nimport os\n"
        "from google.colab.patches import cv2_imshow\n"
        "os.environ['KEY'] = userdata.get('key')\nfor name in files.upload(): pass\n"
        + starting_with("output.clear()")
    ),
    "drive": savings(
        f"%cd {ON_DRIVE}/course\nnotes = open('{ON_DRIVE}/notes.txt').read()\n"
        f"words = notes.split()\n{SAVINGS}"
    ),
    "gpu": savings(f"assert __import__('shutil').which('a-gpu')\n{SAVINGS}"),
    "slow-line": savings(
        "import time\ntime.sleep(99)\ntime.sleep(99)\nZERO = int('0')\n"
        + SAVINGS.replace("[0] *", "[ZERO] *")
    ),
    "prun": savings(f"%%prun -s cumulative\n{SAVINGS}"),
    "extension": savings("%load_ext memory_profiler", f"%%memit\n{SAVINGS}"),
    "captured": savings(f"%%capture\nimport not_here\n{SAVINGS}"),
    "timed-value": savings(
        "zero = %time int('0')", SAVINGS.replace("[0] *", "[zero] *")
    ),
    "written-and-run": savings(
        "!mkdir mine",
        f"%%writefile mine/work.py\nimport not_here\n{answers()[1]}\n{SAVINGS}",
        "%run mine/work.py",
    ),
    "written-and-imported": savings(
        f"%%writefile work.py\nimport not_here\n{answers()[1]}\n{SAVINGS}",
        "from work import savings",
    ),
    "progress-bar": savings(
        "from tqdm.auto import tqdm\n" + starting_with("list(tqdm(range(3)))")
    ),
    "tries-twice": savings(
        "try:\n    import not_here, math\nexcept ImportError:\n"
        "    !pip install not_here\n    import not_here, math",
        NEEDS_MATH,
    ),
    "under-a-with": savings(
        "import warnings\nwith warnings.catch_warnings():\n    import not_here, math",
        NEEDS_MATH,
    ),
    "only-to-debug": savings(starting_with("import not_here\n    if 0: not_here.go()")),
    "leaves-without-drive": savings(
        f"import os, sys\nif not os.path.exists('{ON_DRIVE}/x'): sys.exit()\n{SAVINGS}"
    ),
    "colab-block": savings(
        "from google.colab import output\n"
        + starting_with("with output.temporary(): 0")
    ),
    "decorator": savings(f"from not_here import profile\n@profile\n{SAVINGS}"),
    "log-in-a-new-folder": savings(
        "!mkdir -p logs/a", starting_with("open('logs/a/log', 'a').close()")
    ),
    "annotation-in-use": savings(
        "def as_kind(kind: int): return as_kind.__annotations__['kind']('0')",
        SAVINGS.replace("[0] *", "[as_kind(0)] *"),
    ),
    # As in a kernel, these leave the right answer in place.
    "after-their-own-error": savings(SAVINGS, "print(wrds)\nlen = 0"),
    "old-attempt": savings(SAVINGS, "assert False, 'old'\ndef savings(): pass"),
    "unknown-magic": savings(SAVINGS, "%%skip\ndef savings(): pass"),
    "switched-off": savings(SAVINGS, "%%script false\ndef savings(): pass"),
    "timeit": savings(SAVINGS, "%%timeit\ndef savings(): pass"),
    "own-magic": savings(
        SAVINGS,
        "from IPython.core.magic import register_cell_magic\n"
        "@register_cell_magic\ndef skip(line, cell): pass",
        "%%skip\ndef savings(): pass",
    ),
}
if not best_isolation().why_not:
    log = f"open('{ON_DRIVE}/log.txt', 'a').close()"
    FULL_MARKS["log-on-drive"] = savings(starting_with(log))
LOSSES = {
    "uses-it": savings("import not_here as math\n" + NEEDS_MATH),
    "uses-it-inside": savings(starting_with("import not_here; not_here.go()")),
    "wrong-anyway": savings("import not_here\n" + SAVINGS.replace("frequency * ", "")),
    "endless": answers(merge_pair=answers()[1].replace("i += step", "pass")),
}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    top = tmp_path_factory.mktemp("machines")
    files = {f"{name}.ipynb": cells for name, cells in (FULL_MARKS | LOSSES).items()}
    return grade(hand_in(top / "in", files), top / "out", "--timeout", "6"), top / "out"


@pytest.mark.parametrize("name", FULL_MARKS)
def test_a_right_answer_keeps_its_marks(batch, name):
    assert lost(batch[0][f"{name}.ipynb"]) == set()


def test_the_line_is_blamed_only_by_an_answer_that_needs_it(batch):
    rows, out = batch
    for name in ("uses-it", "uses-it-inside", "wrong-anyway"):
        assert lost(rows[f"{name}.ipynb"]) == {"savings"}
    blame = "code that failed. Cell 7, line 1 failed with ModuleNotFoundError"
    assert blame in feedback(out, "uses-it")
    assert "not installed here" in feedback(out, "uses-it-inside")
    assert "code that failed" not in feedback(out, "wrong-anyway")


def test_an_endless_loop_in_a_warm_up_costs_its_own_points(batch):
    assert lost(batch[0]["endless.ipynb"]) == {"merge_pair"}
    assert "A loop never ends" in feedback(batch[1], "endless")
