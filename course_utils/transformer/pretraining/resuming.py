"""A run's whole state in one file, so that one rename saves all of it or none."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from course_utils.data.json_files import parse_json
from course_utils.support.checks import InputError
from course_utils.transformer.checkpoints.saving import save_tensors
from course_utils.transformer.pretraining.loop import Run

STATE = "training.safetensors"
VERSION = 1


def save_state(run: Run, path: Path, notes: Mapping[str, Any]) -> None:
    tensors = {f"model/{name}": t for name, t in run.model.state_dict().items()}
    for number, averages in run.optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": t for name, t in averages.items()}
    own = {"version": VERSION, "step": run.step, "scaler": run.scaler.state_dict()}
    save_tensors(path, tensors, {"run": json.dumps({**notes, **own})})


def read_notes(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "pt") as file:
            notes: dict[str, Any] = parse_json(file.metadata()["run"], "Its record")
        newer = notes["version"] > VERSION
    except (SafetensorError, ValueError, TypeError, KeyError) as error:
        raise InputError(
            f"{path} is damaged ({error}). Restore it from a copy, or start again in "
            "another folder."
        ) from None
    if newer:
        raise InputError(f"{path} is from a newer release. Update the package.")
    return notes


def restore_state(run: Run, path: Path) -> None:
    notes, weights = read_notes(path), {}
    optimiser = run.optimiser.state_dict()
    with safe_open(path, "pt") as file:
        for key in file.keys():  # noqa: SIM118 (not a dict)
            tensor = file.get_tensor(key).clone()  # so that the file can be replaced
            match key.split("/"):
                case ["model", name]:
                    weights[name] = tensor
                case ["optimiser", number, name]:
                    optimiser["state"].setdefault(int(number), {})[name] = tensor
    run.model.load_state_dict(weights)
    run.optimiser.load_state_dict(optimiser)
    if notes["scaler"]:
        run.scaler.load_state_dict(notes["scaler"])
    run.step = notes["step"]
