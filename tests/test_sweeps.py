import os
import re
import shutil
import signal
import socket
import subprocess
import time
from unittest.mock import Mock

import pandas as pd
import psutil
import pytest

from book_copy import Project, semres
from semres.cli import main
from semres_book.publishing import catalogue, records, sweeps
from semres_book.publishing.gathered import as_one_run

# Each part logs that it ran. Files named `break` and `hang` make the point with size 2 do so.
PARTS = """# %% tags=["parameters"]
source: str = "run"
size: int = 1  # [1, 9]
out: str = ""

# %%
import os, pathlib, time
import pandas as pd
from semres_book.experiment import Experiment
from semres_book.experiment import Outcome
from semres_book.publishing.chapter import Chapter

def part(number):
    with open("log", "a") as log:
        print(size, number, os.environ.get("SLURM_ARRAY_TASK_ID"), file=log)
    assert not (size == 2 and pathlib.Path("break").exists()), "planted failure"
    while (size, number) == (2, 1) and pathlib.Path("hang").exists():
        time.sleep(0.1)
    return pd.DataFrame({"value": [10 * size + number]})

def run(kept, parameters):
    return Outcome({"values": pd.concat(kept.table(k, lambda: part(k)) for k in range(2))})

Chapter("parts", globals()).tables(Experiment(None, run))
"""
SWEEP = ["sweep", "parts", "--grid", "size=1,2,3"]
WHOLE = {"value": [10, 11, 20, 21, 30, 31], "grid_size": [1, 1, 2, 2, 3, 3]}


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "a book")
    (project.root / "notebooks" / "parts.py").write_text(PARTS)
    (project.root / "log").touch()
    return project


def gathered(project):
    return records.read(project.root / "_runs" / "sweeps" / "parts")


def log(project):
    return (project.root / "log").read_text().splitlines()


def test_a_failed_point_loses_no_other_and_is_the_only_one_rerun(project):
    (project.root / "break").touch()
    message = project.semres(*SWEEP, "--jobs", "2", status=1)
    assert (
        "1 of 3 points failed" in message and "size=2" in message and "planted failure" in message
    )
    assert list(gathered(project).tables["values"].value) == [10, 11, 30, 31]
    assert gathered(project).run["failed"] == [{"size": 2}]
    (project.root / "break").unlink()
    before = len(log(project))
    assert "2 of 3 points are already finished" in project.semres(*SWEEP)
    assert log(project)[before:] == ["2 0 None", "2 1 None"]
    assert gathered(project).tables["values"].to_dict("list") == WHOLE


def kill_everything(sweep, processes):
    for process in processes:
        process.send_signal(signal.SIGKILL)


def press_ctrl_c(sweep, processes):
    os.killpg(sweep.pid, signal.SIGINT)


@pytest.mark.parametrize("stop", [kill_everything, press_ctrl_c])
def test_a_stopped_sweep_ends_and_resumes_inside_the_point_with_the_same_result(project, stop):
    (project.root / "hang").touch()
    sweep = project.start(*SWEEP)
    while "2 1 None" not in log(project):
        assert sweep.poll() is None
        time.sleep(0.2)
    processes = [psutil.Process(sweep.pid), *psutil.Process(sweep.pid).children(recursive=True)]
    stop(sweep, processes)
    # The kernels hold these pipes too, so this returns only when they have gone.
    assert "Traceback" not in sweep.communicate(timeout=60)[1]
    (project.root / "hang").unlink()
    project.semres(*SWEEP)
    assert [line[:3] for line in log(project)] == ["1 0", "1 1", "2 0", "2 1", "2 1", "3 0", "3 1"]
    assert gathered(project).tables["values"].to_dict("list") == WHOLE


