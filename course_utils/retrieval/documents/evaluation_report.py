"""An `Evaluation` as text, and as JSON."""

from itertools import combinations
from typing import Any

from course_utils.retrieval.documents.evaluation import CONTROL, Evaluation, K
from course_utils.retrieval.metrics import interval, ndcg, recall_at
from course_utils.support.texts import aligned, harmless

FEW = 30  # with fewer questions, a bootstrap interval is too narrow
BAND = ("mean", "low", "high")


def as_document(result: Evaluation) -> dict[str, Any]:
    methods = _methods(result)
    return {
        "questions": len(result.answers),
        "methods": {
            method: {
                "first": float((result.scores(method) == 1).mean()),
                "recall": float(result.scores(method, recall_at).mean()),
                "ndcg": float(result.scores(method, ndcg).mean()),
                "mrr": dict(zip(BAND, interval(result.scores(method)), strict=True)),
            }
            for method in result.found
        },
        "differences": [
            {"method": b, "over": a, **dict(zip(BAND, result.gain(b, a), strict=True))}
            for a, b in combinations(methods, 2)
        ],
        "misses": _misses(result, methods),
    }


def as_text(result: Evaluation) -> str:
    document = as_document(result)
    scores = [
        ["Method", "Right first", f"Recall@{K}", f"nDCG@{K}", f"MRR@{K} (95% interval)"]
    ]
    for method, own in document["methods"].items():
        band = "{mean:.2f} ({low:.2f} to {high:.2f})".format(**own["mrr"])
        shares = (f"{own[name]:.2f}" for name in ("first", "recall", "ndcg"))
        scores.append([method, *shares, band])
    gains = [["Gain in MRR, paired", "Mean (95% interval)", "Better"]]
    for own in document["differences"]:
        better = own["method"] if own["low"] > 0 else own["over"] * (own["high"] < 0)
        better *= document["questions"] >= FEW
        band = "{mean:+.2f} ({low:+.2f} to {high:+.2f})".format(**own)
        gains.append(
            [f"{own['method']} over {own['over']}", band, better or "cannot tell"]
        )
    count, misses = document["questions"], document["misses"]
    heading = f"Questions: {count:,}."
    if count < FEW:
        heading += f" With under {FEW}, trust no interval: it may be far too narrow."
    parts = [heading, aligned(scores), *[aligned(gains)] * (len(gains) > 1)]
    parts.append(f"Misses, where a method put no right file first: {len(misses):,}.")
    return "\n\n".join([*parts, *map(_miss_as_text, misses)])


def _methods(result: Evaluation) -> list[str]:
    return [method for method in result.found if method != CONTROL]


def _misses(result: Evaluation, methods: list[str]) -> list[dict[str, Any]]:
    """The worst first. A rank is None if no right file is among the ten."""
    scores = {method: result.scores(method) for method in methods}
    totals = [
        sum(own[n] for own in scores.values()) for n in range(len(result.answers))
    ]
    return [
        {
            "question": question,
            "files": right,
            "ranks": {m: round(1 / s[n]) if s[n] else None for m, s in scores.items()},
            "first": {m: next(iter(result.found[m][question]), None) for m in methods},
        }
        for n, (question, right) in sorted(
            enumerate(result.answers.items()), key=lambda item: totals[item[0]]
        )
        if totals[n] < len(methods)
    ]


def _miss_as_text(miss: dict[str, Any]) -> str:
    lines = [miss["question"], f"  wanted {'; '.join(miss['files'])}"]
    for method, rank in miss["ranks"].items():
        if (first := miss["first"][method]) is None:
            lines.append(f"  {method}: found nothing")
        elif rank != 1:
            place = f"rank {rank}" if rank else f"not in the best {K}"
            lines.append(f"  {method}: {place}; first was {first}")
    return "\n".join(harmless(line, keep="") for line in lines)
