"""Choice of the device that torch computes on, and what is done differently on CUDA."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, SupportsInt, TypeVar

import torch
from torch.utils.data import DataLoader

from semres.errors import InputError, unknown
from semres.scoring.rows import cores

_MOST_WORKERS = 8

Movable = TypeVar("Movable", bound=torch.Tensor | torch.nn.Module)


def choose_device(name: str = "auto") -> torch.device:
    """`auto` takes CUDA, then MPS, then the CPU. A named device must be present."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        return torch.device(next(kind for kind, there in present.items() if there))
    if name not in present:
        raise unknown("device", name, ["auto", *present])
    if not present[name]:
        raise InputError(
            f"Device {name!r} is not available to torch {torch.__version__} on this machine. "
            "Use 'auto' or 'cpu', or install a build of torch for your GPU."
        )
    return torch.device(name)


def usable_device(values: Mapping[str, Any]) -> torch.device:
    """The device for a notebook's parameters. Work sized for a GPU does not start on a CPU by mistake."""
    device = choose_device(values["device"])
    if values.get("needs_gpu") and not values.get("endpoint") and device.type == "cpu":
        raise InputError(
            "This run is sized for a GPU, and could take weeks on a CPU. Run it on a GPU, use "
            "--profile cpu, or force it with `-p needs_gpu false`."
        )
    return device


def half_type(device: torch.device) -> torch.dtype:
    """The precision of fast arithmetic: bfloat16 on a GPU that has it, and single off CUDA."""
    if device.type != "cuda":
        return torch.float32
    return torch.bfloat16 if torch.cuda.is_bf16_supported(False) else torch.float16


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """Autocast on CUDA; elsewhere nothing changes."""
    if device.type == "cuda":
        return torch.autocast("cuda", half_type(device))
    return torch.autocast("cpu", enabled=False)


def loss_scaler(device: torch.device) -> torch.amp.GradScaler:
    """Guards float16 gradients against underflow; it does nothing in any other precision."""
    return torch.amp.GradScaler(enabled=half_type(device) == torch.float16)


def move_to_device(value: Movable, device: torch.device) -> Movable:
    """Move a network or a batch. Feature maps are laid out channels-last, which CPUs gain from too."""
    move: Callable[..., Any] = value.to  # torch's stubs lack the form for a module's layout
    if device.type != "mps" and getattr(value, "ndim", 4) == 4:
        return move(device, memory_format=torch.channels_last, non_blocking=True)
    return move(device)


def batch_loader(
    items: Any, batches: Iterable[Iterable[SupportsInt]], device: torch.device, decodes: bool
) -> DataLoader[Any]:
    """The given batches of indices, in order. On CUDA, workers decode ahead of the GPU."""
    cuda = device.type == "cuda"
    workers = min(cores(), _MOST_WORKERS) if cuda and decodes else 0
    return DataLoader(
        items,
        batch_sampler=[[int(index) for index in batch] for batch in batches],
        num_workers=workers,
        pin_memory=cuda,
        generator=torch.Generator(),  # or the loader would draw from the global one
    )


def load_checkpoint(path: Path) -> dict[str, Any]:
    """What `torch.save` wrote, on the CPU. It runs no code from the file."""
    return torch.load(path, map_location="cpu", weights_only=True)
