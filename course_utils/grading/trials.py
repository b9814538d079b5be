"""What a trial uses to try an answer that is written in torch.

Only trials import this, beside the student's code, so the grader never loads torch.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor, nn
from torch.optim.optimizer import register_optimizer_step_pre_hook

from course_utils.grading.question import Objection

IN_PLACE = (
    "It changes a tensor that it was given, as `x += y`, `x[i] = y` and the methods "
    "that end in _ do. Make a new one."
)
WRONG_GRADIENT = (
    "The gradient does not match the values, so training would go astray. Is a part "
    "cut off by `detach`, `data`, `item`, `no_grad`, a list or NumPy?"
)
NUDGES = (1e-4, 3e-5)  # two, so that a sharp bend is not taken for a wrong slope


def tensor(value: Any, dtype: torch.dtype = torch.float32) -> Any:
    """An answer's result, which the later steps need to be a tensor of this type."""
    if value is None:
        raise Objection("no-return", "It returned None. Is a `return` missing?")
    if not isinstance(value, Tensor):
        raise Objection("not-a-tensor", f"Return a tensor, not {type(value).__name__}.")
    if value.dtype != dtype:
        advice = f"The tensor must hold {dtype}, and it holds {value.dtype}."
        raise Objection("wrong-dtype", advice)
    return value


def on_tensors(function: Callable[..., Any], *inputs: Any) -> Any:
    """Call it with each list as a tensor, which it must leave as it found it."""
    given = _as_tensors(inputs)
    result = function(*given)
    for before, after in zip(_as_tensors(inputs), given, strict=True):
        if isinstance(before, Tensor) and not torch.equal(before, after):
            raise Objection("in-place", IN_PLACE)
    return result


def _as_tensors(inputs: Sequence[Any]) -> list[Any]:
    return [torch.tensor(x) if isinstance(x, list) else x for x in inputs]


def _is_float(value: Any) -> bool:
    return isinstance(value, Tensor) and value.is_floating_point()


def check_gradient(
    function: Callable[..., Any], inputs: Sequence[Any], module: nn.Module | None = None
) -> None:
    """Object unless autograd gives the slope that nudging the inputs and weights shows.

    Right values can hide a `detach`, which would spoil any training.
    """
    given, weights = _as_tensors(inputs), [*module.parameters()] if module else []
    if not weights and not any(map(_is_float, given)):
        return
    with seeded(0):
        kept = [weight.data for weight in weights]
        floats = [*kept, *filter(_is_float, given)]
        ways = [torch.randn(x.shape).double() * x.abs().mean() for x in floats]

        def nudged(by: float) -> tuple[Tensor, list[Tensor]]:
            moved = [x + by * way for x, way in zip(floats, ways, strict=True)]
            for weight, value in zip(weights, moved, strict=False):
                weight.data = value
            leaves = [x.requires_grad_() for x in moved[len(weights) :]]
            others = iter(leaves)
            result = function(*(next(others) * 1 if _is_float(x) else x for x in given))
            mixture = torch.arange(1.0, result.numel() + 1).sin()
            return (result.flatten() * mixture).sum(), [*weights, *leaves]

        try:
            slopes = [(nudged(h)[0] - nudged(-h)[0]).item() / (2 * h) for h in NUDGES]
            total, leaves = nudged(0)
        except (RuntimeError, TypeError):  # it works only in 32 bits, or in NumPy
            return
        claimed = 0.0
        if total.requires_grad:
            found = torch.autograd.grad(total, leaves, allow_unused=True)
            pairs = zip(found, ways, strict=True)
            claimed = sum((g * way).sum().item() for g, way in pairs if g is not None)
        for weight, value in zip(weights, kept, strict=True):
            weight.data = value
    margin = 0.01 * (1 + abs(slopes[0]))
    if abs(slopes[0] - slopes[1]) < margin / 10 and abs(claimed - slopes[0]) > margin:
        raise Objection("wrong-gradient", WRONG_GRADIENT)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """The same chances in every check, and the notebook's own left as they were."""
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        yield


def load_weights(module: Any, weights: Mapping[str, Any]) -> None:
    """Put our weights in a student's module, or say how the two differ."""
    if not isinstance(module, nn.Module):
        raise Objection("not-a-module", "The class must inherit from `nn.Module`.")
    own = dict(module.named_parameters())
    if missing := [name for name in weights if name not in own]:
        raise Objection(
            "missing-weight",
            f"It has no weight `{missing[0]}`. Check the name. A tensor is a weight "
            "only as an `nn.Parameter`, layers in a list only in an `nn.ModuleList`, "
            "and one layer that is used twice has one set of weights.",
        )
    if extra := [name for name in own if name not in weights]:
        raise Objection("extra-weight", f"It has a weight too many: `{extra[0]}`.")
    for name, values in weights.items():
        ours, shape = torch.tensor(values), tuple(own[name].shape)
        if shape != ours.shape:
            raise Objection(
                "weight-shape",
                f"`{name}` has the shape {shape}, and should have {tuple(ours.shape)}. "
                "Check the sizes that you gave that layer, and their order.",
            )
        own[name].data = ours


