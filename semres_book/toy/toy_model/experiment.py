"""The toy runs of the chapter: two recipes at one width, and the text's recipe at others."""

from semres.experiments.toy.cache import shared_weights
from semres.experiments.toy.recipe import LOSSES, Recipe
from semres.experiments.toy.runs import Runs, run, scored
from semres_book.toy.toy_model.parameters import Parameters

TEXT, RELEASED_CODE = "the text", "the released code"


def both_recipes(parameters: Parameters) -> dict[str, Runs]:
    """Runs with the settings of the paper's text, and with those of its released code."""
    seeds, epochs, device = parameters.seeds, parameters.epochs, parameters.device
    text = Recipe(parameters.latent, parameters.learning_rate, "linear")
    released = Recipe(parameters.latent, parameters.released_rate, "log")
    return {
        TEXT: scored([shared_weights(seeds, epochs, text, device)], LOSSES, range(seeds)),
        RELEASED_CODE: run(LOSSES, seeds, epochs, released, device),
    }


def by_width(parameters: Parameters, text: Runs) -> dict[int, Runs]:
    """Runs of the text's recipe at each width, from the narrowest. `text` is the one at hand."""
    widths = {parameters.latent: text}
    for width in set(parameters.other_latents) - {parameters.latent}:
        recipe = Recipe(width, parameters.learning_rate)
        widths[width] = run(LOSSES, parameters.seeds, parameters.epochs, recipe, parameters.device)
    return dict(sorted(widths.items()))
