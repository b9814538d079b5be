"""Which section of the book teaches each public name."""

import re
from collections.abc import Sequence
from importlib import import_module

from tools.live.sections import Section

# For a name, or else for a module or a package, where the lessons' code would mislead
# or is silent: how a page's file starts, and how its section's title does.
PLACES = {
    "data": ("setup", "Data"),
    "data.text": ("setup", "Your own text"),
    "read_files": ("setup", "Your own text"),
    "load_corpus": ("01", "Counting words"),
    "hold_out": ("01", "Counting words"),
    "load_parallel": ("04", "The token premium"),
    "fetch": ("setup", "Data"),
    "cache_dir": ("setup", "Data"),
    "tokenization.base": ("01", "A tokenizer of characters"),
    "train_word_tokenizer": ("01", "Two special tokens"),
    "PATTERNS": ("02", "Cut with a regex"),
    "learn_merges_fast": ("02", "Training on the corpus"),
    "ByteBPE": ("02", "Start from bytes"),
    "load_tokenizer": ("02", "Against the production"),
    "WordPiece": ("03", "WordPiece"),
    "bert_normalize": ("03", "BERT"),
    "train_wordpiece": ("03", "Training: which pair"),
    "Unigram": ("03", "Unigram"),
    "embeddings.vector_files": ("06", "The same job at work"),
    "WordVectors": ("07", "Neighbours"),
    "Word2Vec": ("06", "Training for real"),
    "train_glove": ("07", "GloVe"),
    "train_by_counting": ("06", "On five million"),
    "attend": ("attention", "The formula"),
    "attention_weights": ("attention", "The formula"),
    "SelfAttention": ("09", "The same, as a class"),
    "split_heads": ("attention", "Heads"),
    "join_heads": ("attention", "Heads"),
    "pad": ("attention", "The padding mask"),
    "frame": ("10", "What BERT reads"),
    "UNRELATED": ("10", "The second game"),
    "rope": ("08", "Rotary positions"),
    "Config": ("09", "The same, as a class"),
    "load_model": ("09", "The same, as a class"),
    "ModelError": ("09", "The same, as a class"),
    "word_states": ("09", "Senses part"),
    "probe_mix": ("09", "Mixing the layers"),
    "mix_layers": ("09", "Mixing the layers"),
    "learn_mix": ("09", "Mixing the layers"),
    "fit_linear": ("09", "What does each layer"),
    "fine_tune": ("11", "The loop"),
    "embed": ("13", "One vector for a text"),
    "dcg": ("13", "Scoring a search"),
    "terms": ("13", "The baseline"),
    "FlatIndex": ("13", "Searching faster"),
    **dict.fromkeys(
        ["BadIndex", "Evaluation", "Passage", "Searcher", "evaluate_index"],
        ("13", "Search your own files"),
    ),
    "ModernConfig": ("15", "From BERT to"),
    "ModernTransformer": ("15", "From BERT to"),
    "LanguageModel": ("14", "A conversation is"),
    "load_language_model": ("14", "A conversation is"),
    "generate": ("14", "A conversation is"),
    "PipelineTokenizer": ("14", "One file"),
    "PQIndex": ("16", "Smaller still"),
    "spread_out": ("16", "Building it"),
    "display": ("index", "How to use it"),
    "questions": ("setup", "In the page"),
    "grading": ("teaching", "Changing points"),
    "environment": ("setup", "In Colab"),
    "install_missing": ("setup", "In Colab"),
}


def where_taught(package: str, name: str, sections: Sequence[Section]) -> Section:
    """A name that no lesson imports goes with its module's other names."""
    public = import_module(f"course_utils.{package}")
    homes = {n: getattr(getattr(public, n), "__module__", n) for n in public.__all__}
    home = homes[name].removeprefix("course_utils.")
    kin = [other for other in homes if homes[other] == homes[name]]
    candidates = [
        _listed(name, sections),
        _by_code(package, name, sections),
        _listed(home, sections),
        *(_by_code(package, other, sections) for other in kin),
        _listed(package, sections),
    ]
    for section in filter(None, candidates):
        return section
    raise SystemExit(f"No lesson imports {name}. Give it a place in {__file__}.")


def _listed(key: str, sections: Sequence[Section]) -> Section | None:
    if key not in PLACES:
        return None
    page, title = PLACES[key]
    fitting = [s for s in sections if s.page.startswith(f"chapters/{page}")]
    for section in reversed(fitting):  # a chapter's own title may start alike
        if section.title.startswith(title):
            return section
    raise SystemExit(f"{__file__} gives {key} a section that is not in the book.")


def _by_code(package: str, name: str, sections: Sequence[Section]) -> Section | None:
    """The first to list its source, or else to speak of it, or else to import it."""
    names = rf"(\([^)]*|[^\n(]*)\b{name}\b"
    imported = re.compile(rf"from course_utils\.{package}[\w.]* import {names}")
    listed = re.compile(rf"show_source\([^)]*(?<![\w.]){name}\b")
    importing = [s for s in sections if s.is_lesson and imported.search(s.code)]
    pages = {section.page for section in importing}
    near = [s for s in sections if s.page in pages and s.title != "Recap"]
    ranked = [s for s in near if listed.search(s.code)]
    ranked += [s for s in near if any(re.match(rf"{name}\b", n) for n in s.names)]
    return next(iter(ranked + importing), None)
