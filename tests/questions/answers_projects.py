"""For the projects' steps: wrong answers, and the mutants that change no result."""

# (mistake, a part of our solution, what a learner might write in its place)
WRONG = {
    "split_text": [
        ("capturing-group", "(?:s|t", "(s|t"),
        ("no-lookahead", '    r"\\s+(?!\\S)",\n', ""),
    ],
    "to_bytes": [("zero-bytes", "bytes([value])", "bytes(value)")],
    "count_pieces": [("white-space", "in split_text(text)", "in text.split()")],
    "count_neighbours": [
        ("ignores-count", "+= times", "+= 1"),
        ("not-a-counter", "return counts", "return dict(counts)"),
    ],
    "best_pair": [("tie-largest", "return min(", "return max(")],
    "join_pair": [("drops-last", "i < len(tokens):", "i < len(tokens) - 1:")],
    "update_counts": [
        ("keeps-zeros", "del counts[pair]", "pass"),
        ("keeps-zeros", "del counts[pair]", "+counts"),
        ("sweeps-all", "+= times", "+= times\n    counts -= {}"),
        (
            "not-in-place",
            "new, times):\n",
            "new, times):\n    counts = counts.copy()\n",
        ),
    ],
    "train": [
        ("runs-out", "while counts and ", "while "),
        (
            "keeps-old",
            "pieces.pop(old)",
            "pieces[old]\n            if new == old: continue",
        ),
        ("stale-pieces", "pieces[new] = times", "pieces[old] = times"),
    ],
    "encode_piece": [("leftmost-first", "min(known)", "known[0]")],
    "encode_cached": [("nested", "ids.extend(", "ids.append(")],
    "decode": [("drops-bad-bytes", '"replace"', '"ignore"')],
    "split_special": [("not-escaped", "regex.escape(name)", "name")],
    "Tokenizer": [
        ("always-special", "allow_special=False", "allow_special=True"),
        ("decode-fails", "ids, self.with_special", "ids, self.ranks"),
        ("cache-unused", "self.ranks, self.cache))", "self.ranks, {}))"),
    ],
    "read_table": [("from-257", "enumerate(hidden)", "enumerate(hidden, 1)")],
    "build_vocabulary": [("strictly-more", ">= min_count", "> min_count")],
    "to_tensors": [
        ("wrong-dtype", "(ids, dtype=torch.long)", "(ids)"),
        ("searches-the-list", "word in id_of]", "word in words]"),
    ],
    "keep_chances": [
        ("at-least-one", "max=1", "min=1"),
        (
            "many-as-one",
            "((t / f).sqrt() + t / f).clamp(max=1)",
            "min(1, (t / f).sqrt() + t / f)",
        ),
    ],
    "draw_kept": [
        ("bell-curve", "torch.rand(", "torch.randn("),
        ("one-roll", "len(ids)) < chances[ids]", "len(chances))[ids] < chances[ids]"),
    ],
    "make_pairs": [
        ("flips-the-rows", "flip(1)", "flip(0)"),
        ("window-long", "window + 1", "window + 2"),
    ],
    "draw_negatives": [
        ("no-power", "counts**0.75", "counts.float()"),
        ("softmax", "counts**0.75", "(counts**0.75).softmax(0)"),
    ],
    "make_batches": [
        ("batch-sizes", ".split(", ".chunk("),
        ("not-shuffled", "randperm", "arange"),
    ],
    "SkipGram": [
        ("one-table", "self.outputs(candidates)", "self.inputs(candidates)"),
        ("inputs-start", "std=0.1", "std=1"),
    ],
    "sampling_loss": [("mean-of-negatives", ".sum(dim=1)", ".mean(dim=1)")],
    "train_epoch": [
        ("no-zero-grad", "optimiser.zero_grad()", "pass"),
        ("no-step", "optimiser.step()", "pass"),
        ("axis-missing", "[batch[:, 1:],", "[batch[:, 1],"),
        ("learns-nothing", "[batch[:, 1:], negatives]", "[negatives, batch[:, 1:]]"),
        ("wrong-mean", "sum(losses) / len(losses)", "losses[-1]"),
    ],
    "train_vectors": [
        ("mask-does-not-fit", "owners[kept]", "owners"),
        ("not-thinned", "ids[kept], owners[kept]", "ids, owners"),
        ("wrong-table", "model.inputs.weight.detach", "model.outputs.weight.detach"),
    ],
    "nearest": [("dot-products", "F.normalize(table, dim=1)", "table")],
    "pad_batch": [("mask-from-ids", "return ids, mask", "return ids, ids != 0")],
    "LayerNorm": [
        ("n-minus-one", "(centred**2).mean(", "x.var("),
        ("missing-weight", "nn.Parameter(torch.zeros(width))", "torch.zeros(width)"),
    ],
    "Embeddings": [
        ("no-segment", " + self.segments.weight[0]", ""),
        ("other-epsilon", "norm = LayerNorm(", "norm = nn.LayerNorm("),
    ],
    "split_heads": [("not-swapped", "return x.transpose(1, 2)", "return x")],
    "attend": [
        ("every-axis", "k.transpose(2, 3)", "k.permute(3, 2, 1, 0)"),
        (
            "masks-queries",
            "[:, None, None, :], -math.inf",
            "[:, None, :, None], -math.inf",
        ),
        (
            "calls-reference",
            "weights @ v",
            "torch.nn.functional.scaled_dot_product_attention(q, k, v)",
        ),
    ],
    "join_heads": [("reshape-alone", ".transpose(1, 2).reshape", ".reshape")],
    "SelfAttention": [
        ("keys-as-values", "self.value(x)", "self.key(x)"),
        ("differs-into-output", "attend(q, k, v, mask))", "attend(2 * q, k, v, mask))"),
    ],
    "FeedForward": [
        ("tanh-gelu", "self.up(x))", 'self.up(x), approximate="tanh")'),
        ("weight-shape", "Linear(inner, width)", "Linear(width, inner)"),
    ],
    "Block": [
        ("one-norm", "return self.feed_forward_norm(", "return self.attention_norm(")
    ],
    "Bert": [
        ("missing-weight", "nn.ModuleList(", "list("),
        ("not-chained", "block(states[-1]", "block(states[0]"),
    ],
    "MaskedTokenHead": [("no-last-bias", "table.T + self.bias", "table.T")],
    "our_name": [("old-ends", '"gamma": "weight", "beta": "bias"', "")],
    "Classifier": [("last-token", "[:, 0]", "[:, -1]")],
    "fine_tune": [
        ("not-shuffled", "random.sample(examples, len(examples))", "examples"),
        ("wrong-loss", "model(ids, mask),", "model(ids, mask).softmax(-1),"),
        ("argument-missing", "model(ids, mask),", "model((ids, mask)),"),
        ("frozen-weights", "model.parameters()", "model.output.parameters()"),
        ("wrong-losses", "loss.item()", "loss"),
    ],
    "split_words": [("composed", '"NFD"', '"NFC"')],
    "word_pieces": [("partly-unknown", "return [vocab", "return [*ids, vocab")],
    "encode_text": [("no-room", "max_length - 2", "max_length")],
    "pool": [
        ("with-padding", "(states * real)", "states"),
        ("no-new-axis", "states * real", "states * mask"),
    ],
    "embed": [
        ("gradients-on", "torch.no_grad()", "torch.enable_grad()"),
        ("not-sorted", "len(rows[n]))", "n)"),
    ],
    "VectorIndex": [("replaces", "torch.cat([self.vectors, vectors])", "vectors")],
    "invert": [("all-ones", "= count", "= 1")],
    "BM25": [("overwrites", "scores[number] += rarity", "scores[number] = rarity")],
    "fuse": [("from-zero", "ranking, start=1", "ranking")],
    "SearchEngine": [
        ("shallow", "50), self.by_meaning(query, 50", "k), self.by_meaning(query, k")
    ],
    "cut_passages": [("bare-breaks", "\\n\\s*\\n", "\\n\\n")],
    "ndcg": [("ideal-uncut", "reverse=True)[:k]", "reverse=True)")],
    "contrastive_loss": [("by-columns", "q @ p.T", "p @ q.T")],
    "contrastive_step": [
        ("one-side-learns", "vectors_of(passages)", "vectors_of(passages).detach()"),
        ("no-backward", "loss.backward()", "pass"),
    ],
}

