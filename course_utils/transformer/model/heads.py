"""Small layers that turn a transformer's last hidden states into a task's answers."""

from collections.abc import Iterable

from torch import Tensor, nn

from course_utils.transformer.model.stack import Transformer, start_small


class Classifier(nn.Module):
    """One label for a text, or for a pair of texts, from the vector at [CLS]."""

    def __init__(self, body: Transformer, labels: Iterable[str]) -> None:
        super().__init__()
        self.body, self.labels = body, list(labels)
        self.pooler = _new_layer(body, body.config.width)
        self.classifier = _new_layer(body, len(self.labels))

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor | None) -> Tensor:
        """(batch, labels)"""
        first = self.body(ids, mask, segments)[:, 0]
        return self.classifier(self.pooler(first).tanh())


class Tagger(nn.Module):
    """A label for every token."""

    def __init__(self, body: Transformer, labels: Iterable[str]) -> None:
        super().__init__()
        self.body, self.labels = body, list(labels)
        self.classifier = _new_layer(body, len(self.labels))

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor | None) -> Tensor:
        """(batch, length, labels)"""
        return self.classifier(self.body(ids, mask, segments))


class SpanFinder(nn.Module):
    """Two choices among the places: where the answer starts, and where it ends."""

    def __init__(self, body: Transformer) -> None:
        super().__init__()
        self.body = body
        self.ends = _new_layer(body, 2)

    def forward(self, ids: Tensor, mask: Tensor, segments: Tensor | None) -> Tensor:
        """(batch, 2, length)"""
        scores = self.ends(self.body(ids, mask, segments)).mT
        return scores.masked_fill(mask[:, None] == 0, -1e30)


Head = Classifier | Tagger | SpanFinder


def _new_layer(body: Transformer, outputs: int) -> nn.Linear:
    if outputs < 1:
        raise ValueError("A head needs at least one label.")
    return nn.Linear(body.config.width, outputs).apply(start_small)
