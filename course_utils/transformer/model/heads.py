"""Small layers that turn a transformer's last hidden states into a task's answers."""

from collections.abc import Iterable

from torch import Tensor, nn

from course_utils.support.checks import InputError
from course_utils.transformer.model.transformer import Transformer, init_weights


class Classifier(nn.Module):
    """One label for a text, or for a pair of texts, from the vector at [CLS]."""

    def __init__(self, body: Transformer, labels: Iterable[str]) -> None:
        super().__init__()
        self.body = body
        self.labels = list(labels)
        self.pooler = _new_layer(body, outputs=body.config.width)
        self.classifier = _new_layer(body, outputs=len(self.labels))

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor | None) -> Tensor:
        """A logit for each label."""
        h = self.body(ids, mask, segments)  # (batch, length, width)
        first = h[:, 0]  # (batch, width): the vector at [CLS]
        pooled = self.pooler(first).tanh()  # (batch, width)
        return self.classifier(pooled)  # (batch, labels)


class Tagger(nn.Module):
    """A label for every token."""

    def __init__(self, body: Transformer, labels: Iterable[str]) -> None:
        super().__init__()
        self.body = body
        self.labels = list(labels)
        self.classifier = _new_layer(body, outputs=len(self.labels))

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor | None) -> Tensor:
        """A logit for each label, at each place."""
        h = self.body(ids, mask, segments)  # (batch, length, width)
        return self.classifier(h)  # (batch, length, labels)


class SpanFinder(nn.Module):
    """Two choices among the places: where the answer starts, and where it ends."""

    def __init__(self, body: Transformer) -> None:
        super().__init__()
        self.body = body
        self.ends = _new_layer(body, outputs=2)

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor | None) -> Tensor:
        """A logit for each place as the start, and another as the end."""
        h = self.body(ids, mask, segments)  # (batch, length, width)
        logits = self.ends(h)  # (batch, length, 2)
        logits = logits.transpose(1, 2)  # (batch, 2, length)
        padding = mask[:, None, :] == 0  # (batch, 1, length)
        return logits.masked_fill(padding, -1e30)  # so that it is never chosen


Head = Classifier | Tagger | SpanFinder


def _new_layer(body: Transformer, outputs: int) -> nn.Linear:
    if outputs < 1:
        raise InputError("A head needs at least one label.")
    return nn.Linear(body.config.width, outputs).apply(init_weights)
