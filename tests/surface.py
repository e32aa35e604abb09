"""What a release promises, read from whichever `semres` is imported.

Run against a checkout of a release, this writes the fixtures that test_released_surface.py holds
every later version to:

    PYTHONPATH=CHECKOUT python tests/surface.py tests/fixtures/release-COMMIT
"""

import inspect
import json
import re
import shutil
import sys
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

import click
import numpy as np

import semres
from semres.cli import cli
from semres.paths import sources


def public_objects():
    """Every function, class and method on the API page, by its dotted name."""
    page = (sources() / "book" / "api.md").read_text(encoding="utf-8")
    objects = {}
    for name, members in re.findall(
        r"^\.\. auto\w+:: ([\w.]+).*\n(?: +:members: (.*))?", page, re.M
    ):
        objects[name] = resolve_name(name)
        for member in re.findall(r"\w+", members):
            objects[f"{name}.{member}"] = getattr(objects[name], member)
    return objects


def signature(function):
    return [
        {
            "name": parameter.name,
            "kind": parameter.kind.name,
            "default": None if parameter.default is parameter.empty else repr(parameter.default),
        }
        for parameter in inspect.signature(function).parameters.values()
    ]


def signatures():
    objects = public_objects()
    return {name: signature(value) for name, value in objects.items() if inspect.isfunction(value)}


def result_attributes(measurement):
    """The public attributes of each class on the API page, and of those inside a measurement."""
    representation = measurement.representations[0]
    parts = representation, representation.fits[0], measurement.ceiling, measurement.theory
    classes = [value for value in public_objects().values() if inspect.isclass(value)]
    return {
        kind.__name__: sorted(
            name
            for name in {*dir(kind), *getattr(kind, "__dataclass_fields__", ())}
            if not name.startswith("_")
        )
        for kind in [*classes, *map(type, parts)]
        if not issubclass(kind, Exception)
    }


def commands(command=cli, name="semres"):
    """The arguments and options of each command, by the words that a user types."""
    described = {name: {}}
    for parameter in command.params:
        info = parameter.to_info_dict()
        for spelling in info["opts"]:
            described[name][spelling] = {
                "type": parameter.type.name,
                "required": info["required"],
                "repeatable": info["multiple"],
                "values": 0 if info.get("is_flag") else info["nargs"],
                "default": str(info["default"]) if info["default"] else None,
            }
    if isinstance(command, click.Group):
        for word, subcommand in command.commands.items():
            described |= commands(subcommand, f"{name} {word}")
    return described


def notebook_parameters():
    from semres_book.publishing import catalogue

    return {
        name: {key: parameter.kind for key, parameter in catalogue.load(name).parameters.items()}
        for name in catalogue.names()
    }


def example_measurements():
    """Twelve hues, coded so that every optional field is filled in one representation or another."""
    hue = np.arange(12) * 30.0
    angle = np.radians(hue)[:, None] - np.radians(np.arange(0, 360, 45))
    rates = np.exp(2 * np.cos(angle)) + np.random.default_rng(0).random(angle.shape)
    return {
        kernel: semres.measure(
            embeddings=rates, coordinates=hue, period=360, n=2, kernel=kernel, **options
        )
        for kernel, options in (("cosine", {}), ("softmax", {"temperature": 0.5}))
    }


def example_concepts(home):
    """What `semres concepts --json` prints for three colours of noise and an untrained network."""
    import torch
    import transformers
    from PIL import Image

    rng = np.random.default_rng(0)
    for name, colour in (("red", (200, 50, 50)), ("green", (50, 200, 50)), ("blue", (50, 50, 200))):
        (home / "images" / name).mkdir(parents=True)
        for copy in range(6):
            pixels = rng.normal(colour, 40, (8, 8, 3)).clip(0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(home / "images" / name / f"{copy}.png")
    model = str(home / "network")
    torch.manual_seed(0)
    config = transformers.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])
    transformers.ResNetModel(config).save_pretrained(model)
    transformers.ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained(model)
    arguments = ["concepts", str(home / "images"), "--model", model, "--device", "cpu", "--json"]
    with redirect_stdout(StringIO()) as printed:
        cli(arguments, standalone_mode=False)
    return json.loads(printed.getvalue()) | {"model": "network"}


def example_choices():
    """A confusion matrix of twelve hues, from an exponential kernel with a floor."""
    hue = np.arange(12) * 30.0
    distance = abs((hue[:, None] - hue + 180) % 360 - 180)
    share = np.exp(-distance / 30) + 0.05
    rng = np.random.default_rng(0)
    counts = rng.multinomial(200, share / share.sum(axis=1, keepdims=True))
    return semres.fit_choices(confusions=counts, coordinates=hue, period=360)


def write_fixtures(folder):
    def write(name, content, indent=None):
        (folder / name).write_text(json.dumps(content, indent=indent) + "\n", encoding="utf-8")

    measurements = example_measurements()
    surface = {
        "signatures": signatures(),
        "attributes": result_attributes(measurements["cosine"]),
        "table": list(measurements["cosine"].table()),
        "commands": commands(),
        "notebooks": notebook_parameters(),
    }
    write("surface.json", surface, indent=1)
    for kernel, measurement in measurements.items():
        write(f"measure-{kernel}.json", json.loads(measurement.to_json()))
    with TemporaryDirectory() as home:
        write("concepts.json", example_concepts(Path(home)))
    write("choices.json", json.loads(example_choices().to_json()))
    shutil.make_archive(folder / "runs", "zip", sources() / "data" / "results")


if __name__ == "__main__":
    write_fixtures(Path(sys.argv[1]))
