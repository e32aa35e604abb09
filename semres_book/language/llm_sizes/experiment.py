"""The tasks of `llm_years` and `llm_capacity`, put to the same models."""

from dataclasses import replace

from semres.checkpoints import Checkpoints
from semres_book.experiment import Experiment, Outcome, Plan, require_distinct
from semres_book.language.llm_capacity.experiment import TASK as LISTS
from semres_book.language.llm_sizes.parameters import Parameters
from semres_book.language.llm_years.experiment import TASK as PAIRS


def plan(parameters: Parameters) -> Plan:
    """What a run needs."""
    count = PAIRS.count(parameters) + LISTS.count(parameters)
    work = f"{count:,} trials for each of {len(parameters.models)} subjects"
    return replace(PAIRS.plan(parameters), work=work)


def run(checkpoints: Checkpoints, parameters: Parameters) -> Outcome:
    """The trial tables `pairs` and `lists`. Every model takes the same trials."""
    require_distinct(gaps=parameters.gaps, models=parameters.models)

    def apart(name: str) -> Checkpoints:
        """Both tasks number their parts from zero, so each needs a folder of its own."""
        return replace(checkpoints, folder=checkpoints.folder and checkpoints.folder / name)

    pairs = PAIRS.run(apart("pairs"), parameters)
    lists = LISTS.run(apart("lists"), parameters)
    tables = {
        "pairs": pairs.tables["trials"],
        "lists": lists.tables["trials"],
        "refused": lists.tables["refused"],
    }
    return replace(lists, tables=tables)


EXPERIMENT = Experiment(plan, run, stackable=("models",))
