"""One notebook over a grid of parameters, on this machine or as a Slurm job array."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from semres.errors import BuildError, InputError
from semres.files import copy_folder, digest
from semres.labels import repeated
from semres.publishing import catalogue, gathered, records
from semres.publishing.cache import Job
from semres.publishing.execution import OUTPUT
from semres.publishing.pipeline import WORK, Report, locked, require_recordable

_MOST_POINTS = 10_000


@dataclass(frozen=True)
class Slurm:
    """What each point asks of the cluster."""

    minutes: int = 60
    gpus: int = 0
    cpus: int = 1
    memory: str | None = None
    partition: str | None = None


def sweep(
    name: str,
    grid: Sequence[str],
    overrides: Mapping[str, Any],
    profile: str,
    out: Path,
    jobs: int | None,
    slurm: Slurm | None,
    report: Report,
    record: bool = False,
) -> Path:
    """Run the points that are not finished, and gather the tables of all that are."""
    notebook, points = catalogue.load(name), _points(grid, overrides)
    work, planned = out.resolve() / WORK, []
    for point in points:
        settings = notebook.settings(profile, {**overrides, **point})
        point.update({key: notebook.parameters[key].checked(value) for key, value in point.items()})
        # A cache for each point, so that none evicts or waits for another.
        planned.append(Job(notebook, settings, work / "points" / digest(settings, 16)))
    titles = [" ".join(f"{key}={value}" for key, value in point.items()) for point in points]
    if twice := repeated(titles):
        raise InputError(f"The grid has the point {twice[0]} twice. Give each value once.")
    if record:
        gathered.require_stackable(name, points[0])
        for job in planned:
            require_recordable(job, profile)
    if slurm and not shutil.which("sbatch"):
        raise InputError(
            "There is no sbatch here. Run on a cluster's login node, or use --executor local."
        )

    with locked(out, report):
        todo = [place for place, job in enumerate(planned) if not job.is_fresh()]
        report(f"{name}: {len(planned) - len(todo)} of {len(planned)} points are already finished")
        waiting, failed = [planned[place] for place in todo], {}
        outcomes = (
            _on_slurm(waiting, jobs, slurm, work / "slurm", report)
            if slurm
            else _here(waiting, jobs)
        )
        for place, failure in zip(todo, outcomes, strict=True):
            report(f"{titles[place]}: {'FAILED' if failure else 'done'}")
            if failure:
                failed[place] = failure
        finished = [
            (points[place], job) for place, job in enumerate(planned) if place not in failed
        ]
        folder = out / "sweeps" / name
        if finished:
            _gather(name, finished, [points[place] for place in failed], folder)
    if failed:
        kept = f" The others are gathered in {folder}." if finished else ""
        reasons = "\n".join(f"{titles[place]}: {reason}" for place, reason in failed.items())
        raise BuildError(
            f"{len(failed)} of {len(planned)} points failed; run again to retry them.{kept}\n{reasons}"
        )
    if record:
        copy_folder(folder, records.committed(name))
        report(f"recorded in {records.committed(name)}")
    return folder


def run_point(job: Job) -> str | None:
    """Execute one point, and return why it failed, if it did."""
    job.cache.mkdir(parents=True, exist_ok=True)
    try:
        # A job of an earlier, interrupted sweep may still be at it.
        with FileLock(job.cache / "lock"):
            if not job.is_fresh():
                job.run()
    except Exception as error:  # whatever it was, the other points go on
        return str(error) or type(error).__name__
    return None


def _points(grid: Sequence[str], overrides: Mapping[str, Any]) -> list[dict[str, Any]]:
    axes: dict[str, list[str]] = {}
    for entry in grid:
        key, _, text = entry.partition("=")
        values = re.findall(r"\[[^\]]*\]|[^,\s][^,]*", text)
        if not values:
            raise InputError(f"--grid {entry!r} has no values. Write it as KEY=V1,V2.")
        if key in axes or key in overrides:
            raise InputError(f"Parameter {key!r} is given twice. Give it once.")
        axes[key] = values
    points = []
    for chosen in product(*axes.values()):
        points.append(dict(zip(axes, chosen, strict=True)))
        if len(points) > _MOST_POINTS:
            raise InputError(f"The grid has more than {_MOST_POINTS:,} points. Split it.")
    return points


def _here(waiting: list[Job], jobs: int | None) -> Iterator[str | None]:
    """Each point has a kernel process of its own; the threads only wait for them."""
    with ThreadPoolExecutor(jobs or 1) as pool:
        yield from pool.map(run_point, waiting)


def _on_slurm(
    waiting: list[Job], jobs: int | None, slurm: Slurm, logs: Path, report: Report
) -> Iterator[str | None]:
    import submitit

    if not waiting:
        return
    executor = submitit.SlurmExecutor(logs, max_num_timeout=0)
    asked = {
        "gpus_per_node": slurm.gpus,
        "mem": slurm.memory,
        "partition": slurm.partition,
        "array_parallelism": jobs,
    }
    executor.update_parameters(
        job_name="semres",
        time=slurm.minutes,
        cpus_per_task=slurm.cpus,
        **{key: value for key, value in asked.items() if value},
    )
    try:
        submitted = executor.map_array(run_point, waiting)
    except submitit.core.utils.FailedJobError as error:
        raise InputError(
            f"Slurm refused the job: {str(error).strip()}. Check the resources asked for."
        ) from None
    report(f"submitted Slurm job {submitted[0].job_id.partition('_')[0]}; its logs are in {logs}")
    for job in submitted:
        try:
            yield job.result()
        except (submitit.core.utils.UncompletedJobError, submitit.core.utils.FailedJobError):
            yield f"Slurm job {job.job_id} ended early, perhaps at its time limit. See {job.paths.stderr}"


def _gather(
    name: str,
    finished: list[tuple[dict[str, Any], Job]],
    failed: list[dict[str, Any]],
    folder: Path,
) -> None:
    """Stack each of the notebook's tables over the points, with a `grid_` column for each axis."""
    parts: dict[str, list[pd.DataFrame]] = {}
    runs = []
    for point, job in finished:
        made, run = job.entry / OUTPUT, None
        if (made / "results" / name).exists():
            record = records.read(made / "results" / name)
            tables, run = record.tables, record.run
        else:
            figures = sorted((made / "figures" / name).glob("*.csv"))
            tables = {
                path.stem: pd.read_csv(path, keep_default_na=False, na_values=[""])
                for path in figures
            }
        columns = {
            f"grid_{key}": json.dumps(v) if isinstance(v, list) else v for key, v in point.items()
        }
        for key, table in tables.items():
            parts.setdefault(key, []).append(table.assign(**columns))
        runs.append({"point": point, "settings": dict(job.settings), "run": run})
    stacked = {key: pd.concat(tables, ignore_index=True) for key, tables in parts.items()}
    records.write(
        folder, stacked, {"format": records.FORMAT, "sweep": name, "points": runs, "failed": failed}
    )
