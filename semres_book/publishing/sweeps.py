"""One notebook over a grid of parameters, on this machine or as a Slurm job array."""

import json
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from math import prod
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from semres.errors import BuildError, InputError
from semres.files import digest
from semres.labels import repeated
from semres_book.publishing import catalogue, execution, gathered, records
from semres_book.publishing.cache import Job
from semres_book.publishing.dependencies import WORK
from semres_book.publishing.execution import OUTPUT
from semres_book.publishing.parameters import Value
from semres_book.publishing.pipeline import Report, locked, require_recordable

_MOST_POINTS = 10_000


@dataclass(frozen=True)
class Slurm:
    """What each point asks of the cluster."""

    minutes: int = 60
    gpus: int = 0
    cpus: int = 1
    memory: str | None = None
    partition: str | None = None
    account: str | None = None
    qos: str | None = None


@dataclass(frozen=True)
class Point:
    """One point of a grid: its value on each axis, and the job that executes it."""

    values: dict[str, Value]
    job: Job

    @property
    def title(self) -> str:
        """The point as it is named in messages."""
        return " ".join(f"{axis}={value}" for axis, value in self.values.items())


Ended = Callable[[Point, str | None], None]  # is told of each point, with why it failed, if it did


def sweep(
    name: str,
    grid: Sequence[str],
    overrides: Mapping[str, str],
    profile: str,
    out: Path,
    at_once: int | None,
    slurm: Slurm | None,
    report: Report,
    record: bool = False,
) -> Path:
    """Run the points that are not finished, and gather the tables of all that are."""
    points = checked_points(name, grid, overrides, profile, out)
    if record:
        gathered.require_stackable(name, points[0].values)
        for point in points:
            require_recordable(point.job, profile)
    if slurm and not shutil.which("sbatch"):
        raise InputError(
            "There is no sbatch here. Run on a cluster's login node, or use --executor local."
        )

    folder = out / "sweeps" / name
    with locked(out, report):
        failures = _run_unfinished(points, at_once, slurm, out.resolve() / WORK / "slurm", report)
        failed = [point for point in points if point.title in failures]
        finished = [point for point in points if point.title not in failures]
        if finished:
            _gather(name, finished, failed, folder)
    if failed:
        others = f" The others are gathered in {folder}." if finished else ""
        reasons = "\n".join(f"{point.title}: {failures[point.title]}" for point in failed)
        raise BuildError(
            f"{len(failed)} of {len(points)} points failed; run again to retry them.{others}\n{reasons}"
        )
    if record:
        records.copy(folder, records.committed(name))
        report(f"recorded in {records.committed(name)}")
    return folder


def checked_points(
    name: str, grid: Sequence[str], overrides: Mapping[str, str], profile: str, out: Path
) -> list[Point]:
    """Every point of the grid. Raises InputError if any has a value that the notebook refuses."""
    notebook = catalogue.load(name)
    axes = _axes(grid, overrides)
    caches = out.resolve() / WORK / "points"
    points = []
    for texts in product(*axes.values()):
        given = dict(zip(axes, texts, strict=True))
        settings = notebook.settings(profile, {**overrides, **given})
        values = {axis: notebook.parameters[axis].checked(text) for axis, text in given.items()}
        # A cache for each point, so that none evicts or waits for another.
        points.append(Point(values, Job(notebook, settings, caches / digest(settings, 16))))
    if twice := repeated(point.title for point in points):
        raise InputError(f"The grid has the point {twice[0]} twice. Give each value once.")
    return points


def run_point(job: Job, kernels: execution.Kernels | None = None) -> str | None:
    """Execute one point, and return why it failed, if it did."""
    kernels = kernels or execution.Kernels()
    try:
        job.cache.mkdir(parents=True, exist_ok=True)
        while not kernels.stopped:
            # A Slurm job of an earlier, interrupted sweep may still hold the lock.
            with suppress(Timeout), FileLock(job.cache / "lock", timeout=1):
                if not job.is_fresh():
                    job.run(kernels)
                return None
    except Exception as error:  # whatever it was, the other points go on
        return str(error) or type(error).__name__
    return "interrupted"


