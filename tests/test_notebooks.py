"""The committed notebooks. nbval runs the solutions; the site's build runs chapters."""

import re
from pathlib import Path
from statistics import median

import nbformat
import pytest
from nbclient import NotebookClient

from course_utils.grading.notebooks import outdated
from course_utils.questions import EXERCISES, PROJECTS

ROOT = Path(__file__).parents[1]
CHAPTERS = sorted(ROOT.glob("chapters/[0-9]*.ipynb"))
LESSONS = [*CHAPTERS, ROOT / "chapters/primer.ipynb", ROOT / "chapters/attention.ipynb"]
NOTEBOOKS = [
    *LESSONS,
    ROOT / "chapters/parity.ipynb",
    ROOT / "chapters/final_starter.ipynb",
    *sorted(ROOT.glob("exercises/solutions/*.ipynb")),
]


def read(path):
    return nbformat.read(path, 4)


def test_student_notebooks_have_not_drifted_from_their_masters():
    assert list(outdated(ROOT / "exercises")) == [], "run `make exercises`"


def test_every_chapter_has_its_exercise():
    assert [chapter.stem for chapter in CHAPTERS] + list(PROJECTS) == list(EXERCISES)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_a_notebook_has_no_outputs_and_nothing_that_only_the_site_renders(path):
    notebook = read(path)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    prose = "\n".join(c.source for c in notebook.cells if c.cell_type == "markdown")
    assert not re.search(r"^(```|:::)\{|\{[a-z][\w:]*\}`|^\([\w-]+\)=$", prose, re.M)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_a_notebook_reads_no_clock_and_keeps_faiss_out_of_its_kernel(path):
    code = "\n".join(c.source for c in read(path).cells if c.cell_type == "code")
    assert not re.search(r"(import|from) (time|timeit)\b|%%?time", code)
    assert not re.search(r"^(import|from) faiss", code, re.M)


@pytest.mark.parametrize("path", LESSONS, ids=lambda p: p.stem)
def test_a_lessons_visible_cells_are_short_and_neither_draw_nor_assert(path):
    cells = [c for c in read(path).cells if c.cell_type == "code"]
    visible = [c.source for c in cells if not c.metadata.get("tags")]
    assert median(source.count("\n") + 1 for source in visible) < 10
    assert not [s for s in visible if re.search(r"\balt=|^ *assert ", s, re.M)]


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda p: p.stem)
def test_a_chapter_says_what_it_teaches_and_how_the_job_is_done_at_work(path):
    prose = "\n".join(c.source for c in read(path).cells if c.cell_type == "markdown")
    assert "you will be able to:" in prose.partition("\n## ")[0]
    assert "as you would do it at work" in prose or "# The same job at work" in prose


@pytest.mark.parametrize("name", EXERCISES)
def test_a_cell_that_the_grader_skips_lends_an_answer_no_import(name):
    def imports(source):
        lines = re.findall(r"^ *((?:import|from) .*)", source, re.M)
        return {line for line in lines if "course_utils" not in line}

    cells = read(ROOT / f"exercises/{name}.ipynb").cells
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    last = max(n for n, source in enumerate(code) if "exercise.check(" in source)
    (start,) = [source for source in code if "start_exercise(" in source]
    for source in code[:last]:
        if re.search(r"^# A picture|exercise\.(passed|ready)", source):
            assert imports(source) <= imports(start)
        if source.startswith("# A picture"):
            assert not re.search(r"^(\w+ =|def |for )", source, re.M)


def test_a_link_between_pages_names_a_source_file_so_that_jupyterlab_follows_it():
    pages = [*ROOT.glob("chapters/*.*"), *ROOT.glob("exercises/*.ipynb")]
    link = r"""(\]\(|href=\\?")(?!http)[\w./]+\.html"""
    assert [
        page.name for page in pages if re.search(link, page.read_text("utf-8"))
    ] == []


def test_all_notebooks_start_with_the_same_set_up_cell():
    firsts = [
        next(c for c in read(p).cells if c.cell_type == "code") for p in NOTEBOOKS
    ]
    assert (
        len({re.sub(r"install_missing\([^)]*\)", "", cell.source) for cell in firsts})
        == 1
    )


@pytest.mark.parametrize("name", EXERCISES)
def test_the_notebook_states_and_checks_each_question_as_the_code_has_it(name):
    exercise = EXERCISES[name]
    cells = read(ROOT / "exercises" / f"{name}.ipynb").cells
    text = "\n".join(cell.source for cell in cells)
    assert f'start_exercise("{name}", globals(), version={exercise.version})' in text
    assert f"worth {sum(q.points for q in exercise.questions)} points" in text
    for number, q in enumerate(exercise.questions, start=1):
        points = f"{q.points} point{'s' * (q.points > 1)}"
        facts = (
            f"{q.level.capitalize()} · {q.kind} · {points} · about {q.minutes} minutes"
        )
        assert f"## {number}. {q.title}\n\n*{facts}*" in text
        assert f'exercise.check("{q.id}")' in text
    assert 'student_name = ""\nstudent_id = ""' in text
    assert cells[-2].source == "exercise.finish()"
    assert (
        f'!"{{sys.executable}}" -m course_utils check {name}.ipynb' in cells[-1].source
    )


@pytest.mark.parametrize("name", EXERCISES)
def test_the_blank_notebook_runs_alone_to_its_last_cell_and_scores_zero(name, tmp_path):
    notebook = read(ROOT / "exercises" / f"{name}.ipynb")
    NotebookClient(notebook, allow_errors=True).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    errors = [output for output in outputs if output.output_type == "error"]
    assert errors == [notebook.cells[-2].outputs[-1]]
    assert (errors[0].ename, len(errors[0].traceback)) == ("Unfinished", 1)
    printed = "".join(output.get("text", "") for output in outputs)
    assert printed.count("○ Not attempted") == len(EXERCISES[name].questions)
    assert re.search(r"^total +0 / \d+$", printed, re.M)
