"""Recording a release: what it offers, a file of each format, and what those give.

Run it with that release's package, from a copy of its repository:

    PYTHONPATH=. python /path/to/tests/release/record.py /path/to/tests/release/COMMIT

`test_promises.py` then holds every later version to the record.
"""

import contextlib
import csv
import importlib
import inspect
import io
import json
import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import torch

from course_utils import embeddings, tokenization, transformer
from course_utils.cli import main

PACKAGES = (
    *("book", "cli", "data", "display", "embeddings", "environment", "grading"),
    *("questions", "retrieval", "tokenization", "transformer"),
)
TEXT = "The lowest token of the year, señor, came at 4:15."
EXPORT = 'Student,ID,SIS User ID,Week (1)\nPoints Possible,,,16\n"Test, A",7,s1,\n'
SMALL_BERT = {"vocab_size": 200, "width": 8, "layers": 1, "heads": 2, "inner": 8}


def course(*arguments):
    """What the command prints. It must succeed."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:  # after --help
            status = exit.code
    assert status == 0, printed.getvalue()
    return printed.getvalue()


def parameters(thing):
    """Each as "name kind", and with "=" and its default if that is a plain value."""
    with contextlib.suppress(TypeError, ValueError):
        return [
            f"{p.name} {p.kind.name}{_default(p)}"
            for p in inspect.signature(thing).parameters.values()
        ]
    return []


def _default(parameter):
    if parameter.default is parameter.empty:
        return ""
    is_plain = isinstance(parameter.default, int | float | str | tuple | None)
    return f"={parameter.default!r}" if is_plain else "=..."


def interface():
    """Each public name, with its parameters, and each flag of each command."""
    names = {}
    for package in PACKAGES:
        module = importlib.import_module(f"course_utils.{package}")
        for name in module.__all__:
            names[f"{package}.{name}"] = parameters(thing := getattr(module, name))
            for owner in thing.__mro__ if inspect.isclass(thing) else ():
                for member in vars(owner) if "course_utils" in owner.__module__ else ():
                    if not member.startswith("_"):
                        found = getattr(thing, member)
                        names[f"{package}.{name}.{member}"] = parameters(found)
    for command in re.findall(r"^    (\w+)", course("--help"), re.M):
        flags = re.findall(r"(?<![\w-])--?[a-z][\w-]*", course(command, "--help"))
        names |= {f"course {command} {flag}": [] for flag in flags}
    return names


def notebook_imports(repository):
    found = set()
    for path in [*repository.glob("*/*.ipynb"), *repository.glob("*/*/*.ipynb")]:
        cells = json.loads(path.read_bytes())["cells"]
        code = "\n".join("".join(c["source"]) for c in cells if "outputs" in c)
        for module, names in re.findall(
            r"^from (course_utils\S*) import (\([^)]*\)|.*)", code, re.M
        ):
            names = re.findall(r"\w+", re.sub(r" as \w+", "", names))
            found |= {f"from {module} import {name}" for name in names}
    return sorted(found)


def pretrain(notes, out, stop_at=None):
    """As `course pretrain`, for a model of a few kilobytes."""
    try:
        from course_utils.transformer.pretraining.job import run_job
    except ImportError:  # where release 955efd6 has it
        from course_utils.transformer.job import run_job

    def say(message):
        if message.startswith(f"Step {stop_at}:"):
            raise KeyboardInterrupt

    # No dropout, whose draws may differ from one kind of processor to another.
    config = transformer.Config(**SMALL_BERT, max_length=32)
    recipe = transformer.Recipe(steps=4, batch_size=8, length=16)
    with contextlib.suppress(KeyboardInterrupt):
        run_job([str(notes)], out, config, recipe, save_every=2, say=say)


def store(repository, folder):
    """One small file of each format, from the course's own glossary and solutions."""
    glossary = (repository / "chapters/glossary.md").read_text("utf-8")
    texts = re.findall(r"^\*\*(.*?)\*\*(.*) \(\[", glossary, re.M)[:40]
    texts = ["".join(parts) for parts in texts]
    for name in ("notes", "class", "private"):
        (folder / name).mkdir()
    for n, text in enumerate(texts):
        (folder / f"notes/{n:02}.txt").write_text(text, "utf-8")
    for kind in ("byte_bpe", "wordpiece", "unigram"):
        getattr(tokenization, f"train_{kind}")(texts, 300).save(folder / f"{kind}.json")
    sentences = embeddings.split_sentences(texts)
    vectors = embeddings.train_word2vec(sentences, 4, subsample=0, threads=1)
    vectors.save(folder / "vectors.txt")
    vectors.save(folder / "vectors.bin", binary=True)
    pretrain(folder / "notes", folder / "bert", stop_at=2)

    shutil.copytree(folder / "notes", folder / "few", ignore=lambda _, n: sorted(n)[5:])
    course("index", folder / "few", "--out", folder / "notes.index")
    with zipfile.ZipFile(folder / "notes.index") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(folder / "notes.index", "w") as archive:
        for name, data in members.items():  # without the path of this scratch folder
            archive.writestr(name, data.replace(f"{folder}/".encode(), b""))

    for master in repository.glob("exercises/solutions/*.ipynb"):
        text = master.read_text("utf-8").replace(r"_id = \"\"", r"_id = \"s1\"")
        (folder / "class" / master.name).write_text(text, "utf-8")
    one = next(folder.glob("class/02_*"))
    course("grade", one, "--out", folder / "week", "--seed", "7")
    (folder / "private/points.toml").write_text(f"[{one.stem}]\nsavings = 10\n")
    zipped = folder / "autograder.zip"
    secret = ["--seed", "7", "--private", folder / "private"]
    course("gradescope", "2", "--out", zipped, *secret)
    with zipfile.ZipFile(zipped) as archive:  # all but its copy of the package
        own = [n for n in archive.namelist() if not n.startswith("course_utils/")]
        archive.extractall(folder / "autograder", own)
    zipped.unlink()


