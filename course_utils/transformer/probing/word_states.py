"""The vectors that a model gives to one word of a sentence, layer by layer."""

from collections.abc import Sequence

import torch
from torch import Tensor

from course_utils.data.senses import Occurrence
from course_utils.support.batches import batches_by_length
from course_utils.support.checks import InputError
from course_utils.support.progress import Progress, no_progress
from course_utils.tokenization import ByteBPE, WordPiece
from course_utils.transformer.model.inputs import check_length, pad
from course_utils.transformer.model.transformer import Transformer
from course_utils.transformer.probing.elmo import Elmo


def locate(tokenizer: WordPiece | ByteBPE, use: Occurrence) -> tuple[list[int], slice]:
    """The ids of the whole sentence, as its model expects them, and the word's part."""
    if isinstance(tokenizer, WordPiece):
        start, end = [tokenizer.id_of["[CLS]"]], [tokenizer.id_of["[SEP]"]]
    else:  # GPT-2 treats its first place oddly, so a word must not stand there
        start, end = [tokenizer.special_tokens["<|endoftext|>"]], []
    before = use.before.removesuffix(" ")  # for GPT-2 that space belongs to the word
    left = start + tokenizer.encode(before)
    word = tokenizer.encode(use.before[len(before) :] + use.word)
    if not word:
        raise InputError(f"The word {use.word!r} has no tokens.")
    ids = left + word + tokenizer.encode(use.after) + end
    return ids, slice(len(left), len(left) + len(word))


@torch.no_grad()
def word_states(
    model: Transformer | Elmo,
    tokenizer: WordPiece | ByteBPE,
    uses: Sequence[Occurrence | str],
    *,
    progress: Progress = no_progress,
) -> Tensor:
    """(layers + 1, uses, width). A word of several tokens gets their mean.

    A use may be a text with its word between asterisks: "a river *bank*".
    """
    if isinstance(uses, str) or not uses:
        raise InputError('Give a list of uses, such as ["a river *bank*"].')
    if tokenizer.vocab_size != model.tokens.num_embeddings:
        raise InputError(f"{tokenizer} is not the tokenizer of this model.")
    found = [
        locate(tokenizer, Occurrence.parse(use) if isinstance(use, str) else use)
        for use in uses
    ]
    if isinstance(model, Transformer) and model.config.causal:
        found = [(ids[: word.stop], word) for ids, word in found]  # it sees no further
    lengths, done = [len(ids) for ids, _ in found], 0
    if isinstance(model, Transformer):
        check_length(model.config, max(lengths))
    vectors, device = torch.empty(0), model.tokens.weight.device
    for batch in batches_by_length(lengths, rows=32):
        ids, mask = pad([found[n][0] for n in batch])
        states = model.hidden_states(ids.to(device), mask.to(device))
        if not done:  # one table for all: thousands of small ones would pin memory
            vectors = torch.empty(len(states), len(found), states[0].shape[-1])
        for layer, h in enumerate(states):
            for row, n in enumerate(batch):
                vectors[layer, n] = h[row, found[n][1]].mean(0)
        progress(done := done + len(batch), len(found))
    return vectors
