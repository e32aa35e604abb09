"""`semres run` and `semres build`: check the request, execute what is stale, publish."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock, Timeout

from semres.errors import InputError
from semres.experiments.definition import as_parameters
from semres.files import copy_folder, replace_folder, write_atomically
from semres.paths import PACKAGE, sources
from semres.publishing import catalogue, gathered, overview, pages, records, site
from semres.publishing.cache import Job
from semres.publishing.execution import OUTPUT

Report = Callable[[str], None]
WORK = ".semres"  # the cache, the lock and the stage, inside the output folder
_MARK = ".built-by-semres"


def run(
    name: str, overrides: Mapping[str, Any], profile: str, out: Path, record: bool, report: Report
) -> Path:
    """Execute one notebook, and write it and its files under `out`. Return the notebook's path."""
    job = _job(name, profile, overrides, out)
    if record:
        require_recordable(job, profile)
    with locked(out, report):
        _refresh(job, report)
        _publish_files(job, out)
        if record:
            copy_folder(out / "results" / name, records.committed(name))
            report(f"recorded in {records.committed(name)}")
        write_atomically(out / f"{name}.ipynb", nbformat.writes(pages.merged(job)))
    return out / f"{name}.ipynb"


def dry_run(name: str, overrides: Mapping[str, Any], profile: str, out: Path) -> list[str]:
    """What `run` would do and what it lacks, in lines of text. Nothing is written."""
    job = _job(name, profile, overrides, out)
    values = {
        key: one.default for key, one in job.notebook.parameters.items() if key != catalogue.OUT
    } | dict(job.settings)
    lines = [f"{name}: {'cached' if job.is_fresh() else 'would be executed'}"]
    lines += [f"    {key} = {value!r}" for key, value in values.items()]
    if values.get("source") != "run":
        return [*lines, "It needs no data and no model."]
    from semres.experiments.recorded import EXPERIMENTS

    if experiment := EXPERIMENTS.get(name):
        lines += experiment.plan(as_parameters(experiment.parameters, values)).lines()
    if "device" in values:
        from semres.models.devices import usable_device

        try:
            lines.append(f"Device: {usable_device(values)}")
        except InputError as error:
            lines.append(f"Device: REFUSED. {error}")
    return lines


def build(
    profile: str,
    out: Path,
    only: Sequence[str],
    results: Path | None,
    report: Report,
    at_once: int = 1,
) -> Path:
    """Build the site under `out`, and return its first page. A failure leaves the last site."""
    for name in only:
        catalogue.load(name)
    jobs = {name: _job(name, profile, {}, out) for name in catalogue.names()}
    yours = {
        name: _job(name, "default", {"results": folder}, out)
        for name, folder in _runs_in(results).items()
    }
    html = out / "html"
    if html.exists() and not (html / _MARK).exists() and (html.is_file() or any(html.iterdir())):
        raise InputError(
            f"{html} was not made by semres and would be replaced. Choose another --out."
        )
    with locked(out, report):
        _refresh_all(
            [job for name, job in jobs.items() if not only or name in only] + [*yours.values()],
            at_once,
            report,
        )
        current = {
            name: job for name, job in jobs.items() if not only or name in only or job.is_fresh()
        }
        notebooks = {
            f"notebooks/{name}": pages.placeholder(job.notebook) for name, job in jobs.items()
        }
        for name, job in current.items():
            notebooks[f"downloads/{name}"] = pages.merged(job)
            notebooks[f"notebooks/{name}"] = pages.for_site(job, notebooks[f"downloads/{name}"])
        for name, job in yours.items():
            notebooks[f"notebooks/{name}{site.YOURS}"] = pages.for_own_run(job)
        judged = {} if profile == "smoke" else current  # a tiny run never changes a verdict
        evidence = overview.evidence_of(judged)
        endings = {
            "claims.md": overview.claim_rows(evidence, set(judged), overview.evidence_of(yours)),
            "guide/status.md": overview.status_rows(current, profile),
        }
        report("rendering the site")
        rendered = site.render(notebooks, endings, out.resolve() / WORK / "stage")
        (rendered / _MARK).touch()
        replace_folder(rendered, html)
        for name, job in jobs.items():
            if name in current:
                _publish_files(job, out)
            else:
                shutil.rmtree(out / "figures" / name, ignore_errors=True)
        for line in overview.write_verdicts(out / "claims.json", evidence, set(judged)):
            report(line)
    return html / "index.html"


def _job(name: str, profile: str, overrides: Mapping[str, Any], out: Path) -> Job:
    notebook = catalogue.load(name)
    return Job(notebook, notebook.settings(profile, overrides), out.resolve() / WORK / "cache")


def _runs_in(results: Path | None) -> dict[str, str]:
    """A reader's stored runs, from an output folder, its `results` folder, or one run's folder."""
    if results is None:
        return {}
    found = {}
    for file in (
        f for pattern in ("", "*/", "results/*/") for f in results.glob(f"{pattern}run.json")
    ):
        name = gathered.as_one_run(records.read(file.parent)).run.get("experiment")
        if name not in catalogue.names() or name in found:
            raise InputError(
                f"{file.parent} is not the one run of a chapter of this book. Move it aside."
            )
        found[name] = str(file.parent)
    if not found:
        raise InputError(
            f"There is no run.json in {results}. Give the --out folder of a real `semres run`."
        )
    return found


def require_recordable(job: Job, profile: str) -> None:
    """Refuse --record for anything but a real run at full size, in a checkout."""
    if "source" not in job.notebook.parameters:
        raise InputError(
            f"{job.notebook.name} is executed in every build, and has nothing to record."
        )
    if profile == "smoke" or job.settings.get("source") != "run":
        raise InputError(
            "--record needs a real run at full size: use --profile cpu or --profile paper."
        )
    if sources().is_relative_to(PACKAGE):
        raise InputError(
            "--record works only in a checkout. Without it, the run is kept under --out."
        )


def _refresh(job: Job, report: Report) -> None:
    name = job.notebook.name
    if job.is_fresh():
        report(f"{name}: cached")
    else:
        report(f"{name}: executing")
        report(f"{name}: done in {job.run():.0f} s")


def _refresh_all(jobs: list[Job], at_once: int, report: Report) -> None:
    """Each notebook has a kernel process of its own; the threads only wait for them."""
    with ThreadPoolExecutor(at_once) as pool:
        try:
            list(pool.map(lambda job: _refresh(job, report), jobs))
        finally:
            pool.shutdown(cancel_futures=True)


def _publish_files(job: Job, out: Path) -> None:
    """A notebook writes into OUTPUT/<kind>/<its name>/, where a kind is such as `figures`."""
    for folder in (job.entry / OUTPUT).glob(f"*/{job.notebook.name}"):
        copy_folder(folder, out / folder.parent.name / folder.name)


@contextmanager
def locked(out: Path, report: Report) -> Iterator[None]:
    """One process at a time in an output folder. The system frees the lock of a killed one."""
    try:
        (out / WORK).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write to {out}: {error.strerror}. Choose another --out."
        ) from None
    lock = FileLock(out / WORK / "lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        report(f"waiting for another semres process that is writing to {out}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
