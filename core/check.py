"""Build semres-core from a folder, a git URL and the site's archive; install it alone, and use it.

Run it with `make check-core`. It needs the package index, and takes the last commit from git.
"""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from semres_book.publishing import origin

ROOT = Path(__file__).resolve().parent.parent
MOST_BYTES = 700e6
HEAVY = {"torch", "sphinx", "ipython", "ipykernel", "jupyter-core", "jupyter-book"}
# Reads one file of each kind that has a library of its own.
USE = """
import numpy as np, pandas as pd, semres
from safetensors.numpy import save_file

hue = np.arange(0, 360, 12.0)
code = np.exp(3 * np.cos(np.radians(hue[:, None] - np.arange(0, 360, 20))))
distance = abs((hue[:, None] - hue + 180) % 360 - 180)
assert semres.score(np.eye(30), distance).p_i > semres.score(code @ code.T, distance).p_i
assert semres.theory.step(0.5).p_i == 0.75
save_file({"code": code}, "code.safetensors")
pd.DataFrame({"hue": hue}).to_excel("hue.xlsx", index=False)
open("tree.nwk", "w").write("((a:1,b:1):1,(c:1,d:1):1);")
assert semres.measure(embeddings=code[:4], labels=list("abcd"), tree="tree.nwk").items == 4
counts = np.round(200 * np.exp(-distance / 30) + 10)
choices = semres.fit_choices(confusions=counts, coordinates="hue.xlsx", period=360)
assert choices.fits[0].kernel == "exponential" and choices.report("choices.html").exists()
"""
MEASURE = "measure --embeddings code.safetensors --coordinates hue.xlsx --period 360"
NEEDING_MORE = ["list", "run theorem_1", "build", "sweep theorem_1 --grid seed=1"]


def run(*command: str | Path, cwd: Path, status: int = 0) -> str:
    """Return what the command prints. Stop unless it exits with this status."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == status, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stderr if status else done.stdout


def check(requirement: str, folder: Path) -> None:
    """Install `requirement` alone in a new environment in `folder`, and use it."""
    environment = folder / "environment"
    venv.create(environment, with_pip=True, symlinks=True)
    python = environment / "bin" / "python"
    semres = environment / "bin" / "semres"
    run(python, "-m", "pip", "install", requirement, cwd=folder)

    listed = json.loads(run(python, "-m", "pip", "list", "--format=json", cwd=folder))
    names = {package["name"].lower().replace("_", "-") for package in listed}
    size = sum(path.lstat().st_blocks * 512 for path in (environment / "lib").rglob("*"))
    print(f"{requirement}: {len(names)} packages, {size / 1e6:.0f} MB", flush=True)
    assert not names & HEAVY and size < MOST_BYTES

    run(python, "-c", USE, cwd=folder)
    result = run(semres, *MEASURE.split(), "--json", "--report", "report.html", cwd=folder)
    assert json.loads(result)["items"] == 30 and "<img" in (folder / "report.html").read_text()
    for command in NEEDING_MORE:
        message = run(semres, *command.split(), cwd=folder, status=2)
        assert "pip install" in message and message.count("\n") == 1, message


def wheel_from(source: str, folder: Path) -> Path:
    """The wheel that pip would install for `source`, built in the new `folder`."""
    folder.mkdir()
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", source, cwd=folder)
    return next(folder.glob("*.whl"))


def main() -> None:
    """Check that every way to install gives the same files, and that these work."""
    commit = run("git", "rev-parse", "HEAD", cwd=ROOT).strip()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / origin.ARCHIVE).write_bytes(origin.archive())
        sources = {
            "clone": str(ROOT / "core"),
            "git": f"git+{ROOT.as_uri()}@{commit}#subdirectory=core",
            "archive": f"{(folder / origin.ARCHIVE).as_uri()}#subdirectory=core",
        }
        wheels = [wheel_from(source, folder / name) for name, source in sources.items()]
        files = [
            {entry.filename: entry.CRC for entry in ZipFile(wheel).infolist()} for wheel in wheels
        ]
        assert files[0] == files[1] == files[2], "The wheels differ. Are all changes committed?"
        assert not any(name.startswith("semres_book") for name in files[0])
        check(str(wheels[0]), folder)


if __name__ == "__main__":
    main()
