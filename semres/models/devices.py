"""Choice of the device that torch computes on."""

import torch

from semres.errors import InputError, unknown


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