def test_a_chapter_without_recorded_results_gives_its_figures_numbers(tmp_path):
    command = "sweep introduction --grid noise=0.1,3e-1 --jobs 2 --out ."
    done = semres(*command.split(), cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    table = records.read(tmp_path / "sweeps" / "introduction").tables["figure_1"]
    floors = table[table.kernel == "step kernel"].groupby("grid_noise").similarity_to_item_1.min()
    pd.testing.assert_series_equal(floors, floors.index.to_series(), check_names=False)
    assert len(floors) == 2


@pytest.mark.parametrize(
    "options, words",
    [
        ("--grid n", "KEY=V1,V2"),
        ("--grid trails=1", "Did you mean 'trials'"),
        ("--grid n=[2,3],[4,1]", "'[4,1]'"),
        ("--grid seed=1,01", "twice"),
        ("--grid seed=1 -p seed 2", "twice"),
        ("--grid seed=1 --gpus 1", "--executor slurm"),
        ("--grid seed=1 --account lab", "--executor slurm"),
    ],
)
def test_a_bad_grid_is_refused_before_any_work(tmp_path, capsys, options, words):
    with pytest.raises(SystemExit, match="2"):
        main(["sweep", "theorem_3", *options.split(), "--out", str(tmp_path / "out")])
    assert words in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_a_grid_of_thousands_parses_its_sources_once(tmp_path, monkeypatch):
    parsers = [
        (catalogue.jupytext, "reads"),
        (catalogue.yaml, "safe_load"),
        (catalogue, "declared"),
    ]
    for module, name in parsers:
        monkeypatch.setattr(module, name, Mock(wraps=getattr(module, name)))

    def calls_for(points):
        catalogue._parsed.cache_clear()
        catalogue._profile.cache_clear()
        before = sum(getattr(*parser).call_count for parser in parsers)
        grid = [f"seed={','.join(map(str, range(points)))}"]
        assert len(sweeps.checked_points("theorem_3", grid, {}, "smoke", tmp_path)) == points
        return sum(getattr(*parser).call_count for parser in parsers) - before

    assert calls_for(1) == calls_for(2000) > 0


def wait_until(condition, failure):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, failure
        time.sleep(0.1)


def is_idle():
    return subprocess.run(["sinfo", "-ho", "%t"], capture_output=True).stdout.strip() == b"idle"


@pytest.fixture
def slurm(lacking, tmp_path_factory, monkeypatch):
    """A real one-node cluster with its own key, listening on loopback only."""
    if not all(map(shutil.which, ["slurmctld", "slurmd", "munged", "sbatch"])) or os.geteuid():
        lacking("Slurm's daemons, and root to start them")
    home, host = tmp_path_factory.mktemp("slurm"), socket.gethostname().partition(".")[0]
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        ports = a.getsockname()[1], b.getsockname()[1]
    (home / "key").write_bytes(os.urandom(64))
    (home / "key").chmod(0o600)
    (home / "slurm.conf").write_text(
        f"""ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={home}/munge
StateSaveLocation={home}
SlurmdSpoolDir={home}
SlurmctldPidFile={home}/controller.pid
SlurmdPidFile={home}/node.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=short Nodes=ALL State=UP
"""
    )
    monkeypatch.setenv("SLURM_CONF", str(home / "slurm.conf"))
    munge = [
        f"--{option}={home}/{name}"
        for option, name in [
            ("socket", "munge"),
            ("key-file", "key"),
            ("pid-file", "munge.pid"),
            ("seed-file", "seed"),
        ]
    ]
    daemons = []
    try:
        for command, is_up in (
            (["munged", "--foreground", "--force", *munge], (home / "munge").exists),
            (["slurmctld", "-D"], (home / "controller.pid").exists),
            (["slurmd", "-D"], is_idle),
        ):
            daemons.append(subprocess.Popen(command))
            wait_until(is_up, f"{command[0]} did not come up")
        yield
        # A job that is still ending would hang without its daemons.
        wait_until(is_idle, "the last job did not end")
    finally:
        for daemon in reversed(daemons):
            daemon.terminate()
            daemon.wait(60)


def test_a_sweep_runs_as_a_job_array_on_a_real_slurm(project, slurm):
    on_slurm = ["sweep", "parts", "--grid", "size=2,3", "--executor", "slurm", "--time", "10"]
    assert "Slurm refused" in project.semres(*on_slurm, "--partition", "absent", status=2)
    assert "Slurm refused" in project.semres(
        *on_slurm, "--partition", "short", "--gpus", "1", status=2
    )
    (project.root / "break").touch()
    assert "planted failure" in project.semres(*on_slurm, "--partition", "short", status=1)
    assert {line.split()[2] for line in log(project)} == {"0", "1"}
    (project.root / "break").unlink()
    resources = ["--partition", "short", "--cpus", "2", "--account", "lab", "--qos", "normal"]
    assert "1 of 2 points are already finished" in project.semres(*on_slurm, *resources)
    scripts = "".join(file.read_text() for file in project.root.glob("_runs/.semres/slurm/*.sh"))
    assert "#SBATCH --account=lab" in scripts and "#SBATCH --qos=normal" in scripts
    assert re.search("^srun .*--cpus-per-task=2 ", scripts, re.MULTILINE)
    values = gathered(project).tables["values"]
    assert values.to_dict("list") == {"value": [20, 21, 30, 31], "grid_size": [2, 2, 3, 3]}


def test_a_recorded_sweep_is_drawn_by_its_chapter_as_one_run(project):
    project.add_space_chapter()
    sweep = ["sweep", "vlm_space", "-p", "source", "run", "--record", "--grid"]
    assert "cannot draw a sweep over 'blocks'" in project.semres(*sweep, "blocks=2,3", status=2)
    project.semres(*sweep, "models=simulated:60:0.1,simulated:200:0.1", "--jobs", "2")
    project.semres("run", "vlm_space")
    drawn = pd.read_csv(project.root / "_runs" / "figures" / "vlm_space" / "figure_5c.csv")
    assert drawn.model.value_counts().to_dict() == {
        "simulated:60:0.1": 112,
        "simulated:200:0.1": 112,
    }
    assert (
        "semres sweep vlm_space --grid" in (project.root / "_runs" / "vlm_space.ipynb").read_text()
    )


def test_rows_that_points_share_count_once_and_a_points_own_twins_stay():
    run = {"parameters": {}, "date": "", "device": "cpu", "seconds": 1, "models": {}, "data": {}}
    points = [{"point": {"seeds": [seed]}, "settings": {}, "run": run} for seed in (1, 2)]
    table = pd.DataFrame({"value": [7, 7, 8, 7, 7, 9], "grid_seeds": ["[1]"] * 3 + ["[2]"] * 3})
    one = as_one_run(records.Record({"t": table}, {"sweep": "x", "points": points, "failed": []}))
    assert one.tables["t"].to_dict("list") == {"value": [7, 7, 8, 9]}
    assert (one.run["parameters"]["seeds"], one.run["seconds"]) == ([1, 2], 2)
