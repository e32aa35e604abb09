"""Which weights a model's name stands for, found without the network and without torch."""

import json
import re
from pathlib import Path

from semres.files import joint_fingerprint

_REPOSITORY = re.compile(r"([\w.-]+/)?[\w.-]+", re.ASCII)
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_MODEL_FILES = (".safetensors", ".bin", ".json", ".jinja", ".model")  # and its tokenizer's


def revision(name: str) -> str | None:
    """The commit of a model that has been downloaded from Hugging Face; None for any other."""
    snapshot = _snapshot(name)
    return snapshot.name if snapshot else None


def weights_fingerprint(name: str) -> str | None:
    """What changes when a model does: a hash of a folder's model files, or else its `revision`."""
    folder = Path(name)
    if not folder.is_dir():
        return revision(name)
    files = [file for file in folder.iterdir() if file.suffix in _MODEL_FILES]
    return joint_fingerprint(files, folder)[:12]


def is_downloaded(name: str) -> bool:
    """Whether all of a model's weights are in the cache, in one file or in shards."""
    snapshot = _snapshot(name)
    return snapshot is not None and any(_has_weights(snapshot / file) for file in _WEIGHTS)


def _snapshot(name: str) -> Path | None:
    """The cached files of the model's main branch."""
    repository = name.replace("timm:", "timm/", 1)
    if not _REPOSITORY.fullmatch(repository) or len(name) > 200 or Path(name).is_dir():
        return None
    from huggingface_hub import constants

    cache = Path(constants.HF_HUB_CACHE)
    architecture = repository.removeprefix("timm/")
    folders = [cache / f"models--{repository.replace('/', '--')}"]
    if "/" not in architecture:
        # "resnet18.a1_in1k" is timm's, and timm adds its default tag to a plain "resnet18".
        folders.append(cache / f"models--timm--{architecture}")
        tagged = list(cache.glob(f"models--timm--{architecture}.*"))
        if len(tagged) == 1:
            folders += tagged
    for folder in folders:
        try:
            commit = (folder / "refs" / "main").read_text(encoding="ascii").strip()
        except (OSError, ValueError):
            continue
        if commit and (folder / "snapshots" / commit).is_dir():
            return folder / "snapshots" / commit
    return None


def _has_weights(file: Path) -> bool:
    if file.is_file():
        return True
    try:
        index = json.loads(file.with_name(f"{file.name}.index.json").read_bytes())
        return all((file.parent / shard).is_file() for shard in index["weight_map"].values())
    except (OSError, ValueError, KeyError):
        return False
