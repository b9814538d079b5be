from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy
from torch.nn.functional import pad as extend

from course_utils.tokenization import WordPiece
from course_utils.tokenization.wordpiece.wordpiece_tokenizer import SPECIAL_TOKENS
from course_utils.transformer import (
    IGNORE,
    Bert,
    Config,
    Recipe,
    draw_examples,
    draw_test,
    encode_documents,
    mask_tokens,
    pretrain,
    score_bert,
    score_unigram,
    shuffle_context,
)
from course_utils.transformer.pretraining.examples import FOLLOWS, draw_pair
from course_utils.transformer.pretraining.loop import Run, summed_losses

WORDS = [f"W{n}" for n in range(200)]
TOKENIZER = WordPiece([*SPECIAL_TOKENS, ".", *WORDS], lowercase=False)
# Ten documents, of four sentences each, that count from 0 to 199 between them.
TEXTS = [
    " ".join(" ".join(WORDS[n : n + 5]) + "." for n in range(start, start + 20, 5))
    for start in range(0, 200, 20)
]
DOCUMENTS = encode_documents(TEXTS, TOKENIZER)


def small():
    torch.manual_seed(0)
    return Bert(
        Config(
            vocab_size=TOKENIZER.vocab_size,
            width=32,
            inner=64,
            positions="rope",
            rope_base=100,
        )
    )


def test_masking_has_berts_proportions_and_spares_special_tokens():
    ids = torch.arange(400_000).reshape(400, -1) % TOKENIZER.vocab_size
    seen, labels = mask_tokens(ids, TOKENIZER, torch.Generator().manual_seed(0))
    chosen, special = labels != IGNORE, ids < len(SPECIAL_TOKENS)
    assert not (chosen & special).any()
    assert torch.equal(seen[~chosen], ids[~chosen]) and torch.equal(
        labels[chosen], ids[chosen]
    )
    assert chosen[~special].float().mean() == pytest.approx(0.15, abs=0.003)
    masked, kept = seen[chosen] == 4, seen[chosen] == ids[chosen]
    assert masked.float().mean() == pytest.approx(0.8, abs=0.006)
    assert kept.float().mean() == pytest.approx(0.1, abs=0.006)
    assert seen[chosen][~masked].min() >= len(SPECIAL_TOKENS)


def test_a_pair_follows_on_or_comes_from_another_document():
    rng, follows = np.random.default_rng(0), []
    for _ in range(2_000):
        first, second, label = draw_pair(DOCUMENTS, 20, rng)
        a, b = ([i - 6 for i in span if i > 5] for span in (first, second))
        assert len(first + second) <= 17 and first[-1] == 5 and b[0] % 5 == 0
        assert a[0] // 20 == a[-1] // 20 and b[0] // 20 == b[-1] // 20
        assert b[0] == a[-1] + 1 if label == FOLLOWS else a[0] // 20 != b[0] // 20
        follows.append(label == FOLLOWS)
    assert np.mean(follows) == pytest.approx(0.5, abs=0.04)


def test_the_loss_counts_the_chosen_tokens_and_padding_does_not_change_it():
    model, batch = small(), draw_examples(DOCUMENTS, TOKENIZER, 8, 30, seed=0)
    assert not batch.mask.all()
    everywhere, _ = model(batch.ids, batch.mask, batch.segments, batch.ids >= 0)
    expected = cross_entropy(everywhere, batch.labels.flatten(), reduction="sum")
    torch.testing.assert_close(summed_losses(model, batch)[0], expected)
    fills = {"ids": 0, "mask": False, "segments": 0, "labels": IGNORE}
    longer = replace(
        batch,
        **{k: extend(getattr(batch, k), (0, 7), value=v) for k, v in fills.items()},
    )
    torch.testing.assert_close(
        summed_losses(model, longer), summed_losses(model, batch)
    )


def test_a_bert_learns_both_tasks_from_context():
    documents = encode_documents(TEXTS[:2], TOKENIZER)
    model, test = small(), draw_test(documents, TOKENIZER, 300, 16)
    recipe = Recipe(steps=700, length=16, learning_rate=4e-3)
    scores = pretrain(model, documents, TOKENIZER, recipe, test)[-1][1]
    assert scores.loss < score_unigram(documents, test, TOKENIZER.vocab_size).loss - 2
    assert score_bert(model, shuffle_context(test, TOKENIZER)).loss > scores.loss + 0.2
    assert scores.order_right > 0.9


@pytest.mark.parametrize("precision", ["bfloat16", "float16"])
def test_mixed_precision_trains_nearly_as_full_precision_does(precision):
    test, losses = draw_test(DOCUMENTS, TOKENIZER, 100, 16), []
    for kind in ("float32", precision):
        run = Run(
            small(), Recipe(steps=20, length=16, batch_size=8, learning_rate=0.01), kind
        )
        list(run.train(DOCUMENTS, TOKENIZER))
        losses.append(score_bert(run.model, test).loss)
    assert losses[0] != losses[1] == pytest.approx(losses[0], abs=0.05)
    assert losses[1] < score_bert(small(), test).loss - 0.2


def test_one_document_cannot_give_pairs():
    with pytest.raises(ValueError, match="at least two documents"):
        encode_documents(TEXTS[:1], TOKENIZER)
