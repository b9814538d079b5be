"""Loading real weights into our transformer, strictly.

Only safetensors files are read. They hold numbers and nothing else, while the older
format is a pickle, which can run any code as it is opened.
"""

import os
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from course_utils.data.json_files import read_json
from course_utils.support.checks import InputError
from course_utils.transformer.checkpoints import hugging_face
from course_utils.transformer.checkpoints.finding import (
    CONFIG,
    WEIGHTS,
    ModelError,
    Name,
    find_file,
)
from course_utils.transformer.checkpoints.hugging_face import reading_settings
from course_utils.transformer.model.bert import Bert
from course_utils.transformer.model.config import Config
from course_utils.transformer.model.heads import Classifier, Head, SpanFinder, Tagger
from course_utils.transformer.model.transformer import Transformer

Model = TypeVar("Model", bound=nn.Module)
Build = Callable[[Config], Model]


def load_model(name: Name) -> Transformer:
    """A BERT, DistilBERT or GPT-2, by its name on huggingface.co or from a folder.

    It comes frozen and with dropout off. To train it, call `.requires_grad_().train()`.
    """
    return _load(name, lambda _: Transformer)


def load_bert(name: Name) -> Bert:
    """As `load_model`, for a BERT that still has its two pretraining heads."""
    return _load(name, _with_pretraining_heads)


def load_head(name: Name) -> Classifier | Tagger | SpanFinder:
    """As `load_model`, for a model fine-tuned as a Classifier, Tagger or SpanFinder."""
    return _load(name, _with_head)


def _with_pretraining_heads(document: Mapping[str, Any]) -> Build[Bert]:
    if not document.get("tie_word_embeddings", True):
        raise InputError("An output table that is not tied is not supported.")
    return Bert


def _with_head(document: Mapping[str, Any]) -> Build[Head]:
    architecture = document["architectures"][0]
    names = document.get("id2label", {"0": "LABEL_0", "1": "LABEL_1"})
    labels = [names[number] for number in sorted(names, key=int)]
    if architecture == "BertForSequenceClassification":
        return lambda config: Classifier(Transformer(config), labels)
    if architecture.endswith("ForTokenClassification"):
        return lambda config: Tagger(Transformer(config), labels)
    if architecture.endswith("ForQuestionAnswering"):
        return lambda config: SpanFinder(Transformer(config))
    raise InputError(f"The head of a {architecture} is not supported.")


def _load(name: Name, choose: Callable[[Mapping[str, Any]], Build[Model]]) -> Model:
    try:
        document = read_json(find_file(name, CONFIG))
        with reading_settings(CONFIG):
            config, build = hugging_face.read_config(document), choose(document)
        kind = document["model_type"]
        tensors = hugging_face.in_one_style(load_file(find_file(name, WEIGHTS)), kind)
        with torch.device("meta"):  # shapes alone: the numbers stay in the mapped file
            model = build(config)
        model.load_state_dict(_match(model, tensors, kind), assign=True)
        return model.requires_grad_(False).eval()
    except SafetensorError as error:
        problem = f"Its {WEIGHTS} is damaged or cut short ({error})."
    except (InputError, OSError) as error:
        problem = str(error)
    raise ModelError(f"Cannot load the model {os.fspath(name)!r}. {problem}")


def _match(
    model: nn.Module, tensors: dict[str, Tensor], kind: str
) -> dict[str, Tensor]:
    weights = {}
    for ours, empty in model.state_dict().items():
        theirs = hugging_face.their_name(ours, kind)
        if theirs not in tensors:
            raise InputError(f"It lacks the tensor {theirs}.")
        tensor = tensors.pop(theirs)
        if tensor.shape != empty.shape:
            raise InputError(
                f"The tensor {theirs} has the shape {tuple(tensor.shape)}, where "
                f"{CONFIG} calls for {tuple(empty.shape)}."
            )
        if not tensor.is_floating_point():
            raise InputError(f"The tensor {theirs} holds {tensor.dtype}, not floats.")
        weights[ours] = tensor.float()
    # A task's head may be left over. A part of the body may not.
    if extra := [name for name in tensors if hugging_face.is_in_a_block(name, kind)]:
        raise InputError(f"It holds {extra[0]}, for which {CONFIG} has no place.")
    return weights