def stages_of(
    module: Any,
    weights: Mapping[str, Any],
    inputs: Sequence[Any],
    call: Callable[..., Any] | None = None,
) -> dict[str, Tensor]:
    """What went into and out of each of a module's layers, and then its "result"."""
    load_weights(module, weights)
    with suppress(Exception):  # an earlier call, of which nothing may be left over
        (call or module)(*(-x if _is_float(x) else x for x in _as_tensors(inputs)))
    stages: dict[str, Tensor] = {}

    def note(label: str, value: Any) -> None:
        if isinstance(value, Tensor):
            stages.setdefault(label, value.detach().clone())

    def before(name: str, layer: nn.Module, arguments: Any) -> None:
        note(f"into {name}", next(iter(arguments), None))

    def after(name: str, layer: nn.Module, arguments: Any, output: Any) -> None:
        note(f"out of {name}", output)

    for name, layer in module.named_modules():
        if name and "." not in name.rstrip("0123456789").rstrip("."):
            layer.register_forward_pre_hook(partial(before, name))
            layer.register_forward_hook(partial(after, name))
    try:
        result = tensor(on_tensors(call or module, *inputs))
    except (RuntimeError, IndexError, ValueError) as error:
        for label, value in list(stages.items())[-1:]:
            error.add_note(f"last stage: {label}, of shape {tuple(value.shape)}")
        raise
    if result.requires_grad:
        result.sum().backward()
    if idle := [name for name, p in module.named_parameters() if p.grad is None]:
        stages[f"unused {idle[0]}"] = torch.zeros(())
    else:
        check_gradient(call or module, inputs, module)
    return stages | {"result": result}


class Training:
    """Sees each `backward` of a loop, whatever model and optimiser it uses."""

    def __init__(self) -> None:
        self.losses: list[float] = []
        self.steps = 0  # after which the weights had moved
        self.optimisers: set[torch.optim.Optimizer] = set()
        self.at_first: dict[Tensor, Tensor] = {}
        self._at_last: dict[Tensor, Tensor] = {}

    @contextmanager
    def watched(self) -> Iterator["Training"]:
        backward = torch.autograd.backward  # which the method of that name calls

        def noted(loss: Any, *arguments: Any, **named: Any) -> None:
            self._note(loss if isinstance(loss, Tensor) else loss[0])
            backward(loss, *arguments, **named)

        with (
            patch.object(torch.autograd, "backward", noted),
            register_optimizer_step_pre_hook(lambda one, *_: self.optimisers.add(one)),
        ):
            yield self
        self.steps += bool(self._moved())
        self._object()

    def _note(self, loss: Tensor) -> None:
        weights = set(_weights_behind(loss.grad_fn, set()))
        if self._at_last and weights and weights.isdisjoint(self._at_last):
            advice = "A new model is made on the way, so all that was learnt is lost."
            raise Objection("new-model", f"{advice} Make it once, before the loop.")
        if moved := self._moved():
            self.steps += 1
            if any(weight.grad is not None and weight.grad.any() for weight in moved):
                advice = "The last step's gradient is still there, and `backward` adds "
                raise Objection("no-zero-grad", f"{advice}to it. Call `zero_grad()`.")
        self.losses.append(loss.detach().mean().item())
        self._at_last = {weight: weight.detach().clone() for weight in weights}
        self.at_first = self.at_first or self._at_last

    def _moved(self) -> list[Tensor]:
        return [now for now, was in self._at_last.items() if not torch.equal(now, was)]

    def _object(self) -> None:
        if not self.losses:
            raise Objection("no-backward", "`backward()` is never called on a loss.")
        if not self.steps:
            raise Objection(
                "no-step",
                "The weights never move. Call `step()` after `backward()`, with no "
                "`zero_grad()` between the two.",
            )
        if self.steps < len(self.losses) / 2:
            advice = f"There were {len(self.losses)} batches, but {self.steps} steps. "
            raise Objection("few-steps", f"{advice}Is `step()` outside the inner loop?")
        if len(self.optimisers) > 1:
            advice = "A new optimiser forgets what the last one knew of the gradients. "
            raise Objection("new-optimiser", f"{advice}Use one throughout.")
        if any(torch.equal(now, was) for now, was in self.at_first.items()):
            advice = "Some weights never move. Give the optimiser all of them."
            raise Objection("frozen-weights", advice)


def _weights_behind(node: Any, seen: set[Any]) -> Iterator[Tensor]:
    """The weights that a node of autograd's graph was computed from."""
    if node is not None and node not in seen:
        seen.add(node)
        if hasattr(node, "variable"):
            yield node.variable
        for earlier, _ in node.next_functions:
            yield from _weights_behind(earlier, seen)


class ToyEncoder(nn.Module):
    """Called as BERT is. A token gets its row, plus the mean of the real ones."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.table = nn.Embedding(size, width)
        self.calls: list[tuple[list[int], bool]] = []  # lengths, and gradients on
        self.is_overpadded = False

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        self.calls.append((mask.sum(1).tolist(), torch.is_grad_enabled()))
        self.is_overpadded |= not mask[:, -1].any()
        rows: Tensor = self.table(ids)
        real = mask[..., None]
        return rows + (rows * real).sum(1, keepdim=True) / real.sum(1, keepdim=True)
