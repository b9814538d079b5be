"""Sparing the last block the work that no head will read.

A classifier reads one place, and BERT's pretraining about one in six. Attention in the
last block needs every place, but the feed-forward layer after it treats each alone.
The models stay as the chapters show them, and their scores and gradients are the same.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from torch import Tensor, nn

from course_utils.transformer.model.bert import Bert
from course_utils.transformer.model.heads import Classifier


@contextmanager
def reading_only(model: nn.Module, chosen: Tensor | None = None) -> Iterator[None]:
    """Within this, the last states are right only at [CLS] and the `chosen` places."""
    if not isinstance(model, Bert | Classifier) or type(model) not in (
        Bert,
        Classifier,
    ):
        yield  # any other head, a subclass included, may read every place
        return
    read: Any = None

    def gather(layer: nn.Module, inputs: tuple[Tensor]) -> Tensor:
        nonlocal read
        (x,) = inputs  # (batch, length, width)
        read = x.new_zeros(x.shape[:2]).bool() if chosen is None else chosen.clone()
        read[:, 0] = True
        return x[read]  # (places read, width)

    def scatter(layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        whole = output.new_zeros(*read.shape, output.shape[-1])
        whole[read] = output
        return whole

    layer = model.body.blocks[-1].get_submodule("feed_forward")
    with layer.register_forward_pre_hook(gather), layer.register_forward_hook(scatter):
        yield
