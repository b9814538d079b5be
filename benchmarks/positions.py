"""Chapter 8's race between ways of encoding position, over several seeds."""

import statistics
from collections import defaultdict
from typing import get_args

import torch

from benchmarks.harness import print_header, print_machine, print_row, spread
from course_utils.transformer import (
    EchoModel,
    echo_accuracy,
    stretched_base,
    train_echo,
)
from course_utils.transformer.model.config import Positions

SEEDS = range(4)
STRETCHES = {
    "rope, positions ÷ 8": {"rope_scale": 8.0},
    "rope, larger base": {"rope_base": stretched_base(100, 8, 16)},
}


def within_and_beyond(model: EchoModel) -> tuple[float, float]:
    right = echo_accuracy(model, 256)
    return (
        statistics.mean(share for place, share in right.items() if place < 32),
        statistics.mean(share for place, share in right.items() if place >= 128),
    )


def main() -> None:
    print_machine("torch")
    results = defaultdict(list)
    for scheme in get_args(Positions):
        for seed in SEEDS:
            torch.manual_seed(seed)
            model = EchoModel(scheme)
            train_echo(model, seed=seed)
            results[scheme].append(within_and_beyond(model))
            for name, settings in STRETCHES.items() if scheme == "rope" else ():
                stretched = EchoModel(scheme, **settings)
                stretched.load_state_dict(model.state_dict())
                results[name].append(within_and_beyond(stretched))
    print_header("Positions", "Right within 32", "Right from 128 to 256")
    for name, runs in results.items():
        print_row(name, *map(spread, zip(*runs, strict=True)))


if __name__ == "__main__":
    main()
