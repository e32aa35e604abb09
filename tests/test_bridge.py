import numpy as np
import pandas as pd
import pytest

from semres.concepts.attributes import attribute_likelihood
from semres.inputs.datasets import DATA_SETS
from semres.scoring.spaces import grid_distance
from semres_book.concepts.bridge import evidence, experiment
from semres_book.concepts.bridge.masks import masked_scores
from semres_book.concepts.bridge.parameters import Parameters
from semres_book.experiment import as_parameters
from semres_book.publishing import records

TRUTH = grid_distance(16, periodic=True)
TUNED = (2 - TRUTH).repeat(4, axis=1)  # four attributes prefer each concept


def traced(activation, seeds=5):
    """The scores of a network with these mean activations. Each seed draws noisy images."""
    label, tables = np.repeat(np.arange(len(activation)), 10), []
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        images = rng.gamma(400, activation[label] / 400)
        tables.append(
            masked_scores(attribute_likelihood(images, label), TRUTH, rng).assign(seed=seed)
        )
    return pd.concat(tables).assign(space="circle")


def test_masks_of_tuned_attributes_act_as_a_resolution_and_random_masks_do_not():
    scores = traced(TUNED)
    assert "**Eq. 2.** All three hold for: circle." in evidence.findings(scores)
    assert all(margin.low > 0.15 for margin in evidence.margins(scores, "Eq. 2").values())
    assert not evidence.acts_as_a_resolution(scores, "random")


def test_attributes_that_are_tuned_to_another_circle_do_not_act_as_a_resolution():
    """Masks grow and overlap exactly as in the tuned network, but not for true neighbours."""
    scores = traced(np.random.default_rng(0).permutation(TUNED))
    assert evidence.margins(scores, "Eq. 2")["fall of p_I"].low > 0.15
    assert evidence.findings(scores).count("All three hold for: no space.") == 2


def test_a_slice_of_the_recorded_bridge_is_reproduced(downloaded, data_set):
    import torch

    from semres.models.feature_maps import LastMap
    from semres_book.birds import photographs

    data_set(*experiment.DATA)
    record = records.read(records.committed("bridge"))
    parameters = as_parameters(Parameters, record.run["parameters"])
    birds = photographs.load(*(DATA_SETS[name].paths[0] for name in experiment.DATA))
    assert birds.fingerprints == record.run["data"]
    backbone = LastMap(downloaded(parameters.backbone))
    rerun = experiment.trace("hue", 0, birds, backbone, parameters, torch.device("cpu"))
    stored = record.tables["scores"].query("space == 'hue' and seed == 0")
    assert rerun.p_s.tolist() == pytest.approx(stored.p_s.tolist(), abs=0.005)
