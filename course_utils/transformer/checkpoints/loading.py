"""Loading real weights into our transformer, strictly, and saving ours.

Only safetensors files are read. They hold numbers and nothing else, while the older
format is a pickle, which can run any code as it is opened.
"""

import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from course_utils.data import SOURCES, DataError, fetch, read_text
from course_utils.support.atomic import open_atomically, write_atomically
from course_utils.tokenization import WordPiece
from course_utils.transformer.checkpoints import hugging_face
from course_utils.transformer.model.bert import Bert
from course_utils.transformer.model.config import Config
from course_utils.transformer.model.heads import Classifier, Head, SpanFinder, Tagger
from course_utils.transformer.model.stack import Transformer

Name = str | os.PathLike[str]
Model = TypeVar("Model", bound=nn.Module)

WEIGHTS, CONFIG, TOKENIZER = "model.safetensors", "config.json", "wordpiece.json"
# A hub name, with or without its owner -> the source in the course's checked cache.
CACHED = {
    name: source.name
    for source in SOURCES.values()
    if WEIGHTS in source.files
    for repository in [getattr(source.origins[0], "repository", "")]
    for name in (repository, repository.partition("/")[2])
}


class ModelError(ValueError):
    """A model cannot be loaded. The message names it and says why."""


class MissingFile(ValueError):
    """A model's folder or repository exists, and lacks one file."""


def load_model(name: Name) -> Transformer:
    """A BERT, DistilBERT or GPT-2, by its name on huggingface.co or from a folder.

    It comes frozen and with dropout off. To train it, call `.requires_grad_().train()`.
    """
    return _load(name, lambda config, _: Transformer(config))


def load_bert(name: Name) -> Bert:
    """As `load_model`, for a BERT that still has its two pretraining heads."""
    return _load(name, lambda config, _: Bert(config))


def load_head(name: Name) -> Any:
    """As `load_model`, for a model fine-tuned as a Classifier, Tagger or SpanFinder."""
    return _load(name, _with_head)


def _with_head(config: Config, document: Mapping[str, Any]) -> Head:
    (architecture, *_) = document["architectures"]
    names = document.get("id2label", {"0": "LABEL_0", "1": "LABEL_1"})
    labels = [names[number] for number in sorted(names, key=int)]
    if architecture == "BertForSequenceClassification":
        return Classifier(Transformer(config), labels)
    if architecture.endswith("ForTokenClassification"):
        return Tagger(Transformer(config), labels)
    if architecture.endswith("ForQuestionAnswering"):
        return SpanFinder(Transformer(config))
    raise ValueError(f"The head of a {architecture} is not supported.")


def save_bert(model: Bert, tokenizer: WordPiece, folder: Name) -> None:
    """Write a folder for `load_bert`. A standard BERT opens in `transformers` too."""
    folder = Path(folder).expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {}
    for ours, tensor in model.state_dict().items():
        name = hugging_face.their_name(ours, "bert")
        tensors[name if name.startswith("cls.") else f"bert.{name}"] = tensor
    tokenizer.save(folder / TOKENIZER)
    tokens = "".join(f"{token}\n" for token in tokenizer.token_of.values())
    write_atomically(folder / "vocab.txt", tokens)
    settings = {
        "tokenizer_class": "BertTokenizer",
        "do_lower_case": tokenizer.lowercase,
    }
    write_atomically(folder / "tokenizer_config.json", json.dumps(settings))
    config = hugging_face.write_config(model.body.config)
    write_atomically(folder / CONFIG, json.dumps(config, indent=2))
    save_tensors(folder / WEIGHTS, tensors, {"format": "pt"})


def save_tensors(
    path: Path, tensors: Mapping[str, Tensor], notes: dict[str, str]
) -> None:
    with open_atomically(path) as file:
        file.write(save({k: t.cpu().contiguous() for k, t in tensors.items()}, notes))


def _load(name: Name, build: Callable[[Config, Mapping[str, Any]], Model]) -> Model:
    try:
        document = json.loads(read_text(find_file(name, CONFIG)))
        if not isinstance(document, dict):
            raise ValueError(f"Its {CONFIG} is not a table of settings.")
        config, kind = hugging_face.read_config(document), document["model_type"]
        tensors = hugging_face.in_one_style(load_file(find_file(name, WEIGHTS)), kind)
        with torch.device("meta"):  # shapes alone: the numbers stay in the mapped file
            model = build(config, document)
        if isinstance(model, Bert) and not document.get("tie_word_embeddings", True):
            raise ValueError("An output table that is not tied is not supported.")
        model.load_state_dict(_match(model, tensors, kind), assign=True)
    except json.JSONDecodeError as error:
        problem = f"Its {CONFIG} is not JSON ({error})."
    except KeyError as error:
        problem = f"Its {CONFIG} lacks the setting {error}."
    except SafetensorError as error:
        problem = f"Its {WEIGHTS} is damaged or cut short ({error})."
    except (ValueError, TypeError, OSError) as error:
        problem = str(error)
    else:
        return model.requires_grad_(False).eval()
    raise ModelError(f"Cannot load the model {os.fspath(name)!r}. {problem}")


def _match(
    model: nn.Module, tensors: dict[str, Tensor], kind: str
) -> dict[str, Tensor]:
    weights = {}
    for ours, empty in model.state_dict().items():
        theirs = hugging_face.their_name(ours, kind)
        if theirs not in tensors:
            raise ValueError(f"It lacks the tensor {theirs}.")
        tensor = tensors.pop(theirs)
        if tensor.shape != empty.shape:
            raise ValueError(
                f"The tensor {theirs} has the shape {tuple(tensor.shape)}, where "
                f"{CONFIG} calls for {tuple(empty.shape)}."
            )
        if not tensor.is_floating_point():
            raise ValueError(f"The tensor {theirs} holds {tensor.dtype}, not floats.")
        weights[ours] = tensor.float()
    # A task's head may be left over. A part of the body may not.
    if extra := [name for name in tensors if hugging_face.is_in_a_block(name, kind)]:
        raise ValueError(f"It holds {extra[0]}, for which {CONFIG} has no place.")
    return weights


def find_file(name: Name, file: str) -> Path:
    if isinstance(name, str) and name in CACHED and not Path(name, CONFIG).exists():
        return fetch(CACHED[name]) / file
    path = Path(name).expanduser()
    if path.is_dir():
        if (path / file).is_file():
            return path / file
        raise MissingFile(_lacking(file))
    is_hub_name = isinstance(name, str) and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)
    if path.exists() or not is_hub_name:
        raise ValueError(
            f"It is neither a folder (looking from {Path.cwd()}) nor a name on the "
            "hub, which would be of the form owner/model."
        )
    from huggingface_hub import errors, hf_hub_download  # slow to import

    try:
        return Path(hf_hub_download(str(name), file))
    except Exception as error:  # every HTTP client has exceptions of its own
        offline = isinstance(error, errors.LocalEntryNotFoundError)
        if isinstance(error, errors.EntryNotFoundError) and not offline:
            raise MissingFile(_lacking(file)) from None
        reason = str(error).partition("\n")[0]
        raise DataError(
            f"{name!r} is not a folder, and its {file} could not be fetched from "
            f"huggingface.co. Check the name and your connection. ({reason})"
        ) from None


def _lacking(file: str) -> str:
    if file != WEIGHTS:
        return f"It has no {file}."
    return (
        f"It has no {WEIGHTS}. The weights must be in that one file; a pickle such as "
        "pytorch_model.bin is never opened, since it could run any code."
    )
