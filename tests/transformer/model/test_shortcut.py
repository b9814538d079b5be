from contextlib import nullcontext

import pytest
import torch

from course_utils.embeddings import count_multiplications
from course_utils.transformer import Bert, Classifier, Config, Tagger, Transformer
from course_utils.transformer.model.last_block_shortcut import reading_only


@pytest.mark.parametrize("norm_first", [False, True])
@pytest.mark.parametrize("head", [Bert, Classifier, Tagger])
def test_scores_and_gradients_are_the_same_for_less_work(head, norm_first):
    torch.manual_seed(0)
    config = Config(vocab_size=50, width=16, dropout=0.1, norm_first=norm_first)
    model = Bert(config) if head is Bert else head(Transformer(config), "abc")
    ids, mask = torch.randint(50, (4, 12)), torch.rand(4, 12) < 0.9
    chosen = [torch.rand(4, 12) < 0.2] * (head is Bert)
    found, work = [], []

    def step():
        torch.manual_seed(1)
        scores = model(ids, mask, None, *chosen)
        loss = sum(part.sin().sum() for part in scores)
        found.append([scores, torch.autograd.grad(loss, list(model.parameters()))])

    for context in (reading_only(model, *chosen), nullcontext()):
        with context:
            work.append(count_multiplications(step))
    torch.testing.assert_close(*found)
    assert work[0] == work[1] if head is Tagger else work[0] < 0.75 * work[1]