def _rounded(numbers):
    return torch.as_tensor(numbers).flatten().double().round(decimals=6).tolist()


def _model(folder):
    model = transformer.load_bert(folder)
    return _rounded(model.body.hidden_states([[2, 9, 3]])[-1])


def _resumed(folder):
    pretrain(folder / "notes", folder / "bert")
    return _model(folder / "bert")


def _vectors(path):
    vectors = embeddings.load_vectors(path)
    return dict(zip(vectors.words, _rounded(vectors.table.sum(1)), strict=True))


def _searched(folder):
    found = course("search", folder / "notes.index", "step sizes", "--json")
    return {f"{m['file']}, {m['place']}": m["score"] for m in json.loads(found)}


def _graded(folder):
    course("grade", folder / "class", "--out", folder / "out", "--seed", "7")
    with (folder / "out/grades.csv").open(encoding="utf-8-sig") as file:
        return {row["file"]: float(row["score"]) for row in csv.DictReader(file)}


def _exported(folder):
    (export := folder / "export.csv").write_text(EXPORT)
    course("gradebook", folder / "week", export, "--column", "Week")
    return (folder / "export-filled.csv").read_text()


def _autograded(folder):
    script = (folder / "autograder/run_autograder").read_text()
    program = importlib.import_module(re.search(r" -m (\S+)", script)[1])
    (folder / "submission").mkdir()
    shutil.copy(next(folder.glob("class/02_*")), folder / "submission")
    program.main(folder / "autograder", folder)
    tests = json.loads((folder / "results/results.json").read_bytes())["tests"]
    return {test["name"]: test["score"] for test in tests}


def _ids(name):
    return lambda folder: tokenization.load_tokenizer(folder / name).encode(TEXT)


# What a user gets from each stored thing, given a copy of the folder.
READERS = {
    "byte-level BPE": _ids("byte_bpe.json"),
    "WordPiece": _ids("wordpiece.json"),
    "Unigram": _ids("unigram.json"),
    "a model's tokenizer": _ids("bert"),
    "vectors as text": lambda folder: _vectors(folder / "vectors.txt"),
    "binary vectors": lambda folder: _vectors(folder / "vectors.bin"),
    "model folder": lambda folder: _model(folder / "bert"),
    "training checkpoint": _resumed,
    "search index": _searched,
    "exercise notebooks": _graded,
    "grades folder": _exported,
    "autograder": _autograded,
}


def read(reader, release, scratch):
    shutil.unpack_archive(release / "files.zip", scratch)
    return READERS[reader](scratch)


def record(repository, release):
    with tempfile.TemporaryDirectory() as scratch:
        store(repository, Path(scratch))
        shutil.make_archive(release / "files", "zip", scratch)
    results = {}
    for reader in READERS:
        with tempfile.TemporaryDirectory() as scratch:
            results[reader] = read(reader, release, Path(scratch))
    for name, table in {"interface": interface(), "results": results}.items():
        rows = [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in table.items()]
        (release / f"{name}.json").write_text("{\n" + ",\n".join(rows) + "\n}\n")
    (release / "imports.txt").write_text("\n".join(notebook_imports(repository)) + "\n")


if __name__ == "__main__":
    record(Path.cwd(), Path(sys.argv[1]))
