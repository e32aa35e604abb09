"""Which weights a model's name stands for, found without torch.

Only `why_unavailable` and `parameter_count` use the network, for a model that is not here.
"""

import json
import math
import re
from contextlib import suppress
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


def why_unavailable(name: str) -> str:
    """Why Hugging Face would not serve this model, and the remedy; empty if it would."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    if not (repository := _repository(name)):
        return ""
    try:
        get_hf_file_metadata(hf_hub_url(repository, "config.json"))
    except errors.GatedRepoError:
        return (
            f"It is gated. Accept its terms at https://huggingface.co/{repository}, and log in "
            "with `hf auth login` or HF_TOKEN."
        )
    except errors.RepositoryNotFoundError:
        return "Hugging Face has no such model, or it is private. Check the name and your token."
    except errors.EntryNotFoundError:  # a model that is served, and needs no such file
        return ""
    except Exception as error:  # the errors of its HTTP client differ between versions
        return f"Hugging Face did not serve it ({type(error).__name__}). Check the connection."
    return ""


def parameter_count(name: str) -> int | None:
    """From the model's safetensors files if it is here, or else from Hugging Face; None if unknown."""
    from huggingface_hub import model_info
    from safetensors import safe_open

    folder = _snapshot(name) if is_downloaded(name) else Path(name)
    count = 0
    with suppress(Exception):  # a size is only advice, and a mirror may not tell it
        if not (folder and folder.is_dir()):
            info = model_info(_repository(name), timeout=10) if _repository(name) else None
            return info.safetensors.total if info and info.safetensors else None
        for file in folder.glob("model*.safetensors"):
            with safe_open(file, "numpy") as weights:
                names = weights.keys()
                count += sum(math.prod(weights.get_slice(key).get_shape()) for key in names)
    return count or None


def _repository(name: str) -> str:
    """The model's OWNER/NAME on Hugging Face; empty if only a library could tell, as timm does."""
    lacks_tag = name.startswith("timm/") and "." not in name
    return name if "/" in name and _REPOSITORY.fullmatch(name) and not lacks_tag else ""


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