BY_DEFAULT = "`normalize` works along axis 1 unless told otherwise"
SCALED_AWAY = "the mean is then scaled to length 1"
NO_EMPTY_TOKEN = "no token is empty, or is ## alone"
BATCHES = "the size of a batch changes no vector"

HARMLESS = {
    "train": {
        "for old in [piece for piece in pieces if left in piece or right in piece]:": (
            "the test only saves work"
        )
    },
    "read_table": {
        f"hidden = [value for value in range({end}) if value not in visible]": (
            "255 is visible, and no token holds a 69th borrowed character"
        )
        for end in ("255", "256 - 1", "257", "256 + 1")
    }
    | {
        f"visible = [*range(33, 127), *range(161, 173), *range(174, {end})]": (
            "the borrowed code point 256 then takes that entry's place"
        )
        for end in ("257", "256 + 1")
    },
    "draw_kept": {
        "return torch.rand(len(ids)) <= chances[ids]": (
            "it moves a chance by one in sixteen million"
        )
    },
    "nearest": {"rows = F.normalize(table)": BY_DEFAULT},
    "Embeddings": {"places = torch.arange(ids.shape[1])": "the checks run on a CPU"},
    "word_pieces": {
        "for n in range(len(word), -1, -1):": NO_EMPTY_TOKEN,
        "for n in range(len(word), 0 - 1, -1):": NO_EMPTY_TOKEN,
    },
    "pool": {
        "mean = (states * real).mean(dim=1) / real.sum(dim=1)": SCALED_AWAY,
        "mean = (states * real).sum(dim=1) * real.sum(dim=1)": SCALED_AWAY,
        "mean = (states * real).sum(dim=1) / real.sum()": SCALED_AWAY,
        "return F.normalize(mean)": BY_DEFAULT,
    },
    "embed": {
        "ids = torch.tensor([row + [1] * (length - len(row)) for row in rows])": (
            "the padding is masked"
        )
    },
    "SearchEngine": {
        "return embed(rows, 15, self.model)": BATCHES,
        "return embed(rows, 17, self.model)": BATCHES,
    },
    "ndcg": {
        "return sum((gain / math.log(rank + 1) for rank, gain in enumerate(gains, "
        "start=1)))": "the base cancels between the two DCGs"
    },
}