def _axes(grid: Sequence[str], overrides: Mapping[str, str]) -> dict[str, list[str]]:
    """The values of each --grid option, still as text."""
    axes: dict[str, list[str]] = {}
    for entry in grid:
        key, _, text = entry.partition("=")
        values = re.findall(r"\[[^\]]*\]|[^,\s][^,]*", text)
        if not values:
            raise InputError(f"--grid {entry!r} has no values. Write it as KEY=V1,V2.")
        if key in axes or key in overrides:
            raise InputError(f"Parameter {key!r} is given twice. Give it once.")
        axes[key] = values
    if prod(map(len, axes.values())) > _MOST_POINTS:
        raise InputError(f"The grid has more than {_MOST_POINTS:,} points. Split it.")
    return axes


def _run_unfinished(
    points: list[Point], at_once: int | None, slurm: Slurm | None, logs: Path, report: Report
) -> dict[str, str]:
    """Return why points failed, by their titles."""
    waiting = [point for point in points if not point.job.is_fresh()]
    already = len(points) - len(waiting)
    report(f"{points[0].job.notebook.name}: {already} of {len(points)} points are already finished")
    places = iter(range(already + 1, len(points) + 1))
    failures = {}

    def ended(point: Point, failure: str | None) -> None:
        report(
            f"{point.title}: {'FAILED' if failure else 'done'} ({next(places)} of {len(points)})"
        )
        if failure:
            failures[point.title] = failure

    if waiting and slurm:
        _run_on_slurm(waiting, at_once, slurm, logs, report, ended)
    else:
        _run_here(waiting, at_once, ended)
    return failures


def _run_here(points: list[Point], at_once: int | None, ended: Ended) -> None:
    jobs = [point.job for point in points]
    at_once = at_once or execution.default_at_once(any(job.runs_experiment for job in jobs))
    with execution.in_parallel(run_point, jobs, at_once) as futures:
        point_of = dict(zip(futures, points, strict=True))
        for future in as_completed(futures):
            ended(point_of[future], future.result())


def _run_on_slurm(
    points: list[Point], at_once: int | None, slurm: Slurm, logs: Path, report: Report, ended: Ended
) -> None:
    import submitit
    from submitit.core.utils import FailedJobError, UncompletedJobError

    executor = submitit.SlurmExecutor(logs, max_num_timeout=0)
    optional = {
        "gpus_per_node": slurm.gpus,
        "mem": slurm.memory,
        "partition": slurm.partition,
        "account": slurm.account,
        "qos": slurm.qos,
        "array_parallelism": at_once,
    }
    executor.update_parameters(
        job_name="semres",
        time=slurm.minutes,
        cpus_per_task=slurm.cpus,
        srun_args=[f"--cpus-per-task={slurm.cpus}"],  # since Slurm 22.05, srun does not inherit it
        **{key: value for key, value in optional.items() if value},
    )
    try:
        submitted = executor.map_array(run_point, [point.job for point in points])
    except FailedJobError as error:
        raise InputError(
            f"Slurm refused the job: {str(error).strip()}. Check the resources asked for."
        ) from None
    report(f"submitted Slurm job {submitted[0].job_id.partition('_')[0]}; its logs are in {logs}")
    for point, task in zip(points, submitted, strict=True):
        try:
            failure = task.result()
        except (UncompletedJobError, FailedJobError):
            failure = f"Slurm job {task.job_id} ended early, perhaps at its time limit. See {task.paths.stderr}"
        ended(point, failure)


def _gather(name: str, finished: list[Point], failed: list[Point], folder: Path) -> None:
    """Stack each of the notebook's tables over the points, with a `grid_` column for each axis."""
    parts: dict[str, list[pd.DataFrame]] = {}
    runs = []
    for point in finished:
        record = _record_of(point.job)
        columns = {
            f"grid_{axis}": json.dumps(value) if isinstance(value, list) else value
            for axis, value in point.values.items()
        }
        for key, table in record.tables.items():
            parts.setdefault(key, []).append(table.assign(**columns))
        runs.append(
            {"point": point.values, "settings": dict(point.job.settings), "run": record.run or None}
        )
    stacked = {key: pd.concat(tables, ignore_index=True) for key, tables in parts.items()}
    failures = [point.values for point in failed]
    about = {"format": records.FORMAT, "sweep": name, "points": runs, "failed": failures}
    records.write(folder, stacked, about)


def _record_of(job: Job) -> records.Record:
    """The stored run of a point or, if it ran no experiment, the numbers of its figures."""
    output = job.entry / OUTPUT
    if job.runs_experiment:
        return records.read(output / "results" / job.notebook.name)
    files = sorted((output / "figures" / job.notebook.name).glob("*.csv"))
    tables = {file.stem: pd.read_csv(file, keep_default_na=False, na_values=[""]) for file in files}
    return records.Record(tables, {})
