"""`course pretrain`: from text to a folder that holds a BERT, with stops on the way."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
import torch.distributed as distributed
from filelock import FileLock, Timeout

from course_utils.data import hold_out, load_corpus
from course_utils.support.checks import InputError, check_counts
from course_utils.support.devices import best_device
from course_utils.support.folders import as_path
from course_utils.support.limits import usable_memory
from course_utils.support.training import seeded
from course_utils.tokenization import WordPiece, train_wordpiece
from course_utils.transformer.checkpoints.saving import save_bert
from course_utils.transformer.model.bert import Bert
from course_utils.transformer.model.config import Config
from course_utils.transformer.pretraining.examples import encode_documents
from course_utils.transformer.pretraining.loop import Recipe, Run
from course_utils.transformer.pretraining.resuming import (
    STATE,
    read_notes,
    restore_state,
    save_state,
)
from course_utils.transformer.pretraining.scoring import (
    draw_test,
    score_bert,
    score_unigram,
)

RUNNING_TEXT = ("speeches", "wikipedia", "boolq")  # WordNet has no next sentences
# layers, width, heads
SIZES = {
    "tiny": (2, 128, 4),
    "mini": (4, 256, 4),
    "small": (4, 512, 8),
    "base": (12, 768, 12),
    "large": (24, 1024, 16),
}
FEWEST_DOCUMENTS, FEWEST_WORDS = 20, 200
LOCK = ".lock"


def sized(size: str, **settings: Any) -> Config:
    layers, width, heads = SIZES[size]
    return Config(layers=layers, width=width, heads=heads, inner=4 * width, **settings)


def run_job(
    sources: Sequence[str],
    out: Path,
    config: Config,
    recipe: Recipe,
    *,
    precision: str = "auto",
    save_every: int = 500,
    say: Callable[[str], None],
) -> None:
    """Start a run in `out`, or go on with the one there. `vocab_size` is the most."""
    check_counts(save_every=save_every)
    _check_room(config)
    for folder in (as_path(source).resolve() for source in sources):
        if folder.is_dir() and out.resolve().is_relative_to(folder):
            raise InputError(
                f"{out} is inside {folder}, so its vocab.txt would be read as text. "
                "Choose an --out that lies outside."
            )
    training, held_out = hold_out(_documents(sources or RUNNING_TEXT))
    text = hashlib.sha256(json.dumps([training, held_out]).encode()).hexdigest()
    settings = asdict(config) | asdict(recipe) | {"text": text[:16]}
    with _processes(recipe) as (first, device), _own(out, first):
        say = say if first else lambda message: None
        notes = _earlier_run(out, settings) or {"settings": settings, "scores": []}
        if "tokens" not in notes:
            say(f"Learning a vocabulary from {len(training):,} documents or parts.")
            learnt = train_wordpiece(training, config.vocab_size, coverage=0.9999)
            notes["tokens"] = list(learnt.id_of)
        tokenizer = WordPiece(notes["tokens"], lowercase=True)
        documents = encode_documents(training, tokenizer)
        test = draw_test(
            encode_documents(held_out, tokenizer),
            tokenizer,
            32_000 // recipe.length + 1,
            recipe.length,
        )
        baseline = score_unigram(documents, test, tokenizer.vocab_size).loss

        with seeded(recipe.seed, device):
            model = Bert(replace(config, vocab_size=tokenizer.vocab_size))
        run = Run(model, recipe, precision, device=device)
        if notes["scores"]:
            restore_state(run, out / STATE)
        say(
            f"{sum(w.numel() for w in model.parameters()):,} weights, "
            f"{len(documents.ids):,} tokens, on {device} in {str(run.dtype)[6:]}."
            f"\nStarting at step {run.step:,} of {recipe.steps:,}. To have learnt from "
            f"context, the held-out loss must fall under {baseline:.2f}."
        )
        for step in run.train(documents, tokenizer):
            if first and (step % save_every == 0 or step == recipe.steps):
                scores = score_bert(model, test)
                notes["scores"].append({"step": step} | asdict(scores))
                save_state(run, out / STATE, notes)
                save_bert(model, tokenizer, out)
                say(
                    f"Step {step:,}: held-out loss {scores.loss:.2f} (baseline "
                    f"{baseline:.2f}); right on {scores.tokens_right:.0%} of blanks "
                    f"and {scores.order_right:.0%} of pairs. Saved."
                )
        if first:
            save_bert(model, tokenizer, out)  # in case the last run died just before
            say(f"Done. The model is in {out}.")


def _check_room(config: Config) -> None:
    """Each weight takes four floats: itself, its gradient, and Adam's two averages."""
    need, room = 16 * replace(config, vocab_size=1).weights, usable_memory()
    if best_device().type == "cpu" and need > room:
        raise InputError(
            f"Training a model of this size takes over {need / 1e9:.1f} GB of memory, "
            f"and this process may use {room / 1e9:.1f} GB. Choose a smaller --size."
        )


def _documents(sources: Sequence[str]) -> list[str]:
    """The texts, cut into parts if they are too few for a tenth to be held out."""
    texts = [text for text in load_corpus(sources) if len(text.strip()) > 1]
    if len(texts) >= FEWEST_DOCUMENTS:
        return texts
    # Counting characters too lets through a script that has no spaces.
    words, characters = sum(len(t.split()) for t in texts), sum(map(len, texts))
    if max(words, characters // 6) < FEWEST_WORDS:
        raise InputError(
            f"The text has {words:,} words. Pretraining needs at least {FEWEST_WORDS} "
            "to run, and about a million to learn much."
        )
    size, parts = min(4_000, characters // (2 * FEWEST_DOCUMENTS)), []
    for text in texts:
        start = 0
        while start < len(text):
            space = re.search(r"\s", text[start + size : start + 2 * size])
            end = start + size + (space.start() if space else 0)
            parts.append(text[start:end])
            start = end
    return parts


def _earlier_run(out: Path, settings: dict[str, Any]) -> dict[str, Any] | None:
    if not (out / STATE).exists():
        if out.is_dir() and (
            found := [p.name for p in out.iterdir() if p.name[0] != "."]
        ):
            raise InputError(
                f"{out} holds {found[0]} but no run to go on with, so nothing was "
                "written. Choose a new or empty folder."
            )
        return None
    notes = read_notes(out / STATE)
    changed = [
        "other text" if name == "text" else f"{name} {value} (now {settings[name]})"
        for name, value in notes["settings"].items()
        if settings[name] != value
    ]
    if changed:
        raise InputError(
            f"The run in {out} began with {', '.join(changed)}. Repeat its command to "
            "go on, or choose another folder."
        )
    return notes


@contextmanager
def _processes(recipe: Recipe) -> Iterator[tuple[bool, torch.device]]:
    """Join the others if `torchrun` started several. Whether we lead, and where."""
    count, device = int(os.environ.get("WORLD_SIZE", "1")), best_device()
    if count == 1:
        yield True, device
        return
    if recipe.batch_size < count:
        raise InputError(
            f"{count} processes cannot share a batch of {recipe.batch_size}."
        )
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield distributed.get_rank() == 0, device
        distributed.barrier()
    finally:
        distributed.destroy_process_group()


@contextmanager
def _own(out: Path, first: bool) -> Iterator[None]:
    """Keep a second command out of the folder, and clear up after a killed one."""
    if not first:
        yield
        return
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. --out must name a folder.")
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / LOCK, timeout=0):
            for draft in out.glob(f".{'[0-9a-f]' * 32}.partial"):
                draft.unlink()
            yield
    except Timeout:
        raise InputError(f"Another `course pretrain` is working in {out}.") from None
